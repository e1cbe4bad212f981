"""The screen for judging one dialogue, shared by rating, revising, adjudicating and practice."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import streamlit as st
from markupsafe import Markup

from apibank.audit.report_html import rubric_html
from apibank.audit.rubric import MAX_NOTE, OTHER, Judgement, Rubric
from apibank.core.errors import InputError
from apibank.core.records import Dialogue, Finding, Severity, level_name
from apibank.render.dialogue import offered_html, transcript_html
from apibank.render.elements import Note, Tone, badge, tag
from apibank.ui.kit.text import html, literal, notice

_KEYS = f"<script>{Path(__file__).with_name('keys.js').read_text(encoding='utf-8')}</script>"
_METER = Markup('<div class="ab-meter"><i style="width:{:.1%}"></i></div>')
_REFUSAL = "audit.refusal"
_INPUTS = "audit.inputs"
_BLANK = Judgement(usable=True)

LAYOUT = (2.3, 1)
"""The dialogue's column and the form's."""


@dataclass
class _Inputs:
    """New boxes are most of the browser's work on a step, so those that were submitted blank serve the next item."""

    form: str = ""
    number: int = 0
    left_blank: bool = False

    def key_for(self, form: str, start: Judgement) -> str:
        if form != self.form and not (self.left_blank and start == _BLANK):
            self.number += 1
        self.form, self.left_blank = form, False
        return f"audit.inputs{self.number}"


def listen_for_keys() -> None:
    with st.container(key="audit_keys"):
        st.html(_KEYS, unsafe_allow_javascript=True)


def meter(share: float) -> Markup:
    return _METER.format(share)


def reading(title: str, dialogue: Dialogue, rubric: Rubric, findings: Sequence[Finding] = (), label: str = "") -> None:
    """The dialogue with each call as written, and under it, folded, its schemas and the rubric."""
    notes = defaultdict(list)
    for finding in findings:
        tone: Tone = "bad" if finding.severity is Severity.ERROR else "warning"
        notes[finding.turn].append(Note(finding.message, tone, f"Automatic {finding.severity}:"))
    level = badge(level_name(dialogue.level)) if dialogue.level else ""
    head = tag("div", tag("b", title), level, badge(label, "warning") if label else "", css="ab-item-head")
    guide = tag("details", tag("summary", "The rubric, with examples"), rubric_html(rubric))
    conversation = transcript_html(dialogue, notes=notes, as_written=True)
    html(tag("div", head, conversation, offered_html(dialogue.schemas), guide, css="ab-reading"))


def judging_form(
    key: str,
    rubric: Rubric,
    judge: Callable[[Judgement], object],
    *,
    start: Judgement | None = None,
    skip: Callable[[str], object] | None = None,
    undo: Callable[[], object] | None = None,
    with_note: bool = True,
) -> None:
    """`key` must differ from item to item, or ticks would carry over. One key gives the verdict and submits."""
    start, state = start or _BLANK, st.session_state
    inputs: _Inputs = state.setdefault(_INPUTS, _Inputs())
    fields = inputs.key_for(key, start)

    def note() -> str:
        return str(state.get(f"{fields}:note", ""))

    def submit(usable: bool) -> None:
        ticked = tuple(reason for reason in rubric.keys if state.get(f"{fields}.{reason}"))
        judge(Judgement(usable=usable, reasons=ticked, note=note()))
        inputs.left_blank = not (ticked or note())

    with st.container(key="audit_form"), st.form("audit.form", border=False, enter_to_submit=False):
        with st.container(gap="xxsmall"):
            for place, (reason, label, hint) in enumerate(_choices(rubric), 1):
                digit = f"`{place}` " if place < 10 else ""
                st.checkbox(f"{digit}{label}", reason in start.reasons, key=f"{fields}.{reason}", help=hint)
        with st.container(horizontal=True, wrap=False):
            _button("Usable", "Y", partial(submit, True), key, primary=True)
            _button("Unusable", "N", partial(submit, False), key, primary=True)
        if with_note:
            st.text_area(
                "Note",
                start.note,
                height=68,
                max_chars=MAX_NOTE,
                key=f"{fields}:note",
                placeholder="Note (optional). Esc leaves this box.",
                label_visibility="collapsed",
            )
        if skip:
            with st.container(horizontal=True, wrap=False):
                _button("Skip", "S", lambda: skip(note()), key)
                _button("Undo", "U", undo, key)
    show_refusal()


def refusable(work: Callable[[], object]) -> Callable[[], None]:
    """Like `ui.action`, but a refusal shows beside the form, where the eye is, and inside a fragment too."""

    def callback() -> None:
        try:
            work()
        except InputError as error:
            st.session_state[_REFUSAL] = str(error)

    return callback


def show_refusal() -> None:
    if refusal := st.session_state.pop(_REFUSAL, None):
        notice(refusal, "bad")


def _button(label: str, shortcut: str, work: Callable[[], object] | None, key: str, primary: bool = False) -> None:
    st.form_submit_button(
        label,
        key=f"{key}:{label}",
        shortcut=shortcut,
        on_click=refusable(work) if work else None,
        disabled=work is None,
        type="primary" if primary else "secondary",
        width="stretch",
    )


def _choices(rubric: Rubric) -> list[tuple[str, str, str]]:
    """Each reason's key, label and tooltip."""
    choices = []
    for reason in rubric.reasons:
        parts = {"Applies when": reason.applies_when, "Example": reason.example, "Only a blemish": reason.blemish}
        hint = "\n\n".join(f"**{title}:** {literal(words)}" for title, words in parts.items() if words)
        choices.append((reason.key, literal(reason.label) + ("" if reason.fatal else " :gray[(not fatal)]"), hint))
    return [*choices, (OTHER, "Other", "Any other fault. It is fatal if you choose Unusable. Say what in the note.")]
