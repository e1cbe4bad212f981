"""A stored dialogue is a status and a series of revisions that never change."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise

from apibank.core.batches import batched
from apibank.core.errors import ConflictError, InputError
from apibank.core.records import GOLD_STATUSES, Dialogue, Record, Status, digest_of
from apibank.formats.dialogue_files import Life
from apibank.store.contents import CONTENT, read_content
from apibank.store.database import Database, marks, stored_time
from apibank.store.datasets import get_dataset
from apibank.store.indexes import index_dialogues
from apibank.store.people import Role, require
from apibank.store.worlds import renew_copy

Seen = dict[int, tuple[int, str]]
"""By a dialogue's key, the revision and the status that a person saw."""

_PAGE = 500
_OPENING_LENGTH = 200
_LATEST = "SELECT key FROM revisions WHERE dialogue = d.key ORDER BY number DESC LIMIT 1"
_SELECT = f"""SELECT d.key, d.dataset, d.status, d.author, d.updated_at, r.key AS revision, r.number, {CONTENT}
    FROM dialogues d JOIN revisions r ON r.key = d.revision"""


@dataclass(frozen=True)
class StoredDialogue:
    key: int
    dataset: str
    status: Status
    author: str
    updated_at: str
    revision: int
    """The key of the current revision: what a prediction, review or audit item pins."""
    number: int
    """The current revision's number, from 1."""
    dialogue: Dialogue


class RevisionLabel(Record):
    number: int
    author: str
    created_at: str
    note: str


@dataclass
class Added:
    added: int = 0
    unchanged: int = 0
    differing: list[str] = field(default_factory=list)
    """Ids that the dataset already holds with other content. The stored dialogue is kept."""


def create_dialogue(
    db: Database, dataset: str, dialogue: Dialogue, *, status: Status, user: str, note: str = ""
) -> StoredDialogue:
    require(db, user, Role.ANNOTATOR)
    with db.write():
        renew_copy(db, get_dataset(db, dataset).world)
        if dialogue_key(db, dataset, dialogue.id) is not None:
            raise InputError(f"The dataset {dataset!r} already has a dialogue {dialogue.id!r}.")
        return load_dialogue(db, insert_dialogue(db, dataset, dialogue, status, user, note))


def add_dialogues(db: Database, dataset: str, dialogues: Iterable[Dialogue], *, user: str) -> Added:
    """Imports all or nothing. A dialogue that is there already is left alone, corrections and all."""
    require(db, user, Role.LEAD)
    outcome = Added()
    with db.write():
        renew_copy(db, get_dataset(db, dataset).world)
        for dialogue in dialogues:
            key = dialogue_key(db, dataset, dialogue.id)
            if key is None:
                insert_dialogue(db, dataset, dialogue, Status.IMPORTED, user, "imported")
                outcome.added += 1
            elif db.value("SELECT 1 FROM revisions WHERE dialogue = ? AND digest = ?", key, dialogue.digest()):
                outcome.unchanged += 1
            else:
                outcome.differing.append(dialogue.id)
    return outcome


def restore_dialogue(db: Database, dataset: str, life: Life) -> int:
    """Adds an exported dialogue with each revision's author and time, and returns its key."""
    first, *later = life.revisions
    if any(one.content == following.content for one, following in pairwise(life.revisions)):
        raise InputError("A revision is the same as the one before it.")
    key = insert_dialogue(db, dataset, first.content, life.status, first.author, first.note)
    for number, revision in enumerate(later, 2):
        _add_revisions(db, {key: revision.content}, number, revision.author, revision.note)
    for number, revision in enumerate(life.revisions, 1):
        sql = "UPDATE revisions SET created_at = ? WHERE dialogue = ? AND number = ?"
        db.execute(sql, stored_time(revision.created_at), key, number)
    sql = "UPDATE dialogues SET author = ?, updated_at = ? WHERE key = ?"
    db.execute(sql, life.author, stored_time(life.updated_at), key)
    return key


def announce_copied(db: Database, after: int) -> None:
    """Runs' tallies learn of a dialogue when its revision is set, which for those with higher keys was elsewhere."""
    sql = "UPDATE dialogues SET revision = revision WHERE key > ? AND +dataset IN (SELECT dataset FROM runs)"
    db.execute(sql, after)


def revise(db: Database, seen: StoredDialogue, dialogue: Dialogue, *, user: str, note: str) -> StoredDialogue:
    """Adds a revision on top of the one that the user has `seen`, unless another came in between."""
    require(db, user, Role.ANNOTATOR)
    if dialogue.id != seen.dialogue.id:
        raise InputError("A dialogue keeps its id.")
    with db.write():
        check_unchanged(db, seen)
        if dialogue != seen.dialogue:
            renew_copy(db, get_dataset(db, seen.dataset).world)
            _add_revisions(db, {seen.key: dialogue}, seen.number + 1, user, note)
        return load_dialogue(db, seen.key)


def set_status(db: Database, seen: StoredDialogue, status: Status) -> StoredDialogue:
    """Only for `stages.take_step`, which holds the rules and records who took the step."""
    with db.write():
        check_unchanged(db, seen)
        db.execute("UPDATE dialogues SET status = ?, updated_at = ? WHERE key = ?", status, db.now(), seen.key)
        return load_dialogue(db, seen.key)


def set_statuses(db: Database, keys: Collection[int], status: Status) -> None:
    """Only for `stages`, as `set_status` is."""
    sql = "UPDATE dialogues SET status = ?, updated_at = ? WHERE key IN (SELECT value FROM json_each(?))"
    db.execute(sql, status, db.now(), json.dumps(list(keys)))


def states_of(db: Database, keys: Collection[int]) -> Seen:
    sql = "SELECT key, revision, status FROM dialogues WHERE key IN (SELECT value FROM json_each(?))"
    return {key: (revision, status) for key, revision, status in db.execute(sql, json.dumps(list(keys)))}


def load_dialogue(db: Database, key: int) -> StoredDialogue:
    row = db.row(f"{_SELECT} WHERE d.key = ?", key)
    if row is None:
        raise InputError("That dialogue does not exist.")
    return _stored(db, row, remember=True)


def get_dialogue(db: Database, dataset: str, dialogue_id: str) -> StoredDialogue:
    key = dialogue_key(db, dataset, dialogue_id)
    if key is None:
        raise InputError(f"The dataset {dataset!r} has no dialogue {dialogue_id!r}.")
    return load_dialogue(db, key)


def dialogue_key(db: Database, dataset: str, dialogue_id: str) -> int | None:
    key: int | None = db.value("SELECT key FROM dialogues WHERE dataset = ? AND id = ?", dataset, dialogue_id)
    return key


def last_key(db: Database) -> int:
    """Dialogues that are added from now on get higher ones."""
    return int(db.value("SELECT coalesce(max(key), 0) FROM dialogues"))


def revision_key(db: Database, dataset: str, dialogue_id: str, *, first: bool = False) -> int:
    """Of its current revision, or of the `first`: the one that it was imported or started as."""
    sql = """SELECT r.key FROM dialogues d JOIN revisions r ON r.dialogue = d.key
        WHERE d.dataset = ? AND d.id = ? AND iif(?, r.number = 1, r.key = d.revision)"""
    return int(db.value(sql, dataset, dialogue_id, first))


def revisions_of(db: Database, key: int) -> list[RevisionLabel]:
    rows = db.rows("SELECT number, author, created_at, note FROM revisions WHERE dialogue = ? ORDER BY number", key)
    return [RevisionLabel(**row) for row in rows]


def as_of(db: Database, key: int, number: int) -> Dialogue:
    content = db.value(f"SELECT {CONTENT} FROM revisions WHERE dialogue = ? AND number = ?", key, number)
    if content is None:
        raise InputError(f"This dialogue has no revision {number}.")
    return read_content(db, content)


def revisions_like(db: Database, key: int, dialogue: Dialogue) -> list[int]:
    """The numbers of the revisions that read exactly so."""
    sql = "SELECT number FROM revisions WHERE dialogue = ? AND digest = ? ORDER BY number"
    return db.column(sql, key, dialogue.digest())


def load_revision(db: Database, revision: int) -> Dialogue:
    return read_content(db, db.value(f"SELECT {CONTENT} FROM revisions WHERE key = ?", revision), remember=True)


def count_dialogues(db: Database, dataset: str, statuses: Collection[Status] = GOLD_STATUSES) -> int:
    sql = f"SELECT count(*) FROM dialogues WHERE dataset = ? AND status IN ({marks(statuses)})"
    return int(db.value(sql, dataset, *statuses))


def iterate_dialogues(
    db: Database, dataset: str, statuses: Collection[Status] = GOLD_STATUSES
) -> Iterator[StoredDialogue]:
    """In the order they were added, a page at a time, so that memory does not grow with the dataset."""
    get_dataset(db, dataset)
    sql = f"SELECT key FROM dialogues WHERE dataset = ? AND status IN ({marks(statuses)}) ORDER BY key"
    for page in batched(db.column(sql, dataset, *statuses), _PAGE):
        yield from map(partial(_stored, db), db.rows(f"{_SELECT} WHERE d.key IN ({marks(page)}) ORDER BY d.key", *page))


def _stored(db: Database, row: sqlite3.Row, *, remember: bool = False) -> StoredDialogue:
    key, dataset, status, author, updated_at, revision, number, content = row
    dialogue = read_content(db, content, remember=remember)
    return StoredDialogue(key, dataset, Status(status), author, updated_at, revision, number, dialogue)


def check_unchanged(db: Database, seen: StoredDialogue) -> None:
    now = load_dialogue(db, seen.key)
    if now.revision != seen.revision:
        editor = db.value("SELECT author FROM revisions WHERE key = ?", now.revision)
        raise ConflictError(f"{editor} changed this dialogue meanwhile, perhaps in another tab. Nothing was saved.")
    if now.status != seen.status:
        raise ConflictError(f"This dialogue's status became '{now.status}' meanwhile. Nothing was saved.")


def insert_dialogue(db: Database, dataset: str, dialogue: Dialogue, status: Status, author: str, note: str) -> int:
    return insert_dialogues(db, dataset, [dialogue], status, author, note)[0]


def insert_dialogues(
    db: Database, dataset: str, dialogues: Sequence[Dialogue], status: Status, author: str, note: str
) -> list[int]:
    """Gives their keys. Inside `db.write()`, for a caller that has checked the role, and that the ids are free."""
    by_key, now = dict(enumerate(dialogues, last_key(db) + 1)), db.now()
    db.execute_for(
        "INSERT INTO dialogues (key, dataset, id, status, author, updated_at) VALUES {rows}",
        [(key, dataset, each.id, status, author, now) for key, each in by_key.items()],
    )
    _add_revisions(db, by_key, 1, author, note)
    return list(by_key)


def _add_revisions(db: Database, dialogues: Mapping[int, Dialogue], number: int, user: str, note: str) -> None:
    """By key."""
    contents, now = {key: each.to_json() for key, each in dialogues.items()}, db.now()
    db.execute_for(
        "INSERT INTO revisions (dialogue, number, author, created_at, note, digest, content) VALUES {rows}",
        [(key, number, user, now, note, digest_of(content), content) for key, content in contents.items()],
    )
    db.execute_for(
        f"""UPDATE dialogues AS d SET revision = ({_LATEST}), updated_at = column2, level = column3, calls = column4,
        opening = column5 FROM (VALUES {{rows}}) WHERE key = column1""",
        [
            (key, now, each.level, sum(len(turn.calls) for turn in each.turns), each.opening[:_OPENING_LENGTH])
            for key, each in dialogues.items()
        ],
    )
    index_dialogues(db, dialogues)
