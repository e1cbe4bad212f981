"""Calls in a world of real tools, which no sandbox can run: each is sent once, or has its result typed."""

from collections import defaultdict
from dataclasses import dataclass
from threading import Lock

from apibank.annotate.editing import CallFailedError, environment_of
from apibank.annotate.marks import with_marks_in_step
from apibank.annotate.saving import require_editable, save_as_it_is
from apibank.core.calls.call import Call
from apibank.core.errors import InputError
from apibank.core.phrases import clipped
from apibank.core.records import RecordedCall, Turn
from apibank.core.turns import call_at, index_of, new_turn_id, spliced, with_call
from apibank.env.environment import Fault
from apibank.env.outdated import with_outdated_marks
from apibank.env.services.live import call_live
from apibank.store.database import Database
from apibank.store.dialogues import StoredDialogue, check_unchanged, load_dialogue
from apibank.store.drafts import world_to_write_in
from apibank.store.people import Role, require

_sending: defaultdict[int, Lock] = defaultdict(Lock)
"""By dialogue. A second tab waits here, and then finds that it is stale. The database is not locked meanwhile."""


@dataclass(frozen=True)
class Spot:
    """Where a call goes: in place of the one that it `replaces`, or else in a new turn `before` another, or last."""

    before: str | None = None
    replaces: tuple[str, int] | None = None


class RefusedError(CallFailedError):
    """The service said no. To keep that as gold, record `made`: the call must not be sent again."""

    def __init__(self, made: RecordedCall) -> None:
        super().__init__(str(made.result and made.result.error), keepable=True)
        self.made = made


def send_call(
    db: Database, seen: StoredDialogue, call: Call, spot: Spot, *, confirmed: bool = False, user: str
) -> StoredDialogue:
    """Whatever would stop the result from being saved is looked at first, and then nothing is sent."""
    require(db, user, Role.ANNOTATOR)
    with _sending[seen.key]:
        check_unchanged(db, seen)
        require_editable(db, seen, user)
        execution = call_live(world_to_write_in(db, seen.dataset), call, confirmed=confirmed)
        made = RecordedCall.of(Call(call.name, execution.arguments), execution.result)
        if execution.fault is Fault.REFUSED:
            raise RefusedError(made)
        if execution.fault:
            raise CallFailedError(execution.result.error or "", keepable=False)
        try:
            with db.write():  # Into the latest: an edit made while the service worked must not cost its answer.
                return record_call(db, load_dialogue(db, seen.key), made, spot, user=user)
        except InputError as error:
            answer = clipped(str(execution.result.output), 500)
            raise InputError(f"The call was sent, but is not saved. {error} Its result was: {answer}") from None


def record_call(db: Database, seen: StoredDialogue, made: RecordedCall, spot: Spot, *, user: str) -> StoredDialogue:
    """Saves a call that has its result, and marks the later results that it may have changed."""
    require(db, user, Role.ANNOTATOR)
    before = seen.dialogue
    turn_id, position = spot.replaces or (new_turn_id(), 0)
    if spot.replaces:
        old, at = call_at(before, turn_id, position), index_of(before, turn_id)
        made = made.replace(alternatives=old.alternatives if old.call == made.call else ())
        edited = with_call(before, turn_id, position, made)
    else:
        at = index_of(before, spot.before)
        edited = spliced(before, at, at, Turn(id=turn_id, role="api", calls=(made,)))
    marked = with_outdated_marks(before, edited, environment_of(db, seen).tools)
    # This result is new, even where it reads as the old one did.
    edited = with_marks_in_step(before, with_call(marked, turn_id, position, made))
    note = f"{'Typed the result of' if made.typed else 'Called'} {made.name} in turn {at + 1}"
    return save_as_it_is(db, seen, edited, note, user)
