"""The list of datasets, choosing one for another view, and the form for a new one."""

from functools import partial

import streamlit as st
from markupsafe import Markup

from apibank.core.briefing import ALL_TOOLS
from apibank.core.phrases import plural
from apibank.core.records import Status
from apibank.render.elements import badge, tag
from apibank.store.database import Database
from apibank.store.datasets import (
    MAX_APPROVALS,
    OFFICIAL,
    Dataset,
    DatasetSize,
    dataset_sizes,
    list_datasets,
    set_archived,
    set_up_dataset,
)
from apibank.store.people import WORKBENCH, Role
from apibank.store.releases.catalogue import list_releases
from apibank.store.worlds import world_names
from apibank.ui.data.filters import OF_A_DATASET
from apibank.ui.kit import terms
from apibank.ui.kit.actions import button
from apibank.ui.kit.address import Address
from apibank.ui.kit.findings import STATUS_TONES
from apibank.ui.kit.forms import Form, choice
from apibank.ui.kit.sign_in import may
from apibank.ui.kit.text import html, muted

NO_WORLD = "(none)"


def go_to(view: str, dataset: str) -> None:
    """For a callback."""
    Address("data").restart(view=view, dataset=dataset)


def choose_dataset(db: Database) -> Dataset:
    listed = sorted(list_datasets(db, with_archived=True, with_releases=True), key=_own_first)
    named, address = {each.name: each for each in listed}, Address("data")
    return named[
        address.pick("Dataset", "dataset", list(named), resets=OF_A_DATASET, label_visibility="visible", width=250)
    ]


def catalogue(db: Database, user: str) -> None:
    datasets, sizes = sorted(list_datasets(db, with_archived=True), key=_own_first), dataset_sizes(db)
    archived = [each for each in datasets if each.archived]
    listing, creating = st.columns([2.6, 1], gap="medium")
    with listing:
        if len(archived) == len(datasets):
            muted("Every dataset is archived. Restore one, make a new one, or import some files.")
        for dataset in datasets:
            if not dataset.archived:
                _row(db, user, dataset, sizes[dataset.name])
        if archived:
            with st.expander(f"Archived ({len(archived)})", key="data.archived"):
                for dataset in archived:
                    _row(db, user, dataset, sizes[dataset.name])
    with creating:
        if may(Role.LEAD):
            _new_dataset(db, user)
        else:
            muted("A lead makes, imports, exports and archives datasets.")


def _own_first(dataset: Dataset) -> tuple[bool, ...]:
    """The team's, then the paper's, then the examples."""
    return dataset.archived, dataset.is_release, dataset.created_by == WORKBENCH, dataset.name.startswith(OFFICIAL)


def _row(db: Database, user: str, dataset: Dataset, size: DatasetSize) -> None:
    name = dataset.name
    facts = (
        plural(size.dialogues, "dialogue"),
        plural(size.calls, "call"),
        *[terms.term("environment", terms.ENVIRONMENT) + f" {dataset.world}"] * bool(dataset.world),
        *[f"{dataset.approvals_needed} approvals needed"] * (dataset.approvals_needed > 1),
        *(f"last released as {each.name}" for each in list_releases(db, name)[-1:]),
    )
    statuses = [
        badge(f"{size.by_status[each]:,} {each}", STATUS_TONES[each]) for each in Status if size.by_status[each]
    ]
    with st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False, key=f"dataset-{name}"):
        html(
            tag("div", tag("b", name), *statuses, css="ab-data-title"),
            tag("div", Markup(" · ").join(facts)),
            tag("div", dataset.description, css="ab-text ab-muted"),
        )
        button("Open", partial(go_to, "Dialogues", name), about=name)
        if may(Role.LEAD):
            archive_button(db, user, dataset)


def archive_button(db: Database, user: str, dataset: Dataset) -> None:
    verb, put = "Restore" if dataset.archived else "Archive", partial(set_archived, db, dataset.name, user=user)
    button(
        verb,
        partial(put, not dataset.archived),
        about=dataset.name,
        done=f"{verb}d {dataset.name}.",
        undo=lambda _: put(dataset.archived),
        type="tertiary",
    )


def _new_dataset(db: Database, user: str) -> None:
    with Form("new dataset", border=True) as form:
        st.subheader("New dataset", anchor=False)
        name = st.text_input("Name", max_chars=80, **form.field("name"))
        hint = f"{terms.ENVIRONMENT} Without one, dialogues can be imported but not written."
        world = choice("Environment", [*world_names(db), NO_WORLD], help=hint, **form.field("world"))
        approvals = st.number_input("Approvals needed", 1, MAX_APPROVALS, **form.field("approvals"))
        description = st.text_input("Description", placeholder="Optional", **form.field("description"))
        world = None if world == NO_WORLD else world

        def create() -> None:
            made = set_up_dataset(
                db,
                name,
                world=world,
                description=description,
                approvals_needed=approvals,
                briefing=ALL_TOOLS,
                user=user,
            )
            go_to("Datasets", made.name)  # So that its prompt is the one that is set next, and it takes the import.

        form.submit("Create", create, done=f"Created {name.strip()}.", type="primary")
