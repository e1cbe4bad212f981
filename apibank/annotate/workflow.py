"""A dialogue's way to gold: a writer starts and submits it, and verifiers decide on it."""

from collections.abc import Collection

from apibank.annotate import approvals
from apibank.annotate.batches import require_place
from apibank.annotate.findings import refuse_errors
from apibank.annotate.saving import load_pad, put_away
from apibank.core.errors import InputError
from apibank.core.records import ORIGIN, Dialogue, Level, Status
from apibank.store.database import Database
from apibank.store.datasets import get_dataset, set_approvals_needed
from apibank.store.dialogues import StoredDialogue, check_unchanged, load_dialogue, revisions_of
from apibank.store.drafts import draft_from, empty_drafts, new_draft, usual_dataset
from apibank.store.old_versions import Kind, keep_replaced
from apibank.store.people import Role, require
from apibank.store.queue import own_waiting
from apibank.store.reviews import (
    Action,
    Review,
    correction_of,
    entries_of,
    flag_for_review,
    open_comments,
    partly_approved,
    remark_text,
)
from apibank.store.stages import TRANSITIONS, Step, destination, stage_of, take_step

_DECISIONS = (Step.APPROVE, Step.REQUEST_CHANGES, Step.REJECT, Step.KEEP)
_STARTED = "Started"
REJECTION_REASONS = (
    "Not answerable",
    "Wrong or needless call",
    "Unsupported reply",
    "Unnatural",
    "Duplicate",
    "Does not fit its task",
    "Other",
)


def start_dialogue(db: Database, dataset: str, *, level: Level | None = 1, user: str) -> StoredDialogue:
    """An empty draft. One that the user started and left untouched is handed out again."""
    require(db, user, Role.ANNOTATOR)
    with db.write():
        for stored in empty_drafts(db, dataset, user):
            untouched = [each.note for each in revisions_of(db, stored.key)] == [_STARTED]
            if untouched and stored.dialogue.level == level and not load_pad(db, stored.key, user):
                return stored
        return new_draft(db, dataset, Dialogue(id="new", level=level), _STARTED, user)


def start_in_world(db: Database, world: str, *, user: str) -> StoredDialogue:
    """An empty draft on a team's real tools, in the user's usual dataset for them."""
    require(db, user, Role.ANNOTATOR)
    return start_dialogue(db, usual_dataset(db, world, user=user), level=None, user=user)


def copy_dialogue(db: Database, source: StoredDialogue, dataset: str | None = None, *, user: str) -> StoredDialogue:
    """A draft with the same turns, by default beside its source or in one's own dataset on the same world."""
    require(db, user, Role.ANNOTATOR)
    home = get_dataset(db, source.dataset)
    if home.world is None or source.dialogue.toolkit is None:
        raise InputError("That dialogue's APIs are only described. Gold has to execute, so it cannot start from it.")
    copy = source.dialogue.replace(meta={ORIGIN: {"dataset": home.name, "id": source.dialogue.id}})
    return draft_from(db, source, copy, f"Copied from {source.dialogue.id} in {home.name}", dataset, user=user)


def submit(db: Database, seen: StoredDialogue, note: str = "", *, user: str) -> StoredDialogue:
    """Hands a draft, or a finished fix, to the verifiers. Errors block it."""
    require(db, user, Role.ANNOTATOR)
    _require(db, seen, Step.SUBMIT, user)
    if not seen.dialogue.turns:
        raise InputError("Write the dialogue first.")
    refuse_errors(db, seen, "submitted")
    return _take(db, seen, Step.SUBMIT, user, note=remark_text(note))


def discard(db: Database, seen: StoredDialogue, *, user: str) -> StoredDialogue:
    """Gives a draft up: it is kept, as rejected, and can be reopened. Giving up a correction withdraws it."""
    require(db, user, Role.ANNOTATOR)
    return _take(db, seen, Step.DISCARD, user)


def reopen(db: Database, seen: StoredDialogue, *, user: str) -> StoredDialogue:
    """Takes a rejection back. An author cannot overrule someone else's, and gets a draft."""
    require(db, user, Role.ANNOTATOR)
    with db.write():
        _require(db, seen, Step.REOPEN, user)
        require_place(db, seen)
        last = approvals.last_review(db, seen.key)
        own_rejection = last and (last.action, last.person) == (Action.REJECTED, user)
        rewrites = user in approvals.authors(db, seen) and not own_rejection
        return _settle(db, _take(db, seen, Step.REWRITE if rewrites else Step.REOPEN, user), user)


def decisions_open_to(db: Database, stored: StoredDialogue, user: str) -> set[Step]:
    """What this person may decide about the dialogue as it stands."""
    steps = TRANSITIONS[stage_of(db, stored)].keys() & {*_DECISIONS, Step.RESTORE, Step.REOPEN}
    return {step for step in steps if _objection(db, stored, step, user) is None}


def approve(db: Database, seen: StoredDialogue, note: str = "", *, user: str) -> StoredDialogue:
    """The dialogue becomes approved with the last approval that its dataset needs."""
    require(db, user, Role.ANNOTATOR)
    _require(db, seen, Step.APPROVE, user)
    refuse_errors(db, seen, "approved")
    with db.write():
        own = user in approvals.authors(db, seen)
        return _settle(db, _take(db, seen, Step.APPROVE, user, note=remark_text(note), own=own), user)


def request_changes(db: Database, seen: StoredDialogue, note: str = "", *, user: str) -> StoredDialogue:
    """Sends the dialogue back to its authors, with its open comments. For gold, that begins a correction."""
    require(db, user, Role.ANNOTATOR)
    _require(db, seen, Step.REQUEST_CHANGES, user)
    missing = "" if open_comments(db, seen.key) else "Say what to change, in a note or in a comment on a turn."
    return _take(db, seen, Step.REQUEST_CHANGES, user, note=remark_text(note, missing))


def reject(db: Database, seen: StoredDialogue, reason: str, note: str = "", *, user: str) -> StoredDialogue:
    """Of a correction, only the correction is rejected: the gold before it is back in scoring."""
    require(db, user, Role.ANNOTATOR)
    return _take(db, seen, Step.REJECT, user, reason=reason, note=rejection_note(reason, note))


def rejection_note(reason: str, note: str) -> str:
    if reason not in REJECTION_REASONS:
        raise InputError("Choose a reason for the rejection.")
    return remark_text(note, "Say in the note what the other reason is." if reason == "Other" else "")


def keep(db: Database, seen: StoredDialogue, note: str = "", *, user: str) -> StoredDialogue:
    """Leaves gold as it is, whatever its flags and findings say, and takes it out of the queue."""
    require(db, user, Role.ANNOTATOR)
    return _take(db, seen, Step.KEEP, user, note=remark_text(note))


def revert(db: Database, seen: StoredDialogue, note: str = "", *, user: str) -> StoredDialogue:
    """Turns a correction down, or withdraws one's own. The gold before it is back in scoring."""
    require(db, user, Role.ANNOTATOR)
    gold = correction_of(db, seen.key)
    own = gold and any(each.author == user for each in revisions_of(db, seen.key)[gold.revision :])
    return _take(db, seen, Step.WITHDRAW if own else Step.RESTORE, user, note=remark_text(note))


def set_review_rules(db: Database, dataset: str, *, approvals_needed: int, solo: bool, user: str) -> None:
    """What is approved stays so. What has gathered enough approvals for the new number becomes approved."""
    require(db, user, Role.LEAD)
    with db.write():
        before = {"approvals_needed": get_dataset(db, dataset).approvals_needed, "solo": approvals.is_solo(db, dataset)}
        keep_replaced(db, Kind.RULES, dataset, before, {"approvals_needed": approvals_needed, "solo": solo}, user)
        set_approvals_needed(db, dataset, approvals_needed)
        approvals.set_solo(db, dataset, solo, user)
        for key in partly_approved(db, dataset):
            _settle(db, load_dialogue(db, key), user)


def _take(db: Database, seen: StoredDialogue, step: Step, user: str, **said: object) -> StoredDialogue:
    with db.write():
        _require(db, seen, step, user)
        gold, is_author = correction_of(db, seen.key), user in approvals.authors(db, seen)
        stored = take_step(db, seen, step, user, **said)
        put_away(db, stored)
        gave_up = is_author and step in (Step.DISCARD, Step.WITHDRAW, Step.RESTORE)
        if gave_up and gold and gold.asked_by not in (None, user):  # An author cannot overrule a verifier.
            flag_for_review(db, stored, None, f"The changes that {gold.asked_by} asked for were not made.", user=user)
        return stored


def _settle(db: Database, stored: StoredDialogue, user: str) -> StoredDialogue:
    enough = len(approvals.approvals_of(db, stored.key)) >= get_dataset(db, stored.dataset).approvals_needed
    if not enough or Step.SETTLE not in TRANSITIONS[stage_of(db, stored)]:
        return stored
    stored = take_step(db, stored, Step.SETTLE, user)
    put_away(db, stored)
    return stored


def _require(db: Database, seen: StoredDialogue, step: Step, user: str) -> None:
    check_unchanged(db, seen)
    destination(db, seen, step)
    if objection := _objection(db, seen, step, user):
        raise InputError(objection)


def _objection(db: Database, stored: StoredDialogue, step: Step, user: str) -> str | None:
    """Why this person may not take a step that the table has."""
    if closed := get_dataset(db, stored.dataset).why_read_only:
        return closed
    authors, last = approvals.authors(db, stored), approvals.last_review(db, stored.key)
    if step in _DECISIONS and user in authors and not approvals.works_alone(db, stored):
        return "You wrote or fixed this dialogue, so someone else has to verify it."
    match step:
        case Step.SUBMIT | Step.DISCARD if not approvals.may_finish(db, stored, user):
            return f"A dialogue can be {step} only by someone who wrote or fixed it."
        case Step.SUBMIT if last and (last.action, last.revision) == (Action.SUBMITTED, stored.number):
            return "This dialogue is submitted already."
        case Step.APPROVE if any(each.person == user for each in approvals.approvals_of(db, stored.key)):
            return "You have approved this dialogue already."
        case Step.REQUEST_CHANGES if not authors:
            return "Nobody here wrote this dialogue, so it has nobody to go back to. Fix it, or reject it."
        case Step.KEEP if not _in_doubt(db, stored):
            return "This gold has been verified already, and nobody has flagged it since."
        case Step.REOPEN if last and last.action is Action.DISCARDED and user not in authors:
            return f"{last.person} discarded this draft, and only its authors can reopen it."
    return None


def _in_doubt(db: Database, gold: StoredDialogue) -> bool:
    kept = any(each.action is Action.KEPT for each in entries_of(db, gold.key, Review))
    return (gold.status is Status.IMPORTED and not kept) or any(each.flag for each in open_comments(db, gold.key))


def next_own(
    db: Database, user: str, dataset: str | None = None, *, skipped: Collection[int] = ()
) -> StoredDialogue | None:
    """The oldest waiting dialogue of their own that the user, working alone, may approve."""
    own = (load_dialogue(db, key) for key in own_waiting(db, user, dataset) if key not in skipped)
    return next((stored for stored in own if approvals.works_alone(db, stored)), None)
