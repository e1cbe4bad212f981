"""One call against one gold call: their arguments must agree, and so must all that comes of running them."""

from dataclasses import replace
from typing import Any

from apibank.core.calls.call import Call
from apibank.core.records import SEARCHER
from apibank.env.apis.toolkits import SIGN_IN
from apibank.env.environment import Execution, Fault
from apibank.judge.arguments import Comparison, pair_off
from apibank.judge.cases import Case
from apibank.judge.gold_calls import FIRST_PLACE, GoldCall
from apibank.judge.verdicts import ErrorType, Verdict, judgeable

AS_THE_GOLD = "It is the gold call."
AS_THE_GOLDS_SEARCH = "Its keywords are the gold's."

_ERROR_TYPES = {
    Fault.UNKNOWN_ARGUMENT: ErrorType.INVALID_ARGUMENT,
    Fault.INVALID_ARGUMENT: ErrorType.INVALID_ARGUMENT,
    Fault.MISSING_ARGUMENT: ErrorType.MISSING_ARGUMENT,
}


def judge_call(case: Case, gold: GoldCall, call: Call) -> Verdict:
    if call.name != gold.name:
        if call.name == SEARCHER and (needed := _search_for_unseen_gold(case, gold, call)):
            return needed
        error = wrong_api(case, call)
        known, unknown = (
            f"Expected {gold.name}, got {call.name}.",
            f"There is no API {call.name}; expected {gold.name}.",
        )
        return Verdict(error, known if error is ErrorType.WRONG_API else unknown, call)
    if gold.names_only:
        return Verdict(None, AS_THE_GOLD, call)
    call = gold.with_nulls(gold.by_place(call))
    comparison = gold.compare(call.arguments)
    verdict = _by_arguments(gold, call, comparison)
    # Gold that cannot run is judged on its arguments alone, and BFCL's list of right values has the last word.
    if not (case.set_aside or (gold.recorded.allowed and verdict.correct) or FIRST_PLACE in comparison.wrong):
        verdict = (
            _by_search(case, gold, call, verdict)
            if call.name == SEARCHER
            else _by_effect(case, gold, call, comparison, verdict)
        )
    if not (synonyms := gold.near_synonyms(call.arguments) if verdict.error else {}):
        return verdict
    notes = (f"{theirs} is a near-synonym of {ours}." for theirs, ours in synonyms.items())
    return replace(verdict, reason=" ".join([f"{verdict.reason.rstrip('.')}.", *notes]), near_synonyms=synonyms)


def wrong_api(case: Case, call: Call) -> ErrorType:
    return ErrorType.WRONG_API if call.name in case.known_apis else ErrorType.UNKNOWN_API


def _by_arguments(gold: GoldCall, call: Call, comparison: Comparison) -> Verdict:
    wrong = tuple(comparison.wrong)
    if not wrong:
        passed = "; ".join(f"{name}: {rule}" for name, rule in comparison.harmless.items())
        return Verdict(None, f"It differs harmlessly ({passed})." if passed else AS_THE_GOLD, call)
    if unknown := [name for name in wrong if name not in gold.tool.inputs and name not in gold.parameters]:
        by_name = f"{call.name} has no parameter {unknown[0]!r}."
        reason = "It gives values that fit no parameter." if unknown[0].startswith("#") else by_name
        return Verdict(ErrorType.INVALID_ARGUMENT, reason, call, None, wrong)
    left_out = all(call.arguments.get(name) is None and name in gold.call.arguments for name in wrong)
    error = ErrorType.MISSING_ARGUMENT if left_out else ErrorType.WRONG_VALUE
    return Verdict(error, comparison.differences(), call, None, wrong)


def _by_effect(case: Case, gold: GoldCall, call: Call, comparison: Comparison, verdict: Verdict) -> Verdict:
    # Leaving an argument out is as good as the gold's null, even where the schema wants the null written.
    nulls = {name: None for name, value in gold.call.arguments.items() if value is None and name in gold.tool.inputs}
    ran = _run(case, gold, replace(call, arguments=nulls | call.arguments))
    if ran.fault is Fault.UNRECORDED:
        return verdict
    verdict, recorded = replace(verdict, result=ran.result), gold.recorded.result
    # Where nothing runs, gold that does not fit its schema is not set aside, so it may fail unmeant.
    gold_may_fail = (recorded is not None and recorded.error is not None) or not gold.environment.live
    if ran.fault and not (gold_may_fail and ran.fault is _run(case, gold, gold.call).fault):
        if ran.fault in _ERROR_TYPES:
            return replace(verdict, error=_ERROR_TYPES[ran.fault], reason=str(ran.result.error))
        difference = "" if verdict.correct else f"{verdict.reason}. "
        refused = "" if ran.fault is Fault.UNFINISHED else "The API refused it: "
        return replace(verdict, error=ErrorType.API_ERROR, reason=f"{difference}{refused}{ran.result.error}")
    # Sandboxes are deterministic, so equal arguments have equal effects, and only near ones need the gold run.
    expected = replace(gold.call, arguments=gold.call.arguments | gold.free_choices(call.arguments))
    if verdict.correct and comparison.harmless and not _same_effect(_run(case, gold, expected), ran, comparison):
        reason = f"{', '.join(comparison.harmless)}: close to the gold's, but with another result or change."
        return Verdict(ErrorType.WRONG_VALUE, reason, call, ran.result, tuple(comparison.harmless))
    return verdict


def _run(case: Case, gold: GoldCall, call: Call) -> Execution:
    """Not a second time if it is the case's own call in the same state. By `repr`, since `==` takes True for 1."""
    as_replayed = gold.environment is case.environment and gold.recorded is next(iter(case.turn.calls), None)
    if case.gold_run and as_replayed and repr(vars(call)) == repr(vars(gold.recorded.call)):
        return case.gold_run
    return judgeable(gold.environment.fork().execute(call, gold.recorded.result))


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


def _by_search(case: Case, gold: GoldCall, call: Call, verdict: Verdict) -> Verdict:
    """Any keywords will do that find the right API."""
    if verdict.correct and call.arguments.keys() == gold.call.arguments.keys():
        return Verdict(None, AS_THE_GOLDS_SEARCH, call, gold.recorded.result)
    ran = _run(case, gold, call)
    if ran.fault is Fault.UNRECORDED:
        return verdict
    if ran.fault in _ERROR_TYPES:
        return Verdict(_ERROR_TYPES[ran.fault], str(ran.result.error), call, ran.result, verdict.differing)
    wanted, found = sought(case, gold), (ran.result.found_apis() or ["nothing"])[-1]
    if found in wanted or found in _still_to_find(case) - {SIGN_IN}:
        return _finds(found, call, ran)
    reason = f"It finds {found}; the dialogue goes on to use {' and '.join(wanted) or 'no API'}."
    return Verdict(ErrorType.FAILED_RETRIEVAL, reason, call, ran.result, verdict.differing)


def _search_for_unseen_gold(case: Case, gold: GoldCall, search: Call) -> Verdict | None:
    """Where the gold calls an API that the model was never shown, looking for what the request needs is right."""
    if gold.name not in (needed := _still_to_find(case)):
        return None
    ran = _run(case, gold, search)
    return next((_finds(hit, search, ran) for hit in ran.result.found_apis()[-1:] if hit in needed), None)


def _finds(api: str, search: Call, ran: Execution) -> Verdict:
    return Verdict(None, f"It finds {api}, which the dialogue goes on to use.", search, ran.result)


def _still_to_find(case: Case) -> set[str]:
    """The APIs that the gold calls before the user speaks again, and that the model has to search for, in any order."""
    known = case.dialogue.known_apis(case.turn_index)
    # Only a sandbox really searches. Where a turn has several calls, each search has to find its own API.
    if SEARCHER not in known or not case.environment.live or len(case.expectation.calls) > 1:
        return set()
    return {call.corrected.name for turn in (case.turn, *case.next_steps()) for call in turn.calls} - set(known)


def sought(case: Case, search: GoldCall) -> list[str]:
    """The API that this search was for: its recorded hit, unless the dialogue ignores that and calls another."""
    calls = [call for _, call in case.dialogue.calls()]
    at = next((at for at, call in enumerate(calls) if call is search.recorded), None)
    if at is None:  # An alternative to the gold has no result of its own.
        return _run(case, search, search.call).result.found_apis()[-1:]
    hit = search.recorded.result.found_apis()[-1:] if search.recorded.result else []
    used = [call.corrected.name for call in calls[at + 1 :] if call.name != SEARCHER]
    if not used or set(hit) & set(used):
        return hit
    # Signing in comes with any hit that needs it, so it is not what was sought.
    return [name for name in used if name != SIGN_IN][:1] or used[:1]
