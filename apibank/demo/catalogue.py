"""The stories that there are: any gold dialogue, or a run's failure in one, each under its title."""

import json
from dataclasses import replace
from functools import cache

from apibank.core.calls.parsing import parse_calls
from apibank.core.errors import ConflictError, InputError
from apibank.core.names import one_line
from apibank.core.paths import DATA
from apibank.core.phrases import clipped
from apibank.core.records import GOLD_STATUSES
from apibank.demo.masking import Masker
from apibank.demo.stories import Failure, Story, setting_of
from apibank.store.database import Database
from apibank.store.dialogues import StoredDialogue, get_dialogue, load_dialogue
from apibank.store.people import Role, require
from apibank.store.runs import get_run, list_runs, predictions_on
from apibank.store.search import Query, count_matches, search_dialogues

PAGE = 5
MAX_TITLE, MAX_WATCH = 80, 200

_ONE_STORY = "dialogue = ? AND run = ? AND turn_id = ? AND repeat = ?"


@cache
def shipped_titles() -> dict[tuple[str, str], tuple[str, str]]:
    """By dataset and dialogue, in the order of play: the title, and what to watch for."""
    entries = json.loads((DATA / "demo" / "playlist.json").read_bytes())
    return {(each["dataset"], each["id"]): (each["title"], each["watch"]) for each in entries}


def story_of(db: Database, dataset: str, dialogue_id: str, run: str = "", turn_id: str = "", repeat: int = 0) -> Story:
    """With a `run`, it shows that run's answer to the turn."""
    stored = get_dialogue(db, dataset, dialogue_id)
    story = titled(db, stored, Failure(get_run(db, dataset, run), turn_id, repeat) if run else None)
    if obstacle := why_unplayable(story):
        raise InputError(obstacle)
    return story


def why_unplayable(story: Story) -> str:
    stored, failure = story.stored, story.failure
    if stored.status not in GOLD_STATUSES:
        return f"The dialogue is not gold: its status is '{stored.status}'."
    if failure and not any(turn.id == failure.turn_id and turn.is_case for turn in stored.dialogue.turns):
        return "The dialogue no longer has the step that the run answered."
    return ""


def titled(db: Database, stored: StoredDialogue, failure: Failure | None = None) -> Story:
    dialogue = stored.dialogue
    words = shipped_titles().get((stored.dataset, dialogue.id), (one_line(dialogue.opening) or dialogue.id, ""))
    if failure:
        words = f"What {failure.run.name} did: {words[0]}", "A model’s recorded answer stands beside the right one."
    story = Story(stored, *words, failure)
    given = db.row(f"SELECT title, watch FROM stories WHERE {_ONE_STORY} AND title IS NOT NULL", *story.identity)
    title, watch = given or words
    return replace(story, title=clipped(masked(db, story, title), MAX_TITLE), watch=masked(db, story, watch))


def masked(db: Database, story: Story, words: str) -> str:
    """A person's words about the story, without its secrets."""
    masker = _masker(db, story)
    masker.learn_words(words)
    return masker.text(words)


def _masker(db: Database, story: Story) -> Masker:
    masker = setting_of(db, story.stored).masker(story.stored.dialogue)
    for answer in predictions_on(db, story.failure.run, story.stored.key) if story.failure else ():
        masker.learn_words(answer.text)
        for call in parse_calls(answer.text):
            masker.learn_call(call)
    return masker


def retitle(db: Database, seen: Story, title: str, watch: str, *, user: str) -> Story:
    """For everybody, wherever the story is shown. Without a title, it has its first one again."""
    require(db, user, Role.ANNOTATOR)
    title, watch = (masked(db, seen, one_line(each)) for each in (title, watch))
    if len(title) > MAX_TITLE or len(watch) > MAX_WATCH:
        raise InputError(f"A title has up to {MAX_TITLE} characters, and what to watch for up to {MAX_WATCH}.")
    if watch and not title:
        raise InputError("Give the story a title too, or empty both fields.")
    with db.write():
        now = titled(db, seen.stored, seen.failure)
        if (now.title, now.watch) != (seen.title, seen.watch):
            raise ConflictError(f"Somebody has just titled this story “{now.title}”. Nothing was changed.")
        if (title, watch) != (now.title, now.watch):
            db.execute("UPDATE stories SET title = ?, watch = ? WHERE key = ?", title or None, watch, key_of(db, seen))
        return titled(db, seen.stored, seen.failure)


def key_of(db: Database, story: Story) -> int:
    """Stores the story if it is new."""
    db.execute("INSERT OR IGNORE INTO stories (dialogue, run, turn_id, repeat) VALUES (?, ?, ?, ?)", *story.identity)
    return int(db.value(f"SELECT key FROM stories WHERE {_ONE_STORY}", *story.identity))


def load_story(db: Database, key: int) -> tuple[Story, str]:
    """With the reason why it cannot be played, if there is one."""
    row = db.rows("SELECT * FROM stories WHERE key = ?", key)[0]
    stored = load_dialogue(db, row["dialogue"])
    run = next((each for each in list_runs(db, stored.dataset) if each.key == row["run"]), None)
    if row["run"] and run is None:
        story = titled(db, stored)
        return replace(story, title=masked(db, story, row["title"] or story.title)), "Its run has been deleted."
    story = titled(db, stored, Failure(run, row["turn_id"], row["repeat"]) if run else None)
    return story, why_unplayable(story)


def search_gold(
    db: Database, dataset: str, words: str, level: int | None, page: int
) -> tuple[int, list[tuple[Story, str]]]:
    """How many match, and one page of them, each with the user's first words, masked."""
    query = Query(words, GOLD_STATUSES, level)
    hits = search_dialogues(db, dataset, query, limit=PAGE, offset=page * PAGE)
    stories = (titled(db, load_dialogue(db, hit.key)) for hit in hits)
    found = [(story, masked(db, story, story.stored.dialogue.opening)) for story in stories]
    return count_matches(db, dataset, query), found
