"""The parts of the Team page."""

from functools import partial

import streamlit as st

from apibank.core.errors import InputError
from apibank.render.elements import Tone, badge, tag
from apibank.store.accounts import (
    LINK_DAYS,
    Account,
    Invitation,
    allow_domain,
    allowed_domains,
    disallow_domain,
    find_account,
    invite,
    list_accounts,
    revoke,
    set_role,
    withdraw_link,
)
from apibank.store.database import Database
from apibank.store.people import MAX_NAME, Role, people
from apibank.ui.kit.actions import action, flash
from apibank.ui.kit.sign_in import providers, redirect
from apibank.ui.kit.text import html, muted, notice

_LINK = "team.link"
_ROLES = {
    Role.VIEWER: "Sees the Demo and the reports",
    Role.ANNOTATOR: "Also writes, verifies and rates",
    Role.LEAD: "Also imports, runs models and invites",
}
_TONES: dict[str, Tone] = {"active": "good", "invited": "info", "needs a link": "warning", "revoked": "neutral"}


def first_account(db: Database, user: str) -> None:
    with st.container(width=640):
        st.write("There are no accounts, so anyone at this machine gives a name and may do everything.")
        html(
            "To work as a team, turn sign-in on. You, ",
            tag("b", user),
            ", become its first lead, and invite the others by link. Everybody keeps the work under their name.",
        )
        notice("From then on every page needs sign-in, on this machine too. It cannot be turned off.", "warning")
        if st.button("Turn on sign-in", type="primary", icon=":material/lock:"):
            redirect(invite(db, user, Role.LEAD, user=user).link("."))


def invitation_form(db: Database, user: str) -> None:
    with_accounts = {each.name for each in list_accounts(db)}
    with st.form("team.invite"):
        st.subheader("Invite someone", anchor=False)
        st.text_input("Name", key="team.name", max_chars=MAX_NAME, autocomplete="off")
        if earlier := [name for name in people(db) if name not in with_accounts]:
            muted(f"Invite these under the same name, and they keep their work: {', '.join(earlier)}.")
        if providers():
            st.text_input("Email (optional)", key="team.email", help="With it, they need no link to sign in.")
        st.radio("Role", list(Role), 1, str.capitalize, key="team.role", captions=list(_ROLES.values()))
        st.form_submit_button("Make a link", type="primary", on_click=action(partial(_invite, db, user)))


def new_link() -> None:
    made: Invitation | None = st.session_state.pop(_LINK, None)
    if made:
        with st.container(border=True, gap="xsmall"):
            html("Send this link to ", tag("b", made.account.name), " alone: whoever opens it signs in as them.")
            st.code(made.link(str(st.context.url).rpartition("/")[0]), language=None, wrap_lines=True)
            muted(f"It works once, within {LINK_DAYS} days, and is not shown again.")


def accounts(db: Database, user: str) -> None:
    with st.container(gap="xsmall"):
        for account in list_accounts(db):
            _row(db, user, account)


def domains(db: Database, user: str) -> None:
    allowed = allowed_domains(db)
    if not (providers() or allowed):
        return
    with st.container(border=True):
        st.subheader("Allowed domains", anchor=False)
        muted("Anyone whose address there is verified by your identity provider gets an account.")
        for domain, role in allowed.items():
            with st.container(horizontal=True, vertical_alignment="center"):
                html(tag("b", domain), f", as {role}s")
                remove = action(partial(disallow_domain, db, domain, user=user), "Its accounts stay.")
                st.button("Remove", key=f"team.disallow.{domain}", type="tertiary", on_click=remove)
        with st.form("team.allow", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
            st.text_input("Domain", key="team.domain", placeholder="example.org")
            st.selectbox("As", [Role.VIEWER, Role.ANNOTATOR], format_func=str.capitalize, key="team.domain_role")
            st.form_submit_button("Allow", on_click=action(partial(_allow, db, user)))


def _row(db: Database, user: str, account: Account) -> None:
    name, key = account.name, f"team.role.{account.name}"
    facts = [
        account.email,
        account.seen_on and f"last seen {account.seen_on}",
        account.link_expires_at and f"unused link, valid until {account.link_expires_at[:10]}",
    ]
    with st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False, key=f"account-{name}"):
        state = badge(account.state, _TONES[account.state])
        html(
            tag("div", tag("b", name), " (you) " if name == user else " ", state, css="ab-text"),
            tag("div", " · ".join(filter(None, facts)), css="ab-text ab-muted"),
        )
        relink = action(partial(_link, db, user, name))
        if account.revoked:
            st.button(f"Invite again as {account.role.one}", key=f"team.again.{name}", on_click=relink)
            return
        st.session_state[key] = account.role
        st.selectbox(
            "Role",
            list(Role),
            format_func=str.capitalize,
            key=key,
            on_change=action(partial(_set_role, db, user, name, key)),
            label_visibility="collapsed",
            width=130,
        )
        st.button("New link", key=f"team.link.{name}", on_click=relink, help="For another browser, or a lost link.")
        with st.popover("Revoke", key=f"team.revoking.{name}.{account.link_expires_at}"):
            st.write("They are signed out everywhere, at once. Their work stays.")
            revoking = action(partial(revoke, db, name, user=user), f"{name}'s access is revoked.")
            st.button("Revoke access", key=f"team.revoke.{name}", type="primary", on_click=revoking)
            if account.link_expires_at:
                withdraw = action(partial(withdraw_link, db, name, user=user), "The link no longer works.")
                st.button("Only withdraw the unused link", key=f"team.withdraw.{name}", on_click=withdraw)


def _invite(db: Database, user: str) -> None:
    state = st.session_state
    name, email = state["team.name"], state.get("team.email", "").strip() or None
    taken = find_account(db, name)
    if taken and not taken.revoked:  # A namesake must not be handed someone else's account.
        raise InputError(f"{taken.name} has an account already. Use their New link button, or give another name.")
    state[_LINK] = invite(db, name, state["team.role"], email=email, user=user)
    state.update({"team.name": "", "team.email": ""})


def _link(db: Database, user: str, name: str) -> None:
    st.session_state[_LINK] = invite(db, name, user=user)


def _set_role(db: Database, user: str, name: str, key: str) -> None:
    flash(f"{name} is now {set_role(db, name, st.session_state[key], user=user).role.one}.")


def _allow(db: Database, user: str) -> None:
    allow_domain(db, st.session_state["team.domain"], st.session_state["team.domain_role"], user=user)
    st.session_state["team.domain"] = ""
