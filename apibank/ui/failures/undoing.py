"""What settling a group did, and taking it back: at once, or later, after a reload or a look at a case."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import streamlit as st

from apibank.core.errors import InputError
from apibank.core.phrases import and_more, clipped, first_few, plural
from apibank.failures.settling import Settlement, take_back_settlement
from apibank.render.elements import tag
from apibank.store.database import Database
from apibank.ui.kit.actions import Ledger, button, digest, ledger, undo_offer
from apibank.ui.kit.text import html

_MOST_KEPT = 10
_MOST_NAMED = 4
_MOST_REASONS = 6
_LONGEST = 600


@dataclass(frozen=True, eq=False)
class _Action:
    group: str
    news: str
    done: Settlement
    at: str


@st.cache_resource(show_spinner=False)
def _actions(path: Path, dataset: str, user: str) -> deque[_Action]:
    """Latest first. All of a person's tabs share them."""
    return deque(maxlen=_MOST_KEPT)


def reporting(
    db: Database, dataset: str, group: str, user: str, work: Callable[[], Settlement], news: str, noun: str
) -> Callable[[], None]:
    """The work, and then Undo beside what it did, and what it left out."""
    book, offer, actions = ledger(), undo_offer(), _actions(db.path, dataset, user)

    def act() -> None:
        done = work()
        if done.settled:
            actions.appendleft(action := _Action(group, news.format(plural(done.settled, noun)), done, db.now()))
            offer(action.news, partial(_undo, db, book, actions, action, user))
        if done.left_out:
            book.flashes.append((_left_out(done), "warning"))

    return act


def undo_menu(db: Database, dataset: str, user: str) -> None:
    if not (actions := _actions(db.path, dataset, user)):
        return
    # The key changes with the actions, so that the menu closes once one is undone.
    shown = list(actions)
    key = f"settled {digest(*map(id, shown))}"
    menu = st.popover("What you settled", icon=":material/history:", type="tertiary", key=key, on_change="rerun")
    for action in shown if menu.open else ():
        with menu, st.container(horizontal=True, vertical_alignment="center", wrap=False, width=460):
            html(tag("div", tag("b", action.group, css="ab-text")), tag("div", action.news, css="ab-muted"))
            undo = partial(_undo, db, ledger(), actions, action, user)
            button("Take back", undo, about=(id(action), action.at), done="Undone.")


def _undo(db: Database, book: Ledger, actions: deque[_Action], action: _Action, user: str) -> None:
    if action not in actions:
        raise InputError("That has been undone already.")
    kept = take_back_settlement(db, action.done, user=user)
    actions.remove(action)
    if book.undo and book.undo.message == action.news:
        book.undo = None
    if kept:
        book.flashes.append(
            (f"Not undone: {plural(kept, 'change')} that someone has since replaced or reviewed.", "warning")
        )


def _left_out(done: Settlement) -> str:
    reasons = sorted(done.left_out.items(), key=lambda each: -len(each[1]))
    lines = [f"{first_few(cases, _MOST_NAMED)}: {clipped(why, _LONGEST)}" for why, cases in reasons[:_MOST_REASONS]]
    rest = sum(len(cases) for _, cases in reasons[_MOST_REASONS:])
    total = sum(len(cases) for _, cases in reasons)
    return "\n".join([f"Left out {plural(total, 'failure')}.", *lines, *and_more(rest)])
