"""The fields that say which model to ask and how hard, wherever a page asks one."""

from collections.abc import Callable

import streamlit as st

from apibank.agent.endpoint import Pace
from apibank.store.database import Database
from apibank.store.jobs import find_job
from apibank.ui.kit.actions import action
from apibank.ui.kit.text import muted

_KEY_HELP = "It is sent to this server only, and is never stored."


def endpoint_fields(base_url: str, model: str) -> tuple[str, str, str]:
    """The URL, the model and the key, as typed."""
    example = "http://127.0.0.1:8000/v1"
    base_url = st.text_input("Server URL", base_url, placeholder=f"Any OpenAI-compatible server: {example}")
    with st.container(horizontal=True, wrap=False):
        return base_url, st.text_input("Model", model, placeholder="As the server names it"), key_field(None)


def concurrency_field(key: str | None = None) -> int:
    return st.number_input("Requests at a time", 1, 256, Pace().concurrency, key=key)


def resume_form(name: str, what: str, base_url: str, resume: Callable[[str, Pace], object]) -> None:
    """`resume` is given the key and the pace."""
    key, concurrency = f"{name} key", f"{name} concurrency"

    def submit() -> None:
        resume(st.session_state[key], Pace(concurrency=st.session_state[concurrency]))

    with st.form(f"resume {name}", clear_on_submit=True):
        muted(f"{what} Resuming asks {base_url} for the rest.")
        with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
            key_field(key)
            concurrency_field(concurrency)
            st.form_submit_button("Resume", type="primary", icon=":material/play_arrow:", on_click=action(submit))


def is_running(db: Database, job: str) -> bool:
    found = find_job(db, job)
    return found is not None and not found.finished.is_set()


def key_field(key: str | None) -> str:
    return st.text_input(
        "API key", type="password", placeholder="If it needs one", help=_KEY_HELP, autocomplete="off", key=key
    )
