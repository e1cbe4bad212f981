"""The fields that say which model to ask and how hard, wherever a page asks one."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from apibank.agent.endpoint import Pace, extra_body_text, read_extra_body
from apibank.ui.kit.forms import Form
from apibank.ui.kit.text import muted

_KEY_HELP = "It is sent to this server only, and is never stored."
_EXTRA_HELP = "For a server's own settings. These fields overrule ours, and null removes one. Never put a key here."


def endpoint_fields(form: Form, base_url: str, model: str, extra_body: dict[str, Any]) -> tuple[str, str, str, str]:
    """The URL, the model, the key and the extra body, as typed."""
    hint = "Any OpenAI-compatible server: http://127.0.0.1:8000/v1"
    base_url = st.text_input("Server URL", base_url, placeholder=hint, **form.field("url"))
    with st.container(horizontal=True, wrap=False):
        model = st.text_input("Model", model, placeholder="As the server names it", **form.field("model"))
        key = key_field(form)
    label, hint = "Extra body: JSON to add to each request", 'Optional, such as {"reasoning_effort": "low"}'
    extra = st.text_input(
        label, extra_body_text(extra_body), placeholder=hint, help=_EXTRA_HELP, live=True, **form.field("extra")
    )
    form.check(partial(read_extra_body, extra, key))
    return base_url, model, key, extra


def concurrency_field(form: Form) -> int:
    concurrency: int = st.number_input("Requests at a time", 1, 256, Pace().concurrency, **form.field("concurrency"))
    return concurrency


def temperature_field(form: Form, start: float) -> float:
    temperature: float = st.number_input("Temperature", 0.0, 2.0, start, 0.1, **form.field("temperature"))
    return temperature


def max_tokens_field(form: Form, start: int) -> int:
    most: int = st.number_input("Token limit of an answer", 1, 1_000_000, start, 128, **form.field("max tokens"))
    return most


def resume_form(name: str, what: str, base_url: str, resume: Callable[[str, Pace], object]) -> None:
    """`resume` is given the key and the pace."""
    with Form("resume", about=name, border=True) as form:
        muted(f"{what} Resuming asks {base_url} for the rest.")
        with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
            work = partial(resume, key_field(form), Pace(concurrency=concurrency_field(form)))
            form.submit("Resume", work, type="primary", icon=":material/play_arrow:")


def key_field(form: Form) -> str:
    """Unlike the form's other fields, it is forgotten as soon as it leaves the screen."""
    hint, key = "If it needs one", form.key("key")
    return st.text_input("API key", type="password", placeholder=hint, help=_KEY_HELP, autocomplete="off", key=key)
