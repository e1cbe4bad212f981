"""What two datasets have in common: counts, near-duplicates side by side, and shared APIs."""

from functools import partial

import streamlit as st

from apibank.core.progress import Progress
from apibank.core.text.twins import Pair
from apibank.render.elements import badge, tag
from apibank.store.database import Database
from apibank.store.datasets import list_datasets
from apibank.store.dialogues import get_dialogue
from apibank.store.overlap import KINDS, Overlap, SharedApi, find_overlap, overlap_stamp
from apibank.ui.data.catalogue import choose_dataset
from apibank.ui.data.comparisons import shared_comparison
from apibank.ui.kit.address import Address
from apibank.ui.kit.forms import page_start
from apibank.ui.kit.text import html, literal, muted, notice, transcript

_PAGE = 5


def overlap(db: Database, user: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        a = choose_dataset(db).name
        names = [each.name for each in list_datasets(db, with_archived=True, with_releases=True)]
        address = Address("data")
        b = address.select(
            "Compare with", "other", names, placeholder="Choose a dataset", label_visibility="visible", width=270
        )
    if b is None and (other := address.get("other")):
        raise address.dead("dataset", other)
    if b is None:
        notice(
            "Choose another dataset to see what the two share, such as test requests that are in the training data. "
            "Choose the same one to find its duplicates."
        )
    elif found := _result(db, user, a, b):
        _headline(found)
        _pairs(db, found)
        if a != b:
            _apis(found)


def _result(db: Database, user: str, a: str, b: str) -> Overlap | None:
    def compare(progress: Progress) -> Overlap:
        return find_overlap(db, a, b, progress=progress)

    stamp, outdated = partial(overlap_stamp, db, a, b), "Dialogues have changed since this comparison."
    return shared_comparison(db, user, f"overlap {a} / {b}", compare, stamp, outdated)


def _headline(found: Overlap) -> None:
    within = found.a.dataset == found.b.dataset
    with st.container(horizontal=True):
        for side in [found.a] if within else [found.a, found.b]:
            label = f"{'Repeats' if within else 'Near-duplicates'} in {literal(side.dataset)}"
            st.metric(
                label, f"{side.duplicated:,} of {side.dialogues:,}", border=True, width=320 if within else "stretch"
            )
        if not within:
            st.metric("Shared APIs", f"{len(found.shared_apis):,}", border=True)


def _pairs(db: Database, found: Overlap) -> None:
    a, b = found.a.dataset, found.b.dataset
    st.subheader("Near-duplicates", anchor=False)
    if empty := next((side.dataset for side in (found.a, found.b) if not side.dialogues), None):
        notice(f"{empty} has no dialogues to compare. Drafts and rejected dialogues are left out.")
        return
    if not found.pairs:
        notice("No near-duplicates. The user's words were compared, so a request in other words is not found.", "good")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        match = "among the earlier ones" if a == b else f"in {b}"
        muted(f"Each duplicated dialogue of {a} with its best match {match}, the closest first.")
        start = page_start(len(found.pairs), _PAGE, key=f"data.overlap.{a}/{b}", max_visible_pages=5)
    for place, pair in enumerate(found.pairs[start : start + _PAGE]):
        with st.expander(_label(pair), expanded=not place):
            for column, dataset, dialogue_id in zip(st.columns(2, gap="medium"), (a, b), (pair.a, pair.b), strict=True):
                with column:
                    _dialogue(db, dataset, dialogue_id)


def _label(pair: Pair) -> str:
    share = "" if pair.kind == "same" else f" :gray[{pair.similarity:.0%} of the words]"
    return f"{literal(pair.a)} · {literal(pair.b)} :orange-badge[{KINDS[pair.kind]}]{share}"


def _dialogue(db: Database, dataset: str, dialogue_id: str) -> None:
    stored = get_dialogue(db, dataset, dialogue_id)
    with st.container(horizontal=True, vertical_alignment="center"):
        html(tag("div", tag("b", dialogue_id), badge(dataset), css="ab-data-title"))
        st.page_link("pages/data.py", label="Open", icon=":material/link:", query_params={"dialogue": str(stored.key)})
    transcript(stored.dialogue)


def _apis(found: Overlap) -> None:
    a, b = found.a.dataset, found.b.dataset
    st.subheader("Shared APIs", anchor=False)
    counts = f"{a} calls or offers {found.a.apis:,}, and {b} {found.b.apis:,}."
    muted(f"{'Matched by name, in any spelling.' if found.shared_apis else 'None.'} {counts}")
    if found.shared_apis:
        headers = SharedApi.headers(a, b)
        st.dataframe([dict(zip(headers, api.row(a, b), strict=True)) for api in found.shared_apis], hide_index=True)
