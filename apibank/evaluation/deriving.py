"""The rows of `cases` and `verdicts` that follow from one dialogue."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any

from apibank.calls.call import Call
from apibank.datasets.dialogues import StoredDialogue, load_revision
from apibank.db.database import Database
from apibank.evaluation import paper
from apibank.evaluation.cases import Case, cases_of, is_stale, reply_after
from apibank.evaluation.flags import unanswerable_flags
from apibank.evaluation.judge import CannotJudgeError
from apibank.evaluation.protocols import judge_by
from apibank.evaluation.rouge import rouge_l
from apibank.evaluation.runs import PredictionKind
from apibank.evaluation.verdict import Protocol
from apibank.sandbox.world import World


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
            "counted_twice": paper.counted_twice(stored.dialogue, case.turn_index),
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
