"""A table of a dataset's dialogues on the left, and reading one dialogue on the right."""

from collections.abc import Sequence
from functools import partial
from math import ceil

import streamlit as st

from apibank.annotate.kept_checks import checked_for_showing, takes_long
from apibank.core.errors import InputError
from apibank.core.records import Severity, level_name
from apibank.render.dialogue import offered_html
from apibank.render.elements import badge, fields_html, tag
from apibank.store.database import Database
from apibank.store.datasets import Dataset
from apibank.store.derived.findings import check_changed
from apibank.store.dialogues import StoredDialogue, load_dialogue, states_of
from apibank.store.facets import check_fields, facets_of
from apibank.store.jobs import start_job
from apibank.store.people import Role
from apibank.store.search import Query, checked, count_matches, hits_of, matching_keys
from apibank.ui.data.catalogue import choose_dataset, go_to
from apibank.ui.data.filters import chosen_columns, first_columns, main_filters, more_filters, offer_fields
from apibank.ui.data.selection import SelectionBar, can_select, copy_status
from apibank.ui.data.table import Table
from apibank.ui.kit.actions import button, digest, job_status
from apibank.ui.kit.address import Address, DeadLinkError
from apibank.ui.kit.findings import STATUS_TONES, count_badges, finding_notes, no_findings
from apibank.ui.kit.long_dialogues import first_turns_meanwhile
from apibank.ui.kit.sign_in import may
from apibank.ui.kit.text import html, muted, notice, transcript

_PAGE = 25
_WIDTHS = (1.45, 1)
_FIRST_PAGE = "data.first_page"


def follow_link(db: Database, address: Address) -> None:
    """A link to a dialogue, `?dialogue=KEY`, opens it in its dataset."""
    if linked := _linked_dialogue(db):
        address.go(view="Dialogues", dataset=linked.dataset)
    elif address.get("dialogue"):
        raise DeadLinkError(address, "The dialogue in that link is not in this database.")


def _linked_key() -> int | None:
    key = Address("data").get("dialogue") or ""
    return int(key) if key.isdecimal() and len(key) < 18 else None


def _linked_dialogue(db: Database) -> StoredDialogue | None:
    try:
        return load_dialogue(db, key) if (key := _linked_key()) else None
    except InputError:
        return None


def _show_dialogue(key: int | None) -> None:
    Address("data").go(dialogue=key)


def browser(db: Database, user: str) -> None:
    copy_status(db, user)
    with st.container(horizontal=True, vertical_alignment="bottom", key="data-filters"):
        dataset = choose_dataset(db)
        size = count_matches(db, dataset.name, Query())
        query = main_filters(db, dataset.name) if size else Query()
    if not size:
        _empty(dataset)
        return
    facets = facets_of(db, dataset.name)
    with st.container(horizontal=True, key="data-more-filters"):
        query, columns = more_filters(db, dataset.name, facets, query), chosen_columns(facets)
    # The pages are above the table, where the floating Undo cannot cover them.
    left, right = st.columns(_WIDTHS, gap="medium", vertical_alignment="center")
    paging = left.container(horizontal=True, vertical_alignment="center")
    with right:
        all_checked = _checking(db, user, dataset, size)
    table, order = Table.of(dataset.name, query), Address("data").get("sort") or ""
    try:
        check_fields(db, dataset.name, query.fields)
    except InputError as error:
        notice(str(error), "warning")
        return
    if not (matches := matching_keys(db, dataset.name, query, order)):
        unchecked = query.having and not all_checked
        notice("Run the checks to filter by findings." if unchecked else "No dialogue matches. Try fewer filters.")
        offer_fields(facets, query)
        return
    with paging:
        muted(f"{len(matches):,} found")
        start = _PAGE * (_page(digest(table.scope, order), matches, _linked_key()) - 1)
    _results(db, user, dataset, table, query, matches, start, columns or first_columns(facets, query))


def _results(
    db: Database,
    user: str,
    dataset: Dataset,
    table: Table,
    query: Query,
    matches: list[int],
    start: int,
    columns: Sequence[str],
) -> None:
    rows, reading = st.columns(_WIDTHS, gap="medium")
    order = Address("data").get("sort") or ""
    stored = _linked_dialogue(db) or load_dialogue(db, matches[start])
    _show_dialogue(stored.key)
    hits = hits_of(db, dataset.name, matches[start : start + _PAGE])

    def select_all() -> None:
        """Not what has come since the page was drawn, nor what has ceased to match."""
        still = set(matches).intersection(matching_keys(db, dataset.name, query))
        table.select(states_of(db, still) | {hit.key: (hit.revision, hit.status) for hit in hits})

    @st.fragment
    def ticking() -> None:
        """A tick runs only this again, and not the search or the open dialogue's checks."""
        _follow_clicks(table)
        with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="data-actions"):
            if can_select(dataset):
                SelectionBar(db, user, dataset, table).show(len(matches), select_all)
        table.show(hits, opened=stored.key, fields=columns, order=order, selectable=can_select(dataset))

    with rows:
        ticking()
    with reading:
        _dialogue(db, dataset, stored)


def _follow_clicks(table: Table) -> None:
    table.receive()
    if table.wanted:
        Address("data").go(**table.wanted)
        table.wanted = {}
        st.rerun()


def _empty(dataset: Dataset) -> None:
    notice("This dataset has no dialogues yet.")
    with st.container(horizontal=True, vertical_alignment="center"):
        if may(Role.LEAD):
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
        muted(f"{counted} checked: {found}" if done.dialogues else "Not run yet.")
    return done.dialogues == size


def _page(listing: str, matches: list[int], linked: int | None) -> int:
    """At first the page that holds the linked dialogue, so that a reload keeps the place."""
    if (pages := ceil(len(matches) / _PAGE)) == 1:
        return 1
    key = f"data.page.{listing}.{pages}"
    if key not in st.session_state:
        before = matches.index(linked) if linked and linked in matches else 0
        st.session_state[_FIRST_PAGE] = before // _PAGE + 1
    first = min(pages, st.session_state[_FIRST_PAGE])
    return st.pagination(pages, default=first, max_visible_pages=7, key=key, on_change=_show_dialogue, args=(None,))


def _dialogue(db: Database, dataset: Dataset, stored: StoredDialogue) -> None:
    dialogue, title = stored.dialogue, st.empty()
    if takes_long(db, stored):
        with title:
            _title(stored, [])
    _links(dataset, stored)
    with st.container(key=f"data-reading-{stored.key}"):
        with first_turns_meanwhile(db, stored):
            shown = checked_for_showing(db, stored)
            findings = shown.findings
            malformed = any(finding.check == "malformed-call" for finding in findings)
            transcript(dialogue, notes=finding_notes(findings, shown.traces), as_written=malformed)
        html(offered_html(dialogue.schemas))
        if dialogue.meta:
            html(tag("details", tag("summary", "What its source says"), fields_html(dialogue.meta)))
    errors = sum(finding.severity is Severity.ERROR for finding in findings)
    with title:
        _title(stored, count_badges(errors, len(findings) - errors) or [no_findings()])


def _title(stored: StoredDialogue, found: Sequence[str]) -> None:
    dialogue = stored.dialogue
    badges = [
        badge(stored.status.capitalize(), STATUS_TONES[stored.status]),
        badge(level_name(dialogue.level)) if dialogue.level else "",
        badge("Model-written") if dialogue.model_written else "",
    ]
    origin = f"By {stored.author} · {stored.updated_at[:10]}"
    html(
        tag("div", tag("b", dialogue.id), *badges, *found, css="ab-data-title"),
        tag("div", origin, css="ab-text ab-muted"),
    )


def _links(dataset: Dataset, stored: StoredDialogue) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if dataset.world and stored.dialogue.toolkit:
            copy = {"copy": str(stored.key)}
            st.page_link("pages/write.py", label="Write a copy", icon=":material/content_copy:", query_params=copy)
        st.page_link(
            "pages/verify.py", label="Verify", icon=":material/fact_check:", query_params={"dialogue": str(stored.key)}
        )
