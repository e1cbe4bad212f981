"""Writing gold through the functions that the Write page calls."""

from apibank.annotate import workflow
from apibank.annotate.editing import add_call, add_text, next_speaker
from apibank.core.calls.parsing import parse_calls
from apibank.store import drafts

TOKEN = "dgiju5s3kpz5fjegwf"
TIME = "2026-03-12 07:15:00"
ALARM = (
    "Wake me at 7:15 am on 12 March, and check it. I am amara.okafor, password Harmattan#42.",
    "[GetUserToken(username='amara.okafor', password='Harmattan#42')]",
    f"[AddAlarm(token='{TOKEN}', time='{TIME}')]",
    f"[QueryAlarm(token='{TOKEN}', time='{TIME}')]",
    "It is set.",
)


def call(text):
    [parsed] = parse_calls(text)
    return parsed


def add(db, stored, *lines, user="ana"):
    """A line in brackets is a call. Any other is said by whoever speaks next."""
    for line in lines:
        if line.startswith("["):
            stored = add_call(db, stored, call(line), user=user)
        else:
            stored = add_text(db, stored, next_speaker(stored.dialogue), line, user=user)
    return stored


def draft(db, *lines, user="ana", level=1):
    dataset = drafts.prepare_target(db, drafts.writing_targets(db, user)[0], user=user)
    return add(db, workflow.start_dialogue(db, dataset, level=level, user=user), *lines, user=user)


def submitted(db, *lines, user="ana"):
    return workflow.submit(db, draft(db, *(lines or ALARM), user=user), user=user)


def turn_id(stored, number):
    return stored.dialogue.turns[number - 1].id


def result(stored, number):
    return stored.dialogue.turns[number - 1].calls[0].result
