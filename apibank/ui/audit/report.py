"""An audit's report on the page."""

import json
from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from apibank.audit import decisions, rating, report_html, rulings
from apibank.audit.audits import Audit, audit_names, get_audit, screened_members
from apibank.audit.comparison import compare_audits
from apibank.audit.lists_html import Links, folded_html
from apibank.audit.machines import FLAGGED
from apibank.audit.report import build_report, report_json
from apibank.audit.report_html import report_document
from apibank.audit.report_text import claim_in_words
from apibank.audit.sealing import unseal
from apibank.core.errors import InputError
from apibank.core.phrases import plural
from apibank.render.elements import table_html, tag
from apibank.store.database import Database
from apibank.store.people import Role
from apibank.ui.audit.choosing import AGAINST, SHOWN, START, View, audit_link, list_address
from apibank.ui.audit.cleaning import cleaning_panel
from apibank.ui.audit.labelling import labelling_status
from apibank.ui.audit.planner import ceiling_html
from apibank.ui.audit.screen import meter
from apibank.ui.kit.actions import button, step_button
from apibank.ui.kit.address import Address, DeadLinkError
from apibank.ui.kit.sign_in import may
from apibank.ui.kit.text import html, muted, notice

_ON_A_PAGE = 25


def sealed(db: Database, current: Audit, user: str) -> None:
    progress = decisions.progress_of(db, current)
    with st.container(width=720):
        muted(f"The claim: {claim_in_words(current)}.")
        html(
            tag("b", "In its pilot." if current.piloting else progress.summary()),
            meter(progress.share_decided),
        )
        if current.design.assisted:
            html(ceiling_html(current.design.claim, screened_members(db, current)))
        hidden = "The rate is hidden until every item is decided, because seeing it can sway a rater."
        if may(Role.LEAD):
            notice(f"{hidden} If you look now, the report will say that you did.")
            look = partial(unseal, db, current, user=user)
            button("Show the running rate", look, about=current.key, icon=":material/visibility:")
        else:
            notice(hidden)
        labelling_status(db, current, user)
        _what_next(db, current, user)


def full_report(db: Database, current: Audit, user: str, toolbar: DeltaGenerator) -> None:
    st.html(f"<style>{report_html.STYLE}</style>")
    address, whole = Address("audit"), partial(build_report, db, current)
    if key := address.get(SHOWN):
        _dialogues(db, current, address, key, toolbar)
        return
    with toolbar:
        other = _other_audit(db, current, address)
    if other:
        _way_back(address, toolbar)
        before, after = sorted((current, other), key=lambda each: each.key)
        _comparison(db, before, after, user)
        return
    report = build_report(db, current, with_machines=False, with_variety=False)
    links = Links(report.sources, partial(list_address, current))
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
        html(report_html.verdict_html(current, report, links))
        labelling_status(db, current, user)
        if drawing := report_html.drawing_html(current, report):
            st.markdown(drawing, unsafe_allow_html=True)  # st.html strips SVG.
        html(report_html.figures_html(current, report, links))
        cleaning_panel(db, current, user)
        detailed = build_report(db, current, with_machines=False)  # Last, since variety reads many dialogues.
        html(report_html.details_html(current, detailed, Links(detailed.sources, links.address)))
        if report.rated and (folded := st.expander(report_html.MACHINES, on_change="rerun", type="compact")).open:
            with folded, st.spinner("Checking every item…"):
                if (checked := whole()).machines:
                    links = Links(checked.sources, links.address)
                    html(tag("div", report_html.machines_html(checked.machines, links), css="ab-report"))


def _dialogues(db: Database, current: Audit, address: Address, key: str, toolbar: DeltaGenerator) -> None:
    sources = build_report(db, current, with_machines=key.startswith(FLAGGED)).sources
    if (listed := sources.lists.get(key)) is None:
        raise DeadLinkError(address, f"The report on “{current.name}” has no such list of dialogues.")
    starts = range(0, len(listed.revisions), _ON_A_PAGE)
    start = address.choice(START, starts) or 0
    _way_back(address, toolbar)
    with st.container(width=1100, gap="xsmall"):
        html(tag("b", listed.title), f" ({plural(len(listed.revisions), 'dialogue')})")
        html(folded_html(sources, listed, start, start + _ON_A_PAGE))
        if len(starts) > 1:
            with st.container(horizontal=True, vertical_alignment="center"):
                for label, to in (("Previous", start - _ON_A_PAGE), ("Next", start + _ON_A_PAGE)):
                    move = partial(address.go, **{START: to})
                    step_button(label, move, key=f"audit.{label}", disabled=to not in starts)
                muted(f"Page {starts.index(start) + 1:,} of {len(starts):,}")


def _way_back(address: Address, toolbar: DeltaGenerator) -> None:
    with toolbar:
        back = partial(address.go, **dict.fromkeys((SHOWN, START, AGAINST)))
        button("Back to the report", back, icon=":material/arrow_back:")


def _other_audit(db: Database, current: Audit, address: Address) -> Audit | None:
    others = [name for name in audit_names(db) if name != current.name]
    if (wanted := address.get(AGAINST)) and wanted not in others:
        raise address.dead("audit", wanted, " to compare this one with")
    name = address.select("Compare with", AGAINST, others, placeholder="Compare with…", width=200) if others else None
    return get_audit(db, name) if name else None


def _comparison(db: Database, before: Audit, after: Audit, user: str) -> None:
    try:
        found = compare_audits(db, before, after, user)
    except InputError as error:
        notice(str(error), "warning")
        return
    with st.container(width=1100, gap="xsmall"):
        notice(found.summary(), "good" if found.change == "better" else "bad" if found.change == "worse" else "info")
        for caveat in found.caveats:
            notice(caveat, "warning")
        html(tag("div", table_html(found.headers(), found.table()), css="ab-report"))
        muted("A reason's difference is given only where both audits counted it alike. Among many, one may be chance.")


def _what_next(db: Database, current: Audit, user: str) -> None:
    if rating.workload(db, current, user).to_do:
        audit_link("Rate items", View.RATE, current.name)
    if current.population.rejected:
        audit_link("Spot-check the rejects", View.SPOT_CHECK, current.name)
    if any(tally.usable is None for tally in rulings.referred(db, current)):
        audit_link("Decide tied and skipped items", View.ADJUDICATE, current.name)
