"""Getting to a dialogue on the Verify page: the queue, a link, or one's own work."""

from functools import partial
from itertools import pairwise, takewhile

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from apibank.annotate.kept_checks import takes_long
from apibank.annotate.workflow import next_own
from apibank.core.errors import InputError
from apibank.core.phrases import plural
from apibank.store.database import Database
from apibank.store.datasets import list_datasets
from apibank.store.dialogues import StoredDialogue
from apibank.store.queue import EVERYTHING, QueueSize, candidates_waiting, claim_next, line_up, queue_size
from apibank.ui.annotate.desk import linked_dialogue
from apibank.ui.annotate.guidelines import guidelines_button
from apibank.ui.annotate.review import review_html
from apibank.ui.annotate.verifier import Verifier
from apibank.ui.annotate.verify_deck import VerifyDeck
from apibank.ui.kit import actions
from apibank.ui.kit.deck import WAIT, Screen
from apibank.ui.kit.surface import button
from apibank.ui.kit.text import literal, muted, notice

_AHEAD = 2
_PREDICTING = "Hides each call until you have tried to make it yourself. If you cannot, a model probably cannot either."


def resume(db: Database, user: str) -> VerifyDeck:
    """This tab's deck, with its events handled and the address following them."""
    deck = VerifyDeck.of(db, user)
    if not deck.is_on_screen():
        deck.verifier = None
    if deck.new_link:
        st.query_params["dialogue"] = deck.new_link
    elif deck.new_link is not None:
        _drop_link()
    key, deck.to_fix, deck.new_link = deck.to_fix, None, None
    if key:
        st.switch_page("pages/write.py", query_params={"dialogue": str(key), "then": "verify"})
    return deck


def queue_bar(db: Database, user: str) -> tuple[str | None, bool]:
    """The dataset whose queue is chosen, if any, and whether calls are hidden."""
    names = [EVERYTHING, *(each.name for each in list_datasets(db))]
    if st.query_params.get("queue") == EVERYTHING:  # Streamlit would ignore a link that names the default.
        st.session_state.queue = EVERYTHING
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="desk_heading"):
        # Kept through a visit to the editor, which is where a verifier fixes things.
        chosen = st.selectbox(
            "Queue",
            names,
            key="queue",
            bind="query-params",
            persist_state="session",
            label_visibility="collapsed",
            width=185,
            on_change=_drop_link,
        )
        dataset = None if chosen == EVERYTHING else chosen
        muted(waiting_words(queue_size(db, user, dataset)))
        predicting = st.toggle(
            "Predict the calls", key="predict", help=_PREDICTING, bind="query-params", persist_state="session"
        )
        guidelines_button(db)
    return dataset, predicting


def waiting_words(size: QueueSize) -> str:
    counts = {
        "flagged": size.flagged,
        "submitted": size.submitted,
        "candidate" if size.candidates == 1 else "candidates": size.candidates,
        "imported": size.imported,
        "of your own": size.own,
    }
    words = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
    return f"Waiting: {words}" if words else "Nothing is waiting"


def current_desk(deck: VerifyDeck, dataset: str | None) -> Verifier | None:
    db, bar = deck.db, st.empty()  # Always there, or the surface below would move and be built anew.
    try:
        linked = linked_dialogue(db, "dialogue")
    except InputError as error:
        notice(str(error), "warning")
        linked = None
    source = (dataset, linked.key if linked else None)
    if deck.verifier is None or (deck.queue, deck.linked) != source:
        stored = linked or _next_in_queue(deck, dataset, bar)
        deck.verifier = Verifier(db, stored, deck.user) if stored else None
        deck.queue, deck.linked = source
    return deck.verifier


def show_dialogue(deck: VerifyDeck, desk: Verifier, predicting: bool) -> None:
    """With the next ones ready behind it, which hide what it hides. It does not wait for a long one's checks."""

    def screen(each: Verifier, before: StoredDialogue | None, goes: str) -> Screen:
        each.predicting, key = predicting, str(each.stored.key)
        back = _way_back(before, named=not predicting) if before and before.key != each.stored.key else Markup()
        html = review_html(each, goes, back)
        return Screen(key, html, each.version, key)

    if deck.ready_behind != (desk, predicting):
        quick = takewhile(lambda each: not takes_long(deck.db, each), _following(deck, desk.stored))
        line = [desk.stored, *quick]
        names = [*(str(each.key) for each in line[2:]), WAIT]
        deck.ready = [
            screen(Verifier(deck.db, each, deck.user), before, goes)
            for (before, each), goes in zip(pairwise(line), names, strict=False)
        ]
        deck.ready_behind = desk, predicting
    deck.show(screen(desk, deck.previous, deck.ready[0].name if deck.ready else WAIT), *deck.ready)


def _following(deck: VerifyDeck, stored: StoredDialogue) -> list[StoredDialogue]:
    """Nothing follows a link until it is left, since a person who only looks must not keep work from others."""
    if deck.linked:
        return []
    passed = {*deck.skipped, stored.key}
    line = line_up(deck.db, deck.user, deck.queue, _AHEAD, skipped=passed)
    own = next_own(deck.db, deck.user, deck.queue, skipped=passed) if deck.takes_own and not line else None
    return [own] if own else line


def _way_back(previous: StoredDialogue, *, named: bool = True) -> Markup:
    """For a second look at a decision. An id can give the gold away to someone who predicts."""
    label = f"← Back to {previous.dialogue.id if named else 'the dialogue before'}"
    return button(label, "back", previous.key, css="gd-quiet", data_goes=WAIT)


def empty_queue(deck: VerifyDeck) -> None:
    def start_on_own() -> None:
        deck.takes_own = True
        deck.skipped.clear()

    db, user, dataset = deck.db, deck.user, deck.queue
    size = queue_size(db, user, dataset)
    logs = candidates_waiting(db, user) if dataset is None else {}
    for name, count in logs.items():
        label = f"Verify the {plural(count, 'candidate')} of {literal(name)}"
        actions.button(
            label, partial(st.session_state.update, queue=name), key="candidates", about=name, type="primary"
        )
    if size.flagged + size.submitted + size.imported + size.candidates:
        notice("What is left you have skipped, or another verifier has open.")
        actions.button("Look again", deck.skipped.clear, type="primary")
    elif next_own(db, user, dataset):
        notice("Only your own work is waiting. You may verify it yourself, and the record will say so.")
        actions.button("Verify my own work", start_on_own, type="primary")
    elif size.own:
        notice(f"Your own work ({plural(size.own, 'dialogue')}) waits for someone else. Nobody verifies their own.")
        muted("Working alone? Allow approving one's own work on the Batches page, under Rules and plan.")
    elif not logs:
        notice("There is nothing to verify. Dialogues come here when others submit or flag them.", "good")
    if dataset is None:
        muted("To check imported dialogues, such as the official ones, choose their dataset above.")
    st.page_link("pages/write.py", label="Write a dialogue", icon=":material/edit_note:")
    deck.show(Screen("none", _way_back(deck.previous) if deck.previous else Markup()))


def _next_in_queue(deck: VerifyDeck, dataset: str | None, bar: DeltaGenerator) -> StoredDialogue | None:
    db, user = deck.db, deck.user

    def progress(_stage: str, done: int, total: int) -> None:
        if total > 1:
            bar.progress(done / total, f"Checking {total:,} dialogues, so that those with findings come first")

    stored = claim_next(db, user, dataset, skipped=deck.skipped, progress=progress)
    bar.empty()
    if stored is None and deck.takes_own:
        return next_own(db, user, dataset, skipped=deck.skipped)
    return stored


def _drop_link() -> None:
    st.query_params.pop("dialogue", None)
