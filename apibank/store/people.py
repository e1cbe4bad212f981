"""The people who use a database, and who may do what. Until there are accounts, everybody is a lead."""

import getpass
import os
import unicodedata
from enum import StrEnum

from apibank.core.errors import InputError
from apibank.core.names import one_line, short_name
from apibank.store.database import Database

WORKBENCH = "(workbench)"
"""The author of what a new database comes with. No person can take this name."""

COMMAND_LINE = "(command line)"
"""Ends the name under which a command acts once there are accounts. No person can take such a name."""

MAX_NAME = 60


def join(db: Database, name: str) -> str:
    """Registers the name if it is new, and returns it as it was first spelled."""
    name = short_name(_tidy(name), MAX_NAME, "a name")
    if is_reserved(name.casefold()):
        raise InputError(f"{name!r} is kept for the workbench's own use. Give another name.")
    if find_person(db, name) is None:
        db.execute("INSERT OR IGNORE INTO people VALUES (?, ?, ?)", name, name.casefold(), db.now())
    return str(find_person(db, name))


def find_person(db: Database, name: str) -> str | None:
    found: str | None = db.value("SELECT name FROM people WHERE folded = ?", _tidy(name).casefold())
    return found


def people(db: Database) -> list[str]:
    return db.column("SELECT name FROM people ORDER BY folded")


def is_reserved(name: str) -> bool:
    return name == WORKBENCH or name.endswith(COMMAND_LINE)


def _tidy(name: str) -> str:
    return one_line(unicodedata.normalize("NFC", name))


class Role(StrEnum):
    """Each may do all that the one before it may."""

    VIEWER = "viewer"
    ANNOTATOR = "annotator"
    LEAD = "lead"

    def covers(self, needed: "Role") -> bool:
        return _RANKS[self] >= _RANKS[needed]

    @property
    def one(self) -> str:
        """As in "You are an annotator"."""
        return f"{'an' if self is Role.ANNOTATOR else 'a'} {self}"


_RANKS = {role: rank for rank, role in enumerate(Role)}


class ForbiddenError(InputError):
    """The person's role does not allow it."""


def no_access(person: str) -> ForbiddenError:
    return ForbiddenError(f"{person} has no access to this workbench. Ask a lead for an invitation.")


def has_accounts(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM accounts LIMIT 1"))


def role_of(db: Database, user: str) -> Role | None:
    """None for someone without an account, or whose account is revoked."""
    if is_reserved(user) or not has_accounts(db):  # Whoever runs a command holds the database file.
        return Role.LEAD
    role = db.value("SELECT role FROM accounts WHERE name = ? AND NOT revoked", user)
    return Role(role) if role else None


def may(db: Database, user: str, needed: Role) -> bool:
    role = role_of(db, user)
    return role is not None and role.covers(needed)


def require(db: Database, user: str, needed: Role) -> None:
    """The first line of every function that acts for a person."""
    role = role_of(db, user)
    if role is None:
        raise no_access(user)
    if not role.covers(needed):
        raise ForbiddenError(f"That is for {needed.one} to do, and you are {role.one}. Nothing was changed.")


def workers(db: Database) -> list[str]:
    """The people who can write, verify and rate."""
    return [name for name in people(db) if may(db, name, Role.ANNOTATOR)]


def command_line_user(db: Database) -> str:
    """Whom a command acts as: APIBANK_USER, or else the login name; marked as a command's once there are accounts."""
    try:
        name = os.environ.get("APIBANK_USER") or getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return COMMAND_LINE
    return f"{name} {COMMAND_LINE}" if has_accounts(db) else name
