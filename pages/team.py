"""Team: invite people, change their roles, and revoke their access."""

import streamlit as st

from apibank.store.people import has_accounts
from apibank.ui.kit import frame
from apibank.ui.team import members

user = frame.page("Team", "Who gets in, and what they may do.")
db = frame.database()

if has_accounts(db):
    listing, inviting = st.columns([2, 1], gap="medium")
    with listing:
        members.new_links(db)
        members.accounts(db, user)
    with inviting:
        members.invitation_form(db, user)
        members.domains(db, user)
else:
    members.first_account(db, user)
