"""One run's answer: tagging its failure, editing its call, and accepting it."""

from collections.abc import Sequence

from markupsafe import Markup

from apibank.calls.call import format_call
from apibank.evaluation.browsing.accepting import can_be_right
from apibank.evaluation.browsing.cards import Shown, answer_card
from apibank.evaluation.browsing.causes import MAX_CAUSE
from apibank.evaluation.browsing.listing import StoredAnswer
from apibank.evaluation.browsing.viewing import Answer, CaseView, Judged, judge_text
from apibank.evaluation.runs import Run
from apibank.formats.html.elements import join, tag
from apibank.team.roles import Role
from apibank.ui.evaluation.desk import ANOTHER_CAUSE, CaseDesk, field_name
from apibank.ui.gold.surface import button, field, group, row, select
from apibank.ui.sign_in import may


def shown_answer(desk: CaseDesk, view: CaseView, answer: Answer) -> Shown:
    """The run's own, or the edit of it that is open."""
    edited = desk.pad.get(field_name("edit", view, answer.run))
    if edited is None:
        return Shown(answer.run.name, answer.judged, answer.stored)
    return Shown(f"Edited: {answer.run.name}", judge_text(view.case, edited))


def answer_column(desk: CaseDesk, view: CaseView, answer: Answer, shown: Shown, causes: Sequence[str]) -> Markup:
    card, judged = answer_card(view, shown), shown.judged
    if judged is None or answer.stored is None:
        return card
    edit, accept = (field_name(kind, view, answer.run) for kind in ("edit", "accept"))
    inputs = Markup()
    if edit in desk.pad:
        inputs = field(desk, edit, "The call to judge", lines=3, title="The run and its score stay as they are.")
        buttons = [button("Close", "hide", edit, css="gd-quiet", keys="Escape")]
    else:
        buttons = [button("Try a change", "show", edit, _to_edit(view, judged), css="gd-quiet")]
        if answer.fails and not view.listed.set_aside:
            inputs = _tag_inputs(desk, view, answer.run, answer.stored, causes)
    if judged.verdict and can_be_right(view, judged.verdict) and not view.listed.set_aside and may(Role.ANNOTATOR):
        if accept in desk.pad:
            return card + group(_confirmation(accept, judged.text), css="ab-actions")
        buttons.append(button("This is also right", "show", accept, css="gd-quiet"))
    return card + group(inputs, row(*buttons), css="ab-actions")


def _tag_inputs(desk: CaseDesk, view: CaseView, run: Run, stored: StoredAnswer, causes: Sequence[str]) -> Markup:
    """Each saves as it changes."""
    if not may(Role.ANNOTATOR):
        return tag("div", ": ".join(filter(None, (stored.cause, stored.comment))), css="ab-text ab-muted")
    cause, another, comment = (field_name(kind, view, run) for kind in ("cause", "another", "comment"))
    if another in desk.pad:
        typed = field(desk, another, f"New cause for {run.name}", placeholder="New cause", maxlength=MAX_CAUSE)
        add = button("Save", "add_cause", another, css="gd-primary", keys="Enter")
        chooser = group(typed, row(add, button("Cancel", "hide", another, css="gd-quiet", keys="Escape")))
    else:
        options = {"": "No cause" if stored.cause else "Cause"} | {each: each for each in (*causes, ANOTHER_CAUSE)}
        chooser = select(desk, cause, f"Cause for {run.name}", options, stored.cause or "")
    return chooser + field(desk, comment, f"Comment for {run.name}", default=stored.comment, placeholder="Comment")


def _confirmation(name: str, text: str) -> Markup:
    words = "This call joins the gold as an alternative, under your name. Every run is scored again."
    accept = button("Accept for every run", "accept", name, text, css="gd-primary")
    return join([tag("div", words, css="ab-muted"), row(accept, button("Cancel", "hide", name, css="gd-quiet"))])


def _to_edit(view: CaseView, judged: Judged) -> str:
    """The call alone, without the prose and reasoning around it."""
    call, turn = judged.verdict and judged.verdict.call, view.case.turn
    return format_call(call) if call and len(turn.calls) == 1 and not turn.sequence else judged.text
