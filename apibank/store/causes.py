"""Why models fail, as people tag it: the error type says what is wrong, and the cause how it came about."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import timedelta
from enum import StrEnum
from typing import Any, Literal

from apibank.core.errors import ConflictError, InputError
from apibank.core.names import one_line
from apibank.store.database import Database
from apibank.store.derived.listing import ListedCase
from apibank.store.derived.selection import CAUSE, UNTAGGED, WRONG_GOLD, Selection, Show, failures_query, places_query
from apibank.store.derived.verdicts import TURNS
from apibank.store.people import Role, require
from apibank.store.reviews import remark_text
from apibank.store.runs import Run


class Blame(StrEnum):
    """Whose fault a failure is."""

    MODEL = "model"
    GOLD = "gold"
    JUDGE = "judge"

    @property
    def label(self) -> str:
        return f"The {self}'s"


def blames_json(counts: Counter[Blame | None]) -> dict[str, int]:
    return {str(blame or "unsettled"): counts[blame] for blame in (*Blame, None)}


MAX_CAUSE = 60
_OF_THE_MODEL = (
    "Misread the request",
    "Wrong date or time",
    "Invented a value",
    "Ignored an earlier result",
    "Skipped a step",
    "Repeated a step",
    "Chose a similar API",
    "Talked instead of calling",
    "Guessed instead of asking",
    "Did more than was asked",
    "Broke a rule of the prompt",
    "Broke the call format",
)
SUGGESTED = dict.fromkeys(_OF_THE_MODEL, Blame.MODEL) | {
    WRONG_GOLD: Blame.GOLD,
    "The request is ambiguous": Blame.GOLD,
    "No model could know": Blame.GOLD,
    "The judge is too strict": Blame.JUDGE,
}
_ANSWER = "(run, dialogue, turn_id) = (?, ?, ?)"
_ONE_SITTING = timedelta(seconds=20)


@dataclass(frozen=True)
class Tag:
    field: Literal["cause", "comment"]
    text: str
    person: str | None


@dataclass(frozen=True)
class Retagged:
    run: Run
    case: ListedCase
    old: Tag
    new: Tag


@dataclass(frozen=True)
class CauseCount:
    cause: str
    by_run: Counter[int]
    """Failures, by the run's key."""
    examples: list[tuple[str, int]]
    """Case ids and run keys; those with a comment come first."""


def known_causes(db: Database) -> list[str]:
    """The suggested ones, then the team's own."""
    own = db.column("SELECT DISTINCT cause FROM failure_tags WHERE cause IS NOT NULL ORDER BY cause")
    return list(dict.fromkeys([*SUGGESTED, *own]))


def blame_of(db: Database, cause: str) -> Blame:
    """One of the team's own causes means the model's fault, until someone says otherwise."""
    return SUGGESTED.get(cause) or Blame(db.value("SELECT blame FROM cause_blames WHERE cause = ?", cause) or "model")


def cause_blames(db: Database) -> dict[str, Blame]:
    return {cause: blame_of(db, cause) for cause in known_causes(db)}


def set_blame(db: Database, cause: str, blame: Blame, *, user: str) -> None:
    """For every failure that has this cause, now or later."""
    require(db, user, Role.ANNOTATOR)
    if cause in SUGGESTED:
        raise InputError(f"“{cause}” is always the {SUGGESTED[cause]}'s fault.")
    db.execute("INSERT OR REPLACE INTO cause_blames VALUES (?, ?, ?)", cause, blame, user)


def set_cause(
    db: Database, run: Run, case: ListedCase, cause: str | None, *, user: str, seen: str | None = None
) -> None:
    """None clears it. A cause that differs from a known one only in letter case or spacing is that one.

    `seen`, here and below, is the text that was on the screen. If another is stored by now, nothing changes.
    """
    require(db, user, Role.ANNOTATOR)
    with db.write():
        _change(db, run, case, Tag("cause", _spelled(db, cause or ""), user), seen)


def set_causes(
    db: Database, answers: Sequence[tuple[Run, ListedCase]], cause: str, blame: Blame = Blame.MODEL, *, user: str
) -> list[Retagged]:
    """One cause for many answers. If it is a new one, it means `blame`."""
    require(db, user, Role.ANNOTATOR)
    with db.write():
        new = Tag("cause", _spelled(db, cause), user)
        if answers and new.text and new.text not in known_causes(db):
            set_blame(db, new.text, blame, user=user)
        changes = [Retagged(run, case, _change(db, run, case, new, None), new) for run, case in answers]
    return [each for each in changes if each.old.text != new.text]


def take_back_cause(db: Database, it: Retagged, *, user: str) -> bool:
    """The earlier cause returns under its author's name. False if another has been given since, which stays."""
    require(db, user, Role.ANNOTATOR)
    answer = it.run.key, it.case.dialogue, it.case.turn_id
    with db.write():
        row = db.row(f"SELECT cause, cause_by FROM failure_tags WHERE {_ANSWER}", *answer)
        if row is None or tuple(row) != ((it.new.text, it.new.person) if it.new.text else (None, None)):
            return False
        _change(db, it.run, it.case, it.old, None)
        db.execute(f"DELETE FROM former_tags WHERE {_ANSWER} AND (field, text) = ('cause', ?)", *answer, it.new.text)
    return True


def set_comment(db: Database, run: Run, case: ListedCase, comment: str, *, user: str, seen: str | None = None) -> None:
    require(db, user, Role.ANNOTATOR)
    with db.write():
        _change(db, run, case, Tag("comment", remark_text(comment), user), seen, typing=True)


def former_tags(db: Database, run: Run, case: ListedCase) -> dict[int, Tag]:
    """The causes and comments that were replaced or cleared, by their keys, latest first."""
    sql = f"SELECT key, field, text, person FROM former_tags WHERE {_ANSWER} ORDER BY key DESC"
    return {key: Tag(*tag) for key, *tag in db.rows(sql, run.key, case.dialogue, case.turn_id)}


def restore_tag(db: Database, run: Run, case: ListedCase, key: int, *, user: str, seen: str | None = None) -> None:
    """Brings one of `former_tags` back, under its author's name. What it replaces can be brought back in turn."""
    require(db, user, Role.ANNOTATOR)
    with db.write():
        if (tag := former_tags(db, run, case).get(key)) is None:
            raise ConflictError("Someone has brought that back already.")
        _change(db, run, case, tag, seen)


def count_causes(db: Database, selection: Selection, examples: int = 0) -> list[CauseCount]:
    """Commonest first, and UNTAGGED last. A tag counts only while its answer fails. Call `find_cases` first."""
    failures, values = failures_query(selection)
    narrowed = selection.text or selection.decision or selection.group
    if selection.show is not Show.ANY_FAILS or narrowed:  # Else all these are listed.
        places, place_values = places_query(db, selection)
        failures, values = f"{failures} AND +a.place IN ({places})", [*values, *place_values]
    counts: dict[str | None, Counter[int]] = defaultdict(Counter)
    sql = f"SELECT *, count(*) FROM (SELECT {CAUSE}, a.run {failures} GROUP BY a.run, a.place) GROUP BY 1, 2"
    for cause, run, count in db.rows(sql, *values):
        counts[cause][run] = count
    shown: dict[str | None, list[tuple[str, int]]] = defaultdict(list)
    case_id = f"SELECT id FROM cases WHERE dialogue = a.place / {TURNS} AND turn_id = a.turn_id"
    sql = f"""SELECT {CAUSE}, ({case_id}), a.run {failures} AND {CAUSE} IS NOT NULL
        GROUP BY a.run, a.place ORDER BY coalesce(t.comment, '') = '', a.place, a.run"""
    for cause, case, run in db.rows(sql, *values) if examples else ():
        shown[cause].append((case, run))
    return [
        CauseCount(cause or UNTAGGED, counts[cause], shown[cause][:examples])
        for cause in sorted(counts, key=lambda cause: (cause is None, -counts[cause].total(), cause))
    ]


def count_unsettled(db: Database, run: Run, most: int) -> int:
    """The run's failures that have no cause, as they were last judged. The counting stops at `most`."""
    failures, values = failures_query(Selection(run.dataset, (run,), cause=UNTAGGED))
    return int(db.value(f"SELECT count(*) FROM (SELECT DISTINCT a.place {failures} LIMIT ?)", *values, most))


def _spelled(db: Database, cause: str) -> str:
    cause = one_line(cause)
    if len(cause) > MAX_CAUSE:
        raise InputError(f"A cause has at most {MAX_CAUSE} characters. Put the rest in the comment.")
    spellings = {known.casefold(): known for known in known_causes(db)} | {UNTAGGED.casefold(): ""}
    return spellings.get(cause.casefold(), cause)


def _change(db: Database, run: Run, case: ListedCase, new: Tag, seen: str | None, *, typing: bool = False) -> Tag:
    """Returns what was stored. The other field stays as it is stored, whatever this person's screen showed."""
    if not db.value("SELECT 1 FROM runs WHERE key = ?", run.key):
        raise InputError(f"The run {run.name} has been deleted.")
    place = {"run": run.key, "dialogue": case.dialogue, "turn_id": case.turn_id}
    row = db.row(f"SELECT * FROM failure_tags WHERE {_ANSWER}", *place.values())
    stored: dict[str, Any] = dict(row) if row else {"comment": "", **place}
    old = Tag(new.field, stored.get(new.field) or "", stored.get(f"{new.field}_by"))
    if old.text == new.text:
        return old
    if seen is not None and seen.strip() != old.text:
        now = f"{old.person} has made it “{old.text}”" if old.text else "someone has cleared it"
        raise ConflictError(f"Your {new.field} “{new.text}” for {run.name} on {case.id} was not saved: {now}.")
    # A comment is saved as it is typed, and its every stage is not worth keeping.
    goes_on = typing and new.text and old.person == new.person and stored["changed_at"] > db.now(-_ONE_SITTING)
    if old.text and not goes_on:
        db.insert("former_tags", **place, **asdict(old))
    db.execute(
        f"DELETE FROM former_tags WHERE {_ANSWER} AND (field, text) = (?, ?)", *place.values(), new.field, new.text
    )
    db.execute(f"DELETE FROM failure_tags WHERE {_ANSWER}", *place.values())
    value = new.text or (None if new.field == "cause" else "")
    change = {"key": None, new.field: value, f"{new.field}_by": new.person if value else None, "changed_at": db.now()}
    db.insert("failure_tags", **stored | change)
    return old
