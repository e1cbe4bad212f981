"""Write: a dialogue on one side, and on the other the APIs that it calls and the tables that they change."""

import streamlit as st

from apibank.ui import frame
from apibank.ui.gold import writing
from apibank.ui.gold.calling import call_panel
from apibank.ui.gold.conversation import conversation
from apibank.ui.gold.reference import reference

user = frame.page("Write")
db = frame.database()

if editor := writing.current_editor(db, user):
    writing.editor_heading(editor)
    talking, calling = st.container(key="editor").columns([1.35, 1], gap="medium")
    with talking:
        conversation(editor)
    with calling:
        call_panel(editor)
        reference(editor)
else:
    starting, continuing = st.columns([1, 1.15], gap="large")
    with starting:
        writing.ways_to_start(db, user)
    with continuing:
        writing.own_dialogues(db, user)
