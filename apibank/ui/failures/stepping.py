"""Stepping through the cases that the filters find, with those on either side ready in the browser."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count

import streamlit as st
from markupsafe import Markup

from apibank.core.records import GOLD_STATUSES
from apibank.failures.case_view import view_case
from apibank.judge.cases import case_turns
from apibank.render.elements import tag
from apibank.store.causes import known_causes
from apibank.store.database import Database
from apibank.store.derived.listing import CaseList, ListedCase, case_of_turn, find_case, find_cases
from apibank.store.derived.scores import judging_job
from apibank.store.derived.selection import Selection
from apibank.store.dialogues import StoredDialogue, as_of, dialogue_key, load_dialogue
from apibank.store.runs import Run
from apibank.store.stages import stage_of
from apibank.ui.failures.case import case_html
from apibank.ui.failures.desk import CaseDesk, case_version
from apibank.ui.kit.address import Address, DeadLinkError
from apibank.ui.kit.deck import Screen, step
from apibank.ui.kit.surface import row

_AHEAD, _BEHIND = 5, 2


def browse(db: Database, address: Address, selection: Selection, user: str) -> None:
    """The case that the address names. A step redraws only this part of the page."""
    causes, draws = known_causes(db), count()

    @st.fragment
    def case_on_screen() -> None:
        desk = CaseDesk.of(db, user)
        desk.follow(address)
        address.publish()
        if next(draws) == 0:
            desk.drawn.clear()
        elif judging_job(db, selection.runs_to_judge(db), selection.protocols, GOLD_STATUSES, user=user):
            st.rerun()
        cases = find_cases(db, selection)
        case = find_case(db, selection.dataset, address.get("case") or "")
        if case is None or known_causes(db) != causes:  # The filter's list of causes stands outside this part.
            st.rerun()
        desk.show(*_screens(desk, cases, case, selection.runs, causes))

    case_on_screen()


def current_case(db: Database, address: Address, selection: Selection, cases: CaseList) -> ListedCase | None:
    """The one that the link names, or else the first."""
    wanted = address.get("case")
    case = find_case(db, selection.dataset, wanted) if wanted else None
    if wanted and not case:
        raise _dead_link(db, address, selection.dataset, wanted)
    case = case or (cases[0] if cases else None)
    address.set(case=case and case.id)
    return case


def _dead_link(db: Database, address: Address, dataset: str, case_id: str) -> DeadLinkError:
    key = dialogue_key(db, dataset, case_id.rpartition("#")[0])
    if key is None:
        return DeadLinkError(address, f"{dataset} has no case {case_id}.")
    stored = load_dialogue(db, key)
    stage = stage_of(db, stored)
    if stage.status in GOLD_STATUSES:
        return DeadLinkError(address, f"{dataset} has no case {case_id}.{_became(db, stored, case_id)}", dialogue=key)
    why = "is being corrected" if stage.corrects else f"has the status '{stage.status}'"
    return DeadLinkError(address, f"The dialogue of {case_id} {why}, so the case is not scored for now.", dialogue=key)


def _became(db: Database, stored: StoredDialogue, case_id: str) -> str:
    """Calls and replies are numbered apart, so a call that is corrected into a question gets another id."""
    for number in range(stored.number - 1, 0, -1):
        earlier = as_of(db, stored.key, number)
        if (index := case_turns(earlier).get(case_id)) is not None:
            now = case_of_turn(db, stored.key, earlier.turns[index].id)
            return f" A correction made it {now.id}." if now else " A correction removed it."
    return ""


def _screens(
    desk: CaseDesk, cases: CaseList, case: ListedCase, runs: Sequence[Run], causes: Sequence[str]
) -> list[Screen]:
    """This case, drawn afresh, and then its neighbours. Each of those is drawn afresh once it is stepped to."""

    def drawn(listed: ListedCase) -> Screen:
        view = view_case(desk.db, listed, runs)
        return Screen(listed.id, case_html(desk, view, causes), case_version(view))

    near = [case, *_walk(cases.after, case, _AHEAD), *_walk(cases.before, case, _BEHIND)]
    desk.drawn.pop(case.id, None)
    desk.drawn = kept = {each.id: desk.drawn.get(each.id) or drawn(each) for each in near}
    return [replace(kept[each.id], html=_stepper(cases, each) + kept[each.id].html) for each in near]


def _walk(neighbour: Callable[[ListedCase], ListedCase | None], start: ListedCase, steps: int) -> list[ListedCase]:
    following = neighbour(start) if steps else None
    return [following, *_walk(neighbour, following, steps - 1)] if following else []


def _stepper(cases: CaseList, case: ListedCase) -> Markup:
    index, back, on = cases.index(case), cases.before(case), cases.after(case)
    place = f"Not among the {len(cases):,} filtered" if index is None else f"{index + 1:,} of {len(cases):,}"
    return row(
        step("Previous", back.id if back else None, shortcut="ArrowLeft"),
        tag("div", place, css="ab-place"),
        step("Next", on.id if on else None, shortcut="ArrowRight", css="gd-primary"),
        css="ab-stepper",
    )
