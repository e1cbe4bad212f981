"""An audit's report on the page."""

import json
from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from apibank.audit import rating, report_html, votes
from apibank.audit.audits import Audit
from apibank.audit.report import build_report, report_json
from apibank.audit.report_html import report_document
from apibank.audit.report_text import claim_in_words
from apibank.audit.votes import unseal
from apibank.render.elements import tag
from apibank.store.database import Database
from apibank.store.people import Role
from apibank.ui.audit.choosing import View, audit_link
from apibank.ui.audit.screen import meter
from apibank.ui.kit.actions import button
from apibank.ui.kit.sign_in import may
from apibank.ui.kit.text import html, muted, notice


def sealed(db: Database, current: Audit, user: str) -> None:
    progress = votes.progress_of(db, current)
    with st.container(width=720):
        muted(f"The claim: {claim_in_words(current)}.")
        html(
            tag("b", "In its pilot." if current.piloting else progress.summary()),
            meter(progress.decided / progress.items),
        )
        hidden = "The rate is hidden until every item is decided, because seeing it can sway a rater."
        if may(Role.LEAD):
            notice(f"{hidden} If you look now, the report will say that you did.")
            look = partial(unseal, db, current, user=user)
            button("Show the running rate", look, about=current.key, icon=":material/visibility:")
        else:
            notice(hidden)
        _what_next(db, current, user)


def full_report(db: Database, current: Audit, user: str, toolbar: DeltaGenerator) -> None:
    st.html(f"<style>{report_html.STYLE}</style>")
    report, whole = build_report(db, current, with_machines=False), partial(build_report, db, current)
    files: dict[str, Callable[[], str]] = {
        "html": lambda: report_document(current, whole()),
        "json": lambda: json.dumps(report_json(current, whole()), indent=2),
    }
    for kind, content in files.items():
        toolbar.download_button(
            kind.upper(), content, f"{current.name}.{kind}", icon=":material/download:", on_click="ignore"
        )
    with toolbar:
        _what_next(db, current, user)
    with st.container(width=1100, gap="xsmall"):
        html(report_html.verdict_html(current, report))
        if drawing := report_html.drawing_html(current, report):
            st.markdown(drawing, unsafe_allow_html=True)  # st.html strips SVG.
        html(report_html.details_html(current, report))
        if report.rated and (folded := st.expander(report_html.MACHINES, on_change="rerun", type="compact")).open:
            with folded, st.spinner("Checking every item…"):
                if machines := whole().machines:
                    html(tag("div", report_html.machines_html(machines), css="ab-report"))


def _what_next(db: Database, current: Audit, user: str) -> None:
    if rating.workload(db, current, user).to_do:
        audit_link("Rate items", View.RATE, current.name)
    if any(tally.usable is None for tally in votes.referred(db, current)):
        audit_link("Decide tied and skipped items", View.ADJUDICATE, current.name)
