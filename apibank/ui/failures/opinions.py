"""Asking a model for a second opinion, and showing what it says beside how often people agree with it."""

from collections import Counter
from functools import partial

import streamlit as st
from markupsafe import Markup

from apibank.agent.endpoint import Endpoint, Pace
from apibank.core.errors import InputError
from apibank.core.phrases import span
from apibank.core.statistics import wilson_interval
from apibank.failures.second_opinion import TO_COMPARE, ask_opinions, open_questions
from apibank.render.elements import Note, join, table_html, tag
from apibank.store.causes import Blame
from apibank.store.database import Database
from apibank.store.derived.listing import ListedCase
from apibank.store.derived.selection import Selection
from apibank.store.jobs import is_running, start_job
from apibank.store.opinions import TrackRecord, opinions_on, track_records
from apibank.store.people import Role
from apibank.store.runs import Run
from apibank.ui.kit.actions import button, job_status
from apibank.ui.kit.forms import Form
from apibank.ui.kit.server_fields import concurrency_field, endpoint_fields
from apibank.ui.kit.sign_in import may
from apibank.ui.kit.text import html, muted

_COLUMNS = (
    "Second opinion of",
    "On the unsettled failures",
    "Agrees with earlier decisions",
    "Agrees with people who could see it",
)
_USUAL = 200


def opinions_html(db: Database, run: Run, case: ListedCase) -> Markup:
    return join(
        Note(each.reason, "neutral", f"{each.model} suggests that it is the {each.blame}'s fault.").html()
        for each in opinions_on(db, run, case)
    )


def opinions_panel(db: Database, selection: Selection) -> None:
    if records := track_records(db, selection.runs):
        html(table_html(_COLUMNS, (_row(*each) for each in records.items())))
        muted("An opinion settles nothing. Trust the earlier decisions more: people tend to follow a suggestion.")
    job_status(db, _job_name(selection))


def ask_button(db: Database, selection: Selection, user: str) -> None:
    if may(Role.LEAD) and button("Ask a model for a second opinion", disabled=is_running(db, _job_name(selection))):
        _ask_dialog(db, selection, user)


def _row(model: str, record: TrackRecord) -> list[object]:
    suggests = ", ".join(f"{record.suggests[blame]:,} the {blame}'s" for blame in Blame if record.suggests[blame])
    return [tag("b", model), suggests or "–", _agreement(record.before), _agreement(record.after)]


def _agreement(agreed: Counter[bool]) -> Markup:
    same, total = agreed[True], agreed.total()
    if not total:
        return tag("span", "None to compare yet", css="ab-muted")
    interval = tag("div", f"95% interval {span(wilson_interval(same, total))}", css="ab-muted")
    return tag("b", f"{same / total:.0%}") + f" ({same:,} of {total:,})" + interval


def _job_name(selection: Selection) -> str:
    return f"opinions on {selection.dataset}"


@st.dialog("Second opinion", width="medium")
def _ask_dialog(db: Database, selection: Selection, user: str) -> None:
    muted(
        "A model reads each unsettled failure that the filters find, and suggests whose fault it is. "
        f"It also reads up to {TO_COMPARE} settled ones, to see if it agrees with people. "
        "The conversations are sent to its server."
    )
    with Form("second opinion") as form:
        typed = endpoint_fields(form, "", "", {})
        with st.container(horizontal=True, wrap=False):
            most = st.number_input("Unsettled failures, at most", 1, 1_000_000, _USUAL, **form.field("most"))
            pace = Pace(concurrency=concurrency_field(form))

        def begin() -> None:
            endpoint = Endpoint.checked(*typed)
            if is_running(db, _job_name(selection)):
                raise InputError(f"A model is being asked about {selection.dataset} now. Wait until it has finished.")
            unsettled, settled = open_questions(db, selection, endpoint.model)
            if not (questions := [*settled, *unsettled[:most]]):
                raise InputError(f"{endpoint.model} has already been asked about all of these failures.")
            work = partial(ask_opinions, db, questions, endpoint, pace, user=user)
            start_job(db, _job_name(selection), lambda progress: work(progress=progress), user=user)

        form.submit("Ask", begin, type="primary", empties=False)
