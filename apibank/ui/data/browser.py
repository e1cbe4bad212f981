"""Searching a dataset on the left, and reading one dialogue on the right."""

from collections.abc import Sequence
from functools import partial
from math import ceil

import streamlit as st

from apibank.core.errors import InputError
from apibank.core.phrases import clipped, plural
from apibank.core.records import Severity, Status, level_name
from apibank.judge.checks import run_checks
from apibank.judge.checks.grounding import trace_arguments
from apibank.render.dialogue import offered_html
from apibank.render.elements import badge, tag
from apibank.store.database import Database
from apibank.store.datasets import Dataset
from apibank.store.derived.findings import check_changed, subject_in
from apibank.store.dialogues import StoredDialogue, load_dialogue
from apibank.store.jobs import start_job
from apibank.store.people import Role
from apibank.store.search import FindingFilter, Hit, Query, checked, count_matches, has_levels, search_dialogues
from apibank.ui.data.catalogue import choose_dataset, go_to
from apibank.ui.kit.actions import button, job_status
from apibank.ui.kit.address import Address, DeadLinkError
from apibank.ui.kit.findings import STATUS_TONES, finding_notes
from apibank.ui.kit.text import html, literal, muted, notice, transcript

_PAGE = 25
_FIRST_PAGE = "data.first_page"
_OPENING = 80
_MANY_TURNS = 60
"""A longer dialogue is drawn before it is checked, which can take seconds."""
_FINDINGS: dict[FindingFilter, str] = {"errors": "Errors", "findings": "Errors or warnings", "clean": "None"}


def follow_link(db: Database, address: Address) -> None:
    """A link to a dialogue, `?dialogue=KEY`, opens it in its dataset."""
    if linked := _linked_dialogue(db):
        address.go(view="Dialogues", dataset=linked.dataset)
    elif address.get("dialogue"):
        raise DeadLinkError(address, "The dialogue in that link is not in this database.")


def _linked_dialogue(db: Database) -> StoredDialogue | None:
    key = Address("data").get("dialogue") or ""
    try:
        return load_dialogue(db, int(key)) if key.isdecimal() and len(key) < 18 else None
    except InputError:
        return None


def _show_dialogue(key: int | None) -> None:
    Address("data").go(dialogue=key)


def browser(db: Database, user: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        dataset = choose_dataset(db)
        query = _filters(has_levels(db, dataset.name))
    size = count_matches(db, dataset.name, Query())
    if not size:
        _empty(dataset)
        return
    total = size if query == Query() else count_matches(db, dataset.name, query)
    all_checked = _checking(db, user, dataset, size)
    if not total:
        unchecked = query.having and not all_checked
        notice("Run the checks to filter by findings." if unchecked else "No dialogue matches. Try fewer words.")
        return
    listing, reading = st.columns([1, 1.9], gap="medium")
    with listing:
        stored = _choose_dialogue(db, dataset, query, total)
    with reading:
        _dialogue(db, dataset, stored)


def _filters(with_levels: bool) -> Query:
    def one_of(label: str, options: list[str], width: int) -> str | None:
        chosen: str | None = address.select(
            label,
            label.lower(),
            options,
            resets=["dialogue"],
            placeholder="Any",
            label_visibility="visible",
            width=width,
        )
        return chosen

    address = Address("data")
    words = address.bound("q", address.get("q") or "", resets=["dialogue"])
    text = st.text_input(
        "Search", address.get("q") or "", type="search", placeholder='words, "a phrase", an API', **words
    )
    level = one_of("Level", ["1", "2", "3"], 110) if with_levels or address.get("level") else None
    status = one_of("Status", [each.value for each in Status], 170)
    findings = one_of("Findings", list(_FINDINGS.values()), 180)
    having = next((key for key, label in _FINDINGS.items() if label == findings), None)
    return Query(text.strip(), (Status(status),) if status else (), int(level) if level else None, having)


def _empty(dataset: Dataset) -> None:
    notice("This dataset has no dialogues yet.")
    with st.container(horizontal=True, vertical_alignment="center"):
        button("Import files", partial(go_to, "Import", dataset.name), icon=":material/upload:")
        if dataset.world:
            st.page_link("pages/write.py", label="Write a dialogue", icon=":material/edit_note:")


def _checking(db: Database, user: str, dataset: Dataset, size: int) -> bool:
    """What the checks found, and the button that runs them. Returns whether they have seen every dialogue."""
    name = f"check {dataset.name}"
    job = job_status(db, name)
    if job and not job.finished.is_set():
        return False
    done = checked(db, dataset.name)
    with st.container(horizontal=True, vertical_alignment="center"):
        if done.dialogues < size:
            check = partial(
                start_job, db, name, partial(check_changed, db, dataset.name), needs=Role.ANNOTATOR, user=user
            )
            button("Run the checks", check, about=dataset.name, icon=":material/rule:")
        found = f"{done.with_errors:,} with errors, {done.with_warnings_only:,} with only warnings."
        counted = f"All {size:,}" if done.dialogues == size else f"{done.dialogues:,} of {size:,}"
        muted(f"{counted} checked: {found}" if done.dialogues else f"{plural(size, 'dialogue')}, not checked yet.")
    return done.dialogues == size


def _choose_dialogue(db: Database, dataset: Dataset, query: Query, total: int) -> StoredDialogue:
    linked = _linked_dialogue(db)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        muted(f"{total:,} found")
        page = _page(db, dataset, query, ceil(total / _PAGE), linked)
    hits = {hit.key: hit for hit in search_dialogues(db, dataset.name, query, limit=_PAGE, offset=(page - 1) * _PAGE)}
    stored = linked or load_dialogue(db, next(iter(hits), 0))
    _show_dialogue(stored.key)
    key = f"data.hit.{hash(tuple(hits))}"
    st.session_state[key] = stored.key if stored.key in hits else None
    with st.container(key=f"data-hits-{page}"):
        st.radio(
            "Dialogue",
            list(hits),
            None,
            format_func=lambda each: _label(hits[each]),
            captions=[literal(clipped(hit.opening, _OPENING)) for hit in hits.values()],
            key=key,
            on_change=lambda: _show_dialogue(st.session_state[key]),
            label_visibility="collapsed",
            width="stretch",
        )
    return stored


def _page(db: Database, dataset: Dataset, query: Query, pages: int, linked: StoredDialogue | None) -> int:
    """At first the page that holds the linked dialogue, so that a reload keeps the place."""
    if pages == 1:
        return 1
    key = f"data.page.{dataset.name}.{query}.{pages}"
    if key not in st.session_state:
        before = count_matches(db, dataset.name, query, before=linked.key) if linked else 0
        st.session_state[_FIRST_PAGE] = before // _PAGE + 1
    first = min(pages, st.session_state[_FIRST_PAGE])
    return st.pagination(pages, default=first, max_visible_pages=5, key=key, on_change=_show_dialogue, args=(None,))


def _label(hit: Hit) -> str:
    status = "" if hit.status == Status.IMPORTED else f" :gray-badge[{hit.status}]"
    errors = f" :red-badge[{plural(hit.errors, 'error')}]" if hit.errors else ""
    warnings = f" :orange-badge[{plural(hit.warnings, 'warning')}]" if hit.warnings else ""
    return f"{literal(hit.id)}{status}{errors}{warnings}"


def _dialogue(db: Database, dataset: Dataset, stored: StoredDialogue) -> None:
    dialogue, title = stored.dialogue, st.empty()
    _links(dataset, stored)
    with st.container(key=f"data-reading-{stored.key}"):
        turns = st.empty()
        html(offered_html(dialogue.schemas))
    if len(dialogue.turns) > _MANY_TURNS:
        with title:
            _title(stored, [badge("Checking…")])
        with turns:
            transcript(dialogue)
    subject = subject_in(db, dataset.name, dialogue)
    findings = run_checks(subject)
    errors = sum(finding.severity is Severity.ERROR for finding in findings)
    found = [
        badge(plural(errors, "error"), "bad") if errors else "",
        badge(plural(len(findings) - errors, "warning"), "warning") if len(findings) > errors else "",
        "" if findings else badge("No findings", "good"),
    ]
    malformed = any(finding.check == "malformed-call" for finding in findings)
    with title:
        _title(stored, found)
    with turns:
        transcript(dialogue, notes=finding_notes(findings, trace_arguments(subject)), as_written=malformed)


def _title(stored: StoredDialogue, found: Sequence[str]) -> None:
    dialogue = stored.dialogue
    badges = [
        badge(stored.status.capitalize(), STATUS_TONES[stored.status]),
        badge(level_name(dialogue.level)) if dialogue.level else "",
        badge("Model-written") if dialogue.model_written else "",
    ]
    html(tag("div", tag("b", dialogue.id), *badges, *found, css="ab-data-title"))


def _links(dataset: Dataset, stored: StoredDialogue) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        muted(f"{stored.author} · revision {stored.number} · {stored.updated_at[:10]}")
        link = {"dialogue": str(stored.key)}
        st.page_link("pages/data.py", label="Link", icon=":material/link:", query_params=link)
        if dataset.world and stored.dialogue.toolkit:
            copy = {"copy": str(stored.key)}
            st.page_link("pages/write.py", label="Write a copy", icon=":material/content_copy:", query_params=copy)
        st.page_link("pages/verify.py", label="Verify", icon=":material/fact_check:", query_params=link)
