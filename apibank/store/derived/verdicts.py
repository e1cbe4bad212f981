"""One dialogue's cases, and the verdicts on one run's answers to it, as the rows that are stored."""

import hashlib
import json
import sqlite3
from collections.abc import Sequence
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from apibank.core.calls.call import Call
from apibank.core.phrases import listed
from apibank.env.world import World
from apibank.judge.cases import Case, cases_of, is_task, never_offered, reply_after, saw_other_turns, task_of, turn_now
from apibank.judge.decisions import Decision
from apibank.judge.exact_answers import judge_if_exact
from apibank.judge.judging import judge_by
from apibank.judge.paper import counted_twice
from apibank.judge.rouge import rouge_l
from apibank.judge.verdicts import CannotJudgeError, Protocol, Verdict
from apibank.store.case_reviews import WHOLE_TASK
from apibank.store.database import Database
from apibank.store.datasets import get_dataset
from apibank.store.dialogues import StoredDialogue, load_dialogue, load_revision
from apibank.store.runs import PredictionKind, Run

if TYPE_CHECKING:  # The checks load when they are needed. Whoever only reads a score needs none.
    from apibank.judge.checks.subject import Subject

TURNS = 1 << 20
"""A case's place in the order of all cases is one number: its dialogue's key times this, plus its turn's index."""


class CaseRow(NamedTuple):
    dialogue: int
    turn_index: int
    turn_id: str
    revision: int
    stamp: str
    dataset: str
    id: str
    level: int | None
    api: str
    digest: str
    cannot_run: str | None
    counted_twice: bool = False
    flag: str | None = None
    replied: bool = False
    decision: str = Decision.CALL


class VerdictRow(NamedTuple):
    place: int
    prediction: int
    repeat: int
    turn_id: str
    revision: int
    outcome: str
    reason: str = ""
    error: str | None = None
    call: int | None = None
    counts: str | None = None
    rouge_l: float | None = None
    needless: str | None = None
    patterns: str | None = None


class Gold:
    """A dialogue that is read and replayed only if something about it is not stored yet."""

    def __init__(self, db: Database, key: int, world: World | None) -> None:
        self._db, self._key, self._world = db, key, world

    def case_rows(self, stamp: str) -> list[CaseRow]:
        if not self._cases:
            return []
        from apibank.judge.checks.grounding import unanswerable_flags

        stored, dialogue = self._stored, self._stored.dialogue
        flags = unanswerable_flags(dialogue, self._world, self._subject.system)
        rows = [
            CaseRow(
                *(stored.key, case.turn_index, case.turn.id, stored.revision, stamp, stored.dataset, case.id),
                level=case.level,
                api=case.turn.calls[0].name if case.turn.calls else "",
                digest=case.digest(),
                cannot_run=case.set_aside_reason,
                counted_twice=counted_twice(dialogue, case.turn_index),
                flag=flags.get(case.turn_index),
                replied=reply_after(dialogue, case.turn_index) is not None,
                decision=Decision.of(case.turn),
            )
            for case in self._cases.values()
        ]
        if task := self._task:
            where = (stored.key, TURNS - 1, WHOLE_TASK, stored.revision, stamp, stored.dataset, f"{dialogue.id}#task")
            rows.append(CaseRow(*where, task.level, "whole task", task.digest(), task.set_aside_reason))
        return rows

    def verdict_rows(self, predictions: Sequence[sqlite3.Row], run: Run, protocol: Protocol) -> list[VerdictRow]:
        """An answer to a turn or a task that is gone gets none. Nor does one to a reply that has become a case, or
        has ceased to be one: the model was asked something else.
        """
        rows, shown = [], cache(partial(load_revision, self._db))
        for each in predictions:
            stored, task = self._stored, each["kind"] == PredictionKind.TASK
            gold, corrected = stored.dialogue, each["revision"] != stored.revision
            seen = shown(each["revision"]) if corrected else gold
            index = TURNS - 1 if task else turn_now(seen, gold, each["turn_id"])
            if index is None or (task and not self._task):
                continue
            if not task and gold.turns[index].is_case != (each["kind"] == PredictionKind.CALL):
                continue
            name = WHOLE_TASK if task else gold.turns[index].id
            row = VerdictRow(stored.key * TURNS + index, each["key"], each["repeat"], name, stored.revision, "judged")
            if corrected and saw_other_turns(seen, gold, each["turn_id"], all_tools=run.saw_all_tools):
                rows.append(row._replace(outcome="stale", reason="The dialogue has changed since the model answered."))
            elif each["kind"] == PredictionKind.REPLY:
                said = each["text"].strip().removeprefix("AI:").strip()
                rows.append(row._replace(rouge_l=rouge_l(gold.turns[index].text, said)))
            elif exact := not task and protocol is Protocol.EXECUTION and self._exact(index, each["text"]):
                rows.append(row._replace(reason=exact.reason))
            else:
                case = (task and self._task) or self._cases[name]
                judged = self._judged(row, case, each["text"], protocol)
                if corrected and judged.error and (new := never_offered(seen, case, all_tools=run.saw_all_tools)):
                    reason = f"The gold now calls {listed(new)}, which was not on offer when the model answered."
                    judged = row._replace(outcome="stale", reason=reason)
                rows.append(judged)
        return rows

    def _exact(self, turn_index: int, text: str) -> Verdict | None:
        """With its cases stored and every answer exact, a dialogue is not replayed."""
        is_replayed = "_cases" in vars(self)
        return None if is_replayed else judge_if_exact(self._stored.dialogue, self._world, turn_index, text)

    def _judged(self, row: VerdictRow, case: Case, text: str, protocol: Protocol) -> VerdictRow:
        try:
            verdict = judge_by(protocol, case, text)
        except CannotJudgeError as error:
            return row._replace(outcome="unjudged", reason=str(error))
        row = row._replace(reason=verdict.reason, error=verdict.error, needless=verdict.needless)
        if verdict.error and protocol is Protocol.EXECUTION:
            from apibank.judge.patterns.answers import patterns_of

            row = row._replace(patterns=patterns_of(case, self._subject, text, verdict).to_json())
        if row.turn_id == WHOLE_TASK:  # Agents take their own routes, so one call says nothing of the gold.
            return row
        call = _hash(verdict.call) if verdict.error and verdict.call else None
        return row._replace(call=call, counts=json.dumps(verdict.counts) if verdict.counts else None)

    @cached_property
    def _subject(self) -> "Subject":
        from apibank.judge.checks.subject import Subject

        dialogue, briefing = self._stored.dialogue, get_dataset(self._db, self._stored.dataset).briefing
        return Subject(dialogue, self._world, system=briefing.prompt_for(dialogue))

    @cached_property
    def _stored(self) -> StoredDialogue:
        return load_dialogue(self._db, self._key)

    @cached_property
    def _cases(self) -> dict[str, Case]:
        return {case.turn.id: case for case in cases_of(self._stored.dialogue, self._world)}

    @cached_property
    def _task(self) -> Case | None:
        dialogue = self._stored.dialogue
        return task_of(dialogue, self._world) if self._world and is_task(dialogue) else None


def _hash(call: Call) -> int:
    arguments = {name: str(value).casefold() for name, value in call.arguments.items()}
    return int.from_bytes(hashlib.sha256(json.dumps([call.name, arguments], sort_keys=True).encode()).digest()[:6])
