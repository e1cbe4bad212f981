"""What every page starts with: the database, the look, and who is working."""

from base64 import b64encode
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st

from apibank import ui
from apibank.core.paths import default_database
from apibank.render import long_results
from apibank.render.elements import STYLE
from apibank.store.database import Database
from apibank.store.people import Role
from apibank.ui.kit import preloading
from apibank.ui.kit.actions import button, show_flashes
from apibank.ui.kit.address import DeadLinkError
from apibank.ui.kit.sign_in import current_user, may
from apibank.ui.kit.text import notice
from apibank.ui.kit.whole_results import offer
from apibank.ui.quick_start import shorten_first_page
from apibank.workspace import open_workspace

# A page's own rules are in a .css file beside its parts.
_STYLE = STYLE + "".join(path.read_text(encoding="utf-8") for path in sorted(Path(ui.__path__[0]).rglob("*.css")))
_ICON = "data:image/svg+xml;base64," + b64encode(Path(__file__).with_name("icon.svg").read_bytes()).decode()
_GUARD = Path(__file__).with_name("guard.js").read_text(encoding="utf-8")


@st.cache_resource(show_spinner=False)
def _open(path: Path) -> Database:
    return open_workspace(path)


def database() -> Database:
    return _open(default_database())


@asynccontextmanager
async def serving(_app: object) -> AsyncIterator[None]:
    """The server listens only once this has yielded, so it waits for nothing."""
    long_results.address_for = offer
    shorten_first_page()
    preloading.start()
    yield


def configure() -> None:
    """Comes before the navigation, which would otherwise fetch each page's icon from Google as the tab's."""
    st.set_page_config(page_icon=_ICON, layout="wide", initial_sidebar_state=210)


def page(title: str, purpose: str = "") -> str:
    """Starts a page and returns the user's name. Until someone is signed in, it asks and stops the page."""
    st.set_page_config(page_title=f"{title} · API-Bank Workbench")
    st.html(f"<style>{_STYLE}</style>")
    with st.container(key="guard"):
        st.html(f"<script>{_GUARD}</script>", unsafe_allow_javascript=True)
    show_flashes()
    user = current_user(database())
    with st.container(horizontal=True, vertical_alignment="bottom", key="heading"):
        st.title(title, anchor=False, width="content")
        if purpose:
            st.caption(purpose)
    return user


def closed_page(title: str, needed: Role) -> None:
    """In place of a page that the visitor may not open."""
    page(title)
    notice(f"You need to be {needed.one} to open this page. A lead can change your role.")
    st.page_link("pages/home.py", label="Go to the home page", icon=":material/home:")


def dead_link(error: DeadLinkError) -> None:
    """In place of the rest of a page whose address names something that is not there."""
    notice(str(error), "warning")
    with st.container(horizontal=True, vertical_alignment="center"):
        button("Show what there is", error.address.restart)
        if error.dialogue and may(Role.ANNOTATOR):
            where = {"dialogue": str(error.dialogue)}
            st.page_link("pages/verify.py", label="Open its dialogue in Verify", query_params=where)
        if error.restorable and may(Role.LEAD):
            st.page_link("pages/restore.py", label="Restore what was deleted", icon=":material/history:")
