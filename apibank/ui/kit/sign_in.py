"""Who is working. Alone on loopback a person gives a name, which a cookie keeps; anyone else signs in.

Streamlit runs callbacks, fragments and downloads without running the page, and so without its sign-in.
The gate therefore looks a tab's visit up here before it passes on anything that the tab sends.
"""

import json
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import NoReturn
from urllib.parse import quote, unquote
from weakref import WeakValueDictionary

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from apibank.core.network import HOW_TO_SET_UP, is_local
from apibank.render.elements import tag
from apibank.store.accounts import end_session, is_only_lead, note_visit, prolong_session, session_owner
from apibank.store.database import Database
from apibank.store.identity_provider import admit, end_sign_in, has_signed_out
from apibank.store.people import ForbiddenError, Role, has_accounts, join, people, role_of
from apibank.ui.kit.actions import action, button
from apibank.ui.kit.text import literal, muted, notice

COOKIE_PREFIX = "apibank_session_"
PROVIDER_COOKIE = "_streamlit_user"
CONNECTION_HEADER = "x-apibank-connection"
_COOKIE = "apibank_name"
_YEAR = 365 * 24 * 3600
_VISIT = "_visit"


@dataclass(frozen=True)
class Credentials:
    local: bool
    """Whether a name will do, as long as there are no accounts."""
    sessions: tuple[str, ...] = field(repr=False)
    claims: Mapping[str, object] | None
    """From an identity provider."""
    provider_cookies: Mapping[str, str] = field(repr=False)
    """In which Streamlit keeps the claims."""


@dataclass(frozen=True)
class Access:
    role: Role | None = None
    account: str | None = None
    """None for a stranger, and for a person who only gives a name."""
    refusal: str = ""


@dataclass
class Visit:
    """Whom an open tab was drawn for."""

    db: Database
    credentials: Credentials
    access: Access
    ended: bool = False
    files: set[str] = field(default_factory=set)
    """The names of the downloads and long results that it was offered."""

    def is_from(self, cookies: Mapping[str, str]) -> bool:
        """Whether a request holds the very sign-in that gave the tab its access, and it still gives that."""
        own = self.credentials
        sessions = tuple(secret for secret in session_secrets(cookies) if secret in own.sessions)
        claims = own.claims if own.provider_cookies and own.provider_cookies == _provider_cookies(cookies) else None
        return access_of(self.db, replace(own, sessions=sessions, claims=claims)) == self.access

    def is_over(self) -> bool:
        """Once its access has changed it never resumes, since what the tab holds was made for the old."""
        self.ended = self.ended or access_of(self.db, self.credentials) != self.access
        return self.ended


visits: WeakValueDictionary[str, Visit] = WeakValueDictionary()
"""By Streamlit's session id and by the gate's connection id. A visit lives as long as its session's state."""


def session_secrets(cookies: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(value for name, value in cookies.items() if name.startswith(COOKIE_PREFIX))


def _provider_cookies(cookies: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in cookies.items() if name.startswith(PROVIDER_COOKIE)}


def access_of(db: Database, credentials: Credentials) -> Access:
    if not has_accounts(db):
        return Access(Role.LEAD if credentials.local else None)
    name = next(filter(None, (session_owner(db, secret) for secret in credentials.sessions)), None)
    if name is None and credentials.claims is not None and not has_signed_out(db, credentials.claims):
        try:
            name = admit(db, credentials.claims)
        except ForbiddenError as error:
            return Access(refusal=str(error))
    return Access(role_of(db, name), name) if name else Access()


def check_in(db: Database) -> Role | None:
    """Comes first in every run. A tab whose access has changed since it was opened only reloads."""
    credentials = _credentials()
    if not st.context.headers:  # The tab has just lost its connection, and its cookies with it.
        st.stop()
    access = access_of(db, credentials)
    visit: Visit = st.session_state.setdefault(_VISIT, Visit(db, credentials, access))
    context = get_script_run_ctx()
    for key in filter(None, (st.context.headers.get(CONNECTION_HEADER), context.session_id if context else None)):
        visits[key] = visit
    if visit.ended or access != visit.access:
        visit.ended = True
        st.write("Your access has changed. Reload this page.")
        _leave("location.reload()")
    if access.account:
        note_visit(db, access.account)
        for secret in credentials.sessions:
            prolong_session(db, secret)
    return access.role


def may(needed: Role) -> bool:
    """For hiding what the person cannot do. The function that would do it refuses them too."""
    role = _visit().access.role
    return role is not None and role.covers(needed)


def drawn_for() -> Visit | None:
    """None outside a page's script, where files for download are made."""
    context = get_script_run_ctx(suppress_warning=True)
    return visits.get(context.session_id) if context else None


def current_user(db: Database) -> str:
    """Until someone is signed in, it asks who is there and stops the page."""
    visit = _visit()
    if visit.access.role is None:
        _ask_to_sign_in(visit)
        st.stop()
    if visit.access.account is None:
        return _given_name(db)
    with st.sidebar:
        muted("Working as ", tag("b", visit.access.account), f", {visit.access.role}")
        with st.popover("Sign out", icon=":material/logout:", type="tertiary"):
            if visit.credentials.claims is None:
                muted(way_back_in(db, visit.access.account))
            if button("Sign out of this browser"):
                _sign_out(visit)
    return visit.access.account


def way_back_in(db: Database, name: str) -> str:
    """For someone who signed in by a link, and is about to be signed out."""
    if is_only_lead(db, name):
        return (
            "You are the only lead, so nobody in the app could let you back in. "
            f"You would have to run this on the server: apibank users invite {shlex.quote(name)}"
        )
    return "To sign in again, you will need a new link from a lead."


@cache
def providers() -> list[str | None]:
    """The identity providers in secrets.toml, as `st.login` names them."""
    auth = st.secrets.get("auth", {}) if st.secrets.load_if_toml_exists() else {}
    named = [name for name, section in auth.items() if isinstance(section, Mapping) and "client_id" in section]
    return [*([None] if "client_id" in auth else []), *named]


def redirect(address: str) -> NoReturn:
    _leave(f"location.assign({json.dumps(address)})")


def _leave(script: str) -> NoReturn:
    st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
    st.stop()


def _visit() -> Visit:
    visit: Visit = st.session_state[_VISIT]
    return visit


def _credentials() -> Credentials:
    peer = st.context.ip_address or "localhost"  # Streamlit gives None for loopback.
    return Credentials(
        local=not providers() and is_local(st.get_option("server.address"), peer, st.context.headers),
        sessions=session_secrets(st.context.cookies),
        claims=st.user.to_dict() if providers() and st.user.get("is_logged_in") else None,
        provider_cookies=_provider_cookies(st.context.cookies),
    )


@contextmanager
def _welcome() -> Iterator[None]:
    with st.columns([1, 2, 1])[1]:
        st.space("large")
        st.title("API-Bank Workbench", anchor=False)
        st.write("Write test dialogues for an assistant that calls tools, check them, and score models against them.")
        yield


def _ask_to_sign_in(visit: Visit) -> None:
    with _welcome(), st.container(border=True):
        st.subheader("Sign in", anchor=False)
        if not has_accounts(visit.db):
            st.write("Sign-in is needed, and nobody has an account yet. On the server, make the first:")
            st.code(HOW_TO_SET_UP + " --email YOUR_EMAIL" * bool(providers()), language=None, wrap_lines=True)
            return
        if visit.access.refusal:
            notice(visit.access.refusal, "bad")
            if button("Use another account"):
                _sign_out(visit)
            return
        for provider in providers():
            label = f"Sign in with {literal(provider.capitalize()) if provider else 'your organisation'}"
            button(label, partial(st.login, provider), type="primary", icon=":material/login:")
        st.write(f"{'Or open' if providers() else 'Open'} the invitation link that a lead sent you.")
        st.caption(
            "Each link works once. A lead makes a new one on the Team page, "
            "or on the server with `apibank users invite NAME`."
        )


def _sign_out(visit: Visit) -> NoReturn:
    """Never as a callback: the run after one would reload the tab, and so cut the logout's redirect short."""
    for secret in visit.credentials.sessions:
        end_session(visit.db, secret)
    if visit.credentials.claims is None:
        st.rerun()
    end_sign_in(visit.db, visit.credentials.claims)
    visit.ended = True
    st.logout()
    st.stop()


def _given_name(db: Database) -> str:
    if "user" not in st.session_state:
        remembered = unquote(st.context.cookies.get(_COOKIE, ""))
        st.session_state.user = remembered if remembered in people(db) else None
    user: str | None = st.session_state.user
    _remember(user or "")
    if user is None:
        _ask_name(db)
        st.stop()
    with st.sidebar:
        muted("Working as ", tag("b", user))
        button("Switch person", _forget, icon=":material/switch_account:", type="tertiary")
    return user


def _ask_name(db: Database) -> None:
    with _welcome(), st.form("sign_in"):
        st.text_input("Your name", key="name_entered", autocomplete="name")
        st.caption("It is recorded with what you write, approve and rate.")
        st.form_submit_button("Start", type="primary", on_click=action(partial(_take_name, db)))


def _take_name(db: Database) -> None:
    st.session_state.user = join(db, st.session_state.name_entered)


def _forget() -> None:
    visit = _visit()
    st.session_state.clear()
    st.session_state.update({"user": None, _VISIT: visit})


def _remember(name: str) -> None:
    cookie = f"{_COOKIE}={quote(name, safe='')}; max-age={_YEAR}; path=/; samesite=strict"
    with st.container(key="cookie"):
        st.html(f'<script>document.cookie = "{cookie}"</script>', unsafe_allow_javascript=True)
