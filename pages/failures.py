"""Failures: why up to four runs fail, in groups and case by case."""

from dataclasses import replace

import streamlit as st

from apibank.runs.comparison import agents_caveat
from apibank.runs.score_text import provenance
from apibank.store.datasets import get_dataset
from apibank.store.derived.listing import find_cases
from apibank.store.derived.scores import score_run
from apibank.store.runs import PredictionKind
from apibank.ui.failures import lists, stepping
from apibank.ui.failures.blame import causes
from apibank.ui.failures.desk import CaseDesk
from apibank.ui.failures.filters import FILTERS, choose_filters, export_menu, nothing_found, prepare_page
from apibank.ui.failures.group import group_view
from apibank.ui.failures.groups import changes_view, compared_runs, group_list, leave_group, named_group
from apibank.ui.failures.undoing import undo_menu
from apibank.ui.kit import frame, text
from apibank.ui.kit.address import Address
from apibank.ui.runs.choosing import choose_runs, judged, runs_or_stop
from apibank.ui.runs.importing import import_button

VIEWS = ["Groups", "Case", "List", "Fixed and broke", "Suspects", "Causes"]

user = frame.page("Failures", "Each model's answer beside the right one (the gold), and why it fails.")
db, address = frame.database(), Address("failures")
CaseDesk.of(db, user).follow(address)  # What was typed just before a change of view or filter is saved first.
prepare_page()
all_runs = runs_or_stop(db, address, user, PredictionKind.CALL, PredictionKind.TASK)

with (top := st.container(horizontal=True, gap="xsmall", wrap=False, key="run_choice")):
    runs = choose_runs(address, all_runs, most=4, resets=("case", "group", *FILTERS))
    import_button(db, address, user)
if not runs:
    text.notice("Choose one to four runs above.")
    st.stop()

if caveat := agents_caveat(*runs):
    text.notice(caveat)
if not judged(db, runs, user):
    address.publish()
    st.stop()
if get_dataset(db, runs[0].dataset).is_release:
    text.muted(f"{provenance(score_run(db, runs[0]))} Its gold cannot be changed.")
selection = choose_filters(db, address, runs)
if not judged(db, selection.runs_to_judge(db), user, selection.protocols):
    address.publish()
    st.stop()
if not address.get("view"):  # A link to a case or to filtered cases opens a case, as it always has.
    address.set(view="Case" if any(map(address.get, ("case", *FILTERS))) else "Groups")
with (bar := st.container(horizontal=True, vertical_alignment="center", key="failure_views")):
    view = address.switch("View", "view", VIEWS, lambda each: each.replace("Suspects", "Suspect gold"))
if group := named_group(db, address, selection):
    selection = replace(selection, group=group.as_filter())
    with bar:
        leave_group(address, group, view)
if view == "Groups":
    with bar:
        undo_menu(db, selection.dataset, user)
cases = find_cases(db, selection)
with top:
    export_menu(db, selection, compared_runs(address, runs))

current = stepping.current_case(db, address, selection, cases) if view == "Case" else None
address.publish()

if current:
    stepping.browse(db, address, selection, user)
elif view == "Suspects":
    lists.suspects(db, address, selection, user)
elif view == "Fixed and broke":
    changes_view(db, address, selection)
elif not cases:
    nothing_found(address, selection)
elif view == "Groups" and group:
    group_view(db, address, runs, group, user)
elif view == "Groups":
    group_list(db, address, selection, user)
elif view == "List":
    lists.case_list(db, address, selection, cases)
else:
    causes(db, address, selection, user)
