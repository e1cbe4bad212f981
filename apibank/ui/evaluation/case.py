"""One case: the conversation, and the gold and the runs' answers in columns."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from apibank.db.database import Database
from apibank.evaluation.browsing.cards import sequence_table
from apibank.evaluation.browsing.causes import known_causes
from apibank.evaluation.browsing.listing import CaseList, ListedCase, find_case, find_cases
from apibank.evaluation.browsing.selection import Selection
from apibank.evaluation.browsing.viewing import CaseView, view_case
from apibank.formats.html.dialogue import transcript_html
from apibank.formats.html.elements import Note, badge, tag
from apibank.records import level_name
from apibank.ui.actions import flashes_waiting
from apibank.ui.evaluation.address import Address, failures_link
from apibank.ui.evaluation.answer_column import answer_column, shown_answer
from apibank.ui.evaluation.desk import CaseDesk
from apibank.ui.evaluation.gold_column import gold_column, gold_notes
from apibank.ui.gold.surface import element, surface
from apibank.ui.text import notice

_FLASHED = "case flashed"


def browse(db: Database, address: Address, selection: Selection, toolbar: DeltaGenerator, user: str) -> None:
    """The case that the address names. A step redraws only this part of the page."""
    causes, flashed, draws = known_causes(db), st.session_state.pop(_FLASHED, False), count()

    @st.fragment
    def case_on_screen() -> None:
        desk = CaseDesk.of(db, user)
        cases = find_cases(db, selection)
        case = find_case(db, selection.dataset, address.get("case") or "")
        # Messages and the list of causes stand outside this part: showing or clearing them takes the whole page.
        st.session_state[_FLASHED] = flashes_waiting()
        if case is None or flashes_waiting() or (flashed and next(draws)) or known_causes(db) != causes:
            st.rerun()
        address.publish()
        with toolbar:
            _stepper(db, address, cases, case)
        _show_case(desk, view_case(db, case, selection.runs), causes)

    case_on_screen()


def current_case(db: Database, address: Address, selection: Selection, cases: CaseList) -> ListedCase | None:
    """The one that the link names, or else the first."""
    wanted = address.get("case")
    case = find_case(db, selection.dataset, wanted) if wanted else None
    if wanted and not case:
        notice(f"{selection.dataset} has no case {wanted} among its approved or imported dialogues.", "warning")
    case = case or (cases[0] if cases else None)
    address.set(case=case and case.id)
    return case


def _stepper(db: Database, address: Address, cases: CaseList, case: ListedCase) -> None:
    def step(neighbour: Callable[[ListedCase], ListedCase | None]) -> None:
        # A key may be pressed again before the next case is drawn, so this starts from the address.
        start = find_case(db, address.get("dataset") or "", address.get("case") or "") or case
        address.go(case=(neighbour(start) or start).id)

    index, back, on = cases.index(case), partial(step, cases.before), partial(step, cases.after)
    st.button("Previous", shortcut="Left", disabled=not cases.before(case), on_click=back)
    place = f"Not among the {len(cases):,} filtered" if index is None else f"{index + 1:,} of {len(cases):,}"
    st.html(tag("div", place, css="ab-place"), width="content")
    st.button("Next", shortcut="Right", disabled=not cases.after(case), on_click=on, type="primary")


def _show_case(desk: CaseDesk, view: CaseView, causes: Sequence[str]) -> None:
    """As one element: the browser takes several times as long to replace the same thing made of widgets."""
    desk.show(view)
    shown = [shown_answer(desk, view, answer) for answer in view.answers]
    answers = (answer_column(desk, view, *each, causes) for each in zip(view.answers, shown, strict=True))
    columns = (tag("div", each, css="ab-column") for each in (gold_column(desk, view), *answers))
    notes = tag("div", *map(Note.html, gold_notes(desk.db, view)), css="ab-case-notes")
    beside = tag("div", notes, sequence_table(view, shown) or "", tag("div", *columns, css="ab-columns"))
    layout = f"ab-case ab-case-of-{len(shown)}"
    surface(desk, desk.carrier, element("div", _conversation(view), beside, css=layout, data_key=view.listed.place))


def _conversation(view: CaseView) -> Markup:
    dialogue, listed = view.stored.dialogue, view.listed
    link = failures_link(listed.id, [answer.run for answer in view.answers], case=listed.id)
    offered = tag("div", f"On offer: {', '.join(dialogue.offered_apis())}", css="ab-muted")
    level = badge(level_name(listed.level)) if listed.level else ""
    turns = tag("div", offered, transcript_html(dialogue, stop=view.case.turn_index))
    return tag(
        "div",
        tag("div", tag("b", link), " ", level, css="ab-case-name"),
        tag("div", turns, css="ab-conversation"),
    )
