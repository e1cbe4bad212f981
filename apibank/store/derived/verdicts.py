"""Keeping cases, verdicts and tallies true to the gold. What reads them refreshes first, and only changes cost time."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, partial
from itertools import groupby
from typing import Any

from apibank.core.calls.call import Call
from apibank.core.progress import Progress, silent
from apibank.core.records import GOLD_STATUSES, Status
from apibank.env.world import World
from apibank.judge.cases import Case, cases_of, is_stale, reply_after
from apibank.judge.flags import unanswerable_flags
from apibank.judge.judging import judge_by
from apibank.judge.paper import counted_twice
from apibank.judge.rouge import rouge_l
from apibank.judge.verdicts import CannotJudgeError, Protocol
from apibank.store.database import Database, marks
from apibank.store.datasets import dataset_world
from apibank.store.derived.tallies import (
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
from apibank.store.dialogues import StoredDialogue, load_dialogue, load_revision
from apibank.store.runs import PredictionKind, Run

_BATCH = 200
"""Dialogues a transaction: the slow work is done outside it, and other writers wait only briefly."""


def case_rows(stored: StoredDialogue, world: World | None) -> list[dict[str, Any]]:
    flags = unanswerable_flags(stored.dialogue, world)
    return [
        {
            "dialogue": stored.key,
            "turn_id": case.turn.id,
            "turn_index": case.turn_index,
            "dataset": stored.dataset,
            "id": case.id,
            "level": case.level,
            "api": case.turn.calls[0].name if case.turn.calls else "",
            "digest": case.digest(),
            "counted_twice": counted_twice(stored.dialogue, case.turn_index),
            "cannot_run": case.set_aside_reason,
            "flag": flags.get(case.turn_index),
            "replied": reply_after(stored.dialogue, case.turn_index) is not None,
        }
        for case in cases_of(stored.dialogue, world)
    ]


def verdict_rows(
    db: Database, stored: StoredDialogue, world: World | None, predictions: Sequence[sqlite3.Row], protocol: Protocol
) -> Iterator[tuple[Any, ...]]:
    """(prediction, revision, outcome, score, error, reason, answer, counts) for each of one dialogue's predictions."""
    cases = {case.turn.id: case for case in cases_of(stored.dialogue, world)}
    said = {turn.id: turn.text for turn in stored.dialogue.turns}
    shown = cache(partial(load_revision, db))
    for each in predictions:
        turn_id, text = each["turn_id"], each["text"]
        rest: tuple[Any, ...]
        if each["revision"] != stored.revision and is_stale(shown(each["revision"]), stored.dialogue, turn_id):
            rest = ("stale", None, None, "The dialogue has changed since the model answered.", None, None)
        elif each["kind"] == PredictionKind.REPLY:
            rest = ("judged", rouge_l(said[turn_id], text.strip().removeprefix("AI:").strip()), None, "", None, None)
        else:
            rest = _judged(cases[turn_id], text, protocol)
        yield (each["key"], stored.revision, *rest)


def _judged(case: Case, text: str, protocol: Protocol) -> tuple[Any, ...]:
    try:
        verdict = judge_by(protocol, case, text)
    except CannotJudgeError as error:
        return ("unjudged", None, None, str(error), None, None)
    answer, counts = verdict.call and _answer(verdict.call), verdict.counts and json.dumps(verdict.counts)
    return ("judged", int(verdict.correct), verdict.error, verdict.reason, answer, counts)


def _answer(call: Call) -> str:
    arguments = {name: str(value).casefold() for name, value in call.arguments.items()}
    return json.dumps([call.name, arguments], sort_keys=True, ensure_ascii=False)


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
