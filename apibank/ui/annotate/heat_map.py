"""Coverage as a heat map: APIs down, levels across, and in each cell its number of dialogues."""

from math import ceil, log1p

import streamlit as st
from markupsafe import Markup

from apibank.annotate.batches import Batch, api_labels
from apibank.core.records import GOLD_STATUSES, LEVEL_NAMES, Status
from apibank.render.elements import badge, tag
from apibank.store.database import Database
from apibank.store.datasets import dataset_world
from apibank.store.work_reports import Coverage, Scope, coverage_of
from apibank.ui.kit.surface import element, row
from apibank.ui.kit.text import html, muted, notice

_ROWS_A_TABLE = 27
_SHADES = 4
_COUNTED = {
    "Approved or imported": GOLD_STATUSES,
    "With work in progress": (*GOLD_STATUSES, Status.SUBMITTED, Status.CHANGES_REQUESTED, Status.DRAFT),
}


def coverage_view(db: Database, scope: Scope, batch: Batch | None) -> None:
    world = dataset_world(db, scope.dataset)
    if world is None:
        muted("This dataset has no world, so there is no fixed list of APIs for it to cover.")
        return
    if world.problem:
        notice(world.problem, "warning")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        counted = st.segmented_control(
            "Count", list(_COUNTED), default="Approved or imported", required=True, label_visibility="collapsed"
        )
        coverage, apis = coverage_of(db, scope, _COUNTED[counted]), api_labels(world)
        covered = sum(any(coverage.cells[api, level] for level in LEVEL_NAMES) for api in apis)
        levels = [
            _against(f"Level {level}: ", coverage.levels[level], batch.plan.levels.get(level, 0) if batch else 0)
            for level in LEVEL_NAMES
        ]
        html(row(badge(f"{covered} of {len(apis)} APIs called", "info"), *levels))
    most = max([1, *(coverage.cells[api, level] for api in apis for level in LEVEL_NAMES)])
    tables = []
    for toolkit in world.toolkits:
        own = [api for api in apis if api.startswith(f"{toolkit}/")]
        tables += [
            _table(toolkit, own[start : start + _ROWS_A_TABLE], coverage, batch.plan.apis if batch else {}, most)
            for start in range(0, len(own), _ROWS_A_TABLE)
        ]
    muted("Dialogues that call each API, by level. The stronger the colour, the more; an empty cell is a gap.")
    html(tag("div", *tables, css="gd-heat-maps"))


def _table(toolkit: str, apis: list[str], coverage: Coverage, quotas: dict[str, int], most: int) -> Markup:
    head = tag("tr", tag("th", toolkit), *(tag("th", f"Level {level}") for level in LEVEL_NAMES))
    rows = []
    for api in apis:
        counts = [coverage.cells[api, level] for level in LEVEL_NAMES]
        quota = _against("", sum(counts), quotas[api]) if quotas.get(api) else ""
        cells = (tag("td", count or "", css=f"gd-heat-{_shade(count, most)}") for count in counts)
        rows.append(tag("tr", element("th", api.partition("/")[2], " ", quota, scope="row"), *cells))
    return tag("table", tag("thead", head), tag("tbody", *rows), css="gd-heat-map")


def _shade(count: int, most: int) -> int:
    """On a log scale, or signing in, which most dialogues do, would leave the rest all one colour."""
    return ceil(_SHADES * (log1p(count) / log1p(most)))


def _against(label: str, count: int, quota: int) -> Markup:
    if not quota:
        return badge(f"{label}{count:,}")
    return badge(f"{label}{count:,} of {quota:,}", "good" if count >= quota else "warning")
