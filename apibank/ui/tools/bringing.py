"""Bring your tools: a preview of what was read, a trial call, and the way on to a first dialogue."""

from dataclasses import dataclass
from datetime import datetime
from secrets import token_hex

import streamlit as st

from apibank.annotate.workflow import start_in_world
from apibank.connect.drift import update_changes
from apibank.connect.sources import Source, add_from_page
from apibank.core.phrases import and_more, clipped, numbered, plural
from apibank.core.tools import Tool
from apibank.env.services.service import TOOLKIT
from apibank.render.elements import table_html, tag
from apibank.store.database import Database
from apibank.store.worlds import service_names, service_world, stored_service, world_names
from apibank.ui import playground
from apibank.ui.kit.actions import button
from apibank.ui.kit.forms import Form, choice
from apibank.ui.kit.text import html, literal, muted, notice
from apibank.ui.tools.reading import source_form

_LISTED = 200
_NOTES_SHOWN = 5
_DESCRIPTION = 110


@dataclass
class _Preview:
    source: Source
    trial: playground.Session
    key: str


@dataclass
class _Progress:
    preview: _Preview | None = None
    draft: int | None = None
    """The first dialogue, which is to be opened."""

    def show(self, source: Source) -> None:
        world = service_world("preview", datetime.now(), source.service, source.connection)
        self.preview = _Preview(source, playground.Session(world, TOOLKIT), token_hex(4))

    def go_back(self) -> None:
        self.preview = None


def bring_tools(db: Database, user: str) -> None:
    progress: _Progress = st.session_state.setdefault("bringing", _Progress())
    if draft := progress.draft:
        progress.draft = None
        st.switch_page("pages/write.py", query_params={"dialogue": str(draft)})
    if progress.preview is None:
        source_form(db, progress.show)
        _worlds_here(db)
        return
    listing, trying = st.columns([1.25, 1], gap="large")
    with listing:
        chosen = _choose_and_add(db, progress, progress.preview, user)
    with trying:
        _trial(progress.preview, chosen)


def _worlds_here(db: Database) -> None:
    if names := service_names(db):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("Already here:", width="content")
            for name in names:
                st.page_link("pages/apis.py", label=literal(name), query_params={"world": name})


def _choose_and_add(db: Database, progress: _Progress, preview: _Preview, user: str) -> Source:
    found = preview.source
    labels = {tool.name: f"{tool.name}  {_route(found, tool)}".strip() for tool in found.service.tools}
    st.subheader(f"Found {plural(len(labels), 'tool')}", anchor=False)
    muted(_results(found))
    with Form("new world", about=preview.key) as form:
        names = st.multiselect(
            "Tools to take",
            labels,
            format_func=labels.__getitem__,
            placeholder=f"All {len(labels):,}. To take fewer, search by name or path",
            **form.field("tools"),
        )
        source = found.narrowed(names)
        if source.notes:
            notice(_lines(source.notes), "warning")
        free = form.first("name", lambda: next(each for each in numbered("my-tools") if each not in world_names(db)))
        name = st.text_input("A name for these tools", free, width=320, **form.field("name")).strip()
        earlier, _ = stored_service(db, name)
        if earlier:
            changes = update_changes(db, name, earlier.toolkit().tools, source.service.toolkit().tools)
            said = _lines([each.line() for each in changes]) or "No tool changes."
            replaces = f"This replaces the tools and the address of {name}."
            notice(f"The old ones are kept on the Restore page.\n{said}", "warning", replaces)

        def add() -> None:
            add_from_page(db, name, source, replaces=earlier, user=user)
            progress.draft = start_in_world(db, name, user=user).key
            progress.preview = None

        with st.container(horizontal=True):
            label = f"{'Replace' if earlier else 'Add'} them and write a dialogue"
            form.submit(label, add, done=f"The tools are saved as {name}.", enter=False, type="primary")
            button("Back", progress.go_back, about=preview.key, type="tertiary")
    tools = source.service.tools
    html(table_html(("Tool", "What it does"), map(_row, tools[:_LISTED])))
    for line in and_more(len(tools) - _LISTED):
        muted(line)
    return source


def _lines(notes: list[str]) -> str:
    return "\n".join([*notes[:_NOTES_SHOWN], *and_more(len(notes) - _NOTES_SHOWN)])


def _route(source: Source, tool: Tool) -> str:
    operation = source.connection.operations.get(tool.name) if source.connection else None
    return f"({operation.method.upper()} {operation.path})" if operation else ""


def _results(source: Source) -> str:
    if source.connection is None:
        return "There is no service to call, so writers type each result, or reuse an earlier one."
    return f"A call goes to {source.connection.url}, and only when a person runs it."


def _row(tool: Tool) -> tuple[object, ...]:
    return tag("div", tool.name, css="ab-raw gd-no-wrap") + playground.effect(tool), clipped(
        tool.description, _DESCRIPTION
    )


def _trial(preview: _Preview, chosen: Source) -> None:
    st.subheader("Try a call", anchor=False)
    reads_first = sorted(chosen.service.tools, key=lambda tool: not tool.read_only)
    name = choice("Tool to try", [tool.name for tool in reads_first], key=f"trial {preview.key}")
    playground.call_form(preview.trial, preview.trial.box.tools[name])
    playground.history(preview.trial)
