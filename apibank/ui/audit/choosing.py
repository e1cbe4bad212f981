"""Which audit, and which view of it. Both are in the address, so that they survive a reload and can be sent on."""

from enum import StrEnum
from urllib.parse import urlencode

import streamlit as st

from apibank.audit.audits import Audit, audit_names, get_audit
from apibank.store.database import Database
from apibank.store.people import Role
from apibank.ui.kit.address import Address, DeadLinkError
from apibank.ui.kit.sign_in import may

_AUDIT = "audit"
_KEY = "id"
_VIEW = "step"
SHOWN, START, AGAINST = "show", "from", "against"
"""On the report's page: the list of dialogues that is open, where in it, and the audit to compare with."""


class View(StrEnum):
    RATE = "Rate"
    OWN = "My ratings"
    ADJUDICATE = "Adjudicate"
    SPOT_CHECK = "Spot-check"
    SHEETS = "Sheets"
    DESIGN = "Design"
    NEW = "New audit"
    PRACTICE = "Practice"


def is_open(view: View) -> bool:
    return may(Role.ANNOTATOR if view in (View.RATE, View.OWN, View.PRACTICE) else Role.LEAD)


def choose_audit(db: Database) -> Audit | None:
    names, address = audit_names(db), Address("audit")
    if not (names or address.get(_AUDIT)):
        return None
    current = get_audit(db, address.pick("Audit", _AUDIT, names, resets=[_KEY, SHOWN, START, AGAINST], width=240))
    if address.get(_KEY) not in (None, str(current.key)):
        raise DeadLinkError(
            address, f"That audit was deleted. Another is now called “{current.name}”.", restorable=True
        )
    address.set(**{_KEY: current.key})
    address.publish()
    return current


def choose_view(current: Audit | None) -> View:
    views = [view.value for view in (View if current else (View.NEW, View.PRACTICE)) if is_open(view)]
    if not (current and current.population.rejected):
        views = [view for view in views if view != View.SPOT_CHECK]
    address = Address("audit")
    chosen = address.switch("View", _VIEW, views, lambda view: view.replace(View.SHEETS, "Spreadsheets"))
    address.set(step=chosen, **dict.fromkeys((SHOWN, START, AGAINST)))
    address.publish()
    return View(chosen)


def open_audit(name: str, view: View = View.RATE) -> None:
    """On the next screen."""
    Address("audit").restart(**{_AUDIT: name, _VIEW: view.value})


def audit_address(name: str, view: View | None = None) -> dict[str, str]:
    """The parameters that open this audit, if one is named, at this view."""
    return ({_VIEW: view.value} if view else {}) | ({_AUDIT: name} if name else {})


def audit_link(label: str, view: View, name: str = "", **more: str) -> None:
    parameters = audit_address(name, view) | more
    if is_open(view):
        st.page_link("pages/audit.py", label=label, icon=":material/rule:", query_params=parameters)


def list_address(audit: Audit, key: str) -> str:
    """Of the dialogues behind one of its report's counts."""
    return f"?{urlencode({_AUDIT: audit.name, _KEY: audit.key, SHOWN: key})}"


def report_link(name: str, label: str) -> None:
    st.page_link("pages/audit_report.py", label=label, icon=":material/summarize:", query_params={_AUDIT: name})
