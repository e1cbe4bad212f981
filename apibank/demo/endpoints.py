"""Which model a chat may ask. A lead names any; everyone else uses the one that a lead has shared."""

from pathlib import Path

from apibank.db.database import Database
from apibank.errors import InputError
from apibank.llm.endpoint import Endpoint
from apibank.team.roles import Role, may, require

# In memory only, since an endpoint holds its key. By database: the endpoint, and the lead who shared it.
_shared: dict[Path, tuple[Endpoint, str]] = {}


def name_endpoint(db: Database, url: str, model: str, key: str, last: Endpoint | None, *, user: str) -> Endpoint:
    """From what a lead typed. Without a key, the `last` or the shared one is used, but only for its own server."""
    require(db, user, Role.LEAD)
    typed = Endpoint.checked(url, model, key)
    earlier = (each.key for each in (last, shared_endpoint(db)) if each and each.base_url == typed.base_url)
    return Endpoint(typed.base_url, typed.model, typed.key or next(earlier, ""))


def share_endpoint(db: Database, endpoint: Endpoint | None, *, user: str) -> None:
    """Lets the whole team chat with it until the server stops. None ends that."""
    require(db, user, Role.LEAD)
    if endpoint:
        _shared[db.path] = endpoint, user
    else:
        _shared.pop(db.path, None)


def shared_endpoint(db: Database) -> Endpoint | None:
    """It lapses when whoever shared it is no longer a lead."""
    endpoint, lead = _shared.get(db.path, (None, ""))
    return endpoint if may(db, lead, Role.LEAD) else None


def check_endpoint(db: Database, endpoint: Endpoint, *, user: str) -> None:
    """Comes before each request of a chat, since sharing may have ended meanwhile."""
    require(db, user, Role.VIEWER)
    if not may(db, user, Role.LEAD) and endpoint != shared_endpoint(db):
        raise InputError("The model of your chat is no longer shared.")
