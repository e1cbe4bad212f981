"""Showing people's and models' text.

Streamlit reads nearly every string as Markdown: it fetches images, and alters `__init__`, `--` and `a$b$c`.
So text that we did not write goes through this module. Tables and select boxes are literal already.
"""

import re
from collections.abc import Sequence
from typing import Any

import streamlit as st

from apibank.core.names import one_line
from apibank.core.phrases import plural
from apibank.core.records import Dialogue
from apibank.env.environment import Environment
from apibank.env.tables import Change
from apibank.render.dialogue import Notes, transcript_html
from apibank.render.elements import Note, Tone, tag

# An underscore within a word marks nothing, and a screen reader would read out its backslash.
_PUNCTUATION = re.compile(r"(?!(?<=[^\W_])_[^\W_])[!-/:-@\[-`{-~]")
# Streamlit makes arrows, dashes, emoji, icons and links of these even when they are escaped.
_REWRITTEN = re.compile(r"(?<=[-<>~])(?=[-=>])|(?<=:)(?=\S)|(?<=www)(?=\.)|(?<=\w)(?=@)", re.IGNORECASE)
_WORD_JOINER = "\u2060"
_MAX_ROWS = 500
_MARKS = " "
"""The heading of the column that says which rows are new."""

ASK_TO_SEND = Note("It is not known to be read-only, so it may change the live service.", "warning", "Send this call?")


def html(*parts: object) -> None:
    """Shows `Markup` as HTML, and anything else as text."""
    st.html(tag("div", *parts))


def text(words: str) -> None:
    st.html(tag("div", words, css="ab-text"))


def muted(*parts: object) -> None:
    st.html(tag("div", *parts, css="ab-text ab-muted"))


def notice(words: str, tone: Tone = "info", label: str = "") -> None:
    st.html(Note(words, tone, label).html())


def transcript(dialogue: Dialogue, *, notes: Notes | None = None, as_written: bool = False) -> None:
    st.html(transcript_html(dialogue, notes=notes, as_written=as_written))


def literal(words: str) -> str:
    """For a label, an option or a toast, where HTML is not possible: one line that Markdown leaves alone."""
    return _PUNCTUATION.sub(r"\\\g<0>", _REWRITTEN.sub(_WORD_JOINER, one_line(words)))


def table_browser(box: Environment, key: str, changes: Sequence[Change], *, height: int) -> None:
    """Opens on the table that was changed last."""
    names, first = box.table_names(), changes[-1].table if changes else "accounts"
    key = f"{key}.{first}"
    with st.container(horizontal=True):
        name = st.selectbox("Table", names, names.index(first) if first in names else 0, key=f"{key}.table")
        wanted = st.text_input("Rows that contain", key=f"{key}.filter", type="search", live=True).strip().casefold()
    marked = marked_rows(box.table_rows(name), [each for each in changes if each.table == name]) if name else []
    rows = [{column: _cell(value) for column, value in row.items()} for row in marked]
    matching = [row for row in rows if any(wanted in cell.casefold() for cell in row.values())]
    if not matching:
        muted("No row contains that." if rows else "This table is empty.")
        return
    st.dataframe(
        matching[:_MAX_ROWS],
        hide_index=True,
        height=height if len(matching) > 10 else "content",
        column_config={_MARKS: {"pinned": True}},
    )
    muted(plural(len(matching), "row") + (f"; the first {_MAX_ROWS} are shown." if len(matching) > _MAX_ROWS else ""))


def marked_rows(rows: list[dict[str, Any]], changes: Sequence[Change]) -> list[dict[str, Any]]:
    """Those that the changes added or altered come first, the latest on top, and a first column says which."""
    touched: list[tuple[dict[str, Any], str]] = []
    for change in changes:
        earlier = next((each for each in touched if each[0] == change.before), None)
        if earlier:
            touched.remove(earlier)
        if change.after is not None:
            touched.insert(0, (change.after, earlier[1] if earlier else "Changed" if change.before else "New"))
    top, rest = [], list(rows)
    for row, mark in touched:
        if row in rest:
            rest.remove(row)
            top.append({_MARKS: f"● {mark}"} | row)
    return [*top, *({_MARKS: ""} | row for row in rest)] if top else rows


def _cell(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_cell(item)}" for key, item in value.items())
    if isinstance(value, list):
        return "; ".join(map(_cell, value))
    return "" if value is None else str(value)
