"""Home: what there is to do, progress, and the way in for a newcomer."""

import streamlit as st

from apibank.store.people import Role
from apibank.ui import home
from apibank.ui.kit import frame, sign_in, text
from apibank.ui.runs.home import home_card as models

user = frame.page("Home", "Gold dialogues that run, audits that settle a claim, and scores that you can trust.")
db = frame.database()

cards = {"Make gold": home.gold_card} if sign_in.may(Role.ANNOTATOR) else {}
cards["Check a generator"] = home.audit_card
*columns, last = st.columns(len(cards) + 1, border=True)
for column, (title, card) in zip(columns, cards.items(), strict=True):
    with column, st.container(gap="xsmall"):
        st.subheader(title, anchor=False)
        card(db, user)

data, newcomer = st.columns([2.03, 1], border=True)
with data:
    st.subheader("Data", anchor=False)
    home.dataset_table(db)
    if sign_in.may(Role.LEAD):
        home.official_data(db, user)
with newcomer, st.container(gap="xsmall"):
    st.subheader("New here?", anchor=False)
    text.muted("A model answers a request by calling APIs. A gold dialogue records the right calls.")
    if sign_in.may(Role.LEAD):
        st.page_link("pages/tools.py", label="Bring your tools", icon=":material/cable:")
    st.page_link("pages/demo.py", label="Watch an assistant at work", icon=":material/slideshow:")
    st.page_link("pages/apis.py", label="Try an API", icon=":material/api:")
    if sign_in.may(Role.ANNOTATOR):
        st.page_link("pages/write.py", label="Write your first dialogue", icon=":material/edit_note:")
    st.page_link("pages/failures.py", label="See where real models fail", icon=":material/compare:")

with last, st.container(gap="xsmall"):  # Drawn last, since it may have some answers to judge.
    st.subheader("Compare models", anchor=False)
    models(db, user)
