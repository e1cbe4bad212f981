"""Which audit, and which view of it. Both are in the address, so that they survive a reload and can be sent on."""

from enum import StrEnum

import streamlit as st

from apibank.audit.audits import Audit, audit_names, get_audit
from apibank.store.database import Database
from apibank.store.people import Role
from apibank.ui.kit.sign_in import may

_AUDIT = "audit"
_VIEW = "step"
_LAST = "audit.last"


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
    _follow_address(_AUDIT, names, st.session_state.get(_LAST))
    name = st.selectbox(
        "Audit", names, key=_AUDIT, on_change=_to_address, args=(_AUDIT,), width=240, label_visibility="collapsed"
    )
    st.session_state[_LAST] = name
    return get_audit(db, name)


def choose_view(current: Audit | None) -> View:
    views = [view.value for view in (View if current else (View.NEW, View.PRACTICE)) if is_open(view)]
    _follow_address(_VIEW, views)
    chosen = st.segmented_control(
        "View", views, required=True, key=_VIEW, on_change=_to_address, args=(_VIEW,), label_visibility="collapsed"
    )
    return View(str(chosen))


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


def _follow_address(key: str, options: list[str], fallback: str | None = None) -> None:
    """Streamlit's own binding leaves a default out of the address, so a newer audit would replace a rater's own."""
    chosen = next(each for each in (st.query_params.get(key), fallback, options[0]) if each and each in options)
    st.session_state[key] = chosen
    if st.query_params.get(key) != chosen:
        st.query_params[key] = chosen


def _to_address(key: str) -> None:
    st.query_params[key] = st.session_state[key]
