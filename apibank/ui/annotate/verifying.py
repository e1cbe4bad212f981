"""Getting to a dialogue on the Verify page: the queue, a link, or one's own work."""

from functools import partial

import streamlit as st

from apibank.annotate.workflow import next_own
from apibank.core.errors import InputError
from apibank.core.phrases import plural
from apibank.store.database import Database
from apibank.store.datasets import list_datasets
from apibank.store.dialogues import StoredDialogue
from apibank.store.queue import QueueSize, claim_next, queue_size
from apibank.ui.annotate.desk import linked_dialogue
from apibank.ui.annotate.guidelines import guidelines_button
from apibank.ui.annotate.verifier import Verifier
from apibank.ui.kit.actions import flash
from apibank.ui.kit.text import literal, muted, notice

_EVERYTHING = "All submitted work"
_SKIPPED, _OWN, _PREVIOUS = "verify_skipped", "verify_own", "verify_previous"


def resume() -> Verifier | None:
    """The dialogue in hand, unless the last action ended the work on it."""
    desk = Verifier.resume()
    if desk is None or desk.outcome is None:
        return desk
    Verifier.close()
    if desk.wants_to_fix:
        st.switch_page("pages/write.py", query_params={"dialogue": str(desk.stored.key), "then": "verify"})
    _drop_link()
    st.session_state[_PREVIOUS] = desk.stored
    if desk.skipped:
        _skipped().add(desk.stored.key)
    else:
        flash(desk.outcome)
        st.rerun()
    return None


def queue_bar(db: Database, user: str) -> tuple[str | None, bool]:
    """The dataset whose queue is chosen, if any, and whether calls are hidden."""
    names = [_EVERYTHING, *(each.name for each in list_datasets(db))]
    with st.container(horizontal=True, vertical_alignment="center", key="desk_heading"):
        # Kept through a visit to the editor, which is where a verifier fixes things.
        chosen = st.selectbox(
            "Queue",
            names,
            key="queue",
            bind="query-params",
            persist_state="session",
            label_visibility="collapsed",
            width=230,
            on_change=_drop_link,
        )
        dataset = None if chosen == _EVERYTHING else chosen
        muted(waiting_words(queue_size(db, user, dataset)))
        predicting = st.toggle("Predict the calls", key="predict", bind="query-params", persist_state="session")
        guidelines_button(db)
    return dataset, predicting


def waiting_words(size: QueueSize) -> str:
    counts = {"flagged": size.flagged, "submitted": size.submitted, "imported": size.imported, "of your own": size.own}
    words = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
    return f"Waiting: {words}" if words else "Nothing is waiting"


def current_desk(db: Database, user: str, dataset: str | None, desk: Verifier | None) -> Verifier | None:
    try:
        linked = linked_dialogue(db, "dialogue")
    except InputError as error:
        notice(str(error), "warning")
        linked = None
    source = (dataset, linked and linked.key)
    if desk and desk.source == source:
        return desk
    stored = linked or _next_in_queue(db, user, dataset)
    if stored is None:
        Verifier.close()
        return None
    desk = Verifier.open(db, stored, user)
    desk.source = source
    return desk


def way_back() -> None:
    """To the dialogue before, for a second look at a decision."""
    previous: StoredDialogue | None = st.session_state.get(_PREVIOUS)
    if previous and st.query_params.get("dialogue") != str(previous.key):
        go_back = partial(st.query_params.update, dialogue=str(previous.key))
        st.button(literal(f"Back to {previous.dialogue.id}"), icon=":material/undo:", type="tertiary", on_click=go_back)


def empty_queue(db: Database, user: str, dataset: str | None) -> None:
    size = queue_size(db, user, dataset)
    if size.flagged + size.submitted + size.imported:
        notice("What is left you have skipped, or another verifier has open.")
        st.button("Look again", type="primary", on_click=_skipped().clear)
    elif next_own(db, user, dataset):
        notice(f"{plural(size.own, 'dialogue')} of your own can be verified by you, and will be recorded as such.")
        st.button("Verify my own work", type="primary", on_click=_start_on_own)
    elif size.own:
        notice(f"Your own work ({plural(size.own, 'dialogue')}) waits for someone else. Nobody is handed their own.")
        muted("Working alone? Allow approving one's own work on the Batches page, under Rules and plan.")
    else:
        notice("There is nothing to verify. Dialogues come here when others submit or flag them.", "good")
    if dataset is None:
        muted("To check imported dialogues, such as the official ones, choose their dataset above.")
    st.page_link("pages/write.py", label="Write a dialogue", icon=":material/edit_note:")


def _next_in_queue(db: Database, user: str, dataset: str | None) -> StoredDialogue | None:
    bar = st.empty()

    def progress(_stage: str, done: int, total: int) -> None:
        if total > 1:
            bar.progress(done / total, f"Checking {total:,} dialogues, so that those with findings come first")

    stored = claim_next(db, user, dataset, skipped=_skipped(), progress=progress)
    bar.empty()
    if stored is None and st.session_state.get(_OWN):
        return next_own(db, user, dataset, skipped=_skipped())
    return stored


def _drop_link() -> None:
    st.query_params.pop("dialogue", None)


def _start_on_own() -> None:
    st.session_state[_OWN] = True
    _skipped().clear()


def _skipped() -> set[int]:
    skipped: set[int] = st.session_state.setdefault(_SKIPPED, set())
    return skipped
