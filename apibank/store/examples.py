"""A working call of each API, taken from the gold, for a newcomer to start from."""

from itertools import chain, islice

from apibank.core.calls.call import Call
from apibank.core.records import SEARCHER
from apibank.env.sandbox import Sandbox
from apibank.env.world import World
from apibank.store.database import Database
from apibank.store.datasets import list_datasets
from apibank.store.dialogues import iterate_dialogues

_DIALOGUES_SEARCHED = 400


def example_calls(db: Database, world: World, toolkit: str) -> dict[str, Call]:
    """By API, the first gold call that succeeds on the world's untouched tables."""
    names = [dataset.name for dataset in list_datasets(db) if dataset.world == world.name]
    gold = islice(chain.from_iterable(iterate_dialogues(db, name) for name in names), _DIALOGUES_SEARCHED)
    examples: dict[str, Call] = {}
    for _, recorded in chain.from_iterable(each.dialogue.calls() for each in gold if each.dialogue.toolkit == toolkit):
        if recorded.name in examples:
            continue
        # Any keywords will do for a search, and running one may mean loading a model.
        if recorded.name == SEARCHER or not Sandbox(world, toolkit).execute(recorded.call).fault:
            examples[recorded.name] = recorded.call
    return examples
