"""Drafts: the dataset that a person's new draft goes to, making one, and lists of what they have written."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from apibank.core.briefing import ALL_TOOLS
from apibank.core.errors import InputError
from apibank.core.phrases import numbered
from apibank.core.records import Dialogue, Status
from apibank.env.world import World
from apibank.store.database import Database, marks
from apibank.store.datasets import (
    BENCHMARKS,
    create_dataset,
    dataset_world,
    find_dataset,
    get_dataset,
    list_datasets,
)
from apibank.store.dialogues import StoredDialogue, count_dialogues, create_dialogue, dialogue_key, load_dialogue
from apibank.store.frozen_worlds import find_frozen
from apibank.store.people import Role, require
from apibank.store.reviews import add_author
from apibank.store.starter import STARTER, STARTERS
from apibank.store.worlds import service_names, world_names

_PUBLISHED = (*STARTERS, *BENCHMARKS)
"""Benchmarks that others' scores depend on. Nobody is led to add to them."""

_OWN = "my-gold"


@dataclass(frozen=True)
class WritingTarget:
    """A dataset to write in. It need not exist yet."""

    dataset: str
    world: str

    def __str__(self) -> str:
        return self.dataset if self.dataset.endswith(self.world) else f"{self.dataset} ({self.world} environment)"


def writing_targets(db: Database, user: str) -> list[WritingTarget]:
    """First where the user last started a dialogue, then a default for each world, then the other datasets.

    A world of the team's real tools comes before the others.
    """
    existing = list_datasets(db, with_archived=True)
    usable = [
        WritingTarget(each.name, each.world)
        for each in existing
        if each.world and not each.archived and each.name not in _PUBLISHED
    ]
    taken = {each.name for each in existing}
    defaults = []
    for world in dict.fromkeys([*service_names(db), *world_names(db)]):
        base = _OWN if world == STARTER else f"{_OWN}-{world}"[:70]
        targets = (WritingTarget(name, world) for name in numbered(base))
        defaults.append(next(each for each in targets if each in usable or each.dataset not in taken))
    latest = db.value(f"SELECT d.dataset {_WRITTEN_BY} AND d.author = a.person ORDER BY d.key DESC LIMIT 1", user)
    return sorted(dict.fromkeys([*defaults, *usable]), key=lambda each: each.dataset != latest)


def approved_in(db: Database) -> list[str]:
    """The team's own datasets in which someone has approved a dialogue, the newest first."""
    sql = "SELECT 1 FROM dialogues WHERE dataset = ? AND status = ? LIMIT 1"
    own = (each.name for each in reversed(list_datasets(db)) if each.name not in _PUBLISHED)
    return [name for name in own if db.value(sql, name, Status.APPROVED)]


def world_to_write_in(db: Database, dataset: str) -> World:
    world = dataset_world(db, dataset)
    if world is None or get_dataset(db, dataset).archived:
        raise InputError(f"The dataset {dataset!r} is archived or has no environment, so nothing can be written in it.")
    if world.problem:
        raise InputError(world.problem)
    return world


def prepare_target(db: Database, target: WritingTarget, *, user: str) -> str:
    """Makes the dataset if this is its first use, and returns its name. It starts with its benchmark's prompt."""
    require(db, user, Role.ANNOTATOR)
    with db.write():
        existing = find_dataset(db, target.dataset)
        if target.dataset in _PUBLISHED or (existing and existing.world != target.world):
            alike = [each.dataset for each in writing_targets(db, user) if existing and each.world == existing.world]
            advice = f"To use its tools, write in {alike[0]}." if alike else "Choose another for the new dataset."
            by = " by a benchmark" if target.dataset in _PUBLISHED else ""
            raise InputError(f"The name {target.dataset!r} is taken{by}. {advice}")
        if existing is None:
            description = "Written in the workbench."
            benchmarks = (each for each in list_datasets(db, with_archived=True) if each.name in _PUBLISHED)
            prompt = next((each.system_prompt for each in benchmarks if each.world == target.world), "")
            briefing = ALL_TOOLS.replace(system_prompt=prompt)
            create_dataset(
                db, target.dataset, world=target.world, description=description, briefing=briefing, user=user
            )
    return target.dataset


def usual_dataset(db: Database, world: str, *, user: str) -> str:
    """Where the user last wrote in this world, or else its default, which is made if need be."""
    require(db, user, Role.ANNOTATOR)
    return prepare_target(db, next(each for each in writing_targets(db, user) if each.world == world), user=user)


@dataclass(frozen=True)
class ListedDialogue:
    """A dialogue as a list shows it."""

    key: int
    dataset: str
    id: str
    status: str
    level: int | None
    calls: int
    opening: str
    updated_at: str


_WRITTEN_BY = """FROM authors a JOIN dialogues d ON d.key = a.dialogue JOIN datasets s ON s.name = d.dataset
    WHERE a.person = ? AND NOT s.archived AND s.name NOT IN (SELECT name FROM releases)"""
_LISTED = "d.key, d.dataset, d.id, d.status, d.level, d.calls, d.opening, d.updated_at"


def new_draft(db: Database, dataset: str, dialogue: Dialogue, note: str, user: str) -> StoredDialogue:
    require(db, user, Role.ANNOTATOR)
    toolkit = dialogue.toolkit
    if toolkit or not dialogue.schemas or get_dataset(db, dataset).archived:  # With tools of its own it needs no world.
        world = world_to_write_in(db, dataset)
        toolkit = toolkit or world.first_toolkit
    with db.write():
        dialogue = dialogue.replace(id=_free_id(db, dataset), toolkit=toolkit)
        stored = create_dialogue(db, dataset, dialogue, status=Status.DRAFT, user=user, note=note)
        add_author(db, stored.key, user)
    return stored


def draft_once(db: Database, dataset: str, dialogue: Dialogue, note: str, user: str) -> StoredDialogue:
    """Asked for the same again, it gives the same draft, until that is edited or handed in."""
    require(db, user, Role.ANNOTATOR)
    sql = """SELECT d.key FROM dialogues d JOIN revisions r ON r.key = d.revision
        WHERE d.author = ? AND d.status = ? AND d.dataset = ? AND r.number = 1 AND r.note = ?"""
    with db.write():
        untouched = (load_dialogue(db, key) for key in db.column(sql, user, Status.DRAFT, dataset, note))
        same = (
            each for each in untouched if each.dialogue.to_json() == dialogue.replace(id=each.dialogue.id).to_json()
        )
        return next(same, None) or new_draft(db, dataset, dialogue, note, user)


def draft_from(
    db: Database, source: StoredDialogue, dialogue: Dialogue, note: str, dataset: str | None = None, *, user: str
) -> StoredDialogue:
    """By default beside its source, or in one's own dataset on the same world. It keeps its source's system prompt."""
    require(db, user, Role.ANNOTATOR)
    home = get_dataset(db, source.dataset)
    with db.write():
        if dataset is None and home.world and dialogue.toolkit:
            world = frozen.origin if home.is_release and (frozen := find_frozen(db, home.world)) else home.world
            if fitting := [each for each in writing_targets(db, user) if each.world == world]:
                dataset = prepare_target(db, min(fitting, key=lambda each: each.dataset != home.name), user=user)
        if get_dataset(db, dataset or home.name).system_prompt != home.system_prompt:
            dialogue = home.briefing.prompting(dialogue)
        return draft_once(db, dataset or home.name, dialogue, note, user)


def empty_drafts(db: Database, dataset: str, user: str) -> Iterator[StoredDialogue]:
    """Those that the user started, and that have neither a request nor a call yet."""
    sql = "SELECT key FROM dialogues WHERE author = ? AND status = ? AND dataset = ? AND opening = '' AND NOT calls"
    return (load_dialogue(db, key) for key in sorted(db.column(sql, user, Status.DRAFT, dataset)))


def written_by(db: Database, user: str, *statuses: Status, limit: int = 50, offset: int = 0) -> list[ListedDialogue]:
    """What was sent back comes first, then the latest."""
    rows = db.rows(
        f"""SELECT {_LISTED} {_WRITTEN_BY} AND d.status IN ({marks(statuses)})
        ORDER BY d.status <> ?, d.updated_at DESC LIMIT ? OFFSET ?""",
        *(user, *statuses, Status.CHANGES_REQUESTED, limit, offset),
    )
    return [ListedDialogue(*row) for row in rows]


def counts_written_by(db: Database, user: str) -> dict[str, int]:
    """By status."""
    sql = f"SELECT d.status, count(*) {_WRITTEN_BY} GROUP BY d.status"
    return dict.fromkeys(Status, 0) | {row[0]: row[1] for row in db.rows(sql, user)}


def find_to_copy(db: Database, words: str, limit: int = 8) -> list[ListedDialogue]:
    """Executable dialogues whose id or opening holds the words."""
    rows = db.rows(
        f"""SELECT {_LISTED} FROM dialogues d JOIN datasets s ON s.name = d.dataset
        WHERE s.world IS NOT NULL AND NOT s.archived AND s.name NOT IN (SELECT name FROM releases)
        AND d.calls AND d.status <> ?
        AND instr(lower(d.id || ' ' || d.opening), lower(?)) ORDER BY d.key DESC LIMIT ?""",
        *(Status.REJECTED, words.strip(), limit),
    )
    return [ListedDialogue(*row) for row in rows]


def _free_id(db: Database, dataset: str) -> str:
    ids = (f"{dataset}-{number}" for number in count(count_dialogues(db, dataset, tuple(Status)) + 1))
    return next(each for each in ids if dialogue_key(db, dataset, each) is None)
