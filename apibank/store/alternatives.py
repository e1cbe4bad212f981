"""Accepting another call as right."""

from apibank.core.calls.call import Call, format_call
from apibank.core.errors import InputError
from apibank.core.turns import call_at, index_of, with_call
from apibank.judge.alternatives import alternative_in
from apibank.judge.cases import Case
from apibank.store.database import Database
from apibank.store.dialogues import StoredDialogue, revise
from apibank.store.people import Role, require
from apibank.store.stages import Step, take_step


def accept_answer(db: Database, stored: StoredDialogue, case: Case, text: str, *, user: str) -> StoredDialogue:
    """From now on, the call in `text` passes for every run. The case must be one of `stored`."""
    require(db, user, Role.ANNOTATOR)
    gold, call = alternative_in(case, text)
    places = ((turn.id, at) for turn in case.dialogue.turns for at, each in enumerate(turn.calls) if each is gold)
    return add_alternative(db, stored, *next(places), call, user=user)


def add_alternative(
    db: Database, stored: StoredDialogue, turn_id: str, position: int, call: Call, *, user: str
) -> StoredDialogue:
    """A new revision in which `call` is also right. It adds to the gold, so the status and approvals stay."""
    require(db, user, Role.ANNOTATOR)
    gold = call_at(stored.dialogue, turn_id, position)
    if call in (gold.call, *gold.alternatives):
        raise InputError("That call is accepted already.")
    widened = with_call(stored.dialogue, turn_id, position, gold.replace(alternatives=(*gold.alternatives, call)))
    note = f"Accepted another answer in turn {index_of(widened, turn_id) + 1}"
    with db.write():
        stored = revise(db, stored, widened, user=user, note=note)
        return take_step(db, stored, Step.ACCEPT, user, note=format_call(call))
