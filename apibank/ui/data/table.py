"""The table of dialogues, and which of its rows the person has ticked."""

from collections.abc import Sequence
from typing import Self

import streamlit as st
from markupsafe import Markup

from apibank.core.records import Status
from apibank.render.elements import badge, join, tag
from apibank.store.dialogues import Seen
from apibank.store.search import Hit
from apibank.ui.kit.actions import digest
from apibank.ui.kit.findings import STATUS_TONES, count_badges
from apibank.ui.kit.surface import Event, Inbox, button, checkbox, element, surface

_TOOLS_SHOWN = 3


class Table(Inbox):
    """A selection lasts through pages and sorting. Other filters end it, so nothing hidden is ever acted on."""

    carrier = "data_table"

    def __init__(self) -> None:
        super().__init__({})
        self.selected: Seen = {}
        self.version = 0
        """Changes with the selection, so that a button belongs to the one that was on the screen."""
        self.wanted: dict[str, object] = {}
        """Changes to the address that clicks have asked for."""
        self._scope = ""
        self._boxes: dict[str, Seen] = {}

    @classmethod
    def of(cls, *filters: object) -> Self:
        table: Self = st.session_state.setdefault(f"{cls.carrier}_desk", cls())
        if table._scope != digest(*filters):
            table._scope, table._boxes = digest(*filters), {}
            table.select({})
        return table

    @property
    def scope(self) -> str:
        return self._scope

    def select(self, rows: Seen) -> None:
        self.selected, self.version = rows, self.version + 1

    def on_open(self, key: int) -> None:
        self.wanted["dialogue"] = key

    def on_sort(self, order: str) -> None:
        self.wanted |= {"sort": order, "dialogue": None}

    def show(self, hits: Sequence[Hit], *, opened: int, fields: Sequence[str], order: str, selectable: bool) -> None:
        def box(label: str, rows: Sequence[Hit]) -> Markup:
            seen = {hit.key: (hit.revision, hit.status) for hit in rows}
            name = digest(label, seen)
            self._boxes[name] = seen
            ticked = seen.keys() <= self.selected.keys()
            return checkbox(name, ticked=ticked, aria_label=label, data_at_once=True) if selectable else Markup()

        def row(hit: Hit) -> Markup:
            cells: list[object] = [_name(hit), _status(hit), _findings(hit), _tools(hit)]
            cells += [join(badge(each, "info") for each in hit.tags)] * tagged
            cells += [", ".join(value for each, value in hit.fields if each == name) for name in fields]
            tick = tag("td", box(f"Select {hit.id}", [hit]))
            current = "true" if hit.key == opened else None
            return element("tr", tick, *(tag("td", cell) for cell in cells), data_key=hit.key, aria_current=current)

        tagged = any(hit.tags for hit in hits)
        sorting = {"Dialogue": "id", "Status": "status", "Findings": "findings", "Tools": "calls"}
        heads = [_heading(label, by, order) for label, by in sorting.items()]
        heads += [*[tag("th", "Tags")] * tagged, *(_field_heading(name, fields) for name in fields)]
        head = tag("thead", tag("tr", tag("th", box("Select this page", hits)), *heads))
        table = tag("table", head, element("tbody", *map(row, hits), data_stops=True), css="ab-table")
        # A new key for each page, which then starts scrolled to its top.
        surface(self, self.carrier, element("div", table, css="ab-data-table", data_key=hits[0].key))

    def _handle(self, event: Event) -> None:
        if event["scope"] != self.scope:
            return
        for name, ticked in event["fields"].items():
            rows = self._boxes.get(name, {})
            rest = {key: state for key, state in self.selected.items() if key not in rows}
            self.select(rest | rows if ticked else rest)
        if event["action"]:
            getattr(self, f"on_{event['action']}")(*event["args"])


def _heading(label: str, by: str, order: str) -> Markup:
    """Clicks go from ascending to descending, and back to the order in which the dialogues were added."""
    direction, mark, then = {by: ("ascending", " ↑", f"-{by}"), f"-{by}": ("descending", " ↓", "")}.get(
        order, (None, "", by)
    )
    sort = button(label + mark, "sort", then, css="gd-quiet", title=f"Sort by {by}", data_repeats=True)
    return element("th", sort, aria_sort=direction)


def _field_heading(name: str, fields: Sequence[str]) -> Markup:
    """The end of its path, if that tells it from the others."""
    end = name.rpartition(".")[2]
    is_clear = [each.rpartition(".")[2] for each in fields].count(end) == 1
    return element("th", end if is_clear else name, title=name)


def _name(hit: Hit) -> Markup:
    lines = tag("span", hit.opening or "No request"), tag("span", hit.id, css="ab-muted")
    return button(
        join(lines), "open", hit.key, css="ab-data-name", title=hit.opening, data_stop=True, data_repeats=True
    )


def _status(hit: Hit) -> Markup:
    waiting = badge("in Verify", "info") if hit.flagged and hit.status != Status.REJECTED else ""
    return badge(hit.status, STATUS_TONES[Status(hit.status)]) + waiting


def _findings(hit: Hit) -> Markup:
    badges = count_badges(hit.errors or 0, hit.warnings or 0)
    return join(badges) or tag("span", "" if hit.errors is None else "none", css="ab-muted")


def _tools(hit: Hit) -> Markup:
    names = hit.tools if len(hit.tools) <= _TOOLS_SHOWN else [*hit.tools[:2], f"and {len(hit.tools) - 2} more"]
    return element("div", *(tag("div", name) for name in names), css="ab-data-tools", title=", ".join(hit.tools))
