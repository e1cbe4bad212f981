"""The verdict on a whole list of calls: each is paired with a gold call and compared. Nothing is run."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache

from apibank.core.calls.call import Call
from apibank.core.calls.sequences import parse_sequence
from apibank.core.phrases import plural
from apibank.core.records import RecordedCall
from apibank.judge.arguments import schema_properties
from apibank.judge.cases import Case
from apibank.judge.counting import common_subsequence, count_apis, count_parameters
from apibank.judge.expectations import Expectation, named
from apibank.judge.faults import by_arguments, no_call
from apibank.judge.verdicts import ErrorType, Step, Verdict

_MAX_REASONS = 4


@dataclass(frozen=True)
class _Pair:
    step: Step
    expectation: Expectation
    """The gold call, or the alternative to it that the model's call matches."""
    likeness: int = 0
    """How many of its values are right."""


def judge_sequence(case: Case, text: str, known: Collection[str]) -> Verdict:
    turn = case.turn
    calls = [named(call, case.schemas.get(call.name)) for call in parse_sequence(text, known)]
    expected = [Expectation(gold, case.schemas.get(gold.name)) for gold in turn.calls]
    pairs = _pair_off(case, expected, calls, known)
    taken = {pair.step.place for pair in pairs.values()}
    steps = [pairs[at].step if at in pairs else _missing(at, gold) for at, gold in enumerate(turn.calls)]
    steps += [_extra(place, call, known) for place, call in enumerate(calls) if place not in taken]
    steps = steps if turn.parallel else _with_order(steps)

    expected = [pairs[at].expectation if at in pairs else each for at, each in enumerate(expected)]
    counts = count_apis([each.gold.name for each in expected], [call.name for call in calls], parallel=turn.parallel)
    if not turn.names_only:
        counts |= count_parameters(expected, [step.call for step in steps if step.call])
        counts["near_synonyms"] = sum(len(step.near_synonyms) for step in steps)
    verdict = no_call(text, known) if expected and not calls else _summed_up(steps)
    return replace(verdict, counts=counts, steps=tuple(steps))


def _pair_off(
    case: Case, expected: Sequence[Expectation], calls: Sequence[Call], known: Collection[str]
) -> dict[int, _Pair]:
    """By gold call: the pairing with the most right calls, then the most right APIs, then the most right values."""

    @cache
    def pair(at: int, place: int) -> _Pair:
        gold = expected[at].recorded
        accepted = (Expectation(RecordedCall.of(each), case.schemas.get(each.name)) for each in gold.alternatives)
        start = Step(at, place, calls[place])
        rivals = [_compared(start, calls[place], each, case, known) for each in (expected[at], *accepted)]
        return next((each for each in rivals if not each.step.error), rivals[0])

    def merit(at: int, place: int) -> float:
        each, same_api = pair(at, place), calls[place].name == expected[at].gold.name
        # Between equal pairings, the one that keeps the order.
        return (not each.step.error) * 1e9 + same_api * 1e6 + each.likeness * 1e3 - (at - place) ** 2 / 1e3

    if not (expected and calls):
        return {}
    if len(expected) == len(calls) and not any(pair(at, at).step.error for at in range(len(calls))):
        return {at: pair(at, at) for at in range(len(calls))}
    from scipy.optimize import linear_sum_assignment

    merits = [[merit(at, place) for place in range(len(calls))] for at in range(len(expected))]
    rows, columns = linear_sum_assignment(merits, maximize=True)
    return {at: pair(at, place) for at, place in zip(rows.tolist(), columns.tolist(), strict=True)}


def _compared(step: Step, call: Call, expectation: Expectation, case: Case, known: Collection[str]) -> _Pair:
    gold = expectation.gold
    if call.name != gold.name:
        reason = f"Expected {gold.name}, got {call.name}."
        return _Pair(replace(step, error=_wrong_api(call, known), reason=reason), expectation)
    if case.turn.names_only:
        return _Pair(step, expectation)
    declared = schema_properties(expectation.schema)
    if not declared and bool(expectation.recorded.positional) != ("#1" in call.arguments):
        call = _by_place(call, expectation.parameters)
    comparison = expectation.compare(call.arguments)
    verdict = by_arguments(comparison, gold, call, {*declared, *expectation.parameters})
    synonyms = expectation.near_synonyms(call.arguments) if comparison.wrong else {}
    notes = [f"{theirs} is a near-synonym of {ours}." for theirs, ours in synonyms.items()]
    reason = " ".join([verdict.reason.rstrip(".") + ".", *notes]) if comparison.wrong or comparison.harmless else ""
    step = Step(step.gold, step.place, call, verdict.error, reason, verdict.differing, synonyms)
    return _Pair(step, expectation, len(call.arguments.keys() - comparison.wrong.keys()) + len(synonyms))


def _by_place(call: Call, parameters: Sequence[str]) -> Call:
    """Where no schema names the parameters, and only one of the two calls does, values meet by their places."""
    names = [
        name
        if name in parameters or place >= len(parameters) or parameters[place] in call.arguments
        else parameters[place]
        for place, name in enumerate(call.arguments)
    ]
    return Call(call.name, dict(zip(names, call.arguments.values(), strict=True)))


def _missing(at: int, gold: RecordedCall) -> Step:
    return Step(at, None, None, ErrorType.NO_CALL, f"It leaves out {gold.name}.")


def _extra(place: int, call: Call, known: Collection[str]) -> Step:
    return Step(None, place, call, _wrong_api(call, known), f"It makes an extra call, to {call.name}.")


def _wrong_api(call: Call, known: Collection[str]) -> ErrorType:
    return ErrorType.WRONG_API if call.name in known else ErrorType.UNKNOWN_API


def _with_order(steps: Sequence[Step]) -> list[Step]:
    """Marks the fewest right calls that would have to move."""
    places = [step.place for step in steps if step.place is not None and not step.error]
    moved = set(places).difference(common_subsequence(places, sorted(places)))
    return [
        replace(step, error=ErrorType.WRONG_ORDER, reason=f"{step.call.name} is out of order.")
        if step.call and step.place in moved
        else step
        for step in steps
    ]


def _summed_up(steps: Sequence[Step]) -> Verdict:
    """The first fault names the error. Order does only when nothing else is wrong."""
    faults = sorted((step for step in steps if step.error), key=lambda step: step.error is ErrorType.WRONG_ORDER)
    told = [step for step in faults or steps if step.reason]
    reasons = [
        step.reason if len(steps) == 1 or step.gold is None else f"Call {step.gold + 1}: {step.reason}"
        for step in told[:_MAX_REASONS]
    ]
    reasons += [f"And {len(told) - _MAX_REASONS:,} more."] * (len(told) > _MAX_REASONS)
    if faults:
        first = faults[0]
        call = None if first.error is ErrorType.WRONG_ORDER else first.call
        return Verdict(first.error, " ".join(reasons), call, None, first.differing)
    if not steps:
        return Verdict(None, "It rightly makes no call.")
    return Verdict(None, " ".join([f"It makes the gold's {plural(len(steps), 'call')}.", *reasons]), steps[0].call)
