"""Write: a dialogue on one side, and on the other the APIs that it calls and the tables that they change."""

import streamlit as st

from apibank.ui.annotate.starting import offer_copy, own_dialogues, ways_to_start
from apibank.ui.annotate.writing import current_editor, dialogue_to_copy, editor_body, editor_heading
from apibank.ui.kit import frame
from apibank.ui.kit.long_dialogues import first_turns_meanwhile

user = frame.page("Write")
db = frame.database()

if source := dialogue_to_copy(db):
    offer_copy(db, source, user)
elif editor := current_editor(db, user):
    editor_heading(editor)
    with first_turns_meanwhile(db, editor.stored, wanted=not editor.is_on_screen()):
        editor_body(editor, editor.stored.status)
else:
    starting, continuing = st.columns(2, gap="medium")
    with starting:
        ways_to_start(db, user)
    with continuing:
        own_dialogues(db, user)
