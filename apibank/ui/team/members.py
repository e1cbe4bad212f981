"""The parts of the Team page."""

from functools import partial
from typing import Any
from urllib.parse import urlsplit

import streamlit as st

from apibank.core.errors import InputError
from apibank.core.network import is_loopback
from apibank.render.elements import Tone, badge, tag
from apibank.store.accounts import (
    LINK_DAYS,
    Account,
    Invitation,
    find_account,
    get_account,
    invite,
    list_accounts,
    revoke,
    set_role,
    withdraw_link,
)
from apibank.store.database import Database
from apibank.store.identity_provider import allow_domain, allowed_domains, disallow_domain
from apibank.store.people import MAX_NAME, Role, people
from apibank.ui.kit.actions import CHANGED, button, offer_undo
from apibank.ui.kit.forms import Form, choice, setting
from apibank.ui.kit.sign_in import providers, redirect
from apibank.ui.kit.text import html, muted, notice

_LINKS = "team.links"
_ONLY_HERE = (
    "Nobody on another computer can open this link: {} means their own computer. "
    "Put the address at which they reach this server in its place. If there is none yet, "
    "serve the workbench behind an HTTPS proxy, or with apibank serve --host 0.0.0.0 on a network that you trust."
)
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
        if button("Turn on sign-in", type="primary", icon=":material/lock:"):
            redirect(invite(db, user, Role.LEAD, user=user).link("."))


def invitation_form(db: Database, user: str) -> None:
    with_accounts = {each.name for each in list_accounts(db)}
    with Form("invitation", border=True) as form:
        st.subheader("Invite someone", anchor=False)
        name = st.text_input("Name", max_chars=MAX_NAME, autocomplete="off", **form.field("name"))
        if earlier := [each for each in people(db) if each not in with_accounts]:
            muted(f"Invite these under the same name, and they keep their work: {', '.join(earlier)}.")
        tip = "With it, they need no link to sign in."
        email = st.text_input("Email (optional)", help=tip, **form.field("email")) if providers() else ""
        role = st.radio("Role", list(Role), 1, str.capitalize, captions=list(_ROLES.values()), **form.field("role"))
        form.submit("Make a link", partial(_invite, db, user, _links(), name, role, email), type="primary")


def new_links(db: Database) -> None:
    """Only a link's hash is stored, so it stays here until it is used, replaced or put away."""
    links, address = _links(), str(st.context.url).rpartition("/")[0]
    for name, made in reversed(list(links.items())):
        if get_account(db, name).link_expires_at != made.account.link_expires_at:
            del links[name]
            continue
        with st.container(border=True, gap="xsmall"):
            html("Send this link to ", tag("b", name), " alone: whoever opens it signs in as them.")
            st.code(made.link(address), language=None, wrap_lines=True)
            if is_loopback(host := urlsplit(address).hostname) or host in ("0.0.0.0", "::"):
                notice(_ONLY_HERE.format(host), "warning")
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                muted(f"It works once, within {LINK_DAYS} days. After a reload, it cannot be shown again.")
                button("I have sent it", partial(links.pop, name, None), about=name, type="tertiary")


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
                button(
                    "Remove",
                    partial(disallow_domain, db, domain, user=user),
                    about=domain,
                    done=f"Removed {domain}. Its accounts stay.",
                    undo=partial(allow_domain, db, role=role, user=user),
                    type="tertiary",
                )
        with Form("domain") as form, st.container(horizontal=True, vertical_alignment="bottom"):
            domain = st.text_input("Domain", placeholder="example.org", **form.field("domain"))
            role = choice("As", [Role.VIEWER, Role.ANNOTATOR], shown=str.capitalize, **form.field("role"))
            form.submit("Allow", partial(allow_domain, db, domain, role, user=user))


def _row(db: Database, user: str, account: Account) -> None:
    name = account.name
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
        _controls(db, user, account)


def _controls(db: Database, user: str, account: Account) -> None:
    name, links = account.name, _links()
    as_seen = partial(button, about=_access(account), now=lambda: _access(get_account(db, name)))

    def relink() -> None:
        links[name] = invite(db, name, user=user)

    if account.revoked:
        as_seen(f"Invite again as {account.role.one}", relink)
        return
    change = partial(_change_role, db, user, name, account.role)
    look: dict[str, Any] = {"format_func": str.capitalize, "label_visibility": "collapsed", "width": 130}
    setting("Role", Role, account.role, change, key=f"team.role.{name}", **look)
    as_seen("New link", relink, help="For another browser, or a lost link.")
    with st.popover("Revoke", key=f"team.revoking.{name}.{account.link_expires_at}"):
        st.write("They are signed out everywhere, at once. Their work stays, and you can invite them again.")
        done = f"{name}'s access is revoked."
        button("Revoke access", partial(revoke, db, name, user=user), about=name, done=done, type="primary")
        if account.link_expires_at:
            withdraw = partial(withdraw_link, db, name, user=user)
            as_seen("Only withdraw the unused link", withdraw, done="The link no longer works.")


def _access(account: Account) -> tuple[object, ...]:
    return account.name, account.role, account.revoked, account.link_expires_at


def _links() -> dict[str, Invitation]:
    links: dict[str, Invitation] = st.session_state.setdefault(_LINKS, {})
    return links


def _invite(db: Database, user: str, links: dict[str, Invitation], name: str, role: Role, email: str) -> None:
    with db.write():
        taken = find_account(db, name)
        if taken and not taken.revoked:  # A namesake must not be handed someone else's account.
            raise InputError(f"{taken.name} has an account already. Use their New link button, or give another name.")
        made = invite(db, name, role, email=email.strip() or None, user=user)
    links[made.account.name] = made


def _change_role(db: Database, user: str, name: str, seen: Role, role: Role) -> None:
    def put(was: Role, wanted: Role) -> None:
        with db.write():
            if get_account(db, name).role is not was:
                raise InputError(CHANGED)
            set_role(db, name, wanted, user=user)

    put(seen, role)
    offer_undo(f"{name} is now {role.one}.", partial(put, role, seen))
