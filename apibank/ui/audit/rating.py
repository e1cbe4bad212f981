"""A rater's views: the next item, and their own earlier ratings."""

from functools import partial

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from apibank.audit import rating
from apibank.audit.audits import Audit, get_audit
from apibank.audit.rating import Workload
from apibank.audit.rubric import Judgement, Rubric
from apibank.audit.votes import Item, Kind, Vote, progress_of
from apibank.core.phrases import plural
from apibank.render.elements import tag
from apibank.store.database import Database
from apibank.store.people import Role
from apibank.store.queue import LEASE
from apibank.ui.audit.choosing import report_link
from apibank.ui.audit.screen import LAYOUT, judging_form, meter, reading, refusable, show_refusal
from apibank.ui.kit.actions import flash
from apibank.ui.kit.sign_in import may
from apibank.ui.kit.text import html, muted, notice


@st.fragment
def next_item(db: Database, name: str, user: str) -> None:
    current = get_audit(db, name)
    item = rating.claim_next(db, current, user)
    work, last = rating.workload(db, current, user), rating.last_step(db, current, user)
    undo = partial(rating.undo, db, current, user=user) if last else None
    if item is None:
        _nothing_to_rate(db, current, work, user)
        if undo:
            st.button("Undo", shortcut="U", icon=":material/undo:", type="tertiary", on_click=refusable(undo))
        show_refusal()
        return
    said = rating.history(db, item, user)
    with item_screen(db, current, item):
        skipped = f", {work.skipped:,} skipped" if work.skipped else ""
        html(tag("b", f"{work.rated:,} rated"), f", {work.to_do:,} to go{skipped}", meter(work.share_done))
        judging_form(
            f"audit.rate.{item.key}.{len(said)}",
            current.design.rubric,
            partial(rating.rate, db, current, item, user=user),
            start=said[-1].judgement if said else None,
            skip=partial(rating.skip, db, current, item, user=user),
            undo=undo,
        )
        if last:
            muted(f"Your last step: item {last[0].number}, {_described(current.design.rubric, last[1])}.")


def item_screen(db: Database, current: Audit, item: Item) -> DeltaGenerator:
    """Shows the item, and returns the column for its form."""
    dialogue, findings = rating.view(db, current, item)
    left, right = st.columns(LAYOUT, gap="medium")
    with left:
        title, label = f"Item {item.number} of {current.size:,}", "Pilot: does not count" if current.piloting else ""
        reading(title, dialogue, current.design.rubric, findings, label)
    return right


def own_ratings(db: Database, current: Audit, user: str) -> None:
    rubric = current.design.rubric
    mine = {item.key: (item, entry) for item, entry in rating.own_ratings(db, current, user)}
    if not mine:
        notice("You have rated nothing in this audit yet. What you rate appears here, and you can change it.")
        return
    # An option's text must not change with its rating, or the select box would lose its place.
    key = st.selectbox(
        "Your ratings, latest first",
        list(mine),
        format_func=lambda key: f"Item {mine[key][0].number}: {mine[key][0].opening[:110]}",
        key=f"audit.own.{current.key}",
    )
    item, entry = mine[key]
    said = rating.history(db, item, user)

    def revise(judgement: Judgement) -> None:
        rating.rate(db, current, item, judgement, user=user)
        flash(f"Item {item.number} is now {judgement.word.lower()}.")

    with item_screen(db, current, item):
        html("Your verdict: ", tag("b", _described(rubric, entry)))
        judging_form(f"audit.revise.{item.key}.{entry.key}", rubric, revise, start=entry.judgement)
        html(tag("b", "History"), *(_history_line(rubric, each) for each in reversed(said)))


def _nothing_to_rate(db: Database, current: Audit, work: Workload, user: str) -> None:
    done = f"You have rated {plural(work.rated, 'item')}."
    if work.held:
        minutes = LEASE.seconds // 60
        notice(f"{done} Others have the last {work.held:,} open. One left for {minutes} minutes comes back here.")
        st.button("Look again", icon=":material/refresh:")
    elif current.piloting:
        leading = "Compare verdicts under Adjudicate; end the pilot under Design."
        notice(f"{done} {leading if may(Role.LEAD) else 'The sample opens when a lead ends the pilot.'}", "good")
    else:
        notice(f"{done} Nothing more is waiting for you. {progress_of(db, current).summary()}", "good")
        report_link(current.name, "Open the report")
    if work.skipped:
        notice(f"You skipped {plural(work.skipped, 'item')} that someone must still rate, or a lead decide.", "warning")
        st.button("Return to skipped items", on_click=partial(rating.reopen_skipped, db, current, user=user))


def _described(rubric: Rubric, entry: Vote) -> str:
    reasons = f" ({rubric.labels(entry.reasons)})" if entry.reasons else ""
    return entry.word.lower() + reasons + (", not counted" if entry.kind is Kind.SURPLUS else "")


def _history_line(rubric: Rubric, entry: Vote) -> Markup:
    when = entry.created_at[:16].replace("T", " ")
    facts = [f"{when} UTC", *["by sheet"] * bool(entry.imported_by), entry.state]
    note = f"\n“{entry.note}”" if entry.note else ""
    return tag("div", f"{', '.join(facts)}: {_described(rubric, entry)}{note}", css="ab-text ab-muted")
