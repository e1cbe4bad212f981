"""A dialogue's review record: authors, decisions, comments, waivers and time spent. Each kind of entry is one table."""

import json
from collections.abc import Collection
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Annotated, Any, ClassVar, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field

from apibank.core.errors import InputError
from apibank.core.records import Level, Record, ReplyKind, Status
from apibank.core.turns import index_of
from apibank.store.database import Database, marks
from apibank.store.dialogues import StoredDialogue, load_dialogue, revisions_of
from apibank.store.people import Role, require

FLAGS = "SELECT dialogue FROM comments WHERE flag AND resolved_by IS NULL"
FLAGGABLE = (Status.SUBMITTED, Status.APPROVED, Status.IMPORTED, Status.CANDIDATE)
"""Only in these does a flag put a dialogue in the queue."""
MAX_REMARK = 5_000
IDLE = timedelta(minutes=5)
"""A longer gap between two actions is a break, and none of it counts as active time."""


def _a_moment(text: str) -> str:
    if datetime.fromisoformat(text).tzinfo is None:
        raise ValueError("needs a time zone")
    return text


Moment = Annotated[str, AfterValidator(_a_moment)]
Count = Annotated[int, Field(ge=1, le=2**31)]
Work = Literal["writing", "verifying"]


class Action(StrEnum):
    SUBMITTED = "submitted"
    REOPENED = "reopened"
    DISCARDED = "discarded"
    APPROVED = "approved"
    CHANGES_REQUESTED = "changes requested"
    REJECTED = "rejected"
    KEPT = "kept"
    """Gold that was flagged, or has findings, stays as it is."""
    REVERTED = "reverted"
    """A correction was turned down, and the gold before it is back."""
    WITHDRAWN = "withdrawn"
    """The same, by someone who was making the correction."""
    ALTERNATIVE = "alternative"

    @property
    def label(self) -> str:
        spelt_out = {
            Action.REVERTED: "Correction turned down",
            Action.WITHDRAWN: "Correction withdrawn",
            Action.ALTERNATIVE: "Another answer accepted",
        }
        return spelt_out.get(self, self.capitalize())


class Entry(Record):
    table: ClassVar[str]
    key: int = Field(default=0, exclude=True)
    """The row's key in this database."""


class Remark(Entry):
    """Something that a person did to one revision."""

    revision: Count
    person: str
    created_at: Moment


class Author(Entry):
    table = "authors"
    person: str


class Review(Remark):
    table = "reviews"
    action: Action
    reason: str = ""
    note: str = ""
    own: bool = False
    voided_in: Count | None = None
    was: Literal[Status.SUBMITTED, Status.APPROVED, Status.IMPORTED, Status.CANDIDATE] | None = None
    """The status that a rejection ended."""

    @property
    def said(self) -> str:
        return ". ".join(filter(None, (self.reason, self.note)))

    @property
    def counts_as_approval(self) -> bool:
        return self.action is Action.APPROVED and self.voided_in is None

    @property
    def confirms(self) -> bool:
        """Whether it is an approval, or a decision to keep the gold, that still stands."""
        return self.action in (Action.APPROVED, Action.KEPT) and self.voided_in is None


class Comment(Remark):
    table = "comments"
    turn: str | None = None
    text: str
    flag: bool = False
    resolved_by: str | None = None


class Waiver(Remark):
    table = "waivers"
    turn: str | None = None
    check_name: str
    message: str
    reason: str


class Guess(Remark):
    table = "guesses"
    turn: str
    text: str
    """The calls, or the parameters that a question asks for. With no `reply` either, they could not tell."""
    matched: bool
    reply: ReplyKind | None = None


class Credit(Record):
    """Who stands behind a revision. It is noted before an edit, so that taking the edit back restores it."""

    authors: tuple[str, ...] = ()
    approvals: tuple[int, ...] = ()
    """Places among the dialogue's reviews, which an export keeps. Keys would change."""


def _from_column(value: Any) -> Any:
    return json.loads(value) if isinstance(value, str) else value


class Correction(Entry):
    """What gold was before it was edited, or sent back."""

    table = "corrections"
    revision: Count
    status: Literal[Status.APPROVED, Status.IMPORTED]
    credit: Annotated[Credit | None, BeforeValidator(_from_column)] = None
    """Read it by `gold_credit`."""
    asked_by: str | None = None
    """The verifier who began it by requesting changes."""


class ActiveTime(Entry):
    table = "active_time"
    person: str
    work: Work
    seconds: float = Field(ge=0, allow_inf_nan=False)
    last_at: Moment


class Brief(Entry):
    table = "briefs"
    batch: str
    level: Level | None = None
    toolkit: str
    api: str


class Tag(Entry):
    table = "tags"
    tag: str


E = TypeVar("E", bound=Entry)


def entries_of(db: Database, key: int, kind: type[E]) -> list[E]:
    """A dialogue's entries of one kind, oldest first."""
    columns = ", ".join(name for name in kind.model_fields if name != "key")
    rows = db.rows(f"SELECT rowid AS key, {columns} FROM {kind.table} WHERE dialogue = ? ORDER BY rowid", key)
    return [kind(**row) for row in rows]


def add_entry(db: Database, key: int, entry: Entry) -> None:
    values = entry.model_dump(mode="json").items()
    columns = {name: json.dumps(value) if isinstance(value, dict) else value for name, value in values}
    db.insert(entry.table, dialogue=key, **columns)


def delete_entries(db: Database, key: int, kind: type[Entry]) -> None:
    db.execute(f"DELETE FROM {kind.table} WHERE dialogue = ?", key)


def record(db: Database, stored: StoredDialogue, kind: type[Remark], user: str, **fields: Any) -> None:
    """Adds what the user did just now to the current revision."""
    add_entry(db, stored.key, kind(revision=stored.number, person=user, created_at=db.now(), **fields))


def record_for_all(db: Database, keys: Collection[int], kind: type[Remark], user: str, **fields: Any) -> None:
    """`record` for many dialogues, in one statement."""
    entry = kind(revision=1, person=user, created_at=db.now(), **fields).model_dump(mode="json", exclude={"revision"})
    db.execute(
        f"""INSERT INTO {kind.table} (dialogue, revision, {", ".join(entry)}) SELECT d.key, r.number, {marks(entry)}
        FROM json_each(?) given CROSS JOIN dialogues d ON d.key = given.value JOIN revisions r ON r.key = d.revision""",
        *(*entry.values(), json.dumps(list(keys))),
    )


def remark_text(text: str, if_empty: str = "") -> str:
    """A comment, reason or note as it is stored. With `if_empty`, an empty one is refused in those words."""
    text = text.strip()
    if if_empty and not text:
        raise InputError(if_empty)
    if len(text) > MAX_REMARK:
        raise InputError(f"That is {len(text):,} characters long. Keep it within {MAX_REMARK:,}.")
    return text


def add_comment(db: Database, stored: StoredDialogue, turn_id: str | None, text: str, *, user: str) -> None:
    """On a turn, or with None on the whole dialogue."""
    require(db, user, Role.ANNOTATOR)
    _add_comment(db, stored, turn_id, text, user, flag=False)


def flag_for_review(db: Database, stored: StoredDialogue, turn_id: str | None, comment: str, *, user: str) -> None:
    """Puts the dialogue at the front of the Verify queue. Gold stays in scoring until a verifier decides."""
    require(db, user, Role.ANNOTATOR)
    with db.write():
        if load_dialogue(db, stored.key).status is Status.REJECTED:
            raise InputError("This dialogue has been rejected already, and is not scored.")
        _add_comment(db, stored, turn_id, comment, user, flag=True)


def withdraw_flags(db: Database, keys: Collection[int], turn_id: str | None, text: str, *, user: str) -> int:
    """Takes this flag of one's own off each dialogue, unless a verifier has acted on it. Returns how many."""
    require(db, user, Role.ANNOTATOR)
    sql = """DELETE FROM comments WHERE flag AND resolved_by IS NULL AND turn IS ? AND text = ? AND person = ?
        AND dialogue IN (SELECT value FROM json_each(?))"""
    return db.execute(sql, turn_id, text, user, json.dumps(list(keys))).rowcount


def flagged(db: Database) -> set[int]:
    return set(db.column(FLAGS))


def open_comments(db: Database, key: int) -> list[Comment]:
    return [comment for comment in entries_of(db, key, Comment) if comment.resolved_by is None]


def resolve_comment(db: Database, key: int, comment: int, *, user: str) -> None:
    """Marks a comment as dealt with. A flag stays until a verifier decides."""
    require(db, user, Role.ANNOTATOR)
    sql = "UPDATE comments SET resolved_by = ? WHERE dialogue = ? AND key = ? AND NOT flag AND resolved_by IS NULL"
    db.execute(sql, user, key, comment)


def resolve_all(db: Database, key: int, user: str) -> None:
    db.execute("UPDATE comments SET resolved_by = ? WHERE dialogue = ? AND resolved_by IS NULL", user, key)


def lower_flags(db: Database, key: int) -> None:
    """Makes each open flag a comment like any other, which the writer answers."""
    db.execute("UPDATE comments SET flag = 0 WHERE dialogue = ? AND resolved_by IS NULL", key)


def _add_comment(db: Database, stored: StoredDialogue, turn_id: str | None, text: str, user: str, flag: bool) -> None:
    text = remark_text(text, "Say what is wrong." if flag else "Type the comment first.")
    if turn_id is not None:
        index_of(stored.dialogue, turn_id)
    with db.write():
        said = {(each.person, each.turn, each.text, each.flag) for each in open_comments(db, stored.key)}
        if (user, turn_id, text, flag) not in said:  # A double click says it once.
            record(db, stored, Comment, user, turn=turn_id, text=text, flag=flag)


def add_author(db: Database, key: int, user: str) -> None:
    db.execute("INSERT OR IGNORE INTO authors VALUES (?, ?)", key, user)


def void_approvals(db: Database, stored: StoredDialogue) -> None:
    sql = "UPDATE reviews SET voided_in = ? WHERE dialogue = ? AND action = ? AND voided_in IS NULL"
    db.execute(sql, stored.number, stored.key, Action.APPROVED)


def partly_approved(db: Database, dataset: str) -> list[int]:
    """The keys of the dialogues that have an approval, and need more."""
    sql = """SELECT DISTINCT d.key FROM dialogues d JOIN reviews r ON r.dialogue = d.key
        WHERE d.dataset = ? AND d.status IN (?, ?, ?) AND r.action = ? AND r.voided_in IS NULL"""
    return db.column(sql, dataset, Status.SUBMITTED, Status.IMPORTED, Status.CANDIDATE, Action.APPROVED)


def credit_of(db: Database, key: int) -> Credit:
    reviews = enumerate(entries_of(db, key, Review))
    return Credit(
        authors=tuple(author.person for author in entries_of(db, key, Author)),
        approvals=tuple(at for at, each in reviews if each.counts_as_approval),
    )


def restore_credit(db: Database, stored: StoredDialogue, credit: Credit) -> None:
    delete_entries(db, stored.key, Author)
    for person in credit.authors:
        add_author(db, stored.key, person)
    void_approvals(db, stored)
    for at, review in enumerate(entries_of(db, stored.key, Review)):
        if at in credit.approvals:
            db.execute("UPDATE reviews SET voided_in = NULL WHERE key = ?", review.key)


def correction_of(db: Database, key: int) -> Correction | None:
    return next(iter(entries_of(db, key, Correction)), None)


def gold_credit(db: Database, key: int, gold: Correction) -> Credit:
    """For a correction that the first release began, it is worked out from the history."""
    if gold.credit:
        return gold.credit
    earlier = {each.author for each in revisions_of(db, key)[: gold.revision] if each.note != "imported"}
    reviews = enumerate(entries_of(db, key, Review))
    return Credit(
        authors=tuple(person for person in credit_of(db, key).authors if person in earlier),
        approvals=tuple(at for at, each in reviews if each.revision <= gold.revision == (each.voided_in or 0) - 1),
    )


def add_active_time(db: Database, key: int, work: Work, person: str, opened_at: str) -> None:
    """Counts the time since they opened the dialogue, or since their last action if that was the same work on it.

    So a second tab does not double it, and the time before a page was opened is never billed to that page.
    """
    now = db.now()
    sql = """SELECT dialogue = ?2 AND work = ?3 AS same, last_at FROM active_time WHERE person = ?1
        ORDER BY last_at DESC, same DESC LIMIT 1"""
    last = db.row(sql, person, key, work)
    since = opened_at or now
    if last and last["last_at"] > opened_at:
        since = last["last_at"] if last["same"] else now
    gap = datetime.fromisoformat(now) - datetime.fromisoformat(since)
    db.execute(
        """INSERT INTO active_time VALUES (?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET seconds = seconds + excluded.seconds, last_at = excluded.last_at""",
        *(key, person, work, gap.total_seconds() if timedelta() <= gap <= IDLE else 0, now),
    )
