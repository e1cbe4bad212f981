"""A call's form as Streamlit's widgets, inside an `st.form`."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from apibank.core.tools import Tool
from apibank.ui.kit.form_fields import Choice, Field, Filling, Input, Several, Switch
from apibank.ui.kit.form_tree import Nest, Object, Rows, form_of
from apibank.ui.kit.text import literal


def page_form(
    api: Tool, key: str, start: Mapping[str, Any], hides: Callable[[str, Any], bool] = lambda name, value: False
) -> Object:
    return form_of(api, Filling(f"{key}.{api.toolkit}.{api.name}.", st.session_state, hides), start)


def is_flat(form: Object) -> bool:
    """If not, it has buttons of its own, and Enter would press the first of them."""
    return not any(isinstance(part, Nest) for part in form.parts)


def argument_inputs(
    nest: Nest, *, offers: Mapping[str, Sequence[str]] | None = None, caption: Callable[[str], str] = str
) -> None:
    """With `offers` to pick from, by parameter."""
    for part in nest.parts:
        label = literal(caption(part.label)) + ("" if part.required else " (optional)")
        if isinstance(part, Input):
            with st.container(horizontal=True, vertical_alignment="bottom"):
                _input(part, label, (offers or {}).get(part.caption, ()))
                _buttons(part)
        elif isinstance(part, Nest):
            with st.container(border=bool(part.caption) and not isinstance(part, Rows), gap="xsmall"):
                if part.caption:
                    st.caption(label, help=literal(part.parameter.description) or None)
                argument_inputs(part, offers=offers, caption=caption)
                with st.container(horizontal=True):
                    _buttons(part, *part.switches)


def _input(field: Input, label: str, offers: Sequence[str]) -> None:
    shared: dict[str, Any] = {"key": field.name, "help": literal(field.parameter.description)}
    if field.hidden:
        hint = "Hidden. Leave it empty to keep it."
        st.text_input(label, type="password", placeholder=hint, autocomplete="off", **shared)
    elif isinstance(field, Several):
        items, is_open = field.items_in(field.initial), not field.options
        options = list(dict.fromkeys([*(field.options or offers), *items]))
        hint = "Type each, and press Enter" if is_open else field.hint
        st.multiselect(label, options, items, placeholder=hint, accept_new_options=is_open, **shared)
    elif isinstance(field, Choice) or offers:
        listed = field.options if isinstance(field, Choice) else offers
        options = list(dict.fromkeys(filter(None, ["", *listed, field.initial])))
        index, is_open = options.index(field.initial) if field.initial else None, not isinstance(field, Choice)
        st.selectbox(label, options, index, placeholder=field.hint, accept_new_options=is_open, **shared)
    else:
        widget = st.text_area if "\n" in field.initial else st.text_input
        widget(label, field.initial, placeholder=field.hint, **shared)


def _buttons(field: Field, *switches: Switch) -> None:
    for switch in (*switches, *([field.remove] if field.remove else [])):
        st.form_submit_button(
            literal(switch.caption),
            key=f"{switch.name} {switch.text} {switch.caption}",
            icon=":material/check:" if switch.pressed else None,
            type="tertiary" if switch.pressed is None else "secondary",
            on_click=partial(st.session_state.update, {switch.name: switch.text}),
        )
