"""A lead's second look at the program's rejects. It is reported, and changes no estimate."""

from dataclasses import dataclass

from apibank.audit.audits import Audit, audit_with_key, screened_members
from apibank.audit.rubric import tidy_note
from apibank.audit.sampling import shuffled
from apibank.audit.screening import Screened
from apibank.core.errors import InputError
from apibank.store.database import Database
from apibank.store.people import Role, require


@dataclass(frozen=True)
class SpotCheck:
    item: str
    person: str
    agrees: bool
    note: str


def rejects_in_order(db: Database, audit: Audit) -> list[Screened]:
    """Shuffled, so that a lead who stops anywhere has checked a random sample."""
    rejects = (each for each in screened_members(db, audit) if each.rejected)
    return shuffled(rejects, "spot-check", audit.design.seed, lambda each: each.id)


def spot_checks_of(db: Database, audit: Audit) -> dict[str, SpotCheck]:
    """The latest word on each reject that was checked, by its id."""
    rows = db.rows("SELECT id, person, agrees, note FROM audit_spot_checks WHERE audit = ? ORDER BY key", audit.key)
    return {id: SpotCheck(id, person, bool(agrees), note) for id, person, agrees, note in rows}


def spot_check(db: Database, audit: Audit, item: str, agrees: bool, note: str = "", *, user: str) -> None:
    """Says whether the program was right to reject this dialogue, or changes what was said."""
    require(db, user, Role.LEAD)
    note = tidy_note(note)
    if not any(each.id == item and each.rejected for each in screened_members(db, audit)):
        raise InputError(f"{item[:80]!r} is not among the automatic check's rejects in {audit.name!r}.")
    with db.write():
        key = audit_with_key(db, audit.key).key
        db.insert("audit_spot_checks", audit=key, id=item, person=user, agrees=agrees, note=note, created_at=db.now())
