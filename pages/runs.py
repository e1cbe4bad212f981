"""Runs: start a model on a dataset, follow it, and see how each run was made."""

import streamlit as st

from apibank.evaluation.runs import list_runs
from apibank.ui import frame, text
from apibank.ui.running import details, listing, starting

user = frame.page("Runs", "Ask a model on any OpenAI-compatible server for every call of a dataset.")
db = frame.database()

if st.button("New run", type="primary", icon=":material/add:"):
    starting.new_run_dialog(db, user)

runs = list_runs(db)[::-1]
if not runs:
    text.notice("There are no runs yet. Start one with New run, or import a model's predictions on the Failures page.")
    st.stop()

chosen = listing.choose_run(db, runs)
listing.follow_others(db, runs, chosen)
details.show_run(db, chosen, user)
