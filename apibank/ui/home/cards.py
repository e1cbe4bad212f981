"""Drawing tasks: one as the thing to do next, and the others as lines below it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import streamlit as st

from apibank.render.elements import tag
from apibank.store.dialogues import StoredDialogue
from apibank.ui.home.tasks import Task
from apibank.ui.kit.actions import button, digest
from apibank.ui.kit.text import html

_LINES_SHOWN = 4
_BEGUN = "home.begun"


def next_up(heading: str, task: Task) -> None:
    with st.container(border=True, key="home_next"):
        html(tag("div", heading, css="home-heading"), _words(task))
        _way_in(task, primary=True)


def lines(heading: str, tasks: Sequence[Task]) -> None:
    if not tasks:
        return
    with st.container(gap=None):
        html(tag("div", heading, css="home-heading"))
        shown = _LINES_SHOWN + (len(tasks) == _LINES_SHOWN + 1)  # Folding one line away would save no room.
        for task in tasks[:shown]:
            _line(task)
        if rest := tasks[shown:]:
            with st.expander(f"{len(rest):,} more", type="compact"), st.container(gap=None):
                for task in rest:
                    _line(task)


def link(
    label: str, page: str, where: Mapping[str, str | Sequence[str]] | None = None, *, primary: bool = False
) -> None:
    """A link that looks like a button."""
    with st.container(key=f"home_{'primary' if primary else 'link'}_{digest(label, page, where)}", width="content"):
        st.page_link(f"pages/{page}.py", label=label, query_params=where)


def open_what_was_begun() -> None:
    """A button's work cannot change the page itself."""
    if key := st.session_state.pop(_BEGUN, None):
        st.switch_page("pages/write.py", query_params={"dialogue": str(key)})


def _line(task: Task) -> None:
    key = f"home_line_{digest(task.title, task.where)}"
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=key):
        html(_words(task))
        _way_in(task, primary=False)


def _words(task: Task) -> object:
    return tag("div", task.title, css="ab-text home-title") + tag("div", task.detail, css="ab-text ab-muted")


def _way_in(task: Task, *, primary: bool) -> None:
    if task.begin:
        button(task.action, partial(_begin, task.begin), about=task.where, type="primary" if primary else "secondary")
    else:
        link(task.action, task.page, task.where, primary=primary)


def _begin(make: Callable[[], StoredDialogue]) -> None:
    st.session_state[_BEGUN] = make().key
