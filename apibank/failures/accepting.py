"""“This is also right”: making a model's call an alternative to the gold."""

from dataclasses import replace

from apibank.core.errors import InputError
from apibank.core.turns import with_call
from apibank.failures.case_view import CaseView
from apibank.judge.judging import judge
from apibank.judge.verdicts import Verdict
from apibank.store.alternatives import add_alternative
from apibank.store.database import Database
from apibank.store.derived.selection import NEVER_RIGHT
from apibank.store.people import Role, require


def can_be_right(view: CaseView, verdict: Verdict) -> bool:
    """Whether it is a call that works, and fails only because it is not the gold's."""
    refused = verdict.result is not None and verdict.result.error is not None
    faults = [step for step in verdict.steps if step.error]
    if len(faults) > 1 or any(step.gold is None for step in faults):  # An alternative stands for one gold call.
        return False
    call, golds = verdict.call, view.case.turn.calls
    return bool(golds and call and not (verdict.correct or verdict.error in NEVER_RIGHT or refused or call.positional))


def accept_answer(db: Database, view: CaseView, text: str, *, user: str) -> None:
    """From now on, the call in `text` passes for every run."""
    require(db, user, Role.ANNOTATOR)
    case = view.case
    verdict = judge(case, text)
    if verdict.correct:
        raise InputError("That call passes already.")
    if verdict.call is None or not can_be_right(view, verdict):
        raise InputError(f"Only a call that works can be accepted. {verdict.reason}")
    for position, recorded in enumerate(case.turn.calls):
        widened = recorded.replace(alternatives=(*recorded.alternatives, verdict.call))
        if judge(replace(case, dialogue=with_call(case.dialogue, case.turn.id, position, widened)), text).correct:
            add_alternative(db, view.stored, case.turn.id, position, verdict.call, user=user)
            return
    raise InputError("One alternative would not make this answer pass. Edit it until only one of its calls differs.")
