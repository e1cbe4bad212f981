"""Which APIs a dataset or a batch calls, at which levels."""

import json
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from apibank.db.database import Database, marks
from apibank.records import Status


@dataclass(frozen=True)
class Scope:
    """A dataset, or those of its dialogues that belong to one batch."""

    dataset: str
    batch: str | None = None

    @property
    def sql(self) -> str:
        """A condition on `dialogues d`, which takes `values`."""
        return "d.dataset = ?" + (" AND (SELECT batch FROM briefs WHERE dialogue = d.key) = ?" if self.batch else "")

    @property
    def values(self) -> tuple[str, ...]:
        return (self.dataset, self.batch) if self.batch else (self.dataset,)

    def counts(self, db: Database) -> Counter[Status]:
        rows = db.rows(f"SELECT status, count(*) FROM dialogues d WHERE {self.sql} GROUP BY status", *self.values)
        return Counter({Status(status): count for status, count in rows})


@dataclass(frozen=True)
class Coverage:
    cells: Counter[tuple[str, int]]
    """Dialogues by `toolkit/Name` and level. A dialogue counts once for an API, however often it calls it."""
    levels: Counter[int]


def coverage_of(db: Database, scope: Scope, statuses: Collection[Status]) -> Coverage:
    chosen = f"{scope.sql} AND d.status IN ({marks(statuses)})"
    alike = db.rows(
        f"""SELECT apis, level, count(*) FROM dialogues d JOIN called_apis ON dialogue = d.key
        WHERE {chosen} GROUP BY apis, level""",
        *(*scope.values, *statuses),
    )
    coverage = Coverage(Counter(), Counter())
    for apis, level, count in alike:
        coverage.levels[level] += count
        for api in filter(None, json.loads(apis)):
            coverage.cells[api, level] += count
    return coverage
