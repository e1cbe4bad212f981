"""A story or a chat as a whole: its steps and labels, as one masked HTML file, or as a draft to finish in Write."""

import re
from collections.abc import Mapping, Sequence

from markupsafe import Markup

from apibank.core.errors import InputError
from apibank.demo.cards import RAN_LIVE, STYLE, Step
from apibank.demo.chat import Chat
from apibank.demo.masking import MASK
from apibank.demo.plain_words import moment
from apibank.demo.sides import Beside, Sides, arrange
from apibank.demo.stories import Playback, Story
from apibank.render.elements import badge, document, tag
from apibank.store.database import Database
from apibank.store.datasets import get_dataset
from apibank.store.dialogues import StoredDialogue
from apibank.store.drafts import draft_once, usual_dataset
from apibank.store.people import Role, require

_RAN, _SENT = "Ran on a copy", "From the live service"
_REAL_CALLS = {"service": "Calls: sent to the live service", "writer": "Calls: results typed by the presenter"}
_FOOT = (
    f"Saved from API-Bank Workbench. What it recognised as a password, token or reset code shows as {MASK}. "
    "It can miss one, and it hides no other personal data, so read this before you share it."
)
_LONGEST_NAME = 60


def story_sides(
    playback: Playback, run: str | None, beside: Mapping[int, Sequence[Step]], live: str = RAN_LIVE
) -> Sides:
    others = {at: Beside(run, steps, _heading(playback, at)) for at, steps in beside.items()} if run else {}
    return arrange(playback.steps, playback.masker, others, live)


def _heading(playback: Playback, at: int) -> str:
    if at in playback.edits:
        return "Changed by the presenter"
    return "After the presenter's change" if any(each < at for each in playback.edits) else "Gold: the expected answer"


def story_labels(playback: Playback, *, saved: bool = False) -> Markup:
    setting, writer = playback.setting, "model-written " * playback.dialogue.model_written
    labels = [badge(f"Words: a {writer}script, not live")]
    if setting.obstacle or setting.world is None or setting.world.results_from != "sandbox":
        return _labels(*labels, badge("Calls: recorded results, not run", "warning"))
    return _labels(*labels, _calls(saved), badge(f"Clock: {moment(setting.world.now)}"))


def chat_labels(chat: Chat, *, saved: bool = False) -> Markup:
    model = chat.endpoint.model
    words = badge(f"Words: recorded from a chat with {model}") if saved else badge(f"Words: live from {model}", "good")
    real = _REAL_CALLS.get(chat.world.results_from)
    return _labels(words, badge(real, "info") if real else _calls(saved), badge(f"Clock: {moment(chat.world.now)}"))


def _calls(saved: bool) -> Markup:
    return badge(f"Calls: {'ran' if saved else 'run live'} on a private copy of the data", "info")


def _labels(*badges: Markup) -> Markup:
    return tag("div", *badges, css="demo-labels")


def chat_file(chat: Chat) -> str:
    sides = arrange(chat.steps, chat.masker, live=_SENT if chat.real_tools else _RAN)
    return _file("A chat with tools", "", chat_labels(chat, saved=True), sides)


def story_file(playback: Playback, run: str | None, beside: Mapping[int, Sequence[Step]]) -> str:
    """The whole story with the presenter's changes, however much of it is on the screen."""
    whole = Playback(playback.story, playback.setting)
    whole.edits, whole.masker = playback.edits, playback.masker
    whole.go_to(len(whole.script))
    labels = story_labels(whole, saved=True)
    return _file(whole.story.title, whole.story.watch, labels, story_sides(whole, run, beside, _RAN))


def story_file_name(story: Story) -> str:
    return _file_name(story.title)


def chat_file_name(chat: Chat) -> str:
    return _file_name(f"chat {chat.masker.text(chat.dialogue.opening)}")


def _file_name(title: str) -> str:
    words = "-".join(re.findall(r"\w+", re.sub("['’]", "", title.lower())))
    return f"{words[:_LONGEST_NAME].rstrip('-') or 'story'}.html"


def save_draft(db: Database, chat: Chat, *, user: str) -> StoredDialogue:
    """Where the user last wrote on this world. Gold has to execute, so the draft holds the real passwords."""
    require(db, user, Role.ANNOTATOR)
    if not chat.steps:
        raise InputError("There is nothing to save yet.")
    model = chat.endpoint.model
    dialogue = chat.dialogue.replace(meta={"chat_with": model})
    called = {call.name for _, call in dialogue.calls()}
    if chat.real_tools:
        dialogue = chat.real_tools.as_gold(dialogue)
    if chat.world.service:  # Its datasets offer all tools.
        dialogue = dialogue.replace(level=None, distractors=())
    elif dialogue.level == 1:
        unused = tuple(name for name in chat.settings.apis if name not in called)
        dialogue = dialogue.replace(level=1 if chat.has_levels else None, distractors=unused)
    with db.write():
        dataset = get_dataset(db, usual_dataset(db, chat.world.name, user=user))
        if dataset.system_prompt and dataset.system_prompt == chat.settings.system_prompt:
            dialogue = dialogue.replace(turns=dialogue.turns[1:])  # A copy would not follow the dataset's changes.
        return draft_once(db, dataset.name, dialogue, f"Saved from a chat with {model}", user)


def _file(title: str, about: str, labels: Markup, sides: Sides) -> str:
    foot = tag("p", _FOOT, css="ab-muted")
    return document(title, tag("h1", title) + tag("p", about) + labels + sides.whole() + foot, STYLE)
