"""Has the writer finished a harder twin, whose request starts out as that of the call that it was made from?"""

import re
from collections.abc import Iterator
from zlib import crc32

from apibank.core.records import Dialogue, Finding, Severity
from apibank.judge.checks.subject import Subject, check

TWIN_OF = "twin_of"
"""In `meta`: the source's `dataset`, `id`, `turn` and `request` mark, and any `parameter` to omit, with its `words`."""


def request_mark(dialogue: Dialogue) -> int:
    """Changes with the user's words, but not with their case or punctuation."""
    said = " ".join(turn.text for turn in dialogue.turns if turn.role == "user")
    return crc32(" ".join(re.findall(r"\w+", said.casefold())).encode())


@check
def unfinished_twin(subject: Subject) -> Iterator[Finding]:
    dialogue, source = subject.dialogue, subject.dialogue.meta.get(TWIN_OF)
    if not isinstance(source, dict):
        return
    case = next((index for index, turn in enumerate(dialogue.turns) if turn.id == source.get("turn")), None)
    requests = [index for index, turn in enumerate(dialogue.turns[:case]) if turn.role == "user"]
    if not requests:
        return
    reply = None if case is None else dialogue.turns[case]
    parameter, words = source.get("parameter"), str(source.get("words") or "")
    pattern = re.compile(rf"(?<!\w){re.escape(words)}(?!\w)", re.IGNORECASE)
    is_asked = words and reply and parameter in reply.asks_for
    giving = [index for index in requests if is_asked and pattern.search(dialogue.turns[index].text)]
    if request_mark(dialogue.replace(turns=dialogue.turns[:case])) == source.get("request"):
        asks = reply and reply.expect == "ask"
        change = (
            f"Take out {parameter or 'a value that the call needs'}" if asks else "Ask for what the tools cannot do"
        )
        message = f"This is still the request of {source.get('id')}. {change}."
        yield Finding(turn=(giving or requests)[-1], check="unfinished-twin", severity=Severity.ERROR, message=message)
    elif giving:
        message = f"The user still says “{words}”, so there is no need to ask for {parameter}."
        yield Finding(turn=giving[-1], check="unfinished-twin", severity=Severity.WARNING, message=message)
