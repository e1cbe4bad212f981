"""The cases that a selection finds: stepping through them, and reading them a page at a time."""

import json
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import lru_cache

from apibank.core.progress import Progress, silent
from apibank.core.records import Dialogue
from apibank.judge.verdicts import ErrorType, Protocol
from apibank.store.database import Database
from apibank.store.derived.facts import Measure
from apibank.store.derived.freshness import gold_state, refreshed_state
from apibank.store.derived.outcomes import TURNS
from apibank.store.derived.selection import COULD_BE_RIGHT, GOLD, SEVERAL_MODELS, Selection, Show, places_query
from apibank.store.dialogues import load_dialogue
from apibank.store.runs import Run, list_runs


@dataclass(frozen=True)
class StoredAnswer:
    """What one run said on one case. Of several repeats, this is the first that fails."""

    text: str
    outcome: str
    error: ErrorType | None
    reason: str
    cause: str | None
    cause_by: str | None
    comment: str
    comment_by: str | None
    repeats: int
    failed_repeats: int


@dataclass(frozen=True)
class ListedCase:
    id: str
    dialogue: int
    turn_id: str
    turn_index: int
    level: int | None
    api: str
    cannot_run: str | None
    flag: str | None
    unanswerable: int | None
    """1 or 0; None until a reviewer has spoken."""
    reviewer: str | None

    @property
    def place(self) -> int:
        return self.dialogue * TURNS + self.turn_index

    @property
    def set_aside(self) -> bool:
        return bool(self.cannot_run or self.unanswerable)


@dataclass(frozen=True)
class CaseList:
    """Holds one number a case, so that a step costs the same however many there are."""

    db: Database
    places: Sequence[int]

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, index: int) -> ListedCase:
        [case] = _cases(self.db, "c.dialogue = ? AND c.turn_index = ?", *divmod(self.places[index], TURNS))
        return case

    def page(self, start: int, size: int) -> list[ListedCase]:
        return [self[index] for index in range(start, min(start + size, len(self)))]

    def index(self, case: ListedCase) -> int | None:
        at = bisect_left(self.places, case.place)
        return at if at < len(self) and self.places[at] == case.place else None

    def before(self, case: ListedCase) -> ListedCase | None:
        """The case need not be in the list: one that has just been put right still has neighbours."""
        at = bisect_left(self.places, case.place)
        return self[at - 1] if at else None

    def after(self, case: ListedCase) -> ListedCase | None:
        at = bisect_right(self.places, case.place)
        return self[at] if at < len(self) else None


def find_cases(db: Database, selection: Selection, progress: Progress = silent) -> CaseList:
    """Judges what needs it first."""
    runs = list_runs(db, selection.dataset) if selection.show is Show.SUSPECTS else selection.runs
    both = selection.show in (Show.ONLY_PAPER_FAILS, Show.ONLY_PAPER_PASSES)
    gold = gold_state(db, selection.dataset) if selection.show.of_the_gold else None
    state = refreshed_state(db, runs, list(Protocol) if both else [Protocol.EXECUTION], progress)
    last_tag = db.value("SELECT max(key) FROM failure_tags")
    tags = _tags_that_matter(db, selection, last_tag) if selection.cause or selection.text else None
    return CaseList(db, _places(db, selection, (gold, state, tags)))


def find_case(db: Database, dataset: str, case_id: str) -> ListedCase | None:
    """Whatever the filters say, so that a link always opens."""
    return next(iter(_cases(db, f"c.dataset = ? AND c.id = ? AND {GOLD}", dataset, case_id)), None)


def gold_apis(db: Database, dataset: str) -> list[str]:
    """The APIs to filter by."""
    return db.column(
        """SELECT DISTINCT f.name FROM tallies t JOIN tally_facts f ON f.tally = t.key
        WHERE t.dataset = ? AND t.run IS NULL AND f.measure IN (?, ?) AND f.count AND f.name != '' ORDER BY 1""",
        *(dataset, Measure.MISSING, Measure.SET_ASIDE),
    )


def stored_answer(db: Database, run: Run, case: ListedCase) -> StoredAnswer | None:
    rows = db.rows(
        """SELECT * FROM answers WHERE run = ? AND dialogue = ? AND turn_id = ?
        ORDER BY outcome != 'judged', error IS NULL, repeat""",
        *(run.key, case.dialogue, case.turn_id),
    )
    if not rows:
        return None
    row = rows[0]
    return StoredAnswer(
        *(row["text"], row["outcome"], row["error"] and ErrorType(row["error"]), row["reason"]),
        *(row["cause"], row["cause_by"], row["comment"] or "", row["comment_by"]),
        repeats=sum(each["outcome"] == "judged" for each in rows),
        failed_repeats=sum(each["error"] is not None for each in rows),
    )


@dataclass(frozen=True)
class Agreement:
    """Several models make the same wrong call, so it may be the gold that is wrong."""

    runs: list[str]
    text: str
    reason: str
    """One of their outputs, and why it fails."""


def agreement(db: Database, case: ListedCase) -> Agreement | None:
    """The largest, among all the dataset's runs. Verdicts on an older gold are left out."""
    row = db.row(
        f"""SELECT group_concat(DISTINCT a.run), a.text, a.reason, min(a.key)
        FROM answers a JOIN runs r ON r.key = a.run JOIN dialogues gold ON gold.key = a.dialogue
        WHERE a.dialogue = ? AND a.turn_id = ? AND a.revision = gold.revision AND a.call IS NOT NULL
        AND {COULD_BE_RIGHT} GROUP BY a.call HAVING {SEVERAL_MODELS} ORDER BY count(DISTINCT a.run) DESC""",
        *(case.dialogue, case.turn_id),
    )
    if row is None or case.set_aside:
        return None
    return Agreement(db.column(f"SELECT name FROM runs WHERE key IN ({row[0]}) ORDER BY key"), row[1], row[2])


def with_dialogues(db: Database, cases: Sequence[ListedCase]) -> Iterator[tuple[ListedCase, Dialogue]]:
    load = lru_cache(maxsize=1)(lambda key: load_dialogue(db, key).dialogue)
    return ((case, load(case.dialogue)) for case in cases)


@lru_cache(maxsize=32)
def _tags_that_matter(db: Database, selection: Selection, last_tag: int | None) -> Hashable:
    """Comments are saved as they are typed, and most keystrokes must not start a long search again."""
    words = selection.text.casefold().split()
    tags: set[Hashable] = set()
    for *answer, cause, comment in db.rows("SELECT run, dialogue, turn_id, cause, comment FROM failure_tags"):
        tags.update((*answer, "word", word) for word in words if word in comment.casefold())
        if selection.cause and cause:
            tags.add((*answer, "cause", cause))
    return frozenset(tags)


@lru_cache(maxsize=32)
def _places(db: Database, selection: Selection, state: Hashable) -> Sequence[int]:
    sql, values = places_query(db, selection)
    # As one value: fetching a row each takes longer than finding them.
    return array("q", sorted(json.loads(db.value(f"SELECT json_group_array(place) FROM ({sql})", *values))))


def _cases(db: Database, condition: str, *values: object) -> list[ListedCase]:
    columns = ", ".join(each.name for each in fields(ListedCase))
    return [ListedCase(*row) for row in db.rows(f"SELECT {columns} FROM reviewed_cases c WHERE {condition}", *values)]
