"""The left side of the Write page: the toolbar, the turns with their controls, and the composer."""

from functools import partial

from markupsafe import Markup

from apibank.annotate.editing import CallFailedError, has_own_prompt, next_speaker
from apibank.annotate.saving import Trail, trail_of
from apibank.core.names import one_line
from apibank.core.phrases import clipped
from apibank.core.records import GOLD_STATUSES, LEVEL_NAMES, Finding, Severity, Status, level_name
from apibank.core.turns import index_of
from apibank.env.services.live import UnconfirmedError
from apibank.render.dialogue import starting_rows_html
from apibank.render.elements import Note, badge, join, tag
from apibank.store.reviews import Comment, correction_of
from apibank.ui.annotate import notes
from apibank.ui.annotate.call_editor import BEFORE, TEXT
from apibank.ui.annotate.editor import ROWS, SYSTEM, Editor, waiver_field
from apibank.ui.annotate.real_controls import question, renewals
from apibank.ui.annotate.turn_controls import editable_turn
from apibank.ui.kit import terms
from apibank.ui.kit.findings import finding_note
from apibank.ui.kit.surface import button, cancel, element, field, group, menu, row, surface, tool

CALL_ACTIONS = ("find", "pick", "run", "reuse", "toolkit")
"""Their refusals are shown beside the form."""

_UNFINISHED = ("no-call", "no-closing-reply", "level", "empty-turn")
_NEXT_STEPS = {
    "no-call": "Run an API, or give a reply that asks, declines or answers without one.",
    "no-closing-reply": "End with the assistant's reply to the user.",
}
_PROMPT_START = 50
_KEEPING = "For a dialogue that is about this error, such as a mistyped password."
_WAIVING = "Keep it as it is, and tell the verifier why."


def conversation(editor: Editor) -> None:
    by_turn = notes.turn_notes(editor, partial(_finding, editor), _comment_controls)
    trail = trail_of(editor.db, editor.stored.key)
    not_run = editor.changes_not_run()
    for index, position in not_run:
        again = button("Open its form", "edit_call", editor.dialogue.turns[index].id, position)
        is_open = editor.edited_call == (editor.dialogue.turns[index].id, position)
        note = Note("The dialogue still holds the call above.", "warning", "Changed, and not run.")
        by_turn[index].insert(0, notes.with_controls(note, "" if is_open else again))
    turns = [
        editable_turn(editor, turn, index, by_turn[index], trail) for index, turn in enumerate(editor.dialogue.turns)
    ]
    if editor.before:
        turns.insert(index_of(editor.dialogue, editor.before), tag("div", "New turns go here", css="gd-insertion"))
    # The list scrolls to its end when a turn is added there, and not when a returned dialogue is opened.
    follows = editor.last_action in ("say", "say_as_other", "keep_error", *CALL_ACTIONS) and not editor.before
    ending = editor.dialogue.turns[-1].id if turns and (follows or editor.stored.status is Status.DRAFT) else None
    listing = element(
        "div",
        _system_prompt(editor),
        _starting_rows(editor),
        *(turns or [_first_steps(editor)]),
        *(by_turn[None] if turns else ()),
        css="ab-transcript gd-turns",
        data_follow=ending,
        data_key="turns",
    )
    above = tag("div", _correction_note(editor), notes.last_step_note(editor), notes.brief_note(editor), css="ab-body")
    parts = _toolbar(editor, trail, bool(not_run)), above, listing, _alerts(editor), _composer(editor)
    surface(editor, editor.carrier, element("div", *parts, css="gd-conversation", data_stops=True))


def keep_error_note(editor: Editor) -> Markup:
    problem = editor.problem
    if isinstance(problem, UnconfirmedError):
        return question(editor)
    if not isinstance(problem, CallFailedError):
        return Note(str(problem), "bad").html()
    keep = button("Keep the error", "keep_error", shortcut="Alt+G", title=_KEEPING) if problem.keepable else ""
    return notes.with_controls(Note(str(problem), "bad", "Not changed." if editor.edited_call else "Not added."), keep)


def _toolbar(editor: Editor, trail: Trail, not_run: bool) -> Markup:
    levels = {str(level or ""): level_name(level) for level in (None, *LEVEL_NAMES)}
    level = menu("Level", "level", levels, str(editor.dialogue.level or ""), title=terms.LEVEL)
    has_levels = editor.dialogue.level or not (editor.world and editor.world.service)  # Real tools have no search.
    saved = badge("Change not run", "warning") if not_run else tag("span", "Saved", css="gd-saved")
    state = badge("Not saved", "bad") if editor.unsaved else saved
    finish = "Finish the fix" if editor.is_fix else "Submit"
    to_do = [error for error in editor.checked.errors if _is_to_do(editor, error)]
    faults = [finding for finding in editor.checked.findings if finding not in to_do]
    broken = trail.broken(editor.dialogue)
    ready = editor.dialogue.turns and not (not_run or editor.checked.errors or broken)
    return row(
        level if has_levels else "",
        tool("undo", "Undo", "undo", shortcut="Alt+Z", off=not trail.undo),
        tool("redo", "Redo", "redo", shortcut="Alt+Y", off=not trail.redo),
        element("span", state, tag("span", "Saving…", css="gd-pending"), role="status", css="ab-muted gd-grow"),
        *(notes.findings_badges(editor, faults) if faults or broken or ready else ()),
        button(finish, "submit", shortcut="Alt+S", css="gd-primary" if ready else "", data_key="submit"),
        css="gd-toolbar",
    )


def _system_prompt(editor: Editor) -> Markup:
    if SYSTEM in editor.pad:
        buttons = row(
            button("Use it for this dialogue", "save_prompt", keys="Control+Enter", css="gd-primary"),
            cancel(SYSTEM, TEXT),
        )
        return group(field(editor, SYSTEM, "System prompt", lines=2), buttons, css="ab-body", data_key=SYSTEM)
    prompt = editor.briefing.prompt_for(editor.dialogue)
    if not prompt:
        return Markup()
    summary = tag("summary", tag("b", "The dataset's system prompt: "), clipped(one_line(prompt), _PROMPT_START))
    override = row(button("Override it for this dialogue", "show_prompt"))
    return element("details", summary, tag("div", prompt, css="ab-said"), override, css="gd-prompt", data_key="prompt")


def _starting_rows(editor: Editor) -> Markup:
    if ROWS not in editor.pad:
        return starting_rows_html(editor.dialogue, row(button("Edit the starting rows", "show_rows")))
    rule = "Starting rows, as JSON. Each replaces the environment's rows with the same first field, or else is added."
    return group(
        field(editor, ROWS, "Starting rows", lines=4, placeholder='{"table": [{"field": "value"}]}'),
        tag("div", rule, css="ab-muted"),
        row(
            button("Start from these rows", "save_rows", keys="Control+Enter", css="gd-primary"),
            cancel(ROWS, TEXT),
        ),
        css="ab-body",
        data_key=ROWS,
    )


def _is_to_do(editor: Editor, finding: Finding) -> bool:
    """What every draft has until it is finished. It is no cause for alarm, though an error still blocks submission."""
    return finding.check in _UNFINISHED and editor.stored.status is Status.DRAFT


def _finding(editor: Editor, finding: Finding) -> Markup:
    note, name = finding_note(finding), waiver_field(editor.dialogue, finding)
    is_error = finding.severity is Severity.ERROR
    if _is_to_do(editor, finding) and name not in editor.pad:
        waive = "" if is_error else button("Dismiss", "show", name, css="gd-quiet", title=_WAIVING)
        words = _NEXT_STEPS.get(finding.check, finding.message)
        return tag("div", "To do: ", words, " ", waive, css="ab-muted gd-to-do")
    if is_error:
        again = button("Record the results again", "run_again") if finding.check == "replay" else ""
        return notes.with_controls(note, again)
    if name not in editor.pad:
        is_renewable = finding.check == "outdated" and finding.turn is not None and editor.place
        anew = renewals(editor, finding.turn or 0) if is_renewable else []
        return notes.with_controls(note, *anew, button("Dismiss", "show", name, title=_WAIVING))
    reason = field(editor, name, "Reason for dismissing", placeholder="Why this is fine. The verifier reads it.")
    buttons = (
        button("Dismiss", "waive", name, keys="Enter"),
        cancel(name),
    )
    return group(note.html(), row(reason, *buttons, css="gd-one-line"), css="ab-body", data_key=name)


def _comment_controls(comment: Comment) -> Markup:
    return Markup() if comment.flag else button("Done", "resolve", comment.key)


def _first_steps(editor: Editor) -> Markup:
    must_search = editor.dialogue.level in (2, 3)
    search = "Search for an API on the right, pick the hit," if must_search else "Pick an API on the right"
    then = "type its result" if editor.results_from == "writer" else "run it"
    steps = (
        "Type what the user asks for, below.",
        f"{search} and {then}. Skip this if the assistant should ask, decline or just answer.",
        "Type the assistant's reply, and submit.",
    )
    return tag("ol", *(tag("li", step) for step in steps), css="ab-muted gd-first-steps")


def _correction_note(editor: Editor) -> Markup:
    if correction_of(editor.db, editor.stored.key):
        note = Note("It is not scored until a verifier approves it. The original is kept.", "info", "Correction.")
        return notes.with_controls(note, button("Withdraw it", "withdraw"))
    if editor.stored.status in GOLD_STATUSES:
        words = "Models are scored against it. An edit stops that until it is approved. The original is kept."
        return Note(words, "info", "This is gold.").html()
    if editor.stored.status is Status.CANDIDATE:
        return Note(
            "Edit it to what the assistant should have done. That makes you its author.", "info", "From a log."
        ).html()
    if editor.is_fix:
        return Note("An edit cancels its approvals, and makes you one of its authors.", "info", "Submitted.").html()
    return Markup()


def _alerts(editor: Editor) -> Markup:
    failed = isinstance(editor.problem, CallFailedError | UnconfirmedError) and editor.last_action not in CALL_ACTIONS
    shown_here = not failed and editor.last_action not in CALL_ACTIONS
    return join([notes.alerts(editor, with_problem=shown_here), keep_error_note(editor) if failed else ""])


def _composer(editor: Editor) -> Markup:
    speaker = next_speaker(editor.dialogue, editor.before)
    other = "assistant" if speaker == "user" else "user"
    hint = "What the user says" if speaker == "user" else "What the assistant says, or a call as Name(key='value')"
    has_prompt = SYSTEM in editor.pad or has_own_prompt(editor.dialogue) or editor.briefing.system_prompt
    return group(
        field(editor, TEXT, "Next turn", lines=2, placeholder=hint, aria_keyshortcuts="Alt+T", data_stop=True),
        row(
            button(f"Add as {speaker}", "say", keys="Enter", data_takes=TEXT, css="gd-strong"),
            button(f"Add as {other}", "say_as_other", keys="Control+Enter", data_takes=TEXT),
            button("Stop inserting", "hide", BEFORE, TEXT, keys="Escape", css="gd-quiet") if editor.before else "",
            tag("span", css="gd-grow"),
            "" if has_prompt else button("Add a system prompt", "show_prompt", css="gd-quiet"),
            button("Change the latest reply's kind", "next_kind", shortcut="Alt+K", hidden=True, data_repeats=True),
        ),
        css="ab-body",
        data_key="composer",
    )
