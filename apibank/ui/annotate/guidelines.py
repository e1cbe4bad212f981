"""The guidelines, one click away from writing and verifying, and their editor."""

from functools import partial
from itertools import groupby

import streamlit as st
from markupsafe import Markup

from apibank.annotate.guidelines import current_guidelines, save_guidelines
from apibank.core.phrases import in_utc
from apibank.render.elements import join, tag
from apibank.store.database import Database
from apibank.ui.kit.forms import Form
from apibank.ui.kit.text import html, muted
from apibank.ui.kit.undoing import undoable


def guidelines_button(db: Database) -> None:
    with st.popover("Guidelines", icon=":material/menu_book:", type="tertiary"):
        html(_as_html(current_guidelines(db).text))


def guidelines_editor(db: Database, user: str) -> None:
    current = current_guidelines(db)
    editing, preview = st.columns(2, gap="large")
    with editing, Form("guidelines", saved=current.version) as form:
        label = "Guidelines (# starts a heading, - a point)"
        text = st.text_area(label, current.text, 480, **form.field("text"))
        save = partial(save_guidelines, db, current.version, text, user=user)
        form.submit("Save the guidelines", undoable(db, user, save, "The guidelines are saved."), type="primary")
    with preview:
        muted(
            f"Saved by {current.saved_by}, {in_utc(current.saved_at)}"
            if current.saved_at
            else "The standard guidelines"
        )
        html(_as_html(current.text))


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
