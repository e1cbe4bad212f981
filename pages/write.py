"""Write: a dialogue on one side, and on the other the APIs that it calls and the tables that they change."""

import streamlit as st

from apibank.ui.annotate.calling import call_panel
from apibank.ui.annotate.conversation import conversation
from apibank.ui.annotate.reference import reference
from apibank.ui.annotate.writing import current_editor, editor_heading, own_dialogues, ways_to_start
from apibank.ui.kit import frame

user = frame.page("Write")
db = frame.database()

if editor := current_editor(db, user):
    editor_heading(editor)
    talking, calling = st.container(key="editor").columns([1.35, 1], gap="medium")
    with talking:
        conversation(editor)
    with calling:
        call_panel(editor)
        reference(editor)
else:
    starting, continuing = st.columns([1, 1.15], gap="large")
    with starting:
        ways_to_start(db, user)
    with continuing:
        own_dialogues(db, user)
