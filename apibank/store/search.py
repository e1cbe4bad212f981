"""Searching a dataset, a page at a time."""

import re
import sys
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

from apibank.core.records import Status
from apibank.store.database import Database, marks
from apibank.store.derived.findings import FRESH_COUNTS
from apibank.store.derived.stamps import dataset_stamp
from apibank.store.indexes import holding

FindingFilter = Literal["errors", "findings", "clean"]

_TERM = re.compile(r'"([^"]+)"|([^\s"]+)')
_MAX_TERMS = 12
_HAVING: dict[FindingFilter, str] = {
    "errors": "f.errors > 0",
    "findings": "f.errors + f.warnings > 0",
    "clean": "f.errors + f.warnings = 0",
}


@dataclass(frozen=True)
class Query:
    text: str = ""
    """Words, or phrases in double quotes, that must all be in its id, turns or calls, in any letter case."""
    statuses: Collection[Status] = ()
    level: int | None = None
    having: FindingFilter | None = None
    """Matches only dialogues that `finding_counts` has checked."""


@dataclass(frozen=True)
class Hit:
    key: int
    id: str
    status: str
    level: int | None
    calls: int
    author: str
    opening: str
    errors: int | None
    """None until it has been checked."""
    warnings: int | None


@dataclass(frozen=True)
class Checked:
    dialogues: int
    with_errors: int
    with_warnings_only: int


def has_levels(db: Database, dataset: str) -> bool:
    """A team's own dialogues may have none."""
    return bool(db.value("SELECT 1 FROM dialogues WHERE dataset = ? AND level IS NOT NULL LIMIT 1", dataset))


def count_matches(db: Database, dataset: str, query: Query, *, before: int = sys.maxsize) -> int:
    """All of them, or those before the dialogue with some key."""
    source, values = _source(db, dataset, query)
    return int(db.value(f"SELECT count(*) {source} AND +d.key < ?", *values, before))


def search_dialogues(db: Database, dataset: str, query: Query, *, limit: int, offset: int = 0) -> list[Hit]:
    """In the order they were added."""
    source, values = _source(db, dataset, query)
    rows = db.rows(
        f"""SELECT d.key, d.id, d.status, d.level, d.calls, d.author, d.opening, f.errors, f.warnings
        FROM dialogues d {FRESH_COUNTS}
        WHERE d.key IN (SELECT d.key {source} ORDER BY d.key LIMIT ? OFFSET ?) ORDER BY d.key""",
        *(dataset_stamp(db, dataset), *values, limit, offset),
    )
    return [Hit(**row) for row in rows]


def checked(db: Database, dataset: str) -> Checked:
    """What is known from the checks that were last run, as far as it still holds."""
    [counts] = db.rows(
        f"""SELECT count(f.errors), total(f.errors > 0), total(f.errors = 0 AND f.warnings > 0)
        FROM dialogues d {FRESH_COUNTS} WHERE d.dataset = ?""",
        *(dataset_stamp(db, dataset), dataset),
    )
    return Checked(*map(int, counts))


def _source(db: Database, dataset: str, query: Query) -> tuple[str, list[Any]]:
    """The FROM and WHERE of a search, and their values."""
    stamp = dataset_stamp(db, dataset)
    tests: dict[str, list[Any]] = {"d.dataset = ?": [dataset]}
    if query.statuses:
        tests[f"d.status IN ({marks(query.statuses)})"] = [*query.statuses]
    if query.level:
        tests["d.level = ?"] = [query.level]
    if query.having:
        tests[_HAVING[query.having]] = []
    if terms := [phrase or word for phrase, word in _TERM.findall(query.text.casefold())][:_MAX_TERMS]:
        tests.update([holding(dataset, terms)])
    join, stamps = (FRESH_COUNTS, [stamp]) if query.having else ("", [])
    values = [*stamps, *(value for each in tests.values() for value in each)]
    return f"FROM dialogues d {join} WHERE {' AND '.join(tests)}", values
