"""The practice set: rate a dialogue, then read the answer."""

from functools import partial

import streamlit as st
from markupsafe import Markup

from apibank.audit import practice
from apibank.audit.practice import Attempt, Exercise
from apibank.audit.rubric import DEFAULT_RUBRIC, Judgement
from apibank.render.elements import Note, join, table_html, tag
from apibank.store.database import Database
from apibank.ui.audit.screen import LAYOUT, judging_form, meter, reading
from apibank.ui.kit.text import html, muted, notice

_EXPLAINING = "audit.practice.explaining"
_LABEL = "Practice: model-written, not evidence about any claim"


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


def _described(judgement: Judgement) -> str:
    return judgement.word + (f" ({DEFAULT_RUBRIC.labels(judgement.reasons)})" if judgement.reasons else "")


def _explanation(attempt: Attempt) -> Markup:
    answer = attempt.exercise.answer
    if not attempt.same_verdict:
        outcome = Note(f"You said: {_described(attempt.given)}.", "bad", "Not the expected verdict.")
    elif attempt.given.reasons != answer.reasons:
        outcome = Note(f"You said: {_described(attempt.given)}.", "warning", "The expected verdict, for other reasons.")
    else:
        outcome = Note("", "good", "As expected.")
    return join([outcome.html(), tag("div", tag("b", _described(answer)), tag("div", answer.note), css="ab-answer")])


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
