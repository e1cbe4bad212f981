"""A surface whose next screens are ready in the browser, so that a key shows one at once and the save goes behind it.

Each event names the screen that it was made on, and that screen's version. A save needs nothing else from the server's
memory, so the browser can send it again after a reload or a restart, and its receipt makes it count once.
"""

from abc import abstractmethod
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import streamlit as st
from markupsafe import Markup

from apibank.core.errors import InputError
from apibank.render.elements import Note, Tone, tag
from apibank.store.database import Database
from apibank.store.receipts import is_first_delivery
from apibank.ui.kit.actions import digest
from apibank.ui.kit.surface import Event, Inbox, button, element, mount

WAIT = ""
"""As `goes`: the next screen is the server's to choose, and nothing can be pressed until it comes."""


@dataclass(frozen=True)
class Screen:
    name: str
    html: Markup
    version: Sequence[object] = ()
    """What the screen shows, as JSON. It comes back with each event, as `Deck.seen`."""
    scope: str = ""
    """Screens with the same scope share what is typed."""

    @cached_property
    def digest(self) -> str:
        return digest(str(self.html))


@dataclass(frozen=True)
class _Notice:
    words: str
    tone: Tone
    stays: bool
    """Until it is dismissed, since the person had moved on and their next key may come before they look."""


class Deck(Inbox):
    def __init__(self, db: Database, user: str) -> None:
        super().__init__({})
        self.db, self.user = db, user
        self.seen: Sequence[Any] = ()
        """The version of the screen on which the event in hand was made."""
        self.form: dict[str, str] = {}
        """For a save, the fields of that screen as they stood."""
        self._notices: list[_Notice] = []

    @classmethod
    def of(cls, db: Database, user: str) -> Self:
        """This tab's, with its events handled."""
        key = f"{cls.carrier} deck"
        deck: Self | None = st.session_state.get(key)
        if deck is None or deck.user != user:
            deck = st.session_state[key] = cls(db, user)
        if not cls.is_on_screen():  # Another page has been shown since, so the news is old.
            deck._notices = [each for each in deck._notices if each.tone != "good"]
        deck.receive()
        return deck

    @property
    def scope(self) -> str:
        return f"{self.carrier} {self.user}"

    def show(self, current: Screen, *ready: Screen) -> None:
        """Sends the HTML only of those that the browser does not hold."""
        held = self._inbox().get("holds", ())
        screens = [
            {"name": each.name, "version": each.version, "scope": each.scope, "digest": each.digest}
            | ({} if each.digest in held else {"html": str(each.html)})
            for each in (current, *ready)
        ]
        deck = {"name": self.scope, "current": current.name, "screens": screens, "notices": str(self._tray())}
        mount(self, self.carrier, deck=deck)

    def on_step(self) -> None:
        """For a button that only goes somewhere."""

    def on_dismiss(self, words: str) -> None:
        self._notices = [each for each in self._notices if each.words != words]

    @abstractmethod
    def _move(self, screen: str) -> None:
        """The browser has gone on to this screen."""

    def _apply(self, event: Event) -> None:
        self.pad |= event["fields"]
        if event["action"]:
            getattr(self, f"on_{event['action']}")(*event["args"])

    def _handle(self, event: Event) -> None:
        if event.get("deck") != self.scope:
            return
        self.seen, self.form, receipt = event["version"], event.get("form", {}), event.get("receipt")
        self._notices = [each for each in self._notices if each.stays or not event["action"]]
        told = self._notices.copy()
        try:
            with self.db.write() if receipt else nullcontext():
                if not receipt or is_first_delivery(self.db, receipt):
                    self._apply(event)
                    if event.get("to"):
                        self._move(event["to"])
        except Exception as error:
            self._refused.append(event["sequence"])  # Whatever went wrong, the browser keeps what was filled in.
            self._notices = told
            if not isinstance(error, InputError):
                raise
            self._tell(str(error), "bad", stays=bool(event.get("to")) or not event["action"])

    def _tell(self, words: str, tone: Tone = "good", *, stays: bool = False) -> None:
        self.on_dismiss(words)
        self._notices.append(_Notice(words, tone, stays))

    def _tray(self) -> Markup:
        notices = (
            element(
                "div",
                Note(each.words, each.tone).html(),
                button("Dismiss", "dismiss", each.words, css="gd-quiet") if each.tone != "good" else "",
                css=f"gd-notice gd-notice-{each.tone}",
                role="status" if each.tone == "good" else "alert",
                data_key=each.words,
            )
            for each in self._notices
        )
        return tag("div", element("div", css="gd-unsaved", role="status"), *notices, css="gd-tray")


def step(label: str, goes: str | None, **attributes: Any) -> Markup:
    """Goes to a screen and saves nothing. Presses that outrun the server add up."""
    return button(label, "step", data_goes=goes, data_repeats=True, disabled=goes is None, **attributes)


def save(
    label: object, action: str, *args: object, goes: str | None = None, unless: str | None = None, **attributes: Any
) -> Markup:
    """A button that writes, and shows the screen `goes` at once.

    While the CSS selector `unless` finds something on the screen, a refusal is likely, so it waits for the server.
    """
    return button(label, action, *args, data_saves=True, data_goes=goes, data_stays=unless, **attributes)
