"""The Verify page: the dialogue as replayed on the left, and what is known and can be decided on the right."""

from functools import partial

from markupsafe import Markup

from apibank.annotate import guessing
from apibank.annotate.approvals import approvals_of, authors, revision_to_compare, works_alone
from apibank.annotate.saving import why_not_editable
from apibank.annotate.workflow import REJECTION_REASONS, decisions_open_to
from apibank.core.phrases import plural
from apibank.core.records import GOLD_STATUSES, Status, Turn, level_name
from apibank.core.turns import index_of
from apibank.render.dialogue import offered_html, preface_html, result_html
from apibank.render.elements import Note, badge, fields_html, tag
from apibank.store.datasets import get_dataset
from apibank.store.dialogues import as_of
from apibank.store.reviews import Comment, correction_of, open_comments
from apibank.store.stages import Step
from apibank.ui.annotate import notes
from apibank.ui.annotate.history import diff_html, history_html
from apibank.ui.annotate.notes import turn_notes, turn_with_tools
from apibank.ui.annotate.predicting import GUESS_ACTIONS, guess_card, guess_note
from apibank.ui.annotate.verifier import COMMENT, NOTE, REASON, Verifier
from apibank.ui.kit import terms
from apibank.ui.kit.deck import save
from apibank.ui.kit.findings import finding_note
from apibank.ui.kit.surface import button, cancel, element, field, group, row, select, tool, true_or_false

# With these a decision may well be refused, so the dialogue stays until the server has answered.
_NO_NOTE = f'[name="{NOTE}"]:placeholder-shown'
_NO_PLAIN_REASON = f'[name="{REASON}"] > :checked:is([value=""], [value="Other"])'


def review_html(desk: Verifier, goes: str, way_back: Markup) -> Markup:
    """`goes` is the screen that a decision leads to."""
    deciding = tag("div", _decision_panel(desk, goes), way_back, css="gd-stack gd-deciding")
    return element("div", _replayed_dialogue(desk), deciding, css="gd-review", data_key=desk.stored.key)


def _replayed_dialogue(desk: Verifier) -> Markup:
    dialogue, hidden = desk.dialogue, desk.hidden_from
    by_turn = turn_notes(desk, lambda finding: finding_note(finding).html(), partial(_comment_controls, desk))
    desk.note_shown()
    broken = desk.broken
    for call in desk.checked.subject.replayed:
        if call.turn in broken and call.execution.fault:
            words = "Nobody has said that the error is meant. Fix it, or send it back."
            by_turn[call.turn].append(Note(words, "bad", "An unfinished edit made this call fail.").html())
        elif not call.identical:
            now = result_html(call.execution.result, call.recorded.name)
            by_turn[call.turn].append(tag("details", tag("summary", "What it gives now"), now, css="gd-changes"))
        elif call.execution.fault:
            by_turn[call.turn].append(
                Note("Check that it is meant, and that the reply says so.", "info", "This call fails.").html()
            )
    for guess in guessing.guesses(desk.db, desk.stored):
        by_turn[index_of(dialogue, guess.turn)].append(guess_note(desk, guess))
    turns = [_turn(desk, turn, index, by_turn[index]) for index, turn in enumerate(dialogue.turns[:hidden])]
    last = [*by_turn[None], offered_html(dialogue.schemas)] if hidden is None else [guess_card(desk, hidden)]
    return element(
        "div",
        preface_html(dialogue),
        _system_prompt(desk),
        *turns,
        *last,
        css="ab-transcript gd-turns",
        data_stops=True,
    )


def _system_prompt(desk: Verifier) -> Markup:
    """Whether to ask or to decline often turns on it."""
    prompt = desk.briefing.prompt_for(desk.dialogue)
    folded = tag("summary", "The dataset's system prompt"), tag("div", prompt, css="ab-said")
    return element("details", *folded, css="ab-muted", data_key="prompt") if prompt else Markup()


def _turn(desk: Verifier, turn: Turn, index: int, below: list[Markup]) -> Markup:
    name = COMMENT + turn.id
    if name in desk.pad:
        box = field(desk, name, f"Your comment on turn {index + 1}", lines=1)
        post = button("Post", "comment", turn.id, keys="Enter", css="gd-strong")
        below = [*below, group(box, post, cancel(name, f"turn.{turn.id}"), css="gd-row gd-one-line", data_key=name)]
    comment = tool("add_comment", f"Comment on turn {index + 1}", "show", name, keys="Enter")
    return turn_with_tools(turn, index, below, [comment], css="gd-commentable")


def _comment_controls(desk: Verifier, comment: Comment) -> Markup:
    return button("Withdraw", "resolve", comment.key) if comment.person == desk.user and not comment.flag else Markup()


def _decision_panel(desk: Verifier, goes: str) -> Markup:
    alerts = notes.alerts(desk, with_problem=desk.last_action not in GUESS_ACTIONS)
    if desk.hidden_from is not None:  # The id, the findings, the brief and the history would give the gold away.
        words = Note("Predict each step as a model must, from the turns above it. Then decide.", "neutral").html()
        title = tag("b", f"A dialogue of {desk.stored.dataset}", css="ab-text")
        return tag("div", title, words, alerts, row(_skip(goes)), css="gd-stack gd-card")
    known = _title(desk), _facts(desk), notes.brief_note(desk), notes.last_step_note(desk), _standing(desk)
    panel = tag("div", *known, alerts, *_decisions(desk, goes), css="gd-stack gd-card")
    if since := revision_to_compare(desk.db, desk.stored):
        changes = diff_html(as_of(desk.db, desk.stored.key, since), desk.dialogue)
        summary = tag("summary", "Changes since ", terms.term(f"revision {since}", terms.REVISION))
        panel += element("details", summary, changes, css="gd-card", open=True)
    if desk.stored.status is Status.CANDIDATE and desk.dialogue.meta:  # A user's rating says what to look for.
        said = tag("summary", "What its source says"), fields_html(desk.dialogue.meta)
        panel += element("details", *said, css="gd-card", open=True)
    opener = button("History", "history", css="gd-opener", aria_expanded=true_or_false(desk.history_open))
    return panel + tag("div", opener, history_html(desk.db, desk.stored) if desk.history_open else "", css="gd-card")


def _title(desk: Verifier) -> Markup:
    dialogue, writers = desk.dialogue, authors(desk.db, desk.stored)
    level = terms.term(level_name(dialogue.level), terms.LEVEL) + " · " if dialogue.level else ""
    origin = f" · by {', '.join(writers)}" if writers else ""
    model = badge("Model-written") if dialogue.model_written else ""
    heading = row(tag("b", dialogue.id, css="ab-text"), notes.status_badge(desk.stored.status), model)
    return tag("div", heading, tag("div", level, f"{desk.stored.dataset}{origin}", css="ab-muted ab-text"))


def _facts(desk: Verifier) -> Markup:
    approvals = approvals_of(desk.db, desk.stored.key)
    needed = get_dataset(desk.db, desk.stored.dataset).approvals_needed
    names = ", ".join(each.person + (" (own work)" if each.own else "") for each in approvals)
    is_shown = desk.stored.status is not Status.REJECTED and (approvals or needed > 1)
    approved = f"Approvals: {len(approvals)} of {needed}{names and ', from '}{names}" if is_shown else ""
    extra = terms.term("Extra tools", terms.EXTRA_TOOLS) + f": {', '.join(desk.dialogue.distractors)}"
    lines = _run_again(desk), approved, extra if desk.dialogue.distractors else ""
    badges = row(*notes.findings_badges(desk, desk.checked.findings))
    return tag("div", badges, *(tag("div", line, css="ab-muted") for line in lines), css="ab-body")


def _run_again(desk: Verifier) -> str:
    replayed = desk.checked.subject.replayed
    if not replayed:
        return "Its calls cannot be run here, so their results are not checked." if any(desk.dialogue.calls()) else ""
    if differing := sum(not call.reproduced for call in replayed):
        return f"When run again, {differing} of {plural(len(replayed), 'call')} gave another result."
    return "When run again, every call gave the same result."


def _standing(desk: Verifier) -> Markup:
    db, stored = desk.db, desk.stored
    remarks = []
    if any(comment.flag for comment in open_comments(db, stored.key)) and stored.status in GOLD_STATUSES:
        remarks.append(
            Note("Someone says that it is wrong. Models are scored against it until you decide.", "warning", "Flagged.")
        )
    if stored.status is Status.CANDIDATE:
        remarks.append(Note(f"{terms.CANDIDATE} Fix what the assistant got wrong.", "info"))
    if correction_of(db, stored.key):
        words = "It is not scored until it is approved. Rejecting it puts the original back."
        remarks.append(Note(words, "info", "Correction."))
    if errata := sum(call.erratum is not None for _, call in desk.dialogue.calls()):
        words = f"{terms.ERRATUM} This dialogue has {errata}. Approve or Keep to confirm, or Fix to drop one."
        remarks.append(Note(words, "info"))
    if old := desk.checked.inherited:
        remarks.append(
            Note(f"The original had {plural(len(old), 'error')} that this correction need not mend.", "neutral")
        )
    if stored.status is Status.SUBMITTED and desk.user in authors(db, stored):
        alone = works_alone(db, stored)
        words = "Your approval will be recorded as your own." if alone else "Someone else has to verify it."
        remarks.append(Note(words, "neutral", "Your own work."))
    return tag("div", *(remark.html() for remark in remarks), css="ab-body")


def _decisions(desk: Verifier, goes: str) -> list[Markup]:
    open_to = decisions_open_to(desk.db, desk.stored, desk.user)
    can_edit = why_not_editable(desk.db, desk.stored, desk.user) is None
    others = row(
        button("Fix", "fix", shortcut="Alt+X") if can_edit else "",
        button("Reopen", "reopen") if Step.REOPEN in open_to else "",
        _skip(goes),
    )
    if not open_to - {Step.REOPEN}:
        return [others]
    blocked = bool(desk.checked.errors or desk.broken)
    approve = "Approve my own work" if desk.user in authors(desk.db, desk.stored) else "Approve"
    buttons = {
        Step.APPROVE: save(approve, "approve", goes=goes, shortcut="Alt+A", css="gd-primary", disabled=blocked),
        Step.REQUEST_CHANGES: save("Request changes", "request_changes", goes=goes, unless=_NO_NOTE, shortcut="Alt+B"),
        Step.KEEP: save("Keep as it is", "keep", goes=goes, shortcut="Alt+K"),
        Step.RESTORE: save("Restore the original", "revert", goes=goes),
    }
    reasons = {"": "Reason to reject…"} | {reason: reason for reason in REJECTION_REASONS}
    rejection = row(
        select(desk, REASON, "Reason to reject", reasons),
        save("Reject", "reject", goes=goes, unless=_NO_PLAIN_REASON, shortcut="Alt+J"),
        css="gd-one-line",
    )
    why_blocked = (
        "Its errors have to be fixed before it can be approved." if blocked and Step.APPROVE in open_to else ""
    )
    question = "Is every call and reply right? Approved dialogues count as ", terms.term("gold", terms.GOLD), "."
    return [
        tag("div", *question) if Step.APPROVE in open_to else Markup(),
        field(desk, NOTE, "Note", lines=2, placeholder="A note to go with your decision", aria_keyshortcuts="Alt+T"),
        row(*(control for action, control in buttons.items() if action in open_to)),
        tag("div", why_blocked, css="ab-muted"),
        rejection if Step.REJECT in open_to else Markup(),
        others,
    ]


def _skip(goes: str) -> Markup:
    return button("Skip", "skip", shortcut="Alt+N", data_goes=goes, css="gd-quiet")
