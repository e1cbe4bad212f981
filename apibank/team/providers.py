"""Whom an identity provider's word lets in: a verified address that was invited, or whose domain is allowed."""

from collections.abc import Mapping

from apibank.db.database import Database
from apibank.errors import InputError, unknown
from apibank.phrases import numbered
from apibank.team.accounts import DOMAIN, plain_address, save_account
from apibank.team.people import MAX_NAME, WORKBENCH, find_person, is_reserved
from apibank.team.roles import ForbiddenError, Role, has_accounts, require


def allowed_domains(db: Database) -> dict[str, Role]:
    return {domain: Role(role) for domain, role in db.rows("SELECT domain, role FROM allowed_domains ORDER BY domain")}


def allow_domain(db: Database, domain: str, role: Role, *, user: str) -> str:
    require(db, user, Role.LEAD)
    if not has_accounts(db):
        raise InputError("Invite a lead first: the first account must be a lead's.")
    if role is Role.LEAD:
        raise InputError("A whole domain can be viewers or annotators. Invite each lead by name.")
    domain = _tidy(domain)
    if not DOMAIN.fullmatch(domain):
        raise InputError(f"{domain[:80]!r} is not a domain. Give what follows the @, such as example.org.")
    db.execute("INSERT OR REPLACE INTO allowed_domains VALUES (?, ?, ?)", domain, role, user)
    return domain


def disallow_domain(db: Database, domain: str, *, user: str) -> str:
    """Nobody new gets in by it. Accounts that it has made stay, until they are revoked."""
    require(db, user, Role.LEAD)
    domain = _tidy(domain)
    if not db.execute("DELETE FROM allowed_domains WHERE domain = ?", domain).rowcount:
        raise unknown("allowed domain", domain, allowed_domains(db))
    return domain


def admit(db: Database, claims: Mapping[str, object]) -> str:
    """The name of the account that an ID token's claims stand for, which is made now if their domain is allowed."""
    address = plain_address(str(claims.get("email")))
    if address is None or str(claims.get("email_verified")).lower() != "true":  # Some providers send it as text.
        raise ForbiddenError("Your identity provider did not vouch for an email address. Ask a lead for a link.")
    lookup = "SELECT name, revoked FROM accounts WHERE email = ?"
    if not db.row(lookup, address) and (role := allowed_domains(db).get(address.partition("@")[2])):
        with db.write():
            if not db.row(lookup, address):
                save_account(
                    db, _unused_name(db, str(claims.get("name") or ""), address), role, address, user=WORKBENCH
                )
    found = db.row(lookup, address)
    if found is None or found["revoked"]:
        raise ForbiddenError(f"{address} has no access to this workbench. Ask a lead for an invitation.")
    return str(found["name"])


def _unused_name(db: Database, claimed: str, address: str) -> str:
    """People choose their own name at a provider, so it must never give them someone else's work."""
    name = " ".join(claimed.split())[: MAX_NAME - 6].strip()
    if not name or is_reserved(name.casefold()) or find_person(db, name):
        name = address[: MAX_NAME - 6]
    return next(each for each in numbered(name, " ") if not find_person(db, each))


def _tidy(domain: str) -> str:
    return domain.strip().lower().removeprefix("@")
