"""A dataset's dialogues as a population to draw a sample from, read without parsing them."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from apibank.core.errors import InputError
from apibank.core.records import GOLD_STATUSES, Status
from apibank.store.database import Database, marks
from apibank.store.datasets import get_dataset
from apibank.store.dialogues import count_dialogues

NO_VALUE = "none"


class Member(NamedTuple):
    id: str
    revision: int
    digest: str
    level: int | None
    opening: str
    stratum: str


def members_of(db: Database, dataset: str, statuses: Collection[Status], strata: str | None) -> list[Member]:
    """`strata` is `level`, or the name of a field in the dialogues' `meta`."""
    get_dataset(db, dataset)
    in_meta = "(SELECT value FROM json_each(r.content, '$.meta') WHERE key = ?)"
    rows = db.rows(
        f"""SELECT d.id, r.key, r.digest, d.level, d.opening,
            CASE ? WHEN '' THEN '' WHEN 'level' THEN d.level ELSE {in_meta} END
        FROM dialogues d JOIN revisions r ON r.key = d.revision
        WHERE d.dataset = ? AND d.status IN ({marks(statuses)})""",
        *(strata or "", strata, dataset, *statuses),
    )
    if not rows:
        raise InputError(f"The dataset {dataset!r} has no {' or '.join(statuses)} dialogues to audit.")
    if all(row[-1] is None for row in rows):
        raise InputError(f"No dialogue in {dataset!r} has a {strata!r}. Stratify by level, or by a field of `meta`.")
    return [Member._make((*row[:-1], NO_VALUE if row[-1] is None else str(row[-1]))) for row in rows]


def holds_rejects(db: Database, dataset: str) -> bool:
    """Whether the generator's tester rejected every dialogue in the dataset."""
    dialogues = "SELECT 1 FROM dialogues d JOIN revisions r ON r.key = d.revision WHERE d.dataset = ?1"
    not_rejected = "json_type(r.content, '$.meta.tester.accepted') IS NOT 'false'"
    return bool(db.value(f"SELECT EXISTS ({dialogues}) AND NOT EXISTS ({dialogues} AND {not_rejected})", dataset))


def strata_sizes(db: Database, dataset: str, strata: str | None = None) -> dict[str, int]:
    """Of the approved and imported dialogues. Without strata there is one size. Only a field of `meta` is slow."""
    if not strata:
        return {"": count_dialogues(db, dataset)}
    sql = f"SELECT level, count(*) FROM dialogues WHERE dataset = ? AND status IN ({marks(GOLD_STATUSES)})"
    levels = db.rows(f"{sql} GROUP BY level", dataset, *GOLD_STATUSES) if strata == "level" else []
    if any(level for level, _ in levels):
        return {str(level or NO_VALUE): count for level, count in levels}
    return Counter(member.stratum for member in members_of(db, dataset, GOLD_STATUSES, strata))
