"""The verdict where calls are expected: each of the model's is paired with a gold call, and the pairs are judged."""

from collections.abc import Sequence
from dataclasses import replace

from apibank.core.calls.call import Call
from apibank.core.calls.final_answer import meant_calls
from apibank.core.calls.parsing import tries_to_call, without_reasoning
from apibank.core.calls.sequences import parse_sequence
from apibank.core.calls.source_code import as_source
from apibank.core.imports import IMPORTING
from apibank.core.phrases import and_more, plural
from apibank.core.records import SEARCHER
from apibank.core.regex import regex
from apibank.judge.cases import Case
from apibank.judge.expectations import Calls
from apibank.judge.extra_calls import extra_steps
from apibank.judge.f1 import common_subsequence, count_apis, count_parameters
from apibank.judge.gold_calls import GoldCall, named
from apibank.judge.one_call import AS_THE_GOLD, judge_call
from apibank.judge.verdicts import ErrorType, Step, Verdict

ACCEPTED = "It matches an alternative that a reviewer accepted."

_MAX_REASONS = 4
_ANSWERED_IN_SOURCE = regex(r"(?:\A|_)java(?:script)?_\d")
"""The ids of BFCL's Java and JavaScript questions, whose prompts ask for every value as source code in a string."""

_Pair = tuple[Step, GoldCall]
"""With the gold call, or the alternative to it that the model's call matches."""


def calls_in(case: Case, text: str) -> list[Call]:
    """Those that the answer means to run."""
    if case.turn.sequence:
        calls = parse_sequence(text, known=case.known_apis)
    else:
        made = [call.call for turn in case.dialogue.turns[: case.turn_index] for call in turn.calls]
        calls = meant_calls(text, case.known_apis, made)
    if not _ANSWERED_IN_SOURCE.search(case.dialogue.id):
        return calls
    return [replace(call, arguments=as_source(call.arguments)) for call in calls]


def judge_calls(case: Case, expected: Calls, text: str) -> Verdict:
    single = len(expected.calls) == 1 and not expected.sequence
    calls = [named(call, case.environment) for call in calls_in(case, text)]
    golds = _gold_calls(case, expected)
    pairs = _pair_off(case, golds, calls)
    taken = {step.place for step, _ in pairs.values() if step.place is not None}
    steps = [_with_result(*pairs[at]) if at in pairs else _missing(at, gold) for at, gold in enumerate(golds)]
    steps = _with_order(steps) if expected.ordered and not single else steps
    steps += extra_steps(case, expected, calls, taken)
    if golds and not calls:
        verdict = _no_call(case, text)
    elif single and (len(calls) == 1 or not steps[0].verdict.correct):
        verdict = steps[0].verdict
    else:
        verdict = _summed_up(steps)
    if not expected.sequence:
        return verdict if single and len(calls) <= 1 else replace(verdict, steps=tuple(steps))

    golds = [pairs[at][1] if at in pairs else gold for at, gold in enumerate(golds)]
    counts = count_apis([gold.name for gold in golds], [call.name for call in calls], ordered=expected.ordered)
    if not expected.names_only:
        counts |= count_parameters(golds, [step.verdict.call for step in steps if step.verdict.call])
        counts["near_synonyms"] = sum(len(step.verdict.near_synonyms) for step in steps)
    return replace(verdict, counts=counts, steps=tuple(steps))


def _gold_calls(case: Case, expected: Calls) -> list[GoldCall]:
    """Each in the state that the gold calls before it leave."""
    golds: list[GoldCall] = []
    environment = case.environment
    for recorded in expected.calls:
        if golds and golds[-1].name != SEARCHER:
            environment = environment.fork()
            environment.execute(golds[-1].call, golds[-1].recorded.result)
        golds.append(GoldCall(recorded, environment, expected.names_only))
    return golds


def _pair_off(case: Case, golds: Sequence[GoldCall], calls: Sequence[Call]) -> dict[int, _Pair]:
    """By gold call: the pairing with the most right calls, then the most right APIs, then the most right values."""
    if not (golds and calls):
        return {}
    if len(golds) == len(calls):
        in_place = {at: _pair(case, at, golds[at], at, call) for at, call in enumerate(calls)}
        if len(calls) == 1 or all(step.verdict.correct for step, _ in in_place.values()):
            return in_place
    grid = [[_pair(case, at, gold, place, call) for place, call in enumerate(calls)] for at, gold in enumerate(golds)]
    merits = [[_merit(*pair, at - place) for place, pair in enumerate(row)] for at, row in enumerate(grid)]
    if len(golds) == 1:  # The usual case, for which scipy is too slow to load.
        return {0: grid[0][merits[0].index(max(merits[0]))]}
    with IMPORTING:
        from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(merits, maximize=True)
    return {at: grid[at][place] for at, place in zip(rows.tolist(), columns.tolist(), strict=True)}


def _pair(case: Case, at: int, gold: GoldCall, place: int, call: Call) -> _Pair:
    verdict = judge_call(case, gold, call)
    for alternative in () if verdict.correct else gold.alternatives():
        if (accepted := judge_call(case, alternative, call)).correct:
            by_reviewer = alternative.recorded.call in gold.recorded.alternatives
            reason = ACCEPTED if by_reviewer else "It matches an alternative that an erratum gives."
            return Step(at, place, replace(accepted, reason=reason)), alternative
    return Step(at, place, verdict), gold


def _merit(step: Step, gold: GoldCall, distance: int) -> float:
    verdict, call = step.verdict, step.verdict.call
    same_api = call is not None and call.name == gold.name
    right_values = 0
    if call and same_api and not gold.names_only:
        right_values = len(call.arguments.keys() - verdict.differing) + len(verdict.near_synonyms)
    # Between equal pairings, the one that keeps the order.
    return verdict.correct * 1e9 + same_api * 1e6 + right_values * 1e3 - distance**2 / 1e3


def _with_result(step: Step, gold: GoldCall) -> Step:
    """A call to another API is run too, to show what came of it. Not a search, which would cost a model's loading."""
    if step.verdict.error is not ErrorType.WRONG_API or step.verdict.call is None or step.verdict.call.name == SEARCHER:
        return step
    return replace(
        step, verdict=replace(step.verdict, result=gold.environment.fork().execute(step.verdict.call).known_result)
    )


def _missing(at: int, gold: GoldCall) -> Step:
    return Step(at, None, Verdict(ErrorType.NO_CALL, f"It leaves out {gold.name}."))


def _no_call(case: Case, text: str) -> Verdict:
    if tries_to_call(text, case.known_apis):
        return Verdict(ErrorType.MALFORMED_CALL, "It starts a call that cannot be read, or that is cut off.")
    return Verdict(ErrorType.NO_CALL, "It makes no call." if without_reasoning(text).strip() else "It gives no answer.")


def _with_order(steps: Sequence[Step]) -> list[Step]:
    """Marks the fewest right calls that would have to move."""
    places = [step.place for step in steps if step.place is not None and not step.verdict.error]
    moved = set(places).difference(common_subsequence(places, sorted(places)))
    return [
        replace(
            step,
            verdict=Verdict(ErrorType.WRONG_ORDER, f"{step.verdict.call.name} is out of order.", step.verdict.call),
        )
        if step.verdict.call and step.place in moved
        else step
        for step in steps
    ]


def _summed_up(steps: Sequence[Step]) -> Verdict:
    """The first fault names the error. Order does only when nothing else is wrong."""
    faults = sorted(
        (step for step in steps if step.verdict.error), key=lambda step: step.verdict.error is ErrorType.WRONG_ORDER
    )
    told = [step for step in faults or steps if step.verdict.reason != AS_THE_GOLD]
    reasons = [
        ("" if len(steps) == 1 or step.gold is None else f"Call {step.gold + 1}: ")
        + f"{step.verdict.reason.rstrip('.')}."
        for step in told[:_MAX_REASONS]
    ]
    reasons += and_more(len(told) - _MAX_REASONS)
    if faults:
        first = faults[0].verdict
        return replace(
            first, reason=" ".join(reasons), call=None if first.error is ErrorType.WRONG_ORDER else first.call
        )
    if not steps:
        return Verdict(None, "It rightly makes no call.")
    golds = plural(sum(step.gold is not None for step in steps), "call")
    return replace(steps[0].verdict, reason=" ".join([f"It makes the gold's {golds}.", *reasons]))
