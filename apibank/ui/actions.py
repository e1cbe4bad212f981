"""What a button does, and how the next screen reports it."""

import logging
from collections.abc import Callable

import streamlit as st

from apibank.errors import InputError
from apibank.formats.html.elements import Tone
from apibank.ui.text import literal, notice

_PENDING = "_flashes"


def action(work: Callable[[], object], done: str = "") -> Callable[[], None]:
    """A callback that does the work. If that is refused, the page says why and is still drawn."""

    def callback() -> None:
        try:
            work()
        except InputError as error:
            flash(str(error), "bad")
        else:
            if done:
                flash(done)

    return callback


def flash(message: str, tone: Tone = "good") -> None:
    """Shows the message on the next screen: good news as a toast, anything else until the next action."""
    st.session_state.setdefault(_PENDING, []).append((message, tone))


def flashes_waiting() -> bool:
    """A fragment that finds one must run the whole page again, since only that shows it."""
    return bool(st.session_state.get(_PENDING))


def show_flashes() -> None:
    with st.container(key="flashes"):
        for message, tone in st.session_state.pop(_PENDING, []):
            if tone == "good":
                st.toast(literal(message), icon=":material/check:")
            else:
                notice(message, tone)


def show_error(error: Exception) -> bool:
    """The last resort for an error that no page caught. Nobody sees a traceback."""
    if isinstance(error, InputError):
        st.error(literal(str(error)))
    else:
        logging.getLogger("apibank").error("A page failed", exc_info=error)
        st.error("Something went wrong on this page. What you saved is safe, and the server's log has the details.")
    return True
