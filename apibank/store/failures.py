"""A run's failures, each with whose fault it is, read from the stored verdicts."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from apibank.core.records import Status
from apibank.judge.pairing import ACCEPTED
from apibank.judge.verdicts import Protocol
from apibank.store.causes import Blame, blame_of, blames_json, cause_blames
from apibank.store.database import Database
from apibank.store.derived.listing import ListedCase, tags_state
from apibank.store.derived.scores import Rate, score_run
from apibank.store.derived.selection import CAUSE, GOLD, Selection, failures_query
from apibank.store.derived.tallies import catch_up
from apibank.store.derived.verdicts import TURNS
from apibank.store.runs import Run


class Failure(NamedTuple):
    """One run on one scored case that it fails, in any repeat."""

    run: int
    place: int
    case_id: str
    share: float
    """Of its repeats, those that fail."""
    patterns: str
    """As JSON. This and the next are of the first repeat that fails."""
    error: str
    revision: int
    """The key of the gold that it was judged against."""
    cause: str | None = None
    blame: Blame | None = None
    """None while it is unsettled."""


@dataclass(frozen=True)
class Shares:
    """Whose fault one run's failures are."""

    counts: Counter[Blame | None]
    rate: Rate
    true_score: tuple[float, float] | None
    """The accuracy if only the model's failures counted: with all the unsettled ones its own, and with none."""
    accepted: int
    set_aside: int
    rejected: int
    """These were failures, until a person accepted the answer, set the case aside or rejected its dialogue."""

    def to_json(self) -> dict[str, Any]:
        counts = blames_json(self.counts)
        total = self.counts.total()
        return counts | {
            "shares": {name: count / total if total else None for name, count in counts.items()},
            "accuracy": self.rate.accuracy,
            "true_score": self.true_score,
            "accepted": self.accepted,
            "set_aside": self.set_aside,
            "rejected": self.rejected,
        }


def failures_of(db: Database, run: Run) -> Sequence[Failure]:
    """In the order of the cases. Judges what needs it first."""
    return _blamed(db, run, verdicts_state(db, run), tags_state(db), frozenset(cause_blames(db).items()))


def blame_at(db: Database, run: Run, case: ListedCase) -> tuple[str, Blame] | None:
    """The cause of one failure, and whose fault that means. None if it is unsettled, or no failure."""
    failures, values = failures_query(Selection(run.dataset, (run,)))
    cause = db.value(f"SELECT {CAUSE} {failures} AND a.place = ?", *values, case.place)
    return (cause, blame_of(db, cause)) if cause else None


def is_as_seen(db: Database, run: Run, seen: Failure) -> bool:
    """Whether it is still a failure, with the same gold and cause. It judges nothing, so it may run in a write."""
    failures, values = failures_query(Selection(run.dataset, (run,)))
    gold = f"SELECT revision FROM dialogues c WHERE key = a.place / {TURNS} AND {GOLD}"
    row = db.row(f"SELECT ({gold}), {CAUSE} {failures} AND a.place = ?", *values, seen.place)
    return row is not None and tuple(row) == (seen.revision, seen.cause)


def scored_places(db: Database, run: Run) -> frozenset[int]:
    return _scored(db, verdicts_state(db, run))


def shares_of(db: Database, run: Run) -> Shares:
    failures, rate = failures_of(db, run), score_run(db, run).rate
    excused = sum(each.share for each in failures if each.blame in (Blame.GOLD, Blame.JUDGE))
    unsettled = sum(each.share for each in failures if each.blame is None)
    least = rate.correct + excused
    true_score = (least / rate.scored, min(1.0, (least + unsettled) / rate.scored)) if rate.scored else None
    mended = _mended(db, run.dataset, verdicts_state(db, run))
    return Shares(Counter(each.blame for each in failures), rate, true_score, *mended)


def verdicts_state(db: Database, run: Run) -> tuple[int, int]:
    """Its tally's key, and a number that rises whenever its verdicts may have changed."""
    tally = catch_up(db, run, Protocol.EXECUTION)
    return (tally.key, tally.verdicts_version) if tally else (0, 0)


@lru_cache(maxsize=16)
def _blamed(
    db: Database, run: Run, state: tuple[int, int], tags: Hashable, known: frozenset[tuple[str, Blame]]
) -> Sequence[Failure]:
    failures, values = failures_query(Selection(run.dataset, (run,)))
    causes = dict(map(tuple, db.rows(f"SELECT a.place, {CAUSE} {failures} AND {CAUSE} IS NOT NULL", *values)))
    blames = dict(known)
    return [
        each._replace(cause=cause, blame=blames.get(cause, Blame.MODEL)) if (cause := causes.get(each.place)) else each
        for each in _failing(db, run.key, state)
    ]


@lru_cache(maxsize=16)
def _failing(db: Database, run: int, state: tuple[int, int]) -> Sequence[Failure]:
    repeats = "FROM verdicts INDEXED BY scored_verdicts WHERE (tally, place) = (v.tally, v.place) AND scored"
    # Most runs answer each case once, and gathering each case's repeats would double the time.
    is_repeated = db.value("SELECT 1 FROM verdicts WHERE tally = ? AND scored AND repeat LIMIT 1", state[0])
    share = f"(SELECT avg(error IS NOT NULL) {repeats})" if is_repeated else "1.0"
    first = f"AND repeat = (SELECT min(repeat) {repeats} AND error IS NOT NULL)" if is_repeated else ""
    rows = db.rows(
        f"""SELECT place, c.id, {share}, patterns, error, v.revision
        FROM verdicts v CROSS JOIN cases c ON c.dialogue = place / {TURNS} AND c.turn_index = place % {TURNS}
        WHERE tally = ? AND +scored AND error IS NOT NULL {first} ORDER BY place""",
        state[0],
    )
    return [Failure(run, *row) for row in rows]


@lru_cache(maxsize=16)
def _scored(db: Database, state: tuple[int, int]) -> frozenset[int]:
    return frozenset(db.column("SELECT place FROM verdicts WHERE tally = ? AND scored", state[0]))


@lru_cache(maxsize=16)
def _mended(db: Database, dataset: str, state: tuple[int, int]) -> tuple[int, int, int]:
    accepted = db.value(
        f"""SELECT count(DISTINCT place) FROM verdicts v INDEXED BY accepted_verdicts
        WHERE tally = ? AND instr(reason, '{ACCEPTED}') AND scored AND NOT EXISTS (
            SELECT 1 FROM verdicts WHERE (tally, place) = (v.tally, v.place) AND scored AND error IS NOT NULL)""",
        state[0],
    )
    set_aside = db.value(
        f"""SELECT count(DISTINCT v.place) FROM case_reviews r
        CROSS JOIN reviewed_cases c ON (c.dialogue, c.turn_id) = (r.dialogue, r.turn_id)
        CROSS JOIN verdicts v ON v.tally = ? AND v.place = c.dialogue * {TURNS} + c.turn_index
        WHERE c.unanswerable AND {GOLD} AND v.error IS NOT NULL""",
        state[0],
    )
    rejected = db.value(
        f"""SELECT count(DISTINCT v.place) FROM dialogues d CROSS JOIN verdicts v ON v.tally = ?
            AND v.place BETWEEN d.key * {TURNS} AND (d.key + 1) * {TURNS} - 1
        WHERE d.dataset = ? AND d.status = ? AND v.error IS NOT NULL""",
        *(state[0], dataset, Status.REJECTED),
    )
    return accepted, set_aside, rejected
