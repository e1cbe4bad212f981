"""A rater's views: the next item, their own ratings, and the practice set."""

from functools import partial

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from apibank.audit import practice, rating
from apibank.audit.audits import Audit, get_audit
from apibank.audit.practice import Attempt, Exercise
from apibank.audit.rating import Workload
from apibank.audit.rubric import DEFAULT_RUBRIC, Judgement, Rubric
from apibank.audit.votes import Item, Kind, Vote, progress_of
from apibank.core.phrases import plural
from apibank.render.elements import Note, join, table_html, tag
from apibank.store.database import Database
from apibank.store.people import Role
from apibank.store.queue import LEASE
from apibank.ui.audit.choosing import report_link
from apibank.ui.audit.screen import LAYOUT, judging_form, meter, reading, refusable, show_refusal
from apibank.ui.kit.actions import flash
from apibank.ui.kit.sign_in import may
from apibank.ui.kit.text import html, muted, notice

_EXPLAINING = "audit.practice.explaining"
_LABEL = "Practice: model-written, not evidence about any claim"


@st.fragment
def next_item(db: Database, name: str, user: str) -> None:
    current = get_audit(db, name)
    item = rating.claim_next(db, current, user)
    work, last = rating.workload(db, current, user), rating.last_step(db, current, user)
    undo = partial(rating.undo, db, current, user=user) if last else None
    if item is None:
        _nothing_to_rate(db, current, work, user)
        if undo:
            st.button("Undo", shortcut="U", icon=":material/undo:", type="tertiary", on_click=refusable(undo))
        show_refusal()
        return
    said = rating.history(db, item, user)
    with item_screen(db, current, item):
        skipped = f", {work.skipped:,} skipped" if work.skipped else ""
        html(tag("b", f"{work.rated:,} rated"), f", {work.to_do:,} to go{skipped}", meter(work.share_done))
        judging_form(
            f"audit.rate.{item.key}.{len(said)}",
            current.design.rubric,
            partial(rating.rate, db, current, item, user=user),
            start=said[-1].judgement if said else None,
            skip=partial(rating.skip, db, current, item, user=user),
            undo=undo,
        )
        if last:
            muted(f"Your last step: item {last[0].number}, {_described(current.design.rubric, last[1])}.")


def item_screen(db: Database, current: Audit, item: Item) -> DeltaGenerator:
    """Shows the item, and returns the column for its form."""
    dialogue, findings = rating.view(db, current, item)
    left, right = st.columns(LAYOUT, gap="medium")
    with left:
        title, label = f"Item {item.number} of {current.size:,}", "Pilot: does not count" if current.piloting else ""
        reading(title, dialogue, current.design.rubric, findings, label)
    return right


def own_ratings(db: Database, current: Audit, user: str) -> None:
    rubric = current.design.rubric
    mine = {item.key: (item, entry) for item, entry in rating.own_ratings(db, current, user)}
    if not mine:
        notice("You have rated nothing in this audit yet. What you rate appears here, and you can change it.")
        return
    # An option's text must not change with its rating, or the select box would lose its place.
    key = st.selectbox(
        "Your ratings, latest first",
        list(mine),
        format_func=lambda key: f"Item {mine[key][0].number}: {mine[key][0].opening[:110]}",
        key=f"audit.own.{current.key}",
    )
    item, entry = mine[key]
    said = rating.history(db, item, user)

    def revise(judgement: Judgement) -> None:
        rating.rate(db, current, item, judgement, user=user)
        flash(f"Item {item.number} is now {judgement.word.lower()}.")

    with item_screen(db, current, item):
        html("Your verdict: ", tag("b", _described(rubric, entry)))
        judging_form(f"audit.revise.{item.key}.{entry.key}", rubric, revise, start=entry.judgement)
        html(tag("b", "History"), *(_history_line(rubric, each) for each in reversed(said)))


def _nothing_to_rate(db: Database, current: Audit, work: Workload, user: str) -> None:
    done = f"You have rated {plural(work.rated, 'item')}."
    if work.held:
        minutes = LEASE.seconds // 60
        notice(f"{done} Others have the last {work.held:,} open. One left for {minutes} minutes comes back here.")
        st.button("Look again", icon=":material/refresh:")
    elif current.piloting:
        leading = "Compare verdicts under Adjudicate; end the pilot under Design."
        notice(f"{done} {leading if may(Role.LEAD) else 'The sample opens when a lead ends the pilot.'}", "good")
    else:
        notice(f"{done} Nothing more is waiting for you. {progress_of(db, current).summary()}", "good")
        report_link(current.name, "Open the report")
    if work.skipped:
        notice(f"You skipped {plural(work.skipped, 'item')} that someone must still rate, or a lead decide.", "warning")
        st.button("Return to skipped items", on_click=partial(rating.reopen_skipped, db, current, user=user))


def _described(rubric: Rubric, entry: Vote) -> str:
    reasons = f" ({rubric.labels(entry.reasons)})" if entry.reasons else ""
    return entry.word.lower() + reasons + (", not counted" if entry.kind is Kind.SURPLUS else "")


def _history_line(rubric: Rubric, entry: Vote) -> Markup:
    when = entry.created_at[:16].replace("T", " ")
    facts = [f"{when} UTC", *["by sheet"] * bool(entry.imported_by), entry.state]
    note = f"\n“{entry.note}”" if entry.note else ""
    return tag("div", f"{', '.join(facts)}: {_described(rubric, entry)}{note}", css="ab-text ab-muted")


@st.fragment
def practise(db: Database, user: str) -> None:
    attempts, total = practice.attempts(db, user), len(practice.exercises())
    explained = next((each for each in attempts if each.exercise.number == st.session_state.get(_EXPLAINING)), None)
    exercise = explained.exercise if explained else practice.next_exercise(db, user)
    if exercise is None:
        _summary(db, attempts, user)
        return
    left, right = st.columns(LAYOUT, gap="medium")
    with left:
        reading(f"Exercise {exercise.number} of {total}", exercise.dialogue, DEFAULT_RUBRIC, label=_LABEL)
    with right:
        matched = f", {sum(each.same_verdict for each in attempts)} with the expected verdict" if attempts else ""
        html(tag("b", f"{len(attempts)} done"), matched, meter(len(attempts) / total))
        if explained:
            html(_explanation(explained))
            with st.container(key="audit_form"):
                st.button("Next", "audit_next", type="primary", shortcut="Enter", width="stretch", on_click=_move_on)
        else:
            answer = partial(_answer, db, exercise, user)
            judging_form(f"audit.practice.{exercise.number}", DEFAULT_RUBRIC, answer, with_note=False)
            muted("Tick every reason that applies, with its digit, then press Y or N. The answer follows.")


def _answer(db: Database, exercise: Exercise, user: str, judgement: Judgement) -> None:
    practice.answer(db, exercise, judgement, user=user)
    st.session_state[_EXPLAINING] = exercise.number


def _move_on() -> None:
    st.session_state.pop(_EXPLAINING, None)


def _verdict(judgement: Judgement) -> str:
    return judgement.word + (f" ({DEFAULT_RUBRIC.labels(judgement.reasons)})" if judgement.reasons else "")


def _explanation(attempt: Attempt) -> Markup:
    answer = attempt.exercise.answer
    if not attempt.same_verdict:
        outcome = Note(f"You said: {_verdict(attempt.given)}.", "bad", "Not the expected verdict.")
    elif attempt.given.reasons != answer.reasons:
        outcome = Note(f"You said: {_verdict(attempt.given)}.", "warning", "The expected verdict, for other reasons.")
    else:
        outcome = Note("", "good", "As expected.")
    return join([outcome.html(), tag("div", tag("b", _verdict(answer)), tag("div", answer.note), css="ab-answer")])


def _summary(db: Database, attempts: list[Attempt], user: str) -> None:
    matched = sum(attempt.same_verdict for attempt in attempts)
    notice(f"You gave the expected verdict on {matched} of {len(attempts)} dialogues.", "good", "Practice done.")
    muted("The dialogues are model-written, with planted faults and model-labelled answers. They test no claim.")
    rows = [
        (
            reason.label,
            sum(reason.key in attempt.exercise.answer.reasons for attempt in attempts),
            sum(reason.key in attempt.missed for attempt in attempts),
            sum(reason.key in attempt.needless for attempt in attempts),
        )
        for reason in DEFAULT_RUBRIC.reasons
    ]
    html(table_html(("Reason", "Planted", "You missed", "You ticked where it was not"), rows))
    st.button("Start again", icon=":material/restart_alt:", on_click=partial(practice.start_again, db, user=user))
