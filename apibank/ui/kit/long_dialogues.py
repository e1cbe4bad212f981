"""Something to read while a long dialogue is checked, which can take seconds."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from apibank.annotate.kept_checks import takes_long
from apibank.core.turns import MANY_TURNS
from apibank.render.dialogue import transcript_html
from apibank.render.elements import Note, tag
from apibank.store.database import Database
from apibank.store.dialogues import StoredDialogue
from apibank.ui.kit.text import html


@contextmanager
def first_turns_meanwhile(db: Database, stored: StoredDialogue, *, wanted: bool = True) -> Iterator[None]:
    """Around what draws it with its findings. It is not `wanted` where the dialogue is on the screen already."""
    place = st.empty()  # Always there, or what follows would move and be built anew.
    if is_shown := wanted and takes_long(db, stored):
        words = f"These are the first {MANY_TURNS} of {len(stored.dialogue.turns):,} turns. The rest follow shortly."
        with place:
            turns = transcript_html(stored.dialogue, stop=MANY_TURNS)
            html(tag("div", Note(words, "info", "Checking…").html(), turns, css="ab-body"))
    yield
    if is_shown:
        place.empty()
