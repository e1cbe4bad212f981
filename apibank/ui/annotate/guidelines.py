"""The guidelines, one click away from writing and verifying, and their editor."""

from functools import partial
from itertools import groupby

import streamlit as st
from markupsafe import Markup

from apibank.annotate.guidelines import current_guidelines, save_guidelines
from apibank.render.elements import join, tag
from apibank.store.database import Database
from apibank.ui.annotate.history import when
from apibank.ui.kit.actions import action
from apibank.ui.kit.text import html, muted

_SEEN = "guidelines_seen"


def guidelines_button(db: Database) -> None:
    with st.popover("Guidelines", icon=":material/menu_book:", type="tertiary"):
        html(_as_html(current_guidelines(db).text))


def guidelines_editor(db: Database, user: str) -> None:
    current = current_guidelines(db)
    if "guidelines_text" not in st.session_state:
        st.session_state.guidelines_text, st.session_state[_SEEN] = current.text, current.version
    editing, preview = st.columns(2, gap="large")
    with editing, st.form("guidelines", border=False):
        label = "Guidelines: start a line with # for a heading, or with - for a point"
        st.text_area(label, key="guidelines_text", height=480)
        st.form_submit_button(
            "Save the guidelines", type="primary", on_click=action(partial(_save, db, user), "Guidelines saved.")
        )
    with preview:
        muted(
            f"Saved by {current.saved_by}, {when(current.saved_at)}" if current.saved_at else "The standard guidelines"
        )
        html(_as_html(current.text))


def _save(db: Database, user: str) -> None:
    try:
        save_guidelines(db, st.session_state[_SEEN], st.session_state.guidelines_text, user=user)
    finally:  # After a conflict the other version is on show, so a second save is an informed one.
        st.session_state[_SEEN] = current_guidelines(db).version


def _as_html(text: str) -> Markup:
    """Headings and points only: as Markdown, the text could fetch images."""
    blocks = []
    for is_point, lines in groupby(filter(None, map(str.strip, text.splitlines())), lambda line: line.startswith("- ")):
        if is_point:
            blocks.append(tag("ul", *(tag("li", line[2:]) for line in lines)))
        else:
            blocks.append(
                join(tag("h4", line.lstrip("# ")) if line.startswith("#") else tag("p", line) for line in lines)
            )
    return tag("div", *blocks, css="gd-guidelines")
