"""Signing in on an identity provider's word: the domains that are let in, and ID tokens that have signed out."""

from collections.abc import Mapping

from apibank.core.errors import InputError, unknown
from apibank.core.names import one_line
from apibank.core.phrases import numbered
from apibank.store.accounts import DOMAIN, plain_address, save_account, secret_digest
from apibank.store.database import Database
from apibank.store.people import (
    MAX_NAME,
    WORKBENCH,
    ForbiddenError,
    Role,
    find_person,
    has_accounts,
    is_reserved,
    no_access,
    require,
)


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
    address = _vouched_address(claims)
    lookup = "SELECT name, revoked FROM accounts WHERE email = ?"
    if not db.row(lookup, address) and (role := allowed_domains(db).get(address.partition("@")[2])):
        with db.write():
            if not db.row(lookup, address):
                save_account(
                    db, _unused_name(db, str(claims.get("name") or ""), address), role, address, user=WORKBENCH
                )
    found = db.row(lookup, address)
    if found is None or found["revoked"]:
        raise no_access(address)
    return str(found["name"])


def _vouched_address(claims: Mapping[str, object]) -> str:
    """An Entra tenant can give its users any `email`, and only `xms_edov` says that the domain is its own."""
    is_entra = bool(claims.get("tid")) and f"/{claims['tid']}/" in str(claims.get("iss"))
    proof = claims.get("xms_edov") if is_entra else claims.get("email_verified", claims.get("xms_edov"))
    address = plain_address(str(claims.get("email")))
    if address and str(proof).lower() in ("true", "1"):  # Some providers send it as text.
        return address
    refusal = "Your identity provider did not vouch for an email address. Ask a lead for a link."
    if is_entra and proof is None:
        refusal += " In Microsoft Entra, you need an address, and the app the optional claims email and xms_edov."
    raise ForbiddenError(refusal)


def end_sign_in(db: Database, claims: Mapping[str, object]) -> None:
    """Signs out every tab, and every copy of the cookie, that holds this one ID token's claims."""
    db.execute("INSERT OR IGNORE INTO sign_outs VALUES (?)", _sign_in_digest(claims))


def has_signed_out(db: Database, claims: Mapping[str, object]) -> bool:
    return bool(db.value("SELECT 1 FROM sign_outs WHERE digest = ?", _sign_in_digest(claims)))


def _sign_in_digest(claims: Mapping[str, object]) -> str:
    return secret_digest(repr([claims.get(name) for name in ("iss", "sub", "iat", "nonce")]))


def _unused_name(db: Database, claimed: str, address: str) -> str:
    """People choose their own name at a provider, so it must never give them someone else's work."""
    name = one_line(claimed)[: MAX_NAME - 6].strip()
    if not name or is_reserved(name.casefold()) or find_person(db, name):
        name = address[: MAX_NAME - 6]
    return next(each for each in numbered(name, " ") if not find_person(db, each))


def _tidy(domain: str) -> str:
    return domain.strip().lower().removeprefix("@")
