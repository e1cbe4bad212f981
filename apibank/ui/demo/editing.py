"""Changing a call's values in front of the room. A secret is never sent to the browser, not even in a hidden field."""

from typing import Any

import streamlit as st

from apibank.demo.masking import Masker
from apibank.demo.plain_words import label, title
from apibank.demo.playback import Playback
from apibank.demo.steps import Called
from apibank.env.declaring import Parameter
from apibank.ui.kit.api_form import call_from, closed_choices
from apibank.ui.kit.text import literal


@st.dialog("Change a value")
def edit_dialog(playback: Playback) -> None:
    calls = playback.editable()
    names = {at: f"{number}. {_title(step)}" for number, (at, step) in enumerate(calls.items(), 1)}
    at = st.selectbox("In the call", list(calls), len(calls) - 1, names.__getitem__)
    api, arguments = calls[at].api, calls[at].call.arguments
    assert api is not None
    with st.form(f"demo_edit_{playback.story.stored.key}_{at}", border=False):
        entered = {name: _field(each, arguments.get(name), playback.masker) for name, each in api.parameters.items()}
        if st.form_submit_button("Run it again", type="primary"):
            typed = call_from(api, entered).arguments
            playback.edit(at, {name: typed.get(name) for name, value in entered.items() if value is not None})
            st.rerun()


def _title(step: Called) -> str:
    return title(step.call.name, step.schema.description if step.schema else "")


def _field(parameter: Parameter, value: Any, masker: Masker) -> Any:
    """What was entered, or None if it was left alone."""
    name, tip = literal(label(parameter.name)), literal(parameter.description)
    shown: Any = "" if value is None else str(value)
    entered: Any
    if masker.is_secret(parameter.name) or masker.value(value) != value:
        hint = "Hidden. Leave it empty to keep it."
        return st.text_input(name, type="password", placeholder=hint, autocomplete="off", help=tip) or None
    if parameter.type == "list(str)" and isinstance(value, list):
        shown = [str(item) for item in value]
        entered = st.multiselect(name, list(dict.fromkeys(shown)), shown, accept_new_options=True, help=tip)
    elif choices := closed_choices(parameter):
        entered = st.selectbox(name, list(dict.fromkeys([shown, *choices])), help=tip)
    else:
        entered = st.text_input(name, shown, help=tip, autocomplete="off")
    return None if entered == shown else entered
