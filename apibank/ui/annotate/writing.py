"""Getting to a dialogue on the Write page: starting one, claiming a brief, and the list of one's own."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from apibank.annotate import workflow
from apibank.annotate.batches import briefs_left, claim_brief, list_batches
from apibank.annotate.saving import why_not_editable
from apibank.core.errors import InputError
from apibank.core.phrases import plural
from apibank.core.records import LEVEL_NAMES, Level, Status
from apibank.render.elements import table_html, tag
from apibank.store import drafts
from apibank.store.database import Database
from apibank.store.dialogues import StoredDialogue, load_dialogue
from apibank.ui.annotate.desk import linked_dialogue
from apibank.ui.annotate.editor import Editor
from apibank.ui.annotate.guidelines import guidelines_button
from apibank.ui.annotate.notes import status_badge
from apibank.ui.kit.actions import action, flash
from apibank.ui.kit.text import html, muted, notice

_OPEN = "open_draft"
_LEVELS: tuple[Level, ...] = (1, 2, 3)
_LISTS = {
    "To do": (Status.CHANGES_REQUESTED, Status.DRAFT),
    "Waiting": (Status.SUBMITTED,),
    "Approved": (Status.APPROVED,),
    "Rejected or discarded": (Status.REJECTED,),
}
_PAGE = 15
_KEYS = {
    "Enter": "Add the turn, pick the first hit, or run the call",
    "Ctrl+Enter": "Add the turn for the other speaker",
    "Shift+Enter": "New line",
    "Ctrl+K, Alt+T": "Go to the API search, or to the next turn's text",
    "↑ ↓": "Step through the hits, or from an empty box through the turns",
    "Enter, on a turn": "Edit it",
    "Alt+I, on a turn": "Insert before it",
    "Alt+↑ ↓, on a turn": "Move it",
    "Alt+Backspace, on a turn": "Delete it",
    "Alt+Z, Alt+Y": "Undo, redo",
    "Alt+S": "Submit",
}


def current_editor(db: Database, user: str) -> Editor | None:
    """On the dialogue in the address, or else the one that was open when the user left the page."""
    editor = Editor.resume()
    if editor and editor.outcome is not None:
        _finish(editor)
    if _OPEN in st.session_state:
        st.query_params.setdefault("dialogue", st.session_state[_OPEN])
    try:
        if source := linked_dialogue(db, "copy"):
            del st.query_params["copy"]  # Or a reload would make another.
            _show(workflow.copy_dialogue(db, source, user=user))
        stored = linked_dialogue(db, "dialogue")
        if editor and stored and editor.stored.key == stored.key:
            return editor
        if stored and (reason := why_not_editable(db, stored, user)):
            raise InputError(reason)
    except InputError as error:
        notice(str(error), "warning")
        stored = None
    if stored is None:
        _leave()
        return None
    _show(stored)
    return Editor.open(db, stored, user)


def editor_heading(editor: Editor) -> None:
    stored = editor.stored
    with st.container(horizontal=True, vertical_alignment="center", key="desk_heading"):
        html(
            tag("b", stored.dialogue.id),
            " ",
            status_badge(stored.status),
            tag("span", f" in {stored.dataset}", css="ab-muted"),
        )
        with st.popover("Keys", icon=":material/keyboard:", type="tertiary"):
            html(table_html(("Key", "What it does"), _KEYS.items()))
        guidelines_button(editor.db)
        if not editor.is_fix:
            st.button("Discard", icon=":material/delete:", type="tertiary", on_click=action(editor.on_discard))
        st.button("My dialogues", icon=":material/list:", type="tertiary", on_click=_leave)


def ways_to_start(db: Database, user: str) -> None:
    batches = [(batch, briefs_left(db, batch)) for batch in list_batches(db) if batch.is_open_to(user)]
    offered = [(batch, left) for batch, left in batches if left]
    for place, (batch, left) in enumerate(offered):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            html(tag("b", batch.name), tag("div", f"{plural(left, 'brief')} left, for {batch.dataset}", css="ab-muted"))
            claim = _opens(partial(claim_brief, db, batch.name, user=user))
            keys = None if place else "Alt+B"
            st.button("Claim a brief", key=f"claim {batch.name}", type="primary", shortcut=keys, on_click=claim)
    with st.container(border=True):
        _new_dialogue(db, user, is_main=not offered)
    with st.container(border=True):
        _copy(db, user)


def own_dialogues(db: Database, user: str) -> None:
    counts = drafts.counts_written_by(db, user)
    totals = {name: sum(counts[status] for status in statuses) for name, statuses in _LISTS.items()}
    if not any(totals.values()):
        muted("Your dialogues will be listed here. Everything is saved as you type.")
        return
    shown = st.segmented_control(
        "Your dialogues",
        list(_LISTS),
        default="To do",
        required=True,
        format_func=lambda name: f"{name} {totals[name]}",
    )
    page = st.pagination(-(-totals[shown] // _PAGE), key=f"page {shown}") if totals[shown] > _PAGE else 1
    listed = drafts.written_by(db, user, *_LISTS[shown], limit=_PAGE, offset=(page - 1) * _PAGE)
    if not listed:
        muted("Nothing here. Start a new dialogue.")
    for each in listed:
        with _listed(each):
            if each.status in _LISTS["To do"]:
                st.button("Continue", key=f"open {each.key}", on_click=_opens(partial(load_dialogue, db, each.key)))
                continue
            st.page_link("pages/verify.py", label="View", query_params={"dialogue": str(each.key)})
            if each.status != Status.APPROVED:
                label = "Edit" if each.status == Status.SUBMITTED else "Reopen"
                st.button(label, key=f"reopen {each.key}", on_click=_opens(partial(_take_back, db, each.key, user)))


def _new_dialogue(db: Database, user: str, is_main: bool) -> None:
    places = drafts.writing_targets(db, user)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        place = st.selectbox("Dataset", places, format_func=str)
        level = st.selectbox(
            "Level", _LEVELS, format_func=lambda level: f"{level} {LEVEL_NAMES[level]}", key="new_level", width=150
        )
    start = _opens(
        lambda: workflow.start_dialogue(db, drafts.prepare_target(db, place, user=user), level=level, user=user)
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "New dialogue",
            icon=":material/add:",
            type="primary" if is_main else "secondary",
            shortcut="Alt+N",
            on_click=start,
        )
        guidelines_button(db)


def _copy(db: Database, user: str) -> None:
    words = st.text_input(
        "Or start from a copy", placeholder="An id, or words of its request", type="search", live=True
    )
    found: Sequence[drafts.ListedDialogue] = drafts.find_to_copy(db, words) if words.strip() else ()
    if words.strip() and not found:
        muted("No dialogue has those words in its id or its first request.")
    for each in found:
        with _listed(each):
            st.button("Copy", key=f"copy {each.key}", on_click=partial(st.query_params.update, copy=str(each.key)))


def _listed(each: drafts.ListedDialogue) -> st.delta_generator.DeltaGenerator:
    line = st.container(horizontal=True, vertical_alignment="center", wrap=False)
    facts = f" {each.id} · level {each.level} · {plural(each.calls, 'call')}"
    with line:
        html(
            tag("div", each.opening or "No turns yet", css="gd-clipped"),
            status_badge(each.status),
            tag("span", facts, css="ab-muted"),
        )
    return line


def _take_back(db: Database, key: int, user: str) -> StoredDialogue:
    stored = load_dialogue(db, key)
    return workflow.reopen(db, stored, user=user) if stored.status is Status.REJECTED else stored


def _opens(get: Callable[[], StoredDialogue]) -> Callable[[], None]:
    return action(lambda: _show(get()))


def _show(stored: StoredDialogue) -> None:
    st.query_params["dialogue"] = st.session_state[_OPEN] = str(stored.key)


def _leave() -> None:
    Editor.close()
    st.session_state.pop(_OPEN, None)
    st.query_params.clear()


def _finish(editor: Editor) -> None:
    flash(editor.outcome or "")
    came_from_verify = st.query_params.get("then") == "verify"
    _leave()
    if came_from_verify:
        st.switch_page("pages/verify.py")
    st.rerun()
