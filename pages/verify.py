"""Verify: a second person sees a dialogue replayed, and approves, returns, fixes or rejects it."""

import streamlit as st

from apibank.ui.annotate import verifying
from apibank.ui.annotate.review import decision_panel, replayed_dialogue
from apibank.ui.kit import frame

user = frame.page("Verify")
db = frame.database()

in_hand = verifying.resume()
dataset, predicting = verifying.queue_bar(db, user)
if desk := verifying.current_desk(db, user, dataset, in_hand):
    desk.predicting = predicting
    reading, deciding = st.container(key="review").columns([1.5, 1], gap="medium")
    with reading:
        replayed_dialogue(desk)
    with deciding:
        decision_panel(desk)
        verifying.way_back()
else:
    verifying.empty_queue(db, user, dataset)
    verifying.way_back()
