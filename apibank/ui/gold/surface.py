"""HTML with buttons and fields, for what Streamlit's widgets cannot do.

They cannot save text as it is typed, move the focus, or put five controls on each of twenty turns cheaply.
Here the server makes all the HTML, and surface.js reports each keystroke and click to an `Inbox`.
"""

import json
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path

import streamlit as st
from markupsafe import Markup, escape

from apibank.formats.html.elements import join, tag
from apibank.ui.gold.inbox import Inbox

_COMPONENT = st.components.v2.component(
    "surface",
    html='<div class="gd-surface"></div>',
    js=Path(__file__).with_name("surface.js").read_text(encoding="utf-8"),
    isolate_styles=False,
)
_KEY_NAMES = {"Control": "Ctrl", "ArrowUp": "↑", "ArrowDown": "↓", "Escape": "Esc"}


def surface(desk: Inbox, name: str, *content: object) -> None:
    """The one named `desk.carrier` must be on the page: all events arrive through it."""
    data = desk.for_browser() | {"html": str(join(content)), "carries": name == desk.carrier}
    _COMPONENT(key=name, data=data, on_inbox_change=lambda: None)


def element(name: str, /, *content: object, css: str = "", **attributes: object) -> Markup:
    """`tag` with attributes, whose underscores become hyphens. None and False leave one out."""
    # Not by Markup.format, which is several times slower: a page has thousands of attributes.
    shown = [
        f' {key.replace("_", "-")}="{"" if value is True else escape(value)}"'
        for key, value in {"class": css or None, **attributes}.items()
        if value is not None and value is not False
    ]
    opening = f"<{name}{''.join(shown)}>"
    return Markup(opening if name == "input" else f"{opening}{join(content)}</{name}>")


def group(*content: object, css: str = "", **attributes: object) -> Markup:
    """While the focus is inside, the `keys` of its buttons work."""
    return element("div", *content, css=css, data_group=True, **attributes)


def row(*content: object, css: str = "") -> Markup:
    return tag("div", *content, css=f"gd-row {css}".strip())


def icon(name: str) -> Markup:
    return element("span", css="gd-icon", aria_hidden="true", data_icon=name)


def button(
    label: object, action: str, *args: object, css: str = "", keys: str = "", shortcut: str = "", **attributes: object
) -> Markup:
    """Calls the desk's `on_<action>(*args)`. `keys` work within its group, and a `shortcut` anywhere."""
    hint = element("kbd", key_label(keys or shortcut), aria_hidden="true") if keys or shortcut else ""
    attributes |= {"data_keys": keys or None, "aria_keyshortcuts": shortcut or None}
    return element(
        "button", label, hint, css=css, type="button", data_action=action, data_args=json.dumps(args), **attributes
    )


@lru_cache(maxsize=4096, typed=True)  # Each turn has five, and they are the same on every run.
def tool(
    symbol: str, label: str, action: str, *args: object, keys: str = "", shortcut: str = "", off: bool = False
) -> Markup:
    """A button that shows only an icon."""
    tip = f"{label} ({key_label(keys or shortcut)})" if keys or shortcut else label
    named = {"aria_label": label, "title": tip, "disabled": off, "data_repeats": action != "delete"}
    return button(icon(symbol), action, *args, css="gd-tool", keys=keys, shortcut=shortcut, **named)


def chip(text: str, *, fill: str | None = None, insert: str | None = None) -> Markup:
    """Puts its text in place of a field's, or at its caret."""
    return element("button", text, css="gd-chip", type="button", data_text=text, data_fill=fill, data_insert=insert)


def field(desk: Inbox, name: str, label: str, *, default: str = "", lines: int = 0, **attributes: object) -> Markup:
    """What is typed goes to `desk.pad[name]`. `desk.focus(name)` puts the caret here."""
    attributes |= {"name": name, "aria_label": label, "data_value": desk.pad.get(name, default), "data_focus": name}
    if lines:
        return element("textarea", css="", rows=lines, **attributes)
    return element("input", css="", type="text", autocomplete="off", **attributes)


def select(desk: Inbox, name: str, label: str, options: Mapping[str, str] | Iterable[str], default: str = "") -> Markup:
    labels = options if isinstance(options, Mapping) else {option: option for option in options}
    value = desk.pad.get(name, default)
    choices = (element("option", text, value=option) for option, text in labels.items())
    return element(
        "select",
        *choices,
        name=name,
        aria_label=label,
        data_value=value if value in labels else default,
        data_focus=name,
    )


def key_label(keys: str) -> str:
    return "+".join(_KEY_NAMES.get(key, key) for key in keys.split()[0].split("+"))
