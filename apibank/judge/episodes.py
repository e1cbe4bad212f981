"""Judging an agent, which chooses its own calls: by the state that it leaves and the facts that it fetched."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from apibank.core.calls.call import Call, format_call
from apibank.core.records import SEARCHER, Dialogue, RecordedCall
from apibank.env.environment import Execution, Fault
from apibank.env.kinds import Compare
from apibank.env.sandbox import Sandbox
from apibank.env.world import World
from apibank.judge.arguments import compare_declared, with_names
from apibank.judge.judging import CannotJudgeError
from apibank.judge.verdicts import ErrorType, Verdict

_NOT_FACTS = (SEARCHER, "GetToday")  # A search is only a means, and the prompt gives the date.
_WORDED = (Compare.FREE_TEXT, Compare.FORMULA)


@dataclass
class _Step:
    call: Call
    execution: Execution


class Episode:
    """An agent's calls, run one by one in a sandbox of its own."""

    def __init__(self, world: World, dialogue: Dialogue) -> None:
        self._box = Sandbox(world, dialogue.toolkit or "")
        self._apis = self._box.toolkit.apis
        self._gold_box = self._box.fork()
        gold = [call for _, call in dialogue.calls() if call.name != SEARCHER]
        self._gold = [(call, self._gold_box.execute(call.call, call.result)) for call in gold]
        # The same calls again, each in the gold's spelling if it differs only harmlessly. States then compare exactly.
        self._respelled_box = self._box.fork()
        self._steps: list[_Step] = []

    def execute(self, call: Call) -> RecordedCall:
        call = with_names(call, list(self._apis[call.name].parameters) if call.name in self._apis else [])
        gold = self._gold_like(call)
        # With the gold's result it adopts the gold's new id, in whatever order it makes things.
        execution = self._box.execute(call, gold.result if gold else None)
        if execution.fault is Fault.UNAVAILABLE:
            raise CannotJudgeError(execution.result.error)
        if execution.changes:
            self._respelled_box.execute(*((gold.call, gold.result) if gold else (call,)))
        self._steps.append(_Step(call, execution))
        return RecordedCall.of(call, execution.result)

    def verdict(self) -> Verdict:
        differing = [name for name in self._changed_tables() if self._rows_differ(name)]
        lacking = [gold for gold, ran in self._gold if self._is_fact(gold, ran) and not self._fetched(gold, ran)]
        if lacking:
            return self._missed(lacking[0], "It never fetched")
        if not differing:
            return Verdict(None, "It leaves the gold's state, and fetched every fact that the gold does.")
        table = differing[0]
        made = [self._gold_like(step.call) for step in self._steps if step.execution.changes]
        for gold, ran in self._gold:
            if _changes(ran, table) and not any(gold is each for each in made):
                return self._missed(gold, f"The table {table} lacks the effect of")
        extra = [step for step in self._steps if _changes(step.execution, table)]
        culprit = next((step for step in extra if not self._gold_like(step.call)), extra[-1] if extra else None)
        cause = f", after {format_call(culprit.call)}" if culprit else ""
        return Verdict(ErrorType.WRONG_API, f"The table {table} ends up other than the gold's{cause}.")

    def _gold_like(self, call: Call) -> RecordedCall | None:
        for gold, _ in self._gold:
            accepted = (each for each in (gold.call, *gold.alternatives) if each.name == call.name in self._apis)
            if any(
                not compare_declared(self._apis[call.name], each.arguments, call.arguments).wrong for each in accepted
            ):
                return gold
        return None

    def _is_fact(self, gold: RecordedCall, ran: Execution) -> bool:
        return ran.fault is None and not ran.changes and gold.name not in _NOT_FACTS

    def _fetched(self, gold: RecordedCall, ran: Execution) -> bool:
        """By the gold's call, or by a query in other words that gives the same result."""
        api = self._apis[gold.name]
        worded = {name for name, each in api.parameters.items() if each.kind.compare in _WORDED and not api.writes}
        for step in self._steps:
            if step.call.name != gold.name or step.execution.fault:
                continue
            like, wrong = self._gold_like(step.call), compare_declared(api, gold.arguments, step.call.arguments).wrong
            if not wrong or like is gold or (wrong.keys() <= worded and step.execution.result == ran.result):
                return True
        return False

    def _missed(self, gold: RecordedCall, opening: str) -> Verdict:
        reason = f"{opening} {format_call(gold.call)}."
        tries = [step for step in self._steps if step.call.name == gold.name]
        tries = [step for step in tries if step.execution.fault or not self._gold_like(step.call)]
        if not tries:
            return Verdict(ErrorType.NO_CALL, reason)
        call, result = tries[-1].call, tries[-1].execution.result
        if result.error is not None:
            return Verdict(ErrorType.API_ERROR, f"{reason} Its last try failed: {result.error}", call, result)
        wrong = compare_declared(self._apis[gold.name], gold.arguments, call.arguments).wrong
        differences = "; ".join(f"{name}: {difference}" for name, difference in wrong.items())
        return Verdict(ErrorType.WRONG_VALUE, f"{reason} {differences}", call, result, tuple(wrong))

    def _changed_tables(self) -> list[str]:
        executions = [*(ran for _, ran in self._gold), *(step.execution for step in self._steps)]
        return list(dict.fromkeys(change.table for execution in executions for change in execution.changes))

    def _rows_differ(self, table: str) -> bool:
        ours, theirs = (
            Counter(json.dumps(row, sort_keys=True) for row in box.table_rows(table))
            for box in (self._gold_box, self._respelled_box)
        )
        return ours != theirs


def judge_episode(world: World, dialogue: Dialogue, calls: Sequence[Call]) -> Verdict:
    episode = Episode(world, dialogue)
    for call in calls:
        if call.name != SEARCHER:
            episode.execute(call)
    return episode.verdict()


def _changes(execution: Execution, table: str) -> bool:
    return any(change.table == table for change in execution.changes)
