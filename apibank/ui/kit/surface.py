"""HTML with buttons and fields, for what Streamlit's widgets cannot do, and the server's end of it.

They cannot save text as it is typed, move the focus, or put five controls on each of twenty turns cheaply.
Here the server makes all the HTML, and the scripts in scripts/ report each keystroke and click to an `Inbox`.
"""

import dataclasses
import json
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from secrets import token_hex
from typing import Any, ClassVar

import streamlit as st
from markupsafe import Markup, escape

from apibank.render.elements import join, tag

Event = dict[str, Any]
"""As `send` in outbox.js makes it."""

_SCRIPTS = [Path(__file__).parent / "scripts" / f"{name}.js" for name in ("painting", "outbox", "deck", "controls")]
_COMPONENT = st.components.v2.component(
    "surface",
    html='<div class="gd-surface"></div>',
    js="\n".join(path.read_text(encoding="utf-8") for path in _SCRIPTS),
    isolate_styles=False,
)
_REPEATED = ("undo", "redo", "move", "next_kind")
"""The tools for which a second press means a second step."""
_KEY_NAMES = {"Control": "Ctrl", "ArrowUp": "↑", "ArrowDown": "↓", "ArrowLeft": "←", "ArrowRight": "→", "Escape": "Esc"}


@dataclasses.dataclass
class _Post:
    """By browser tab, the last event that was handled. It outlives a desk."""

    acknowledged: dict[str, int] = dataclasses.field(default_factory=dict)
    lock: threading.Lock = dataclasses.field(default_factory=threading.Lock)


class Inbox(ABC):
    """An event names an `on_...` method. These never touch Streamlit, which may stop a script at any call to it."""

    carrier: ClassVar[str]

    def __init__(self, pad: dict[str, str]) -> None:
        self.pad = pad
        self._id = token_hex(8)
        self._refused: list[int] = []
        self._focus = {"target": "", "request": ""}

    @classmethod
    def is_on_screen(cls) -> bool:
        """False on arriving at its page: Streamlit drops a surface's state once another page has been shown."""
        return st.session_state.get(cls.carrier) is not None

    @cached_property
    def _post(self) -> _Post:
        """Not in `__init__`, so that an event's handler may make a desk."""
        post: _Post = st.session_state.setdefault("desk_post", _Post())
        return post

    @property
    @abstractmethod
    def scope(self) -> str:
        """The browser keeps what is typed under this name until it has arrived."""

    @property
    def unsaved(self) -> bool:
        return False

    def focus(self, target: str) -> None:
        self._focus = {"target": target, "request": token_hex(4)}

    def for_browser(self) -> dict[str, Any]:
        return {
            "desk": self._id,
            "scope": self.scope,
            "acknowledged": dict(self._post.acknowledged),
            "refused": self._refused[-20:],
            "unsaved": self.unsaved,
            "focus": self._focus,
        }

    def forget(self, *prefixes: str) -> None:
        self.pad = {name: text for name, text in self.pad.items() if not name.startswith(prefixes)}

    def on_show(self, name: str, text: str = "") -> None:
        """Opens a field that is only there while it is in the pad."""
        self.pad.setdefault(name, text)
        self.focus(name)

    def on_hide(self, name: str, then_focus: str = "") -> None:
        self.pad.pop(name, None)
        self.focus(then_focus)

    def receive(self) -> None:
        """Handles each event that has come since last time, once."""
        if inbox := self._inbox():
            client, acknowledged = inbox["client"], self._post.acknowledged
            with self._post.lock:
                for event in inbox["events"]:
                    if event["desk"] == self._id and event["sequence"] > acknowledged.get(client, 0):
                        acknowledged[client] = event["sequence"]
                        self._handle(event)

    def _inbox(self) -> dict[str, Any]:
        return (st.session_state.get(self.carrier) or {}).get("inbox") or {}

    @abstractmethod
    def _handle(self, event: Event) -> None: ...


def surface(desk: Inbox, name: str, *content: object) -> None:
    """The one named `desk.carrier` must be on the page: all events arrive through it."""
    mount(desk, name, html=str(join(content)))


def mount(desk: Inbox, name: str, **shown: object) -> None:
    data = desk.for_browser() | shown | {"carries": name == desk.carrier}
    # In a list, since Streamlit would import pandas to look through a dict for data frames.
    _COMPONENT(key=name, data=[data], on_inbox_change=lambda: None)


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


def true_or_false(holds: bool) -> str:
    """For an ARIA attribute, which means something else when it is left out."""
    return "true" if holds else "false"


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
    attributes["data_once"] = not attributes.get("data_repeats")  # For guard.js.
    return element(
        "button", label, hint, css=css, type="button", data_action=action, data_args=json.dumps(args), **attributes
    )


def cancel(name: str, *then_focus: str) -> Markup:
    """Hides the field that was shown under this name, also on Escape."""
    return button("Cancel", "hide", name, *then_focus, keys="Escape", css="gd-quiet")


@lru_cache(maxsize=4096, typed=True)  # Each turn has five, and they are the same on every run.
def tool(
    symbol: str, label: str, action: str, *args: object, keys: str = "", shortcut: str = "", off: bool = False
) -> Markup:
    """A button that shows only an icon."""
    tip = f"{label} ({key_label(keys or shortcut)})" if keys or shortcut else label
    named = {"aria_label": label, "title": tip, "disabled": off, "data_repeats": action in _REPEATED}
    return button(icon(symbol), action, *args, css="gd-tool", keys=keys, shortcut=shortcut, **named)


def chip(text: str, *, fill: str | None = None, insert: str | None = None) -> Markup:
    """Puts its text in place of a field's, or at its caret."""
    return element("button", text, css="gd-chip", type="button", data_text=text, data_fill=fill, data_insert=insert)


def field(desk: Inbox, name: str, label: str, *, default: str = "", lines: int = 0, **attributes: object) -> Markup:
    """What is typed goes to `desk.pad[name]`. `desk.focus(name)` puts the caret here.

    In a deck, a field with `data_held` stays in the browser until a save takes it along. One with `data_saves` is
    itself a save, which names the text that it replaces.
    """
    attributes |= {"name": name, "aria_label": label, "data_value": desk.pad.get(name, default), "data_focus": name}
    if lines:
        return element("textarea", css="", rows=lines, **attributes)
    return element("input", css="", type="text", autocomplete="off", **attributes)


def datalist(name: str, values: Iterable[str]) -> Markup:
    """What the field of that name suggests, if it is given `list=f"list {name}"`."""
    return element("datalist", *(element("option", value=value) for value in values), id=f"list {name}")


def checkbox(name: str, *label: object, ticked: bool = False, title: str = "", **attributes: object) -> Markup:
    """Its value is "on" or empty."""
    box = element("input", css="", type="checkbox", name=name, data_value="on" if ticked else "", **attributes)
    return element("label", box, *label, css="gd-check", title=title or None)


def select(
    desk: Inbox,
    name: str,
    label: str,
    options: Mapping[str, str] | Iterable[str],
    default: str = "",
    **attributes: Any,
) -> Markup:
    labels = options if isinstance(options, Mapping) else {option: option for option in options}
    value = desk.pad.get(name, default)
    return element(
        "select",
        _options(labels),
        name=name,
        aria_label=label,
        data_value=value if value in labels else default,
        data_focus=name,
        **attributes,
    )


def menu(label: str, action: str, options: Mapping[str, str], stored: str, title: str = "") -> Markup:
    """A list that shows what is stored, and calls the desk's `on_<action>(option)` when another is picked."""
    attributes = {"aria_label": label, "title": title or None, "data_action": action, "data_value": stored}
    return element("select", _options(options), css="gd-menu", **attributes)


def _options(labels: Mapping[str, str]) -> Markup:
    return join(element("option", text, value=option) for option, text in labels.items())


def key_label(keys: str) -> str:
    return "+".join(_KEY_NAMES.get(key, key) for key in keys.split()[0].split("+"))
