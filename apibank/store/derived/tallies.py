"""A tally is one run's verdicts under one protocol, and their sums. Whoever reads one first lets it catch up.

Triggers give a dialogue a new ticket whenever it, its reviews or the run's answers to it change. It is judged outside
any transaction, and the result is stored only if its ticket is still the same. So only changes cost time, and work
may stop, or be overtaken, at any point.
"""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from apibank.core.errors import ConflictError
from apibank.core.progress import Progress, silent
from apibank.core.records import GOLD_STATUSES, Status
from apibank.judge.verdicts import Protocol
from apibank.store.case_reviews import WHOLE_TASK
from apibank.store.database import Database, FairLock, marks
from apibank.store.datasets import dataset_world
from apibank.store.derived.cases import replace_cases
from apibank.store.derived.facts import Fact, Measure, Outcome, facts_of
from apibank.store.derived.stamps import dataset_stamp
from apibank.store.derived.verdicts import TURNS, CaseRow, Gold, VerdictRow
from apibank.store.dialogues import count_dialogues
from apibank.store.runs import Run, is_sampled, sample_of

_BATCH = 200
"""Dialogues a transaction, so that other writers wait only briefly."""
_LONGEST_TURN = 60
"""Seconds. After that a thread goes ahead, which may repeat work but stores nothing wrong."""
_WAITING = "FROM tallied_dialogues INDEXED BY waiting_dialogues WHERE tally = ? AND urgent >= ? AND ticket IS NOT NULL"

_turns: dict[tuple[Path, int, str], FairLock] = {}
"""Threads take turns at a tally, or each would judge the same answers."""


class Tally(NamedTuple):
    key: int
    run: int
    protocol: str
    stamp: str
    version: int
    verdicts_version: int


@dataclass(frozen=True)
class _Counted:
    """All that is stored for one dialogue."""

    ticket: int
    new_cases: list[CaseRow] | None
    """None if the stored ones hold."""
    verdicts: list[tuple[Any, ...]]
    facts: list[Any]
    """Its status, its level, and each fact with its count."""


def catch_up(
    db: Database,
    run: Run,
    protocol: Protocol,
    statuses: Collection[Status] = GOLD_STATUSES,
    progress: Progress = silent,
) -> Tally | None:
    """Counts what waits among dialogues of these statuses. None if the run has been deleted."""
    while tally := _open(db, run, protocol):
        _retry_unjudged(db, run, tally)
        keys = sorted(db.column(f"SELECT dialogue {_WAITING}", tally.key, _only_urgent(statuses)))
        total = len(keys)
        while keys:
            progress("Judging", total - len(keys), total)
            with _turns.setdefault((db.path, run.key, protocol), FairLock()).wait(_LONGEST_TURN):
                overtaken = _store(db, run, tally, _count(db, run, tally, keys[:_BATCH]))
            if overtaken is None:
                break
            keys[:_BATCH] = overtaken
        if total and not keys:
            progress("Judging", total, total)
        if (now := _find(db, run, protocol)) and now.key == tally.key and not keys:
            return now
        if now and now.key != tally.key and now.stamp != dataset_stamp(db, run.dataset):  # Each would undo the other.
            raise ConflictError(f"Another version of the workbench is judging {run.name}. Stop or restart that one.")
    return None


def backlog(db: Database, run: Run, protocol: Protocol, statuses: Collection[Status], most: int = -1) -> int:
    """How many dialogues `catch_up` would count. The counting may stop at `most`."""
    tally = _find(db, run, protocol)
    if tally and tally.stamp == dataset_stamp(db, run.dataset):
        _retry_unjudged(db, run, tally)
        sql = f"SELECT count(*) FROM (SELECT 1 {_WAITING} LIMIT ?)"
        return int(db.value(sql, tally.key, _only_urgent(statuses), most))
    return count_dialogues(db, run.dataset, statuses)


def caught_up(db: Database, run: Run, protocol: Protocol, statuses: Collection[Status]) -> Tally | None:
    """The tally, if nothing waits to be counted. It neither judges nor writes."""
    tally = _find(db, run, protocol)
    if tally is None or tally.stamp != dataset_stamp(db, run.dataset):
        return None
    return None if db.value(f"SELECT 1 {_WAITING} LIMIT 1", tally.key, _only_urgent(statuses)) else tally


def read_facts(db: Database, tally: Tally, statuses: Collection[Status]) -> dict[int | None, Counter[Fact]] | None:
    """By level. None if the tally has just been replaced."""
    facts: dict[int | None, Counter[Fact]] = defaultdict(Counter)
    for level, measure, name, total, size, count in db.rows(
        f"""SELECT level, measure, name, total, size, sum(count) FROM tally_facts
        WHERE tally = ? AND status IN ({marks(statuses)})
        GROUP BY level, measure, name, total, size HAVING sum(count) != 0""",
        *(tally.key, *statuses),
    ):
        facts[level or None][Measure(measure), name, total, size] = count
    return dict(facts) if db.value("SELECT 1 FROM tallies WHERE key = ?", tally.key) else None


def _only_urgent(statuses: Collection[Status]) -> bool:
    return set(statuses) <= set(GOLD_STATUSES)


def _find(db: Database, run: Run, protocol: Protocol) -> Tally | None:
    row = db.row("SELECT * FROM tallies WHERE run = ? AND protocol = ?", run.key, protocol)
    return Tally(*row) if row else None


def _open(db: Database, run: Run, protocol: Protocol) -> Tally | None:
    """A new one, in which every dialogue waits, if the stamp has changed."""
    if (tally := _find(db, run, protocol)) and tally.stamp == dataset_stamp(db, run.dataset):
        return tally
    with db.write():
        stamp = dataset_stamp(db, run.dataset)
        db.execute("DELETE FROM tallies WHERE run = ? AND protocol = ? AND stamp != ?", run.key, protocol, stamp)
        if key := db.value(
            """INSERT INTO tallies (run, protocol, stamp) SELECT key, ?, ? FROM runs WHERE key = ?
            ON CONFLICT DO NOTHING RETURNING key""",
            *(protocol, stamp, run.key),
        ):
            db.execute(
                f"""INSERT INTO tallied_dialogues SELECT ?, key, random(), status IN ({marks(GOLD_STATUSES)}), NULL
                FROM dialogues WHERE dataset = ? ORDER BY key""",
                *(key, *GOLD_STATUSES, run.dataset),
            )
        return _find(db, run, protocol)


def _retry_unjudged(db: Database, run: Run, tally: Tally) -> None:
    """An obstacle, such as an absent embedding model, can go with nothing stored changed. One answer tries for all."""
    unjudged, reason = "verdicts v INDEXED BY unjudged_verdicts", ""
    while answer := db.row(
        f"""SELECT v.reason, p.* FROM {unjudged} CROSS JOIN predictions p ON p.key = v.prediction
        CROSS JOIN tallied_dialogues t ON t.tally = v.tally AND t.dialogue = p.dialogue
        WHERE v.tally = ? AND v.outcome = 'unjudged' AND v.reason > ? AND t.ticket IS NULL ORDER BY v.reason LIMIT 1""",
        *(tally.key, reason),
    ):
        reason, gold = answer["reason"], Gold(db, answer["dialogue"], dataset_world(db, run.dataset))
        if [each.reason for each in gold.verdict_rows([answer], run, Protocol(tally.protocol))] != [reason]:
            db.execute(
                f"""UPDATE tallied_dialogues SET ticket = random(), urgent = 1 WHERE tally = ?1 AND dialogue IN (
                SELECT place / {TURNS} FROM {unjudged} WHERE tally = ?1 AND outcome = 'unjudged' AND reason = ?2)""",
                *(tally.key, reason),
            )


def _count(db: Database, run: Run, tally: Tally, keys: Sequence[int]) -> dict[int, _Counted]:
    """Those of these dialogues that still wait. It uses the stored cases and verdicts that hold, and writes nothing."""
    world, protocol, counted = dataset_world(db, run.dataset), Protocol(tally.protocol), {}
    sample, these = sample_of(run), f"dialogue IN ({marks(keys)})"
    with db.snapshot():
        sql = f"SELECT dialogue, turn_id, digest, unanswerable FROM case_reviews WHERE {these}"
        reviews = {tuple(row[:3]): bool(row[3]) for row in db.rows(sql, *keys)}
        cases = _by_dialogue(db.rows(f"SELECT * FROM cases WHERE {these} AND stamp = ?", *keys, tally.stamp))
        answers = _by_dialogue(db.rows(f"SELECT * FROM predictions WHERE run = ? AND {these}", run.key, *keys))
        for key, ticket, revision, status, level in db.rows(
            f"""SELECT d.key, t.ticket, d.revision, d.status, d.level FROM tallied_dialogues t
            CROSS JOIN dialogues d ON d.key = t.dialogue WHERE t.tally = ? AND {these} AND t.ticket IS NOT NULL""",
            *(tally.key, *keys),
        ):
            gold, rows = Gold(db, key, world), [CaseRow(*row) for row in cases[key] if row["revision"] == revision]
            new_cases = None if rows else gold.case_rows(tally.stamp)
            faced = [case for case in new_cases or rows if (case.turn_id == WHOLE_TASK) == run.agent]
            verdicts = _verdicts(db, run, tally, gold, revision, answers[key]) if answers[key] else []
            echoes = {each["key"] for each in answers[key] if each["echo"]}
            outcomes, whole = [], level == 3
            scored: dict[VerdictRow, tuple[bool, int | None, str]] = {}
            for case in faced:
                own = _outcomes(case, reviews.get((key, case.turn_id, case.digest)), verdicts, echoes, protocol)
                if not is_sampled(run, sample, case.id):
                    whole &= own[0].set_aside
                    continue
                outcomes += own
                if own[0].scored and status in GOLD_STATUSES:
                    scored |= dict.fromkeys(own[0].judged.values(), (True, level, case.api))
            facts = [(*fact, count) for fact, count in facts_of(outcomes, verdicts, whole=whole).items()]
            stored = [(tally.key, *each, *scored.get(each, (False, None, None))) for each in verdicts]
            counted[key] = _Counted(ticket, new_cases, stored, [status, level or 0, *facts])
    return counted


def _by_dialogue(rows: Iterable[sqlite3.Row]) -> defaultdict[int, list[sqlite3.Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["dialogue"]].append(row)
    return grouped


def _verdicts(
    db: Database, run: Run, tally: Tally, gold: Gold, revision: int, answers: list[sqlite3.Row]
) -> list[VerdictRow]:
    if tally.protocol != Protocol.PAPER:  # The authors' second row for a call stands in only for an absent first.
        firsts = {(each["turn_id"], each["repeat"]) for each in answers if not each["echo"]}
        answers = [each for each in answers if not (each["echo"] and (each["turn_id"], each["repeat"]) in firsts)]
    first = answers[0]["dialogue"] * TURNS
    sql = f"""SELECT {", ".join(VerdictRow._fields)} FROM verdicts
        WHERE tally = ? AND place BETWEEN ? AND ? AND revision = ? AND outcome != 'unjudged'"""
    kept = {row["prediction"]: VerdictRow(*row) for row in db.rows(sql, tally.key, first, first + TURNS - 1, revision)}
    new = gold.verdict_rows([each for each in answers if each["key"] not in kept], run, Protocol(tally.protocol))
    return [*(kept[each["key"]] for each in answers if each["key"] in kept), *new]


def _outcomes(
    case: CaseRow, unanswerable: bool | None, verdicts: list[VerdictRow], echoes: set[int], protocol: Protocol
) -> list[Outcome]:
    answers = [each for each in verdicts if each.turn_id == case.turn_id]
    if protocol is not Protocol.PAPER:
        awaits_review = bool(case.flag) and unanswerable is None
        return [Outcome(case, bool(case.cannot_run), bool(unanswerable), awaits_review, answers)]
    # The authors set nothing aside, and count some calls twice. Those have one prompt, so either row can stand in.
    return [
        Outcome(case, False, False, False, sorted(answers, key=lambda each: (each.prediction in echoes) == echo))
        for echo in range(1 + case.counted_twice)
    ]


def _store(db: Database, run: Run, tally: Tally, counted: dict[int, _Counted]) -> list[int] | None:
    """Returns the dialogues that have changed meanwhile, and still wait. None if the tally no longer holds."""
    with db.write():
        now = _find(db, run, Protocol(tally.protocol))
        if not (now and now.key == tally.key and tally.stamp == dataset_stamp(db, run.dataset)):
            return None
        sql = (
            f"SELECT dialogue, ticket, facts FROM tallied_dialogues WHERE tally = ? AND dialogue IN ({marks(counted)})"
        )
        waiting = [row for row in db.rows(sql, tally.key, *counted) if row["ticket"] is not None]
        before = {key: facts for key, ticket, facts in waiting if ticket == counted[key].ticket}
        counted = {key: counted[key] for key in before}
        replace_cases(db, {key: each.new_cases for key, each in counted.items() if each.new_cases is not None})
        removed = db.execute(
            f"""DELETE FROM verdicts WHERE tally = ?1 AND place IN (SELECT place FROM json_each(?2) CROSS JOIN verdicts
            ON tally = ?1 AND place >= value * {TURNS} AND place < (value + 1) * {TURNS})""",
            *(tally.key, json.dumps(list(counted))),
        ).rowcount
        verdicts = [row for each in counted.values() for row in each.verdicts]
        columns = ", ".join(VerdictRow._fields)
        db.insert_all(f"INSERT INTO verdicts (tally, {columns}, scored, level, api) VALUES {{rows}}", verdicts)
        db.insert_all(
            "INSERT OR REPLACE INTO tallied_dialogues VALUES {rows}",
            (
                (tally.key, key, None, False, json.dumps(each.facts, separators=(",", ":")))
                for key, each in counted.items()
            ),
        )
        change = _sum(each.facts for each in counted.values())
        change.subtract(_sum(json.loads(facts) for facts in before.values() if facts))
        db.insert_all(
            "INSERT INTO tally_facts VALUES {rows} ON CONFLICT DO UPDATE SET count = count + excluded.count",
            ((tally.key, *fact, count) for fact, count in change.items() if count),
        )
        sql = "UPDATE tallies SET version = version + ?, verdicts_version = verdicts_version + ? WHERE key = ?"
        db.execute(sql, bool(counted), bool(removed or verdicts), tally.key)
    return [key for key, *_ in waiting if key not in before]


def _sum(dialogues: Iterable[list[Any]]) -> Counter[tuple[Any, ...]]:
    total: Counter[tuple[Any, ...]] = Counter()
    for status, level, *facts in dialogues:
        for measure, name, value, size, count in facts:
            total[status, level, measure, name, value, size] += count
    return total
