"""What two datasets have in common: near-duplicate dialogues, and APIs."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from apibank.datasets.catalogue import dataset_world, get_dataset
from apibank.datasets.dialogues import iterate_dialogues
from apibank.datasets.indexing import COUNTED
from apibank.datasets.near_duplicates import Request
from apibank.datasets.shared_apis import ApiCensus, SharedApi
from apibank.datasets.twins import Pair, find_twins
from apibank.db.database import Database, marks
from apibank.phrases import plural
from apibank.progress import Progress, silent
from apibank.records import Status

KINDS = {"same": "the same request", "near": "nearly the same", "contained": "one inside the other"}

_REPORT_EVERY = 500


@dataclass(frozen=True)
class Side:
    dataset: str
    dialogues: int
    duplicated: int
    """Those with a near-duplicate on the other side; in one dataset, with an earlier one."""
    apis: int


@dataclass(frozen=True)
class Overlap:
    a: Side
    b: Side
    pairs: list[Pair]
    """Each duplicated dialogue of `a` with its best match, the closest first."""
    shared_apis: list[SharedApi]

    def summary(self) -> str:
        a, b = self.a, self.b
        kinds = Counter[str](pair.kind for pair in self.pairs)
        detail = ", ".join(f"{words}: {kinds[kind]:,}" for kind, words in KINDS.items() if kinds[kind])
        count = f"{a.duplicated:,} of {plural(a.dialogues, 'dialogue')} in {a.dataset}" + f" ({detail})" * bool(detail)
        if a.dataset == b.dataset:
            return f"Near-duplicates of an earlier dialogue: {count}."
        return f"Near-duplicates: {count}, and {b.duplicated:,} of {b.dialogues:,} in {b.dataset}."


def find_overlap(
    db: Database, a: str, b: str, statuses: Collection[Status] = COUNTED, progress: Progress = silent
) -> Overlap:
    """In a dataset that is compared with itself, each dialogue is compared with those before it."""
    get_dataset(db, b)  # A wrong name is reported before any slow work.
    ours, our_apis = _read(db, a, statuses, progress)
    theirs, their_apis = (ours, our_apis) if a == b else _read(db, b, statuses, progress)
    forward, backward = find_twins(ours, None if a == b else theirs, progress)
    return Overlap(
        Side(a, len(ours), len(forward), len(our_apis.tallies)),
        Side(b, len(theirs), len(backward), len(their_apis.tallies)),
        sorted(forward, key=lambda pair: (list(KINDS).index(pair.kind), -pair.similarity)),
        our_apis.shared_with(their_apis),
    )


def overlap_stamp(db: Database, a: str, b: str) -> str:
    """Changes when a dialogue that is compared does, so that a page knows when its result is out of date."""
    sql = f"SELECT count(*), total(revision) FROM dialogues WHERE dataset = ? AND status IN ({marks(COUNTED)})"
    return str([tuple(row) for name in (a, b) for row in db.rows(sql, name, *COUNTED)])


def _read(db: Database, name: str, statuses: Collection[Status], progress: Progress) -> tuple[list[Request], ApiCensus]:
    requests, census = list[Request](), ApiCensus(dataset_world(db, name))
    sql = f"SELECT count(*) FROM dialogues WHERE dataset = ? AND status IN ({marks(statuses)})"
    total = db.value(sql, name, *statuses)
    for stored in iterate_dialogues(db, name, statuses):
        if not len(requests) % _REPORT_EVERY:
            progress(f"Reading {name}", len(requests), total)
        requests.append(Request.of(stored.dialogue))
        census.count(stored.dialogue)
    return requests, census
