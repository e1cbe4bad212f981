"""The `execution` protocol: gold and prediction run on equal sandboxes, and must agree in everything."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from apibank.core.calls.call import Call
from apibank.core.calls.parsing import parse_calls
from apibank.core.errors import InputError
from apibank.core.records import SEARCHER, RecordedCall
from apibank.env.apis.toolkits import SIGN_IN
from apibank.env.environment import Execution, Fault
from apibank.env.sandbox import Sandbox
from apibank.judge.arguments import (
    Comparison,
    compare_by_schema,
    compare_declared,
    pair_off,
    schema_properties,
    with_names,
)
from apibank.judge.cases import Case
from apibank.judge.faults import by_arguments, no_call
from apibank.judge.sequences import judge_sequence
from apibank.judge.verdicts import ErrorType, Verdict

_ERROR_TYPES = {
    Fault.UNKNOWN_ARGUMENT: ErrorType.INVALID_ARGUMENT,
    Fault.INVALID_ARGUMENT: ErrorType.INVALID_ARGUMENT,
    Fault.MISSING_ARGUMENT: ErrorType.MISSING_ARGUMENT,
}


class CannotJudgeError(InputError):
    """This machine lacks something that the verdict needs, such as the embedding model."""


def judge(case: Case, text: str) -> Verdict:
    known = _known_apis(case)
    if case.turn.sequence:
        return judge_sequence(case, text, known)
    calls, golds = parse_calls(text, known=known), case.turn.calls
    if not golds:
        if calls:
            return Verdict(ErrorType.WRONG_API, f"No call is right here, and it calls {calls[0].name}.", calls[0])
        return Verdict(None, "It rightly makes no call.")
    if not calls:
        return no_call(text, known)
    if len(golds) == 1:
        return _judge_call(case, case.box, golds[0], calls[0])
    return _judge_several(case, calls)


def _known_apis(case: Case) -> Collection[str]:
    return case.box.toolkit.apis if case.box else {*case.schemas, *(gold.name for gold in case.turn.calls)}


def _judge_several(case: Case, calls: Sequence[Call]) -> Verdict:
    golds = case.turn.calls
    if len(calls) != len(golds):
        error = ErrorType.NO_CALL if len(calls) < len(golds) else ErrorType.WRONG_API
        return Verdict(error, f"Expected {len(golds)} calls, got {len(calls)}.", calls[0])
    # Each call is judged on the state that the gold calls before it leave.
    box = case.box
    grid: list[list[Verdict]] = []
    for gold in golds:
        rivals = calls if case.turn.parallel else [calls[len(grid)]]
        grid.append([_judge_call(case, box, gold, call) for call in rivals])
        if box:
            box = box.fork()
            box.execute(gold.call, gold.result)
    for number, (gold, verdicts) in enumerate(zip(golds, grid, strict=True), 1):
        if not any(verdict.correct for verdict in verdicts):
            nearest = min(
                verdicts, key=lambda each: (not each.call or each.call.name != gold.name, len(each.differing))
            )
            return replace(nearest, reason=f"Call {number}: {nearest.reason}")
    if case.turn.parallel and not pair_off(grid, range(len(calls)), lambda verdicts, at: verdicts[at].correct):
        return Verdict(ErrorType.WRONG_VALUE, "One of its calls stands for two of the gold's.", calls[0])
    return Verdict(None, f"All {len(golds)} calls agree with the gold.", calls[0])


def _judge_call(case: Case, box: Sandbox | None, gold: RecordedCall, call: Call) -> Verdict:
    verdict = _against(case, box, gold, call)
    for alternative in () if verdict.correct else gold.alternatives:
        accepted = _against(case, box, RecordedCall.of(alternative, gold.result), call)
        if accepted.correct:
            return replace(accepted, reason="It matches an alternative that a reviewer accepted.")
    return verdict


def _against(case: Case, box: Sandbox | None, gold: RecordedCall, call: Call) -> Verdict:
    api, schema = box.toolkit.apis.get(call.name) if box else None, None if box else case.schemas.get(call.name)
    call = with_names(call, list(api.parameters if api else schema_properties(schema) or gold.arguments))
    if call.name != gold.name:
        if call.name not in _known_apis(case):
            return Verdict(ErrorType.UNKNOWN_API, f"There is no API {call.name}; expected {gold.name}.", call)
        # An unwanted search is not run: its result would say nothing, and would cost a model's loading.
        result = box.fork().execute(call).result if box and call.name != SEARCHER else None
        return Verdict(ErrorType.WRONG_API, f"Expected {gold.name}, got {call.name}.", call, result)
    if call.positional:
        return Verdict(ErrorType.INVALID_ARGUMENT, "It gives values that fit no parameter.", call)

    if api is None or box is None:
        comparison = compare_by_schema(schema, gold.arguments, call.arguments)
        return by_arguments(comparison, gold, call, {*schema_properties(schema), *gold.arguments})
    comparison = compare_declared(api, gold.arguments, call.arguments)
    if case.set_aside:
        return by_arguments(comparison, gold, call, {*api.parameters, *gold.arguments})
    if call.name == SEARCHER:
        return _judge_search(case, box, gold, call, comparison)
    return _by_execution(box, gold, call, comparison)


def _by_execution(box: Sandbox, gold: RecordedCall, call: Call, comparison: Comparison) -> Verdict:
    ran = _run(box, call, gold)
    parameters = box.toolkit.apis[call.name].parameters
    verdict = replace(by_arguments(comparison, gold, call, {*parameters, *gold.arguments}), result=ran.result)
    meant_to_fail = gold.result is not None and gold.result.error is not None
    if ran.fault and not (meant_to_fail and ran.fault is _run(box, gold.call, gold).fault):
        if ran.fault in _ERROR_TYPES:
            return replace(verdict, error=_ERROR_TYPES[ran.fault], reason=str(ran.result.error))
        difference = "" if verdict.correct else f"{verdict.reason}. "
        return replace(verdict, error=ErrorType.API_ERROR, reason=f"{difference}The API refused it: {ran.result.error}")
    # Sandboxes are deterministic, so equal arguments have equal effects, and only near ones need the gold run.
    if verdict.correct and comparison.harmless and not _same_effect(_run(box, gold.call, gold), ran, comparison):
        reason = f"{', '.join(comparison.harmless)}: close to the gold's, but with another result or change."
        return Verdict(ErrorType.WRONG_VALUE, reason, call, ran.result, tuple(comparison.harmless))
    return verdict


def _run(box: Sandbox, call: Call, gold: RecordedCall) -> Execution:
    execution = box.fork().execute(call, gold.result)
    if execution.fault is Fault.UNAVAILABLE:
        raise CannotJudgeError(execution.result.error)
    return execution


def _same_effect(expected: Execution, ran: Execution, comparison: Comparison) -> bool:
    """Whether the results and the changed rows agree, but for the arguments' harmless differences."""

    def same(gold: Any, given: Any) -> bool:
        if gold == given:
            return True
        if isinstance(gold, dict) and isinstance(given, dict):
            return pair_off(list(gold.items()), list(given.items()), lambda one, other: all(map(same, one, other)))
        if isinstance(gold, list) and isinstance(given, list):
            in_order = len(gold) == len(given) and all(map(same, gold, given))
            return in_order or (comparison.reordered and pair_off(gold, given, same))
        return (
            isinstance(gold, str)
            and isinstance(given, str)
            and any(
                given.lower().replace(theirs.lower(), ours.lower()) == gold.lower()
                for ours, theirs in comparison.reworded
            )
        )

    changes = ([vars(change) for change in each.changes] for each in (expected, ran))
    return expected.fault is ran.fault and same(expected.result.output, ran.result.output) and same(*changes)


def _judge_search(case: Case, box: Sandbox, gold: RecordedCall, call: Call, comparison: Comparison) -> Verdict:
    if not comparison.wrong and call.arguments.keys() == gold.arguments.keys():
        return Verdict(None, "Its keywords are the gold's.", call, gold.result)
    ran = _run(box, call, gold)
    if ran.fault in _ERROR_TYPES:
        return Verdict(_ERROR_TYPES[ran.fault], str(ran.result.error), call, ran.result, tuple(comparison.wrong))
    wanted, found = _sought(case, gold), (ran.result.found_apis() or ["nothing"])[-1]
    if found in wanted:
        return Verdict(None, f"It finds {found}, which the dialogue goes on to use.", call, ran.result)
    reason = f"It finds {found}; the dialogue goes on to use {' and '.join(wanted) or 'no API'}."
    return Verdict(ErrorType.FAILED_RETRIEVAL, reason, call, ran.result, tuple(comparison.wrong))


def _sought(case: Case, search: RecordedCall) -> list[str]:
    """The API that this search was for: its recorded hit, unless the dialogue ignores that and calls another."""
    calls = [call for _, call in case.dialogue.calls()]
    at = next((at for at, call in enumerate(calls) if call is search), -1)
    hit = search.result.found_apis()[-1:] if search.result else []
    used = [call.name for call in calls[at + 1 :] if call.name != SEARCHER]
    if at < 0 or not used or set(hit) & set(used):
        return hit
    # Signing in comes with any hit that needs it, so it is not what was sought.
    return [name for name in used if name != SIGN_IN][:1] or used[:1]
