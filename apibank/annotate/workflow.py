"""A dialogue's way to gold: a writer starts and submits it, and verifiers decide on it."""

from collections.abc import Collection

from apibank.annotate import approvals
from apibank.annotate.findings import refuse_errors
from apibank.annotate.saving import load_pad, put_away, trail_of
from apibank.core.errors import InputError
from apibank.core.records import GOLD_STATUSES, Dialogue, Level, Status
from apibank.store.database import Database
from apibank.store.datasets import (
    get_dataset,
    set_approvals_needed,
)
from apibank.store.dialogues import StoredDialogue, as_of, load_dialogue, revise, revisions_of, set_status
from apibank.store.drafts import empty_drafts, new_draft, prepare_target, writing_targets
from apibank.store.people import Role, require
from apibank.store.queue import own_waiting
from apibank.store.reviews import (
    Action,
    Review,
    end_correction,
    lower_flags,
    open_comments,
    partly_approved,
    record,
    remark_text,
    resolve_all,
    void_approvals,
)

_STARTED = "Started"
REJECTION_REASONS = (
    "Not answerable",
    "Wrong or needless call",
    "Unsupported reply",
    "Unnatural",
    "Duplicate",
    "Off the brief",
    "Other",
)


def start_dialogue(db: Database, dataset: str, *, level: Level = 1, user: str) -> StoredDialogue:
    """An empty draft. One that the user started and left untouched is handed out again."""
    require(db, user, Role.ANNOTATOR)
    with db.write():
        for stored in empty_drafts(db, dataset, user):
            untouched = [each.note for each in revisions_of(db, stored.key)] == [_STARTED]
            if untouched and stored.dialogue.level == level and not load_pad(db, stored.key, user):
                return stored
        return new_draft(db, dataset, Dialogue(id="new", level=level), _STARTED, user)


def copy_dialogue(db: Database, source: StoredDialogue, dataset: str | None = None, *, user: str) -> StoredDialogue:
    """A draft with the same turns, by default beside its source or in one's own dataset on the same world."""
    require(db, user, Role.ANNOTATOR)
    home = get_dataset(db, source.dataset)
    if home.world is None or source.dialogue.toolkit is None:
        raise InputError("That dialogue's APIs are only described. Gold has to execute, so it cannot start from it.")
    with db.write():
        if dataset is None:
            fitting = [each for each in writing_targets(db, user) if each.world == home.world]
            dataset = prepare_target(db, min(fitting, key=lambda each: each.dataset != home.name), user=user)
        copy = source.dialogue.replace(meta={"copied_from": {"dataset": home.name, "id": source.dialogue.id}})
        return new_draft(db, dataset, copy, f"Copied from {source.dialogue.id} in {home.name}", user)


def submit(db: Database, seen: StoredDialogue, note: str = "", *, user: str) -> StoredDialogue:
    """Hands a draft, or a finished fix, to the verifiers. Errors block it."""
    require(db, user, Role.ANNOTATOR)
    _require_author(db, seen, user, "submit", Status.DRAFT, Status.CHANGES_REQUESTED, Status.SUBMITTED)
    if not seen.dialogue.turns:
        raise InputError("Write the dialogue first.")
    refuse_errors(db, seen, "submitted")
    if broken := trail_of(db, seen.key).broken(seen.dialogue):
        raise InputError(f"An edit made the call in turn {broken[0] + 1} fail. Mend it, or keep the error as gold.")
    return take_step(db, seen, Action.SUBMITTED, Status.SUBMITTED, user, note=remark_text(note))


def discard(db: Database, seen: StoredDialogue, *, user: str) -> StoredDialogue:
    """Gives a draft up. It is kept, as rejected, and can be reopened."""
    require(db, user, Role.ANNOTATOR)
    _require_author(db, seen, user, "discard", Status.DRAFT, Status.CHANGES_REQUESTED)
    return take_step(db, seen, Action.DISCARDED, Status.REJECTED, user)


def reopen(db: Database, seen: StoredDialogue, *, user: str) -> StoredDialogue:
    """Takes a rejection back. An author gets a draft; for anyone else it is imported again, or back in the queue."""
    require(db, user, Role.ANNOTATOR)
    if seen.status is not Status.REJECTED:
        raise InputError("Only a rejected or discarded dialogue can be reopened.")
    authors, last = approvals.authors(db, seen), approvals.last_review(db, seen.key)
    if user in authors:
        return take_step(db, seen, Action.REOPENED, Status.DRAFT, user)
    if last and last.action is Action.DISCARDED:
        raise InputError(f"{last.person} discarded this draft, and only its authors can reopen it.")
    return take_step(db, seen, Action.REOPENED, Status.SUBMITTED if authors else Status.IMPORTED, user)


def take_step(
    db: Database, seen: StoredDialogue, action: Action, to: Status, user: str, **said: object
) -> StoredDialogue:
    with db.write():
        stored = set_status(db, seen, to)
        record(db, stored, Review, user, action=action, **said)
        put_away(db, stored.key)
    return stored


def _require_author(db: Database, stored: StoredDialogue, user: str, verb: str, *statuses: Status) -> None:
    if stored.status not in statuses:
        raise InputError(f"You cannot {verb} a dialogue whose status is '{stored.status}'.")
    if not approvals.may_finish(db, stored, user):
        raise InputError(f"Only someone who wrote or fixed a dialogue can {verb} it.")


def decisions_open_to(db: Database, stored: StoredDialogue, user: str) -> set[Action]:
    """What this person may decide about the dialogue as it stands."""
    authors, correction = approvals.authors(db, stored), approvals.correction_of(db, stored.key)
    if stored.status not in (Status.SUBMITTED, *GOLD_STATUSES):
        return set()
    if user in authors and not approvals.works_alone(db, stored):
        return {Action.REVERTED} if correction else set()
    allowed = {Action.REJECTED}
    if stored.status is not Status.APPROVED and all(
        each.person != user for each in approvals.approvals_of(db, stored.key)
    ):
        allowed.add(Action.APPROVED)
    if stored.status is Status.IMPORTED or (stored.status is Status.APPROVED and _flagged(db, stored)):
        allowed.add(Action.KEPT)
    if correction:
        allowed.add(Action.REVERTED)
    elif authors and stored.status is not Status.IMPORTED:
        allowed.add(Action.CHANGES_REQUESTED)
    return allowed


def approve(db: Database, seen: StoredDialogue, note: str = "", *, user: str) -> StoredDialogue:
    """The dialogue becomes approved with the last approval that its dataset needs."""
    require(db, user, Role.ANNOTATOR)
    _require(db, seen, user, Action.APPROVED)
    refuse_errors(db, seen, "approved")
    with db.write():
        _require(db, seen, user, Action.APPROVED)
        own = user in approvals.authors(db, seen)
        stored = take_step(db, seen, Action.APPROVED, seen.status, user, note=remark_text(note), own=own)
        return _settle(db, stored, user)


def request_changes(db: Database, seen: StoredDialogue, note: str = "", *, user: str) -> StoredDialogue:
    """Sends the dialogue back to its authors, with its open comments."""
    require(db, user, Role.ANNOTATOR)
    with db.write():
        _require(db, seen, user, Action.CHANGES_REQUESTED)
        missing = "" if open_comments(db, seen.key) else "Say what to change, in a note or in a comment on a turn."
        note = remark_text(note, missing)
        lower_flags(db, seen.key)
        void_approvals(db, seen)
        return take_step(db, seen, Action.CHANGES_REQUESTED, Status.CHANGES_REQUESTED, user, note=note)


def reject(db: Database, seen: StoredDialogue, reason: str, note: str = "", *, user: str) -> StoredDialogue:
    require(db, user, Role.ANNOTATOR)
    if reason not in REJECTION_REASONS:
        raise InputError("Choose a reason for the rejection.")
    note = remark_text(note, "Say in the note what the other reason is." if reason == "Other" else "")
    with db.write():
        _require(db, seen, user, Action.REJECTED)
        void_approvals(db, seen)
        end_correction(db, seen.key)
        resolve_all(db, seen.key, user)
        return take_step(db, seen, Action.REJECTED, Status.REJECTED, user, reason=reason, note=note)


def keep(db: Database, seen: StoredDialogue, note: str = "", *, user: str) -> StoredDialogue:
    """Leaves gold as it is, whatever its flags and findings say, and takes it out of the queue."""
    require(db, user, Role.ANNOTATOR)
    with db.write():
        _require(db, seen, user, Action.KEPT)
        resolve_all(db, seen.key, user)
        return take_step(db, seen, Action.KEPT, seen.status, user, note=remark_text(note))


def revert(db: Database, seen: StoredDialogue, note: str = "", *, user: str) -> StoredDialogue:
    """Turns a correction down, or withdraws one's own. The gold before it is back in scoring."""
    require(db, user, Role.ANNOTATOR)
    with db.write():
        gold = approvals.correction_of(db, seen.key)
        if gold is None:
            raise InputError("This dialogue has no correction waiting.")
        original = as_of(db, seen.key, gold.revision)
        stored = revise(db, seen, original, user=user, note=f"Brought back revision {gold.revision}")
        put_away(db, seen.key)
        return approvals.reinstate(db, stored, gold, user, remark_text(note))


def set_review_rules(db: Database, dataset: str, *, approvals_needed: int, solo: bool, user: str) -> None:
    """What is approved stays so. What has gathered enough approvals for the new number becomes approved."""
    require(db, user, Role.LEAD)
    with db.write():
        set_approvals_needed(db, dataset, approvals_needed)
        approvals.set_solo(db, dataset, solo, user)
        for key in partly_approved(db, dataset):
            _settle(db, load_dialogue(db, key), user)


def _settle(db: Database, stored: StoredDialogue, user: str) -> StoredDialogue:
    if len(approvals.approvals_of(db, stored.key)) < get_dataset(db, stored.dataset).approvals_needed:
        return stored
    end_correction(db, stored.key)
    resolve_all(db, stored.key, user)
    return set_status(db, stored, Status.APPROVED)


def _flagged(db: Database, stored: StoredDialogue) -> bool:
    return any(comment.flag for comment in open_comments(db, stored.key))


def _require(db: Database, stored: StoredDialogue, user: str, action: Action) -> None:
    if action in decisions_open_to(db, stored, user):
        return
    if user in approvals.authors(db, stored) and not approvals.works_alone(db, stored):
        raise InputError("You wrote or fixed this dialogue, so someone else has to verify it.")
    if action is Action.APPROVED and any(each.person == user for each in approvals.approvals_of(db, stored.key)):
        raise InputError("You have approved this dialogue already.")
    raise InputError(f"A dialogue whose status is '{stored.status}' cannot be marked '{action}'.")


def next_own(
    db: Database, user: str, dataset: str | None = None, *, skipped: Collection[int] = ()
) -> StoredDialogue | None:
    """The oldest waiting dialogue of their own that the user, working alone, may approve."""
    own = (load_dialogue(db, key) for key in own_waiting(db, user, dataset) if key not in skipped)
    return next((stored for stored in own if approvals.works_alone(db, stored)), None)
