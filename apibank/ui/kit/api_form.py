"""A form made from an API's declaration."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from apibank.core.calls.call import Call
from apibank.core.tools import FORMAT_HINTS, Parameter, Tool
from apibank.env.arguments import typed
from apibank.ui.kit.text import literal

_GROUPED_NUMBER = re.compile(r"\s*[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?\s*")  # Not "1,5", which may mean 1.5.


def argument_inputs(
    api: Tool, key: str, *, values: Mapping[str, Any] | None = None, offers: Mapping[str, Sequence[str]] | None = None
) -> None:
    """One input a parameter, starting from `values`, with `offers` to pick from. Read them with `entered_call`."""
    for name, parameter in api.inputs.items():
        value, widget = (values or {}).get(name), _widget_key(api, key, name)
        label, tip = (literal(name) + ("" if parameter.required else " (optional)"), literal(parameter.description))
        hint = FORMAT_HINTS.get(parameter.format or "") or parameter.description
        closed = closed_choices(parameter)
        options = closed or list((offers or {}).get(name, ()))
        if parameter.type == "list(str)":
            items = [str(item) for item in _typed(parameter, value) or ()] if value else []
            choices = list(dict.fromkeys([*items, *options]))
            hint = "Type each, and press Enter"
            st.multiselect(label, choices, items, key=widget, help=tip, placeholder=hint, accept_new_options=True)
        elif options:
            choices = list(dict.fromkeys([*options, *([] if value is None else [str(value)])]))
            index = None if value is None else choices.index(str(value))
            st.selectbox(label, choices, index, key=widget, help=tip, placeholder=hint, accept_new_options=not closed)
        else:
            field = st.text_area if parameter.type in ("list", "dict") else st.text_input
            field(label, "" if value is None else str(value), key=widget, help=tip, placeholder=hint)


def closed_choices(parameter: Parameter) -> list[str]:
    """The only values that the parameter takes, if there is such a list."""
    return [str(choice) for choice in parameter.choices] or (["True", "False"] if parameter.type == "bool" else [])


def entered_call(api: Tool, key: str) -> Call:
    """What the form holds."""
    return call_from(api, {name: st.session_state.get(_widget_key(api, key, name)) for name in api.inputs})


def call_from(api: Tool, values: Mapping[str, Any]) -> Call:
    """A value that does not fit its parameter stays as typed, for the API to refuse."""
    arguments = {}
    for name, parameter in api.inputs.items():
        value = values.get(name)
        if parameter.required or value not in (None, "", []):
            entered = "" if value is None else value
            arguments[name] = entered if parameter.type == "str" else _typed(parameter, entered)
    return Call(api.name, arguments)


def _typed(parameter: Parameter, value: Any) -> Any:
    is_grouped = parameter.type in ("int", "float") and _GROUPED_NUMBER.fullmatch(str(value))
    value = typed(parameter, value.replace(",", "") if is_grouped else value)
    return value if parameter.type != "list(str)" or isinstance(value, list) else [value]


def _widget_key(api: Tool, key: str, name: str) -> str:
    return f"{key}.{api.toolkit}.{api.name}.{name}"
