"""Writing and verifying on the home page."""

import streamlit as st

from apibank.annotate.batches import list_batches
from apibank.annotate.queue import corrections_waiting, queue_size
from apibank.annotate.workflow import counts_written_by
from apibank.core.phrases import plural
from apibank.core.records import Status
from apibank.render.elements import badge, tag
from apibank.store.database import Database
from apibank.ui.annotate.progress import batch_meter
from apibank.ui.kit.surface import row
from apibank.ui.kit.text import html, muted

_BATCHES_SHOWN = 2


def home_card(db: Database, user: str) -> None:
    own, queue = counts_written_by(db, user), queue_size(db, user)
    batches = sorted((each for each in list_batches(db) if not each.closed), key=lambda each: not each.is_open_to(user))
    if any(own.values()):
        html(tag("div", "Your dialogues", css="ab-muted"), _tally(own))
    elif not batches:
        muted("Write a dialogue against live APIs. Its results come from running them, and a second person checks it.")
    for batch in batches[:_BATCHES_SHOWN]:
        counts = batch.scope.counts(db)
        rest = f"{counts[Status.CHANGES_REQUESTED]:,} returned, {counts[Status.SUBMITTED]:,} waiting."
        html(tag("b", batch.name, css="ab-text"), batch_meter(db, batch, counts), tag("div", rest, css="ab-muted"))
    if corrections := corrections_waiting(db):
        muted(f"Out of scoring until a correction is verified: {plural(corrections, 'dialogue')}.")
    to_do = own[Status.CHANGES_REQUESTED] + own[Status.DRAFT]
    writing = f"Write: {to_do:,} to finish" if to_do else "Write a dialogue"
    st.page_link("pages/write.py", label=writing, icon=":material/edit_note:")
    if waiting := queue.flagged + queue.submitted:
        st.page_link("pages/verify.py", label=f"Verify: {waiting:,} waiting for you", icon=":material/fact_check:")


def _tally(counts: dict[str, int]) -> object:
    returned = counts[Status.CHANGES_REQUESTED]
    return row(
        badge(f"{counts[Status.APPROVED]:,} approved", "good"),
        badge(f"{returned:,} returned", "warning" if returned else "neutral"),
        badge(f"{counts[Status.SUBMITTED]:,} waiting", "info"),
    )
