"""Keeping what was shown: as one masked HTML file, or as a draft to finish in Write."""

from collections.abc import Iterable, Mapping, Sequence

from markupsafe import Markup

from apibank.datasets.dialogues import StoredDialogue
from apibank.db.database import Database
from apibank.demo.cards import STYLE, step_html
from apibank.demo.chat import Chat
from apibank.demo.playback import Playback
from apibank.demo.presenting import chat_labels, story_labels, story_steps
from apibank.demo.steps import Step
from apibank.errors import InputError
from apibank.formats.html.elements import document, tag
from apibank.gold.destinations import destinations_for, prepare
from apibank.gold.drafts import new_draft
from apibank.team.roles import Role, require

_RAN = "Ran in a sandbox"


def chat_file(chat: Chat) -> str:
    steps = [step_html(step, chat.masker, _RAN) for step in chat.steps]
    return _file("A chat with tools", "", chat_labels(chat, saved=True), steps)


def story_file(playback: Playback, run: str | None, beside: Mapping[int, Sequence[Step]]) -> str:
    """The whole story with the presenter's changes, however much of it is on the screen."""
    whole = Playback(playback.story, playback.setting)
    whole.edits, whole.masker = playback.edits, playback.masker
    whole.go_to(len(whole.script))
    labels = story_labels(whole, run, saved=True)
    return _file(whole.story.title, whole.story.watch, labels, story_steps(whole, run, beside, _RAN))


def save_draft(db: Database, chat: Chat, *, user: str) -> StoredDialogue:
    """Where the user last wrote on this world. Gold has to execute, so the draft holds the real passwords."""
    require(db, user, Role.ANNOTATOR)
    if not chat.steps:
        raise InputError("There is nothing to save yet.")
    model = chat.endpoint.model
    dialogue = chat.dialogue.replace(meta={"chat_with": model})
    called = {call.name for _, call in dialogue.calls()}
    if dialogue.level == 1:
        dialogue = dialogue.replace(distractors=tuple(name for name in chat.settings.apis if name not in called))
    with db.write():
        home = next(each for each in destinations_for(db, user) if each.world == chat.world.name)
        return new_draft(db, prepare(db, home, user=user), dialogue, f"Saved from a chat with {model}", user)


def _file(title: str, about: str, labels: Markup, steps: Iterable[Markup]) -> str:
    foot = tag("p", "Saved from API-Bank Workbench. Passwords and tokens are masked.", css="ab-muted")
    return document(
        title, tag("h1", title) + tag("p", about) + labels + tag("div", *steps, css="demo-show") + foot, STYLE
    )
