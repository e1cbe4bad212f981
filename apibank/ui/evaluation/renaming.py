"""Renaming one of the chosen runs."""

from collections.abc import Sequence

import streamlit as st

from apibank.db.database import Database
from apibank.evaluation.browsing.renaming import rename_run
from apibank.evaluation.runs import MAX_NAME, Run
from apibank.team.roles import Role
from apibank.ui.actions import action
from apibank.ui.evaluation.address import Address
from apibank.ui.sign_in import may
from apibank.ui.text import muted


def rename_menu(db: Database, address: Address, runs: Sequence[Run], user: str) -> None:
    if not may(Role.LEAD):
        return
    menu = st.popover("Rename", key="rename", on_change="rerun", disabled=not runs)
    if not (menu.open and runs):
        return
    named = {run.name: run for run in runs}
    with menu:
        run = named[st.selectbox("Run to rename", list(named), width=340)]
        key = f"new name {run.key}"

        def rename() -> None:
            renamed = rename_run(db, run, st.session_state[key], user=user)
            address.go(run=[renamed.name if name == run.name else name for name in named])
            st.session_state.rename = False

        st.text_input("New name", run.name, max_chars=MAX_NAME, key=key)
        muted("Links that name the run will need the new name.")
        st.button("Rename the run", type="primary", on_click=action(rename, "Renamed."))
        st.page_link("pages/runs.py", label="Delete a run on the Runs page", icon=":material/delete:")
