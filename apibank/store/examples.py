"""Examples taken from the gold, for a newcomer to start from: a working call of each API, and first requests."""

from itertools import chain, islice

from apibank.core.calls.call import Call
from apibank.core.records import GOLD_STATUSES, SEARCHER
from apibank.env.sandbox import Sandbox
from apibank.env.world import World
from apibank.store.database import Database, marks
from apibank.store.datasets import list_datasets
from apibank.store.dialogues import iterate_dialogues

_DIALOGUES_SEARCHED = 400
_OPENINGS = 3


def example_calls(db: Database, world: World, toolkit: str) -> dict[str, Call]:
    """By API, the first gold call that succeeds on the world's untouched tables."""
    names = [dataset.name for dataset in list_datasets(db) if dataset.world == world.name]
    gold = islice(chain.from_iterable(iterate_dialogues(db, name) for name in names), _DIALOGUES_SEARCHED)
    examples: dict[str, Call] = {}
    for _, recorded in chain.from_iterable(each.dialogue.calls() for each in gold if each.dialogue.toolkit == toolkit):
        if recorded.name in examples:
            continue
        if world.service:  # Real tools are not called for this.
            works = recorded.result is not None and recorded.result.error is None
        else:  # Any keywords will do for a search, and running one may mean loading a model.
            works = recorded.name == SEARCHER or not Sandbox(world, toolkit).execute(recorded.call).fault
        if works:
            examples[recorded.name] = recorded.call
    return examples


def openings(db: Database, world: str, toolkit: str, level: int) -> list[str]:
    """How some gold dialogues start: requests that this world is known to be able to meet."""
    return db.column(
        f"""SELECT json_extract(r.content, '$.turns[0].text') FROM datasets s JOIN dialogues d ON d.dataset = s.name
        JOIN revisions r ON r.key = d.revision
        WHERE s.world = ? AND NOT s.archived AND d.status IN ({marks(GOLD_STATUSES)}) AND coalesce(d.level, 1) = ?
        AND json_extract(r.content, '$.toolkit') = ? AND json_extract(r.content, '$.turns[0].role') = 'user' LIMIT ?""",
        *(world, *GOLD_STATUSES, level, toolkit, _OPENINGS),
    )
