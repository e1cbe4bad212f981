"""Whom each open tab was drawn for.

Streamlit runs callbacks, fragments and downloads without running the page, and so without its sign-in.
The gate therefore looks a tab's visit up here before it passes on anything that the tab sends.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from apibank.store.accounts import admit, session_owner
from apibank.store.database import Database
from apibank.store.people import ForbiddenError, Role, has_accounts, role_of

COOKIE_PREFIX = "apibank_session_"
CONNECTION_HEADER = "x-apibank-connection"


@dataclass(frozen=True)
class Credentials:
    local: bool
    """Whether a name will do, as long as there are no accounts."""
    sessions: tuple[str, ...] = field(repr=False)
    claims: Mapping[str, object] | None
    """From an identity provider."""


@dataclass(frozen=True)
class Access:
    role: Role | None = None
    account: str | None = None
    """None for a stranger, and for a person who only gives a name."""
    refusal: str = ""


@dataclass
class Visit:
    db: Database
    credentials: Credentials
    access: Access
    ended: bool = False

    def is_over(self) -> bool:
        """Once its access has changed it never resumes, since what the tab holds was made for the old."""
        self.ended = self.ended or access_of(self.db, self.credentials) != self.access
        return self.ended


visits: WeakValueDictionary[str, Visit] = WeakValueDictionary()
"""By Streamlit's session id and by the gate's connection id. A visit lives as long as its session's state."""


def session_secrets(cookies: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(value for name, value in cookies.items() if name.startswith(COOKIE_PREFIX))


def access_of(db: Database, credentials: Credentials) -> Access:
    if not has_accounts(db):
        return Access(Role.LEAD if credentials.local else None)
    name = next(filter(None, (session_owner(db, secret) for secret in credentials.sessions)), None)
    if name is None and credentials.claims is not None:
        try:
            name = admit(db, credentials.claims)
        except ForbiddenError as error:
            return Access(refusal=str(error))
    return Access(role_of(db, name), name) if name else Access()
