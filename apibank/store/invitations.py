"""An invitation link works once, and gives one browser a session. Only the hashes of both secrets are stored."""

import hashlib
import secrets
from dataclasses import dataclass, field
from datetime import timedelta

from apibank.core.errors import InputError
from apibank.store.accounts import Account, get_account, note_visit, save_account
from apibank.store.database import Database
from apibank.store.people import Role, require

LINK_DAYS = 7
_MAX_LINK_DAYS = 90
SESSION_IDLE = timedelta(days=30)
JOIN_PATH = "/join"


@dataclass(frozen=True)
class Invitation:
    account: Account
    secret: str = field(repr=False)

    def link(self, address: str) -> str:
        """Browsers send nothing after the `#`, so the secret is in no proxy's log and no link preview's request."""
        return f"{address.rstrip('/')}{JOIN_PATH}#{self.secret}"


def invite(
    db: Database, name: str, role: Role | None = None, *, email: str | None = None, days: int = LINK_DAYS, user: str
) -> Invitation:
    """Saves the account and makes its link, in place of any unused one. Browsers that are signed in stay so."""
    with db.write():
        require(db, user, Role.LEAD)
        if not 1 <= days <= _MAX_LINK_DAYS:
            raise InputError(f"A link can be valid for 1 to {_MAX_LINK_DAYS} days.")
        name, secret = save_account(db, name, role, email, user=user).name, secrets.token_urlsafe(32)
        expiry = db.now(timedelta(days=days))
        db.execute("INSERT OR REPLACE INTO invitations VALUES (?, ?, ?)", name, _digest(secret), expiry)
    return Invitation(get_account(db, name), secret)


def withdraw_link(db: Database, name: str, *, user: str) -> Account:
    require(db, user, Role.LEAD)
    db.execute("DELETE FROM invitations WHERE name = ?", get_account(db, name).name)
    return get_account(db, name)


def invited(db: Database, secret: str) -> Account:
    """Whose link this is. Looking does not use it up."""
    name = db.value("SELECT name FROM invitations WHERE digest = ? AND expires_at > ?", _digest(secret), db.now())
    if name is None:
        raise InputError("This link has been used, has expired or was withdrawn. Ask a lead for a new one.")
    return get_account(db, name)


def accept(db: Database, secret: str) -> str:
    """Uses the link up, and returns the secret of a new session."""
    invited(db, secret)  # A stranger's guess does not get to hold the write lock.
    session = secrets.token_urlsafe(32)
    with db.write():
        name = invited(db, secret).name
        db.execute("DELETE FROM invitations WHERE name = ?", name)
        db.execute("DELETE FROM sessions WHERE expires_at <= ?", db.now())
        db.insert("sessions", digest=_digest(session), name=name, expires_at=db.now(SESSION_IDLE))
        note_visit(db, name)
    return session


def session_owner(db: Database, session: str) -> str | None:
    name: str | None = db.value(
        "SELECT name FROM sessions WHERE digest = ? AND expires_at > ?", _digest(session), db.now()
    )
    return name


def prolong_session(db: Database, session: str) -> None:
    """A session that is in use does not expire. This writes once a day at most."""
    ageing = "digest = ? AND expires_at BETWEEN ? AND ?"
    values = (_digest(session), db.now(), db.now(SESSION_IDLE - timedelta(days=1)))
    if db.value(f"SELECT 1 FROM sessions WHERE {ageing}", *values):
        db.execute(f"UPDATE sessions SET expires_at = ? WHERE {ageing}", db.now(SESSION_IDLE), *values)


def end_session(db: Database, session: str) -> None:
    db.execute("DELETE FROM sessions WHERE digest = ?", _digest(session))


def _digest(secret: str) -> str:
    """The secrets are 256 random bits, so a salt or a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
