"""Stored facts, for each run and for each dataset, and how far they have followed the changes to the dialogues."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from apibank.core.records import GOLD_STATUSES, Status
from apibank.judge.verdicts import EVALUATOR_VERSION, Protocol
from apibank.store.database import Database, marks
from apibank.store.derived.facts import Fact, Measure, facts_of
from apibank.store.derived.outcomes import TURNS, DialogueOutcome, read_outcomes
from apibank.store.runs import PredictionKind
from apibank.store.worlds import world_digest


@dataclass(frozen=True)
class Position:
    """All that a tally depends on, at one moment."""

    basis: str
    """The evaluator's version and the world's digest."""
    last_change: int
    last_gold_change: int
    last_prediction: int


@dataclass(frozen=True)
class Tally:
    key: int
    dataset: str
    run: int | None
    protocol: str
    basis: str
    last_change: int | None
    last_prediction: int
    version: int

    def follows_dialogues(self, now: Position, statuses: Collection[Status]) -> bool:
        """A score of the gold need not wait for drafts."""
        needed = now.last_gold_change if set(statuses) <= set(GOLD_STATUSES) else now.last_change
        return self.basis == now.basis and self.last_change is not None and self.last_change >= needed


def position(db: Database, dataset: str, run: int | None = None) -> Position:
    last = "SELECT coalesce(max(key), 0) FROM dialogue_changes WHERE dataset = ? AND gold ="
    world, other, gold, prediction = db.rows(
        f"""SELECT (SELECT world FROM datasets WHERE name = ?), ({last} 0), ({last} 1),
        (SELECT coalesce(max(key), 0) FROM predictions WHERE run = ?)""",
        *(dataset, dataset, dataset, run),
    )[0]
    digest = (world and world_digest(db, world)) or ""
    return Position(f"{EVALUATOR_VERSION}:{digest[:12]}", max(other, gold), gold, prediction)


def find_tally(db: Database, dataset: str, run: int | None, protocol: Protocol) -> Tally | None:
    row = db.row("SELECT * FROM tallies WHERE dataset = ? AND run IS ? AND protocol = ?", dataset, run, protocol)
    return Tally(*row) if row else None


def open_tally(db: Database, dataset: str, run: int | None, protocol: Protocol, now: Position) -> Tally | None:
    """An empty one if the world or the evaluator has changed. None if the run has been deleted."""
    if (tally := find_tally(db, dataset, run, protocol)) and tally.basis == now.basis:
        return tally
    with db.write():
        subject, basis = (dataset, run, protocol), position(db, dataset).basis
        db.execute("DELETE FROM tallies WHERE (dataset, run, protocol) IS (?, ?, ?) AND basis != ?", *subject, basis)
        if run is None or db.value("SELECT 1 FROM runs WHERE key = ?", run):
            sql = "INSERT INTO tallies (dataset, run, protocol, basis) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"
            db.execute(sql, *subject, basis)
        return find_tally(db, *subject)


def changed_dialogues(db: Database, tally: Tally) -> set[int]:
    """Those that have to be counted again, or for the first time."""
    changed = "SELECT dialogue FROM dialogue_changes WHERE dataset = ? AND gold IN (0, 1) AND key > ?"
    if tally.run is None:
        if tally.last_change is None:
            return set(db.column("SELECT key FROM dialogues WHERE dataset = ?", tally.dataset))
        return set(db.column(changed, tally.dataset, tally.last_change))
    new = "SELECT DISTINCT +dialogue FROM predictions WHERE run = ? AND key > ? AND kind != ?"
    counted = "SELECT 1 FROM tallied_dialogues t WHERE t.tally = ? AND t.dialogue = dialogue_changes.dialogue"
    sampled = {case.rpartition("#")[0] for case in _sample(db, tally)} if tally.last_change is None else ()
    by_id = "SELECT key FROM dialogues WHERE dataset = ? AND id IN (SELECT value FROM json_each(?))"
    return {
        *db.column(by_id, tally.dataset, json.dumps(list(sampled))),
        *db.column(new, tally.run, tally.last_prediction, PredictionKind.TASK),
        *db.column(f"{changed} AND EXISTS ({counted})", tally.dataset, tally.last_change or 0, tally.key),
    }


def obstacles(db: Database, tally: Tally) -> Iterator[tuple[str, int]]:
    """Each set of reasons for which answers are unjudged, with one dialogue that has it."""
    sql = "SELECT obstacles, dialogue FROM tallied_dialogues WHERE tally = ? AND obstacles > ? ORDER BY 1 LIMIT 1"
    reasons = ""
    while row := db.row(sql, tally.key, reasons):
        reasons = row[0]
        yield reasons, row[1]


def obstacles_text(reasons: Collection[str]) -> str | None:
    return json.dumps(sorted(reasons)) if reasons else None


def count_again(db: Database, tally: Tally, keys: Sequence[int]) -> None:
    """Call it inside a write, so that what it reads cannot be older than what another thread has counted."""
    sample = _sample(db, tally)
    read = read_outcomes(db, tally.run, Protocol(tally.protocol), keys, sample)
    sql = f"DELETE FROM tallied_dialogues WHERE tally = ? AND dialogue IN ({marks(keys)}) RETURNING dialogue, outcome"
    before = dict(map(tuple, db.rows(sql, tally.key, *keys)))
    new, old = list(read.dialogues.values()), list(map(DialogueOutcome.from_json, before.values()))
    if tally.run and not sample:  # The dataset's tally has these dialogues already, as unanswered.
        new, old = [*new, *(each.unanswered() for each in old)], [*old, *(each.unanswered() for each in new)]
    if tally.run:
        for key in before:
            sql = "DELETE FROM scored_answers WHERE run = ? AND protocol = ? AND place BETWEEN ? AND ?"
            db.execute(sql, tally.run, tally.protocol, key * TURNS, (key + 1) * TURNS - 1)
        db.insert_all("INSERT INTO scored_answers VALUES {rows}", read.scored_answers)
    db.insert_all(
        "INSERT INTO tallied_dialogues VALUES {rows}",
        ((tally.key, key, each.to_json(), obstacles_text(read.obstacles[key])) for key, each in read.dialogues.items()),
    )
    db.insert_all(
        "INSERT INTO tally_facts VALUES {rows} ON CONFLICT DO UPDATE SET count = count + excluded.count",
        (
            (tally.key, *group, *fact, count)
            for group, counts in facts_of(new, old).items()
            for fact, count in counts.items()
            if count
        ),
    )
    db.execute("UPDATE tallies SET version = version + 1 WHERE key = ?", tally.key)


def mark_caught_up(db: Database, tally: Tally, now: Position) -> None:
    db.execute(
        """UPDATE tallies SET last_change = max(coalesce(last_change, 0), ?), last_prediction = max(last_prediction, ?)
        WHERE key = ?""",
        *(now.last_change, now.last_prediction, tally.key),
    )


def read_facts(
    db: Database, tallies: Collection[Tally], statuses: Collection[Status]
) -> dict[int | None, Counter[Fact]]:
    """Their sum, by level."""
    facts: dict[int | None, Counter[Fact]] = defaultdict(Counter)
    for level, measure, name, total, size, count in db.rows(
        f"""SELECT level, measure, name, total, size, sum(count) FROM tally_facts
        WHERE tally IN ({marks(tallies)}) AND status IN ({marks(statuses)})
        GROUP BY level, measure, name, total, size HAVING sum(count) != 0""",
        *(tally.key for tally in tallies),
        *statuses,
    ):
        facts[level or None][Measure(measure), name, total, size] = count
    return dict(facts)


def _sample(db: Database, tally: Tally) -> set[str]:
    """The ids of the only cases that count, for a run on a sample. Its tally stands alone, without the dataset's."""
    drawn = db.value("SELECT json_extract(settings, '$.sampled') FROM runs WHERE key = ?", tally.run)
    return set(json.loads(drawn or "[]"))
