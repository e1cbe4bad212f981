"""Batches: a lead orders dialogues, sets the rules and guidelines, and follows coverage, pace and cost."""

import streamlit as st

from apibank.ui.annotate import planning
from apibank.ui.annotate.coverage import coverage_view
from apibank.ui.annotate.guidelines import guidelines_editor
from apibank.ui.annotate.progress import people_view, progress_view, throughput_view
from apibank.ui.kit import frame
from apibank.ui.kit.address import Address

user = frame.page("Batches")
db, address = frame.database(), Address("batches")

views = ["Progress", "Throughput", "People", "Coverage", "Rules and plan", "New batch", "Guidelines"]
scope, batch = planning.choose_scope(db, address, user)
bound = address.bound("view", address.choice("view", views) or views[0])
progress, throughput, people, coverage, rules, new, guidelines = st.tabs(views, **bound)
address.publish()
if progress.open:
    with progress:
        progress_view(db, scope, batch, user)
if throughput.open:
    with throughput:
        throughput_view(db, scope)
if people.open:
    with people:
        people_view(db, scope)
if coverage.open:
    with coverage:
        coverage_view(db, scope, batch)
if rules.open:
    with rules:
        planning.settings(db, scope, batch, user)
if new.open:
    with new:
        planning.new_batch_form(db, address, user)
if guidelines.open:
    with guidelines:
        guidelines_editor(db, user)
