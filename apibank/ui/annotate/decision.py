"""The right side of the Verify page: what is known about the dialogue, and the decisions that are open."""

import streamlit as st
from markupsafe import Markup

from apibank.annotate.approvals import approvals_of, authors, correction_of, revision_to_compare, works_alone
from apibank.annotate.saving import why_not_editable
from apibank.annotate.workflow import REJECTION_REASONS, decisions_open_to
from apibank.core.phrases import plural
from apibank.core.records import GOLD_STATUSES, Status, level_name
from apibank.render.elements import Note, badge, tag
from apibank.store.datasets import get_dataset
from apibank.store.dialogues import as_of
from apibank.store.reviews import Action, open_comments
from apibank.ui.annotate import notes
from apibank.ui.annotate.history import diff_html, history_html
from apibank.ui.annotate.review import GUESS_ACTIONS
from apibank.ui.annotate.verifier import NOTE, REASON, Verifier
from apibank.ui.kit.surface import button, field, row, select, surface
from apibank.ui.kit.text import html


def decision_panel(desk: Verifier) -> None:
    alerts = notes.alerts(desk, with_problem=desk.last_action not in GUESS_ACTIONS)
    if desk.hidden_from is not None:  # Findings, the brief and the history would give the call away.
        words = Note("Predict each call as a model must, from the turns above it. Then decide.", "neutral").html()
        surface(desk, "decision", tag("div", _title(desk), words, alerts, row(_skip()), css="gd-stack gd-card"))
        return
    known = _title(desk), _facts(desk), notes.brief_note(desk), notes.last_step_note(desk), _standing(desk)
    surface(desk, "decision", tag("div", *known, alerts, *_decisions(desk), css="gd-stack gd-card"))
    if since := revision_to_compare(desk.db, desk.stored):
        with st.expander(f"Changes since revision {since}", expanded=True):
            html(diff_html(as_of(desk.db, desk.stored.key, since), desk.dialogue))
    history = st.expander("History", key="verify_history", on_change="rerun")
    if history.open:
        with history:
            html(history_html(desk.db, desk.stored))


def _title(desk: Verifier) -> Markup:
    dialogue, writers = desk.dialogue, authors(desk.db, desk.stored)
    level = level_name(dialogue.level)
    origin = f"by {', '.join(writers)}" if writers else "imported"
    model = badge("Model-written") if dialogue.model_written else ""
    heading = row(tag("b", dialogue.id, css="ab-text"), notes.status_badge(desk.stored.status), model)
    return tag("div", heading, tag("div", f"{level} · {desk.stored.dataset} · {origin}", css="ab-muted ab-text"))


def _facts(desk: Verifier) -> Markup:
    replayed, approvals = desk.checked.subject.replayed, approvals_of(desk.db, desk.stored.key)
    same = sum(call.reproduced for call in replayed)
    replay = badge(
        f"{same} of {plural(len(replayed), 'call')} replayed alike", "good" if same == len(replayed) else "bad"
    )
    needed = get_dataset(desk.db, desk.stored.dataset).approvals_needed
    names = ", ".join(each.person + (" (own work)" if each.own else "") for each in approvals)
    lines = [
        f"Approvals: {len(approvals)} of {needed}{names and ', from '}{names}" if approvals or needed > 1 else "",
        f"Distractors: {', '.join(desk.dialogue.distractors)}" if desk.dialogue.distractors else "",
    ]
    badges = row(replay if replayed else badge("Not replayed"), *notes.findings_badges(desk, desk.checked.findings))
    return tag("div", badges, *(tag("div", line, css="ab-muted") for line in lines), css="ab-body")


def _standing(desk: Verifier) -> Markup:
    db, stored = desk.db, desk.stored
    remarks = []
    if any(comment.flag for comment in open_comments(db, stored.key)) and stored.status in GOLD_STATUSES:
        remarks.append(
            Note("Someone says that this gold is wrong. It is scored until you decide.", "warning", "Flagged.")
        )
    if correction_of(db, stored.key):
        remarks.append(Note("Out of scoring until it is approved, or the original is restored.", "info", "Correction."))
    if stored.status is Status.SUBMITTED and desk.user in authors(db, stored):
        alone = works_alone(db, stored)
        words = "Your approval will be recorded as your own." if alone else "Someone else has to verify it."
        remarks.append(Note(words, "neutral", "Your own work."))
    return tag("div", *(remark.html() for remark in remarks), css="ab-body")


def _decisions(desk: Verifier) -> list[Markup]:
    open_to, status = decisions_open_to(desk.db, desk.stored, desk.user), desk.stored.status
    can_edit = why_not_editable(desk.db, desk.stored, desk.user) is None
    others = row(
        button("Correct" if status in GOLD_STATUSES else "Fix", "fix", shortcut="Alt+X") if can_edit else "",
        button("Reopen", "reopen") if status is Status.REJECTED else "",
        _skip(),
    )
    if not open_to:
        return [others]
    blocked = bool(desk.checked.errors)
    approve = "Approve my own work" if desk.user in authors(desk.db, desk.stored) else "Approve"
    buttons = {
        Action.APPROVED: button(approve, "approve", shortcut="Alt+A", css="gd-primary", disabled=blocked),
        Action.CHANGES_REQUESTED: button("Request changes", "request_changes", shortcut="Alt+B"),
        Action.KEPT: button("Keep as it is", "keep", shortcut="Alt+K"),
        Action.REVERTED: button("Restore the original", "revert"),
    }
    reasons = {"": "Reason to reject…"} | {reason: reason for reason in REJECTION_REASONS}
    rejection = row(
        select(desk, REASON, "Reason to reject", reasons),
        button("Reject", "reject", shortcut="Alt+J"),
        css="gd-one-line",
    )
    why_blocked = (
        "Its errors have to be fixed before it can be approved." if blocked and Action.APPROVED in open_to else ""
    )
    return [
        field(desk, NOTE, "Note", lines=2, placeholder="A note to go with your decision", aria_keyshortcuts="Alt+T"),
        row(*(control for action, control in buttons.items() if action in open_to)),
        tag("div", why_blocked, css="ab-muted"),
        rejection if Action.REJECTED in open_to else Markup(),
        others,
    ]


def _skip() -> Markup:
    return button("Skip", "skip", shortcut="Alt+N", css="gd-quiet")
