"""“This is also right”: the one rule for when an answer may become an alternative to the gold."""

from dataclasses import replace

from apibank.core.calls.call import Call
from apibank.core.errors import InputError
from apibank.core.records import RecordedCall
from apibank.judge.cases import Case
from apibank.judge.judging import judge
from apibank.judge.verdicts import NEVER_RIGHT, Verdict


def can_be_right(case: Case, verdict: Verdict) -> bool:
    """Whether it is a call that works, and fails only because it is not the gold's."""
    faults = [step for step in verdict.steps if step.verdict.error]
    if len(faults) > 1 or any(step.gold is None for step in faults):  # An alternative stands for one gold call.
        return False
    refused = verdict.result is not None and verdict.result.error is not None
    return verdict.call is not None and not (
        case.set_aside or verdict.correct or verdict.error in NEVER_RIGHT or refused
    )


def alternative_in(case: Case, text: str) -> tuple[RecordedCall, Call]:
    """The gold call, and the alternative to it with which this answer passes."""
    verdict, golds = judge(case, text), case.expectation.calls
    if verdict.correct:
        raise InputError("That call passes already.")
    if verdict.call is None or not can_be_right(case, verdict):
        raise InputError(f"Only a call that works can be accepted. {case.set_aside_reason or verdict.reason}")
    for gold in golds:
        widened = gold.replace(alternatives=(*gold.alternatives, verdict.call))
        expectation = replace(case.expectation, calls=tuple(widened if each is gold else each for each in golds))
        if judge(replace(case, expectation=expectation), text).correct:
            return gold, verdict.call
    raise InputError("One alternative would not make this answer pass. Edit it until only one of its calls differs.")
