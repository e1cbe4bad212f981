"""Keeping cases, verdicts and tallies true to the gold. What reads them refreshes first, and only changes cost time."""

from collections.abc import Callable, Collection
from functools import partial
from itertools import groupby
from typing import Any

from apibank.datasets.catalogue import dataset_world
from apibank.datasets.dialogues import load_dialogue
from apibank.db.database import Database, marks
from apibank.evaluation.deriving import case_rows, verdict_rows
from apibank.evaluation.runs import PredictionKind, Run
from apibank.evaluation.tallies import (
    Position,
    Tally,
    changed_dialogues,
    count_again,
    mark_caught_up,
    obstacles,
    obstacles_text,
    open_tally,
    position,
)
from apibank.evaluation.verdict import Protocol
from apibank.progress import Progress, silent
from apibank.records import GOLD_STATUSES, Status
from apibank.sandbox.world import World

_BATCH = 200
"""Dialogues a transaction: the slow work is done outside it, and other writers wait only briefly."""


def refresh_cases(
    db: Database,
    dataset: str,
    progress: Progress = silent,
    protocol: Protocol = Protocol.EXECUTION,
    statuses: Collection[Status] = GOLD_STATUSES,
) -> None:
    """Replays the dialogues that are new, or whose revision, world or evaluator has changed."""
    while True:
        now = position(db, dataset)
        tally = open_tally(db, dataset, None, protocol, now)
        if tally is None or tally.follows_dialogues(now, statuses):
            return
        replay = partial(_replay, db, tally, dataset_world(db, dataset))
        if _catch_up(db, tally, now, changed_dialogues(db, tally), replay, partial(progress, "Replaying the gold")):
            return


def refresh_verdicts(
    db: Database,
    run: Run,
    protocol: Protocol,
    progress: Progress = silent,
    statuses: Collection[Status] = GOLD_STATUSES,
) -> None:
    """Judges the predictions that are new, or whose gold, world or evaluator has changed."""
    while True:
        now = position(db, run.dataset, run.key)  # Read first: a change made meanwhile must not be taken as seen.
        if (tally := open_tally(db, run.dataset, run.key, protocol, now)) is None:
            return
        keys = _no_longer_obstructed(db, tally)
        if not keys and tally.follows_dialogues(now, statuses) and tally.last_prediction >= now.last_prediction:
            refresh_cases(db, run.dataset, progress, protocol, statuses)
            return
        refresh_cases(db, run.dataset, progress, protocol, list(Status))
        judge = partial(_judge, db, tally, dataset_world(db, run.dataset))
        if _catch_up(db, tally, now, keys | changed_dialogues(db, tally), judge, partial(progress, "Judging")):
            return


def _catch_up(
    db: Database,
    tally: Tally,
    now: Position,
    dialogues: Collection[int],
    work: Callable[[list[int]], Callable[[], None]],
    progress: Callable[[int, int], None],
) -> bool:
    """`work` does what is slow, and returns what stores it. False if the world changed or the run went meanwhile."""
    keys = sorted(dialogues)
    for start in range(0, len(keys) or 1, _BATCH):
        if some := keys[start : start + _BATCH]:
            progress(start, len(keys))
        store = work(some)
        with db.write():
            exists = db.value("SELECT 1 FROM tallies WHERE key = ?", tally.key)
            if not (exists and tally.basis == now.basis == position(db, tally.dataset).basis):
                return False
            if some:
                store()
                count_again(db, tally, some)
            if start + _BATCH >= len(keys):
                mark_caught_up(db, tally, now)
    if keys:
        progress(len(keys), len(keys))
    return True


def _replay(db: Database, tally: Tally, world: World | None, keys: list[int]) -> Callable[[], None]:
    outdated = db.column(
        f"""SELECT d.key FROM dialogues d LEFT JOIN indexed_dialogues i ON i.dialogue = d.key
        WHERE d.key IN ({marks(keys)}) AND (i.revision IS NOT d.revision OR i.basis IS NOT ?)""",
        *(*keys, tally.basis),
    )
    indexed = [(stored, case_rows(stored, world)) for stored in map(partial(load_dialogue, db), outdated)]

    def store() -> None:
        current = _current_revisions(db, outdated)
        for stored, rows in indexed:
            if stored.revision in current:
                db.execute("DELETE FROM cases WHERE dialogue = ?", stored.key)
                for row in rows:
                    db.insert("cases", **row)
                sql = "INSERT OR REPLACE INTO indexed_dialogues VALUES (?, ?, ?)"
                db.execute(sql, stored.key, stored.revision, tally.basis)

    return store


def _judge(db: Database, tally: Tally, world: World | None, keys: list[int]) -> Callable[[], None]:
    verdicts = _new_verdicts(db, tally, world, keys)

    def store() -> None:
        current = _current_revisions(db, keys)
        sql = f"SELECT key FROM predictions WHERE run = ? AND dialogue IN ({marks(keys)})"
        kept = set(db.column(sql, tally.run, *keys))
        db.insert_all(
            "INSERT OR REPLACE INTO verdicts VALUES {rows}",
            (
                (prediction, tally.protocol, revision, tally.basis, *rest)
                for prediction, revision, *rest in verdicts
                if prediction in kept and revision in current
            ),
        )

    return store


def _new_verdicts(db: Database, tally: Tally, world: World | None, keys: list[int]) -> list[tuple[Any, ...]]:
    outdated = db.rows(
        f"""SELECT p.* FROM predictions p JOIN dialogues d ON d.key = p.dialogue
        LEFT JOIN verdicts v ON v.prediction = p.key AND v.protocol = ?
        WHERE p.run = ? AND p.dialogue IN ({marks(keys)}) AND p.kind != ?
        AND (v.revision IS NOT d.revision OR v.basis IS NOT ? OR v.outcome = 'unjudged') ORDER BY p.dialogue""",
        *(tally.protocol, tally.run, *keys, PredictionKind.TASK, tally.basis),
    )
    return [
        verdict
        for key, predictions in groupby(outdated, lambda row: row["dialogue"])
        for verdict in verdict_rows(db, load_dialogue(db, key), world, list(predictions), Protocol(tally.protocol))
    ]


def _no_longer_obstructed(db: Database, tally: Tally) -> set[int]:
    """Answers get a verdict with nothing stored changed, once the embedding model is there. One tries for all."""
    keys = set()
    for reasons, key in obstacles(db, tally):
        verdicts = _new_verdicts(db, tally, dataset_world(db, tally.dataset), [key])
        if obstacles_text({reason for _, _, outcome, _, _, reason, *_ in verdicts if outcome == "unjudged"}) != reasons:
            sql = "SELECT dialogue FROM tallied_dialogues WHERE tally = ? AND obstacles = ?"
            keys.update(db.column(sql, tally.key, reasons))
    return keys


def _current_revisions(db: Database, keys: list[int]) -> set[int]:
    """What was worked out for an older one is dropped: another thread may have stored the newer."""
    return set(db.column(f"SELECT revision FROM dialogues WHERE key IN ({marks(keys)})", *keys))
