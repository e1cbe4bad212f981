"""Which audit, and which view of it. Both are in the address, so that they survive a reload and can be sent on."""

from enum import StrEnum

import streamlit as st

from apibank.audit.audits import Audit, audit_names, get_audit
from apibank.store.database import Database
from apibank.store.people import Role
from apibank.ui.kit.address import Address
from apibank.ui.kit.sign_in import may

_AUDIT = "audit"
_VIEW = "step"


class View(StrEnum):
    RATE = "Rate"
    OWN = "My ratings"
    ADJUDICATE = "Adjudicate"
    SHEETS = "Sheets"
    DESIGN = "Design"
    NEW = "New audit"
    PRACTICE = "Practice"


def is_open(view: View) -> bool:
    return may(Role.ANNOTATOR if view in (View.RATE, View.OWN, View.PRACTICE) else Role.LEAD)


def choose_audit(db: Database) -> Audit | None:
    names = audit_names(db)
    if not names:
        return None
    address = Address("audit")
    name = address.select("Audit", _AUDIT, names, default=names[0], width=240)
    address.set(audit=name)  # Also the default, or a newer audit would replace a rater's own.
    address.publish()
    return get_audit(db, name)


def choose_view(current: Audit | None) -> View:
    views = [view.value for view in (View if current else (View.NEW, View.PRACTICE)) if is_open(view)]
    address = Address("audit")
    chosen = address.switch("View", _VIEW, views)
    address.set(step=chosen)
    address.publish()
    return View(chosen)


def open_audit(name: str) -> None:
    """Runs the page again, ready to rate this audit."""
    st.query_params.update({_AUDIT: name, _VIEW: View.RATE.value})
    st.rerun()


def audit_link(label: str, view: View, name: str = "") -> None:
    parameters = {_VIEW: view.value} | ({_AUDIT: name} if name else {})
    if is_open(view):
        st.page_link("pages/audit.py", label=label, icon=":material/rule:", query_params=parameters)


def report_link(name: str, label: str) -> None:
    st.page_link("pages/audit_report.py", label=label, icon=":material/summarize:", query_params={_AUDIT: name})
