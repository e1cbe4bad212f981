"""What there is to play: the playlist, and any gold dialogue."""

import json
from dataclasses import dataclass

from apibank.core.errors import InputError
from apibank.core.paths import DATA
from apibank.core.records import GOLD_STATUSES, Dialogue
from apibank.demo.masking import Masker
from apibank.env.replay import environment_for
from apibank.env.world import World
from apibank.store.database import Database
from apibank.store.datasets import dataset_world
from apibank.store.dialogues import StoredDialogue, get_dialogue, load_dialogue
from apibank.store.search import Query, count_matches, search_dialogues
from apibank.store.starter import STARTER

PAGE = 5


@dataclass(frozen=True)
class Story:
    stored: StoredDialogue
    title: str
    watch: str = ""
    """What to watch for."""


@dataclass(frozen=True)
class Setting:
    """Where a dialogue takes place."""

    world: World | None
    obstacle: str = ""
    """Why its calls cannot run, if they cannot."""

    def masker(self, dialogue: Dialogue) -> Masker:
        masker = Masker(self.world, dialogue)
        masker.learn_dialogue(dialogue)
        return masker


def setting_of(db: Database, stored: StoredDialogue) -> Setting:
    world = dataset_world(db, stored.dataset)
    environment = environment_for(stored.dialogue, world)
    described = "This dialogue has no world to run in: its tools are only described."
    return Setting(world, "" if environment.live else environment.problem or described)


def playlist(db: Database) -> list[Story]:
    """Without any story that a team has since rejected."""
    entries = json.loads((DATA / "demo" / "playlist.json").read_bytes())
    stories = (Story(get_dialogue(db, STARTER, each["id"]), each["title"], each["watch"]) for each in entries)
    return [story for story in stories if story.stored.status in GOLD_STATUSES]


def story_of(db: Database, dataset: str, dialogue_id: str) -> Story:
    stored = get_dialogue(db, dataset, dialogue_id)
    if stored.status not in GOLD_STATUSES:
        raise InputError(f"That dialogue is not gold: its status is '{stored.status}'.")
    return next((story for story in playlist(db) if story.stored.key == stored.key), Story(stored, dialogue_id))


def search_gold(db: Database, dataset: str, words: str, level: int | None, page: int) -> tuple[int, list[Story]]:
    """How many match, and one page of them, each with its masked opening as what to watch for."""
    query, stories = Query(words, GOLD_STATUSES, level), []
    for hit in search_dialogues(db, dataset, query, limit=PAGE, offset=page * PAGE):
        stored = load_dialogue(db, hit.key)
        opening = setting_of(db, stored).masker(stored.dialogue).text(stored.dialogue.opening)
        stories.append(Story(stored, hit.id, opening))
    return count_matches(db, dataset, query), stories
