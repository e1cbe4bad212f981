"""A lead's view of a batch or a dataset: progress, throughput, rejections, time and cost."""

from collections import Counter
from collections.abc import Collection
from datetime import date, timedelta

import streamlit as st
from markupsafe import Markup

from apibank.annotate.batches import (
    PAPER_COST,
    PAPER_DISCARDED,
    PAPER_HOURLY_RATE,
    Batch,
    hourly_rate,
    list_batches,
    projected_finish,
    set_hourly_rate,
)
from apibank.core.phrases import plural
from apibank.core.records import Status
from apibank.core.statistics import wilson_interval
from apibank.render.elements import table_html, tag
from apibank.store import work_reports
from apibank.store.database import Database
from apibank.store.work_reports import Scope
from apibank.ui.kit import terms
from apibank.ui.kit.actions import action
from apibank.ui.kit.charts import bars
from apibank.ui.kit.surface import element
from apibank.ui.kit.text import html, muted

_FEWEST_DAYS, _MOST_DAYS = 7, 28
_PEOPLE_COLUMNS = {
    "submitted": "Submitted",
    "approved": "Approved",
    "returned": "Sent back",
    "writing_seconds": "Writing time",
    "decisions": "Decisions made",
    "verifying_seconds": "Verifying time",
}


def batch_meter(db: Database, batch: Batch, counts: Counter[Status]) -> Markup:
    approved, target = counts[Status.APPROVED], batch.plan.target
    finish = projected_finish(db, batch)
    if approved >= target or batch.closed:
        outlook = "Target reached." if approved >= target else "Closed."
    else:
        outlook = f"Projected finish: {_day(finish)}." if finish else "A finish date needs recent approvals."
    meter = element("progress", value=min(approved, target), max=target, css="gd-meter", aria_label="Approved")
    return meter + tag("div", f"{approved:,} of {target:,} approved. {outlook}", css="ab-muted")


def progress_view(db: Database, scope: Scope, batch: Batch | None, user: str) -> None:
    report = work_reports.work_report(db, scope)
    counts = report.counts
    if batch:
        html(batch_meter(db, batch, counts))
    elif not list_batches(db):
        muted(f"There is no batch yet. {terms.BATCH} Start one under New batch.")
    shown = {
        "Approved": counts[Status.APPROVED],
        "To verify": counts[Status.SUBMITTED],
        "Sent back": counts[Status.CHANGES_REQUESTED],
        "Being written": counts[Status.DRAFT],
        "Rejected": report.rejections.total(),
    }
    brought = {"Imported": counts[Status.IMPORTED], "Candidates": counts[Status.CANDIDATE]}
    shown |= {label: count for label, count in brought.items() if count}
    for column, (label, count) in zip(st.columns(len(shown)), shown.items(), strict=True):
        column.metric(label, f"{count:,}", border=True)
    if report.own_approvals:
        muted(f"Approved by their own author: {report.own_approvals:,}.")
    if not (counts.keys() - {Status.IMPORTED, Status.CANDIDATE, Status.DRAFT} or report.active_seconds):
        muted("Nobody has worked here yet. Rejections and cost appear as people write and verify.")
        st.page_link("pages/write.py", label="Write a dialogue", icon=":material/edit_note:")
        return
    _cost(db, report, user)
    with st.container(width=640):
        _rejections(report)


def throughput_view(db: Database, scope: Scope) -> None:
    """A view of its own, so that the figures of progress do not wait for the browser to start Plotly."""
    daily = work_reports.daily_work(db, scope)
    if not (worked := {day for each in daily.values() for day in each}):
        muted("Nothing has been submitted yet.")
        return
    days = days_shown(worked, db.clock().date())
    counts = {step.capitalize(): [each[day] for day in days] for step, each in daily.items()}
    bars(counts, [f"{day.day} {day:%b}" for day in days], "Day (UTC)", "Dialogues")


def days_shown(worked: Collection[date], today: date) -> list[date]:
    """One to four weeks of the latest work."""
    last = min(today, max(worked) + timedelta(days=_FEWEST_DAYS - 1))
    span = max(_FEWEST_DAYS, min(_MOST_DAYS, (last - min(worked)).days + 1))
    return [last - timedelta(days=back) for back in reversed(range(span))]


def _cost(db: Database, report: work_reports.WorkReport, user: str) -> None:
    rate, approved = hourly_rate(db, user), report.counts[Status.APPROVED]
    cost = report.cost_per_dialogue(rate)
    total, each, money, setting = st.columns(4, vertical_alignment="center")
    breaks = "The time between a person's actions on a dialogue. A gap of over 5 minutes is a break."
    total.metric("Active time", _duration(report.active_seconds), help=breaks)
    each.metric("Time per approved dialogue", _duration(report.active_seconds / approved) if approved else "–")
    paper = (
        f"Rejected work is included. API-Bank's authors paid {PAPER_COST:g} dollars at {PAPER_HOURLY_RATE:g} an hour."
    )
    money.metric("Cost per approved dialogue", "–" if cost is None else f"{cost:,.2f}", help=paper)
    save = action(lambda: set_hourly_rate(db, st.session_state.hourly_rate, user=user))
    setting.number_input("Your hourly rate", 0.0, value=rate, step=1.0, key="hourly_rate", on_change=save)


def _rejections(report: work_reports.WorkReport) -> None:
    st.subheader("Rejections", anchor=False)
    rejected, decided = report.rejections.total(), report.rejections.total() + report.counts[Status.APPROVED]
    if not rejected:
        muted("Nothing has been rejected.")
        return
    low, high = wilson_interval(rejected, decided)
    muted(
        f"{rejected:,} of {plural(decided, 'decided dialogue')}: {rejected / decided:.0%} "
        f"(95% interval {low:.0%} to {high:.0%}). API-Bank's authors discarded {PAPER_DISCARDED:.1%}."
    )
    most = max(report.rejections.values())
    rows = [
        (reason, element("progress", value=count, max=most, css="gd-meter", aria_hidden="true"), f"{count:,}")
        for reason, count in report.rejections.most_common()
    ]
    html(table_html(("Reason", "", "Dialogues"), rows))


def people_view(db: Database, scope: Scope) -> None:
    people = work_reports.contributions(db, scope)
    if people.empty:
        muted("Nobody has worked here yet. Each person's work appears as they write and verify.")
        return
    times = ["writing_seconds", "verifying_seconds"]
    people[times] = people[times].map(_duration)
    html(table_html(("Person", *_PEOPLE_COLUMNS.values()), list(people[list(_PEOPLE_COLUMNS)].itertuples())))


def _duration(seconds: float) -> str:
    minutes, hours = round(seconds / 60), seconds / 3600
    return f"{seconds:.0f} s" if seconds < 90 else f"{minutes} min" if minutes < 120 else f"{hours:,.1f} h"


def _day(day: date) -> str:
    return f"{day.day} {day:%B %Y}"
