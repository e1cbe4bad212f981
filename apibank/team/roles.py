"""Who may do what. Until there are accounts, everybody is a lead."""

import getpass
import os
from enum import StrEnum

from apibank.db.database import Database
from apibank.errors import InputError
from apibank.team.people import COMMAND_LINE, is_reserved, people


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
        raise ForbiddenError(f"{user} has no access to this workbench. Ask a lead for an invitation.")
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
