"""Many cases at once: the filtered list, the suspects, and the causes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import ceil

import streamlit as st

from apibank.core.phrases import plural
from apibank.core.records import Dialogue
from apibank.failures.exporting import causes_report, causes_table, gold_text, outcome_text, request_text
from apibank.store.causes import count_causes
from apibank.store.database import Database
from apibank.store.derived.listing import CaseList, ListedCase, agreement, find_cases, stored_answer, with_dialogues
from apibank.store.derived.selection import UNTAGGED, Selection, Show
from apibank.store.runs import Run
from apibank.ui.kit.actions import button
from apibank.ui.kit.address import Address
from apibank.ui.kit.text import html, muted, notice
from apibank.ui.runs.choosing import judged

_PAGE = 50


def case_list(db: Database, address: Address, selection: Selection, cases: CaseList) -> None:
    def outcome(case: ListedCase, run: Run) -> str:
        answer = stored_answer(db, run, case)
        if answer is None or answer.outcome != "judged" or case.set_aside:
            return outcome_text(case, run, answer)
        return f"{'✗' if answer.error else '✓'} {outcome_text(case, run, answer)}"

    def row(case: ListedCase, dialogue: Dialogue) -> dict[str, str]:
        # The space keeps a run that is called "Case" from taking that column.
        outcomes = {f"{run.name} ": outcome(case, run) for run in selection.runs}
        return {"Expected": case.expected, **outcomes, "Request": request_text(dialogue, case), "Case": case.id}

    _table(db, selection, cases, row, lambda case: address.go(view=None, case=case.id))


def suspects(db: Database, address: Address, selection: Selection, user: str) -> None:
    def row(case: ListedCase, dialogue: Dialogue) -> dict[str, str]:
        agreed = agreement(db, case)
        return {
            "Expected": case.expected,
            "How they differ from the gold": agreed.reason if agreed else "",
            "Who agrees": ", ".join(agreed.runs) if agreed else "",
            "Gold": gold_text(dialogue, case),
            "Case": case.id,
        }

    selection = replace(selection, show=Show.SUSPECTS)
    if not judged(db, selection.runs_to_judge(db), user):
        return
    if not (cases := find_cases(db, selection)):
        notice("No suspects: among these cases, no two models make the same wrong call.")
        return
    muted("Different models make the same wrong call here, so the gold may be at fault. All the dataset's runs count.")
    _table(db, selection, cases, row, lambda case: address.go(view=None, show=Show.SUSPECTS, case=case.id))


def causes(db: Database, address: Address, selection: Selection) -> None:
    counts = count_causes(db, selection)
    if all(count.cause == UNTAGGED for count in counts):
        notice("None of these failures has a cause yet. Open a case, and choose one under a failing answer.")
    if not counts:
        return
    html(causes_table(counts, selection.runs))
    with st.container(horizontal=True):
        if counts[-1].cause == UNTAGGED:
            button("Tag the rest", partial(address.go, view=None, case=None, cause=UNTAGGED), type="primary")
        report, name = partial(causes_report, db, selection), f"{selection.dataset}-causes.html"
        st.download_button("Download with examples", report, name, on_click="ignore", icon=":material/download:")


def _table(
    db: Database,
    selection: Selection,
    cases: CaseList,
    row: Callable[[ListedCase, Dialogue], dict[str, str]],
    open_case: Callable[[ListedCase], None],
) -> None:
    place, key = st.container(), f"case table {hash(selection)} {len(cases)}"
    with st.container(horizontal=True, vertical_alignment="center"):
        muted(f"{plural(len(cases), 'case')}. Click one to open it.")
        page = st.pagination(ceil(len(cases) / _PAGE), key=f"{key} page") if len(cases) > _PAGE else 1
    shown = cases.page((page - 1) * _PAGE, _PAGE)

    def opened() -> None:
        for index, _ in st.session_state[f"{key} {page}"].selection.cells:
            open_case(shown[index])

    place.dataframe(
        [row(*each) for each in with_dialogues(db, shown)],
        hide_index=True,
        height=490 if len(shown) > 13 else "content",
        key=f"{key} {page}",
        on_select=opened,
        selection_mode="single-cell",
    )
