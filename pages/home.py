"""Home: a person's next piece of work, and for a newcomer the three ways to start."""

import streamlit as st

from apibank.store.people import Role, has_accounts
from apibank.ui.home import cards, starts
from apibank.ui.home.tasks import NOTHING_WAITS, is_newcomer, latest_results, own_tally, tasks_for, team_steps
from apibank.ui.kit import frame, sign_in, text

user = frame.page("Home")
db = frame.database()
cards.open_what_was_begun()

with st.container(key="home", gap="medium"):
    works = sign_in.may(Role.ANNOTATOR)
    results = latest_results(db)
    tasks = tasks_for(db, user) if works else results
    is_new = is_newcomer(db, user) if works else not results
    if is_new:
        starts.welcome()
    if tasks or not is_new:
        first, *others = tasks or [NOTHING_WAITS]
        cards.next_up("Next for you" if works else "Latest result", first)
        cards.lines("Also waiting" if works else "Also", others)
    if is_new:
        starts.start_cards(db, with_primary=not tasks)
    cards.lines("Latest results", [each for each in results if each not in tasks])
    if not is_new or has_accounts(db):
        cards.lines("Share the work", team_steps(db, user))
    if not is_new:
        with st.container(gap="xsmall"):
            if tally := own_tally(db, user):
                text.muted(tally)
            starts.start_links(db)
