"""Drawing a sample that anyone can draw again: it depends on the dialogues and the seed, and on nothing else."""

import hashlib
import json
import secrets
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Literal, NamedTuple

from apibank.core.errors import InputError
from apibank.core.records import GOLD_STATUSES, Record, Status
from apibank.store.database import Database, marks
from apibank.store.datasets import get_dataset

Allocation = Literal["proportional", "equal"]

MAX_STRATA = 20
NO_VALUE = "none"


class Member(NamedTuple):
    id: str
    revision: int
    digest: str
    level: int | None
    opening: str
    stratum: str


class Population(Record):
    """What was there to draw from."""

    size: int
    hash: str
    """SHA-256 of every dialogue's id and content."""
    strata: dict[str, int]
    levels: dict[str, int]

    @classmethod
    def of(cls, members: Sequence[Member]) -> "Population":
        content = json.dumps(sorted((member.id, member.digest) for member in members))
        return cls(
            size=len(members),
            hash=hashlib.sha256(content.encode()).hexdigest(),
            strata=Counter(sorted(member.stratum for member in members)),
            levels=Counter(sorted(str(member.level or NO_VALUE) for member in members)),
        )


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
    sql = f"SELECT level, count(*) FROM dialogues WHERE dataset = ? AND status IN ({marks(GOLD_STATUSES)})"
    if not strata:
        return {"": db.rows(sql, dataset, *GOLD_STATUSES)[0][1]}
    levels = db.rows(f"{sql} GROUP BY level", dataset, *GOLD_STATUSES) if strata == "level" else []
    if any(level for level, _ in levels):
        return {str(level or NO_VALUE): count for level, count in levels}
    return Counter(member.stratum for member in members_of(db, dataset, GOLD_STATUSES, strata))


def allocate(strata: Mapping[str, int], size: int, allocation: Allocation) -> dict[str, int]:
    """How many to draw from each stratum: at least one, and at most all it has (Sainte-Laguë's method)."""
    if len(strata) > MAX_STRATA:
        raise InputError(f"That makes {len(strata):,} strata. An audit takes up to {MAX_STRATA}.")
    if size < len(strata):
        raise InputError(f"A sample of {size} cannot cover {len(strata)} strata.")
    shares = dict.fromkeys(sorted(strata), 1)
    for _ in range(size - len(strata)):
        unfilled = (name for name in shares if shares[name] < strata[name])
        neediest = max(unfilled, key=lambda name: (1 if allocation == "equal" else strata[name]) / (shares[name] + 0.5))
        shares[neediest] += 1
    return shares


def new_seed() -> int:
    return secrets.randbelow(100_000)


def draw(
    members: Sequence[Member], shares: Mapping[str, int], seed: int, pilot: int
) -> tuple[list[Member], list[Member]]:
    """The sample, in the order of rating, and the pilot's items from outside it.

    Dialogues are ranked by a hash of the seed and their id, and each stratum gives its first. Python's own
    generator would not do: its sampling may change between versions.
    """
    wanted, sample, rest = dict(shares), [], []
    for member in sorted(members, key=lambda member: _rank(f"{seed}:{member.id}")):
        wanted[member.stratum] -= 1
        if wanted[member.stratum] >= 0:
            sample.append(member)
        else:
            rest.append(member)
    # Shuffled again, or a heavily sampled stratum would come last.
    return sorted(sample, key=lambda member: _rank(f"order:{seed}:{member.id}")), rest[::-1][:pilot]


def _rank(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
