"""What Write and Verify both show with a dialogue: findings, traces, changes, comments and decisions."""

from collections import defaultdict
from collections.abc import Callable

from markupsafe import Markup

from apibank.annotate import batches
from apibank.annotate.approvals import last_review
from apibank.annotate.findings import waivers_of
from apibank.core.calls.call import format_call, is_well_formed
from apibank.core.errors import ConflictError
from apibank.core.phrases import plural
from apibank.core.records import Finding, Severity, Status, Turn, level_name
from apibank.render.dialogue import changes_html, turn_html
from apibank.render.elements import Note, badge, join, tag
from apibank.store.reviews import Action, Comment, Waiver, open_comments
from apibank.ui.annotate.desk import Desk
from apibank.ui.kit import terms
from apibank.ui.kit.findings import STATUS_TONES, count_badges, finding_note, no_findings, trace_html
from apibank.ui.kit.surface import button, element, group

TurnNotes = defaultdict[int | None, list[Markup]]


def status_badge(status: str) -> Markup:
    return badge(status.capitalize(), STATUS_TONES[Status(status)])


def with_controls(note: Note, *controls: object) -> Markup:
    words = tag("span", tag("b", note.label), " " if note.label else "", note.text)
    return tag("div", words, *controls, css=f"ab-note ab-{note.tone} gd-with-controls")


def turn_with_tools(turn: Turn, index: int, below: list[Markup], tools: list[Markup], css: str) -> Markup:
    """A turn that the arrow keys stop at. Its tools show when it has the focus or the pointer."""
    malformed = not all(call.text == format_call(call.call) or is_well_formed(call.text) for call in turn.calls)
    return group(
        turn_html(turn, index, notes=below, as_written=malformed),
        tag("div", *tools, css="gd-tools"),
        css=f"gd-editable {css}",
        role="group",
        aria_label=f"Turn {index + 1}",
        tabindex=-1,
        data_key=turn.id,
        data_focus=f"turn.{turn.id}",
        data_stop=True,
    )


def turn_notes(
    desk: Desk, finding_html: Callable[[Finding], Markup], comment_controls: Callable[[Comment], Markup]
) -> TurnNotes:
    """By turn index. Under None is what concerns the whole dialogue, or a turn that has been deleted."""
    checked, notes = desk.checked, TurnNotes(list)
    for index in dict.fromkeys(index for index, _ in desk.dialogue.calls()):
        notes[index].append(trace_html(trace for trace in checked.traces if trace.turn == index))
    for call in checked.subject.replayed:
        if changes := call.execution.changes:
            tables = ", ".join(dict.fromkeys(change.table for change in changes))
            summary = tag("summary", f"Changed {plural(len(changes), 'row')} in {tables}")
            notes[call.turn].append(tag("details", summary, changes_html(changes), css="gd-changes"))
    waivers = waivers_of(desk.db, desk.stored, checked.findings)
    for finding in checked.findings:
        notes[finding.turn].append(_waived(finding, waivers[finding]) if finding in waivers else finding_html(finding))
    indexes = {turn.id: index for index, turn in enumerate(desk.dialogue.turns)}
    for comment in open_comments(desk.db, desk.stored.key):
        label = f"Flagged by {comment.person}:" if comment.flag else f"{comment.person}:"
        note = with_controls(Note(comment.text, "bad" if comment.flag else "info", label), comment_controls(comment))
        notes[indexes.get(comment.turn or "")].append(note)
    return notes


def _waived(finding: Finding, waiver: Waiver) -> Markup:
    reason = tag("div", tag("b", f"Dismissed by {waiver.person}:"), " ", waiver.reason)
    return tag("div", finding_note(finding).text, reason, css="ab-note ab-neutral")


def findings_badges(desk: Desk, findings: list[Finding]) -> list[Markup]:
    """A call that an edit broke blocks the dialogue as an error does, so it counts as one."""
    errors = sum(finding.severity is Severity.ERROR for finding in findings)
    waived = len(waivers_of(desk.db, desk.stored, findings))
    return count_badges(errors + len(desk.broken), len(findings) - errors - waived, waived) or [no_findings()]


def alerts(desk: Desk, *, with_problem: bool = True) -> Markup:
    """Why the last action was refused, and whether the dialogue has changed elsewhere."""
    shown = Markup()
    if change := desk.changed_elsewhere():
        note = Note(f"{change} Nothing here will overwrite that. What you typed is kept.", "warning")
        shown = with_controls(note, button("Load the latest", "catch_up", css="gd-primary"))
    if desk.problem and with_problem and not (change and isinstance(desk.problem, ConflictError)):
        shown += Note(str(desk.problem), "bad").html()
    return element("div", shown, role="alert", css="ab-body", data_key="alerts")


def brief_note(desk: Desk) -> Markup:
    brief = batches.brief_of(desk.db, desk.stored.key)
    if brief is None:
        return Markup()
    world = desk.checked.subject.world
    api = world.toolkit(brief.toolkit).tools.get(brief.api) if world and brief.toolkit in world.toolkits else None
    batch = next((each for each in batches.list_batches(desk.db) if each.name == brief.batch), None)
    gaps = batches.unmet(brief, desk.dialogue)
    level = (" (", terms.term(level_name(brief.level), terms.LEVEL), ")") if brief.level else ()
    task = join([f"A dialogue that calls {brief.api}", *level, "."])
    state = badge(f"Not met: it {' and '.join(gaps)}", "warning") if gaps else badge("Met", "good")
    begun = any(desk.dialogue.calls())
    # The badge judges the task alone, so the lead's instructions stand apart from it.
    more = {brief.api: api.description if api else "", "Instructions": batch.plan.instructions if batch else ""}
    lines = (tag("div", tag("b", f"{label}:"), " ", words) for label, words in more.items() if words)
    return tag("div", tag("b", "Task:"), " ", task, " ", state if begun else "", *lines, css="ab-note ab-info")


def last_step_note(desk: Desk) -> Markup:
    """The latest decision, where the person at the desk has to act on it."""
    review = last_review(desk.db, desk.stored.key)
    if review is None or review.action not in (Action.CHANGES_REQUESTED, Action.REJECTED, Action.REVERTED):
        return Markup()
    commented = {comment.turn for comment in open_comments(desk.db, desk.stored.key)}
    turns = [f"turn {number}" for number, turn in enumerate(desk.dialogue.turns, 1) if turn.id in commented]
    words = f"{review.said}\nSee the comments on {', '.join(turns)}.".lstrip() if turns else review.said
    return Note(words, "warning", f"{review.action.label} by {review.person}:").html()
