"""Where a dialogue stands: who wrote it, who approved it, and whether it corrects earlier gold."""

from datetime import timedelta

from apibank.core.records import Status
from apibank.store import people
from apibank.store.database import Database
from apibank.store.dialogues import StoredDialogue, set_status
from apibank.store.reviews import Action, Author, Correction, Review, entries_of, record

LEASE = timedelta(minutes=15)
"""How long a dialogue stays out of others' queues after its verifier or fixer last did something."""


def authors(db: Database, stored: StoredDialogue) -> list[str]:
    written_by = [author.person for author in entries_of(db, stored.key, Author)]
    unfinished = stored.status in (Status.DRAFT, Status.CHANGES_REQUESTED)
    return written_by or ([stored.author] if unfinished else [])


def may_finish(db: Database, stored: StoredDialogue, user: str) -> bool:
    """Its authors may; and a lead, where no author can get in: they were revoked, say, or a command wrote it."""
    written_by = authors(db, stored)
    if user in written_by or not people.has_accounts(db):
        return user in written_by
    return people.may(db, user, people.Role.LEAD) and not set(written_by) & set(people.workers(db))


def add_author(db: Database, key: int, user: str) -> None:
    db.execute("INSERT OR IGNORE INTO authors VALUES (?, ?)", key, user)


def approvals_of(db: Database, key: int) -> list[Review]:
    """Those that still count."""
    return [each for each in entries_of(db, key, Review) if each.action is Action.APPROVED and each.voided_in is None]


def void_approvals(db: Database, stored: StoredDialogue) -> None:
    sql = "UPDATE reviews SET voided_in = ? WHERE dialogue = ? AND action = ? AND voided_in IS NULL"
    db.execute(sql, stored.number, stored.key, Action.APPROVED)


def last_review(db: Database, key: int) -> Review | None:
    return next(reversed(entries_of(db, key, Review)), None)


def correction_of(db: Database, key: int) -> Correction | None:
    return next(iter(entries_of(db, key, Correction)), None)


def revision_to_compare(db: Database, stored: StoredDialogue) -> int | None:
    """What a verifier wants the changes since: the gold that is corrected, or what was last looked at or handed in."""
    if gold := correction_of(db, stored.key):
        return gold.revision
    reviews = entries_of(db, stored.key, Review) if stored.status is Status.SUBMITTED else []
    return max((each.revision for each in reviews if each.revision < stored.number), default=None)


def end_correction(db: Database, key: int) -> None:
    db.execute("DELETE FROM corrections WHERE dialogue = ?", key)


def reinstate(db: Database, stored: StoredDialogue, gold: Correction, user: str, note: str) -> StoredDialogue:
    """Gives a dialogue that reads as its gold again the status and the approvals that the gold had."""
    void_approvals(db, stored)
    sql = "UPDATE reviews SET voided_in = NULL WHERE dialogue = ? AND revision <= ? AND voided_in = ?"
    db.execute(sql, stored.key, gold.revision, gold.revision + 1)
    end_correction(db, stored.key)
    record(db, stored, Review, user, action=Action.REVERTED, note=note)
    return set_status(db, stored, gold.status)


def works_alone(db: Database, stored: StoredDialogue) -> bool:
    """Whether its authors may approve it: there is nobody else to do so, or the dataset allows it."""
    return is_solo(db, stored.dataset) or not set(people.workers(db)) - set(authors(db, stored))


def is_solo(db: Database, dataset: str) -> bool:
    return bool(db.value("SELECT 1 FROM solo_datasets WHERE dataset = ?", dataset))


def claim(db: Database, key: int, user: str) -> None:
    """A person holds one dialogue at a time."""
    with db.write():
        db.execute("DELETE FROM claims WHERE person = ? OR dialogue = ?", user, key)
        db.insert("claims", dialogue=key, person=user, until=db.now(LEASE))


def put_away(db: Database, key: int) -> None:
    """Ends the work in hand: the dialogue is free for others, and its edits can no longer be undone."""
    db.execute("DELETE FROM claims WHERE dialogue = ?", key)
    db.execute("DELETE FROM edit_trails WHERE dialogue = ?", key)
