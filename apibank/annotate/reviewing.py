"""A verifier's decisions."""

from apibank.annotate import approvals
from apibank.annotate.drafts import take_step
from apibank.annotate.findings import refuse_errors
from apibank.core.errors import InputError
from apibank.core.records import GOLD_STATUSES, Status
from apibank.store.comments import open_comments, resolve_all
from apibank.store.database import Database
from apibank.store.datasets import MAX_APPROVALS, get_dataset
from apibank.store.dialogues import StoredDialogue, as_of, load_dialogue, revise, set_status
from apibank.store.entries import Action, remark_text
from apibank.store.people import Role, require

REJECTION_REASONS = (
    "Not answerable",
    "Wrong or needless call",
    "Unsupported reply",
    "Unnatural",
    "Duplicate",
    "Off the brief",
    "Other",
)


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
        # From here on a flag is a comment like any other, which the writer answers.
        db.execute("UPDATE comments SET flag = 0 WHERE dialogue = ? AND resolved_by IS NULL", seen.key)
        approvals.void_approvals(db, seen)
        return take_step(db, seen, Action.CHANGES_REQUESTED, Status.CHANGES_REQUESTED, user, note=note)


def reject(db: Database, seen: StoredDialogue, reason: str, note: str = "", *, user: str) -> StoredDialogue:
    require(db, user, Role.ANNOTATOR)
    if reason not in REJECTION_REASONS:
        raise InputError("Choose a reason for the rejection.")
    note = remark_text(note, "Say in the note what the other reason is." if reason == "Other" else "")
    with db.write():
        _require(db, seen, user, Action.REJECTED)
        approvals.void_approvals(db, seen)
        approvals.end_correction(db, seen.key)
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
        approvals.put_away(db, seen.key)
        return approvals.reinstate(db, stored, gold, user, remark_text(note))


def set_review_rules(db: Database, dataset: str, *, approvals_needed: int, solo: bool, user: str) -> None:
    """What is approved stays so. What has gathered enough approvals for the new number becomes approved."""
    require(db, user, Role.LEAD)
    if not 1 <= approvals_needed <= MAX_APPROVALS:
        raise InputError(f"A dataset needs from 1 to {MAX_APPROVALS} approvals.")
    with db.write():
        get_dataset(db, dataset)
        db.execute("UPDATE datasets SET approvals_needed = ? WHERE name = ?", approvals_needed, dataset)
        db.execute("DELETE FROM solo_datasets WHERE dataset = ?", dataset)
        if solo:
            db.insert("solo_datasets", dataset=dataset, set_by=user)
        sql = """SELECT DISTINCT d.key FROM dialogues d JOIN reviews r ON r.dialogue = d.key
            WHERE d.dataset = ? AND d.status IN (?, ?) AND r.action = ? AND r.voided_in IS NULL"""
        for key in db.column(sql, dataset, Status.SUBMITTED, Status.IMPORTED, Action.APPROVED):
            _settle(db, load_dialogue(db, key), user)


def _settle(db: Database, stored: StoredDialogue, user: str) -> StoredDialogue:
    if len(approvals.approvals_of(db, stored.key)) < get_dataset(db, stored.dataset).approvals_needed:
        return stored
    approvals.end_correction(db, stored.key)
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
