"""Accounts: who is on the team and in which role, with their invitation links and sessions.

An invitation link works once, and gives one browser a session. Only the hashes of both secrets are stored.
"""

import hashlib
import re
import secrets
import sqlite3
from dataclasses import dataclass, field
from datetime import timedelta

from apibank.core.errors import InputError, unknown
from apibank.store.database import Database
from apibank.store.people import (
    Role,
    find_person,
    has_accounts,
    is_reserved,
    join,
    require,
)

DOMAIN = re.compile(r"[a-z0-9-]+(\.[a-z0-9-]+)+")

_EMAIL = re.compile(rf"[!-?A-~]{{1,64}}@{DOMAIN.pattern}")
_ACCOUNTS = """SELECT a.name, a.role, a.email, a.revoked, a.seen_on, i.expires_at FROM accounts a
    JOIN people p ON p.name = a.name LEFT JOIN invitations i ON i.name = a.name AND i.expires_at > ?"""
LINK_DAYS = 7
_MAX_LINK_DAYS = 90
SESSION_IDLE = timedelta(days=30)
JOIN_PATH = "/join"


@dataclass(frozen=True)
class Account:
    name: str
    role: Role
    email: str | None
    revoked: bool
    seen_on: str | None
    link_expires_at: str | None
    """Set while an unused invitation link is valid."""

    @property
    def state(self) -> str:
        if self.revoked:
            return "revoked"
        return "active" if self.seen_on else "invited" if self.link_expires_at or self.email else "needs a link"


def list_accounts(db: Database) -> list[Account]:
    return [_account(row) for row in db.rows(f"{_ACCOUNTS} ORDER BY a.revoked, p.folded", db.now())]


def find_account(db: Database, name: str) -> Account | None:
    row = db.row(f"{_ACCOUNTS} WHERE a.name = ?", db.now(), find_person(db, name))
    return _account(row) if row else None


def get_account(db: Database, name: str) -> Account:
    if account := find_account(db, name):
        return account
    raise unknown("account", name, (each.name for each in list_accounts(db)))


def save_account(db: Database, name: str, role: Role | None = None, email: str | None = None, *, user: str) -> Account:
    """Makes, changes or restores an account. Work that was done under this name before is the account's.

    What is not given stays; an empty `email` removes it. A new account is an annotator's, and the first a lead's.
    """
    with db.write():
        require(db, user, Role.LEAD)
        first, earlier = not has_accounts(db), find_account(db, name)
        role = role or (earlier.role if earlier else Role.LEAD if first else Role.ANNOTATOR)
        if first and role is not Role.LEAD:
            raise InputError("The first account must be a lead's, so that someone can invite the others.")
        name = join(db, name)
        address = (earlier.email if earlier else None) if email is None else _free_address(db, email, name)
        db.execute(
            """INSERT INTO accounts (name, role, email, changed_by, changed_at) VALUES (?1, ?2, ?3, ?4, ?5)
            ON CONFLICT (name) DO UPDATE SET role = ?2, email = ?3, changed_by = ?4, changed_at = ?5, revoked = 0""",
            *(name, role, address, user, db.now()),
        )
        if earlier and earlier.role is Role.LEAD and role is not Role.LEAD:
            _keep_a_lead(db, user)
    return get_account(db, name)


def set_role(db: Database, name: str, role: Role, *, user: str) -> Account:
    with db.write():
        require(db, user, Role.LEAD)
        if (account := get_account(db, name)).revoked:
            raise InputError(f"{account.name}'s access is revoked. Invite them again to restore it.")
        return save_account(db, account.name, role, user=user)


def revoke(db: Database, name: str, *, user: str) -> Account:
    """Signs the person out everywhere and voids their link. Their work stays."""
    with db.write():
        require(db, user, Role.LEAD)
        account = get_account(db, name)
        db.execute(
            "UPDATE accounts SET revoked = 1, seen_on = NULL, changed_by = ?, changed_at = ? WHERE name = ?",
            *(user, db.now(), account.name),
        )
        db.execute("DELETE FROM sessions WHERE name = ?", account.name)
        db.execute("DELETE FROM invitations WHERE name = ?", account.name)
        if account.role is Role.LEAD:
            _keep_a_lead(db, user)
    return get_account(db, name)


def note_visit(db: Database, name: str) -> None:
    """Writes once a day at most, so that opening a page seldom waits for another's write."""
    today = db.now()[:10]
    if db.value("SELECT 1 FROM accounts WHERE name = ? AND seen_on IS NOT ?", name, today):
        db.execute("UPDATE accounts SET seen_on = ? WHERE name = ? AND NOT revoked", today, name)


def plain_address(email: str) -> str | None:
    """In lower case, or None if it is no address. Only ASCII, since other letters can fold into someone else's."""
    address = email.strip().lower()
    return address if email.isascii() and _EMAIL.fullmatch(address) else None


def _free_address(db: Database, email: str, name: str) -> str | None:
    if not email.strip():
        return None
    address = plain_address(email)
    if address is None:
        raise InputError(f"{email.strip()[:80]!r} is not an email address.")
    if owner := db.value("SELECT name FROM accounts WHERE email = ? AND name != ?", address, name):
        raise InputError(f"{address} belongs to the account of {owner}.")
    return address


def is_only_lead(db: Database, name: str) -> bool:
    return _active_leads(db) == [name]


def _active_leads(db: Database) -> list[str]:
    return db.column("SELECT name FROM accounts WHERE role = 'lead' AND seen_on IS NOT NULL")


def _keep_a_lead(db: Database, user: str) -> None:
    """A command is exempt: whoever runs it can invite a new lead."""
    if not is_reserved(user) and not _active_leads(db):
        raise InputError("That would leave the team without a lead. Another lead must have signed in first.")


def _account(row: sqlite3.Row) -> Account:
    name, role, email, revoked, seen_on, link_expires_at = row
    return Account(name, Role(role), email, bool(revoked), seen_on, link_expires_at)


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
        db.execute("INSERT OR REPLACE INTO invitations VALUES (?, ?, ?)", name, secret_digest(secret), expiry)
    return Invitation(get_account(db, name), secret)


def withdraw_link(db: Database, name: str, *, user: str) -> Account:
    require(db, user, Role.LEAD)
    db.execute("DELETE FROM invitations WHERE name = ?", get_account(db, name).name)
    return get_account(db, name)


def invited(db: Database, secret: str) -> Account:
    """Whose link this is. Looking does not use it up."""
    name = db.value("SELECT name FROM invitations WHERE digest = ? AND expires_at > ?", secret_digest(secret), db.now())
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
        db.insert("sessions", digest=secret_digest(session), name=name, expires_at=db.now(SESSION_IDLE))
        note_visit(db, name)
    return session


def session_owner(db: Database, session: str) -> str | None:
    name: str | None = db.value(
        "SELECT name FROM sessions WHERE digest = ? AND expires_at > ?", secret_digest(session), db.now()
    )
    return name


def prolong_session(db: Database, session: str) -> None:
    """A session that is in use does not expire. This writes once a day at most."""
    ageing = "digest = ? AND expires_at BETWEEN ? AND ?"
    values = (secret_digest(session), db.now(), db.now(SESSION_IDLE - timedelta(days=1)))
    if db.value(f"SELECT 1 FROM sessions WHERE {ageing}", *values):
        db.execute(f"UPDATE sessions SET expires_at = ? WHERE {ageing}", db.now(SESSION_IDLE), *values)


def end_session(db: Database, session: str) -> None:
    db.execute("DELETE FROM sessions WHERE digest = ?", secret_digest(session))


def secret_digest(secret: str) -> str:
    """The secrets are 256 random bits, so a salt or a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
