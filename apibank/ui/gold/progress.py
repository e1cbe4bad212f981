"""A lead's view of a batch or a dataset: progress, throughput, rejections, time and cost."""

from collections import Counter
from datetime import date

import streamlit as st
from markupsafe import Markup

from apibank.db.database import Database
from apibank.formats.html.elements import tag
from apibank.formats.html.values import table_html
from apibank.gold import reporting
from apibank.gold.batches import Batch
from apibank.gold.coverage import Scope
from apibank.gold.reporting import PAPER_COST, PAPER_DISCARDED, PAPER_HOURLY_RATE
from apibank.phrases import plural
from apibank.records import Status
from apibank.stats import wilson_interval
from apibank.ui.actions import action
from apibank.ui.gold.surface import element
from apibank.ui.gold.throughput import throughput_chart
from apibank.ui.text import html, muted


def batch_meter(db: Database, batch: Batch, counts: Counter[Status]) -> Markup:
    approved, target = counts[Status.APPROVED], batch.plan.target
    finish = reporting.projected_finish(db, batch)
    if approved >= target or batch.closed:
        outlook = "Target reached." if approved >= target else "Closed."
    else:
        outlook = f"Projected finish: {_day(finish)}." if finish else "No recent approval to project a finish from."
    meter = element("progress", value=min(approved, target), max=target, css="gd-meter", aria_label="Approved")
    return meter + tag("div", f"{approved:,} of {target:,} approved. {outlook}", css="ab-muted")


def progress_view(db: Database, scope: Scope, batch: Batch | None, user: str) -> None:
    report = reporting.report(db, scope)
    counts = report.counts
    if batch:
        html(batch_meter(db, batch, counts))
    shown = {
        "Approved": counts[Status.APPROVED],
        "Waiting": counts[Status.SUBMITTED],
        "Returned": counts[Status.CHANGES_REQUESTED],
        "Being written": counts[Status.DRAFT],
        "Rejected": report.rejections.total(),
    } | ({"Imported": counts[Status.IMPORTED]} if counts[Status.IMPORTED] else {})
    for column, (label, count) in zip(st.columns(len(shown)), shown.items(), strict=True):
        column.metric(label, f"{count:,}", border=True)
    if report.own_approvals:
        muted(f"Approved by their own author: {report.own_approvals:,}.")
    if not (report.daily or report.active_seconds or report.rejections):
        muted("Nobody has worked here yet. Throughput, rejections and cost appear as people write and verify.")
        st.page_link("pages/write.py", label="Write a dialogue", icon=":material/edit_note:")
        return
    _cost(db, report, user)
    daily, rejected = st.columns([1.3, 1], gap="large")
    with daily:
        st.subheader("Throughput", anchor=False)
        if report.daily:
            html(throughput_chart(report.daily, db.clock().date()))
        else:
            muted("Nothing has been submitted yet.")
    with rejected:
        _rejections(report)


def _cost(db: Database, report: reporting.Report, user: str) -> None:
    rate, approved = reporting.hourly_rate(db, user), report.counts[Status.APPROVED]
    cost = report.cost_per_dialogue(rate)
    total, each, money, setting = st.columns(4, vertical_alignment="center")
    breaks = "The time between a person's actions on a dialogue. A gap of over 5 minutes is a break."
    total.metric("Active time", _duration(report.active_seconds), help=breaks)
    each.metric("Time per approved dialogue", _duration(report.active_seconds / approved) if approved else "–")
    paper = f"Rejected work is included. The paper paid {PAPER_COST:g} dollars at {PAPER_HOURLY_RATE:g} an hour."
    money.metric("Cost per approved dialogue", "–" if cost is None else f"{cost:,.2f}", help=paper)
    save = action(lambda: reporting.set_hourly_rate(db, st.session_state.hourly_rate, user=user))
    setting.number_input("Your hourly rate", 0.0, value=rate, step=1.0, key="hourly_rate", on_change=save)


def _rejections(report: reporting.Report) -> None:
    st.subheader("Rejections", anchor=False)
    rejected, decided = report.rejections.total(), report.rejections.total() + report.counts[Status.APPROVED]
    if not rejected:
        muted("Nothing has been rejected.")
        return
    low, high = wilson_interval(rejected, decided)
    muted(
        f"{rejected:,} of {plural(decided, 'decided dialogue')}: {rejected / decided:.0%} "
        f"(95% interval {low:.0%} to {high:.0%}). The paper discarded {PAPER_DISCARDED:.1%}."
    )
    most = max(report.rejections.values())
    rows = [
        (reason, element("progress", value=count, max=most, css="gd-meter", aria_hidden="true"), f"{count:,}")
        for reason, count in report.rejections.most_common()
    ]
    html(table_html(("Reason", "", "Dialogues"), rows))


def people_view(db: Database, scope: Scope) -> None:
    people = reporting.contributions(db, scope)
    if not people:
        muted("Nobody has worked here yet. Each person's work appears as they write and verify.")
        return
    headers = ("Person", "Submitted", "Approved", "Sent back", "Writing time", "Decisions made", "Verifying time")
    rows = [
        (
            *(each.person, each.submitted, each.approved, each.returned, _duration(each.writing_seconds)),
            *(each.decisions, _duration(each.verifying_seconds)),
        )
        for each in people
    ]
    html(table_html(headers, rows))


def _duration(seconds: float) -> str:
    minutes, hours = round(seconds / 60), seconds / 3600
    return f"{seconds:.0f} s" if seconds < 90 else f"{minutes} min" if minutes < 120 else f"{hours:,.1f} h"


def _day(day: date) -> str:
    return f"{day.day} {day:%B %Y}"
