"""The left side of the Write page: the toolbar, the turns with their controls, and the composer."""

from functools import partial

from markupsafe import Markup

from apibank.annotate.editing import CallFailedError, calls_are_text, next_speaker
from apibank.annotate.saving import Trail, trail_of
from apibank.core.records import GOLD_STATUSES, LEVEL_NAMES, Finding, Severity, Status, Turn
from apibank.core.turns import index_of, written_text
from apibank.render.dialogue import result_html
from apibank.render.elements import Note, badge, join, tag
from apibank.store.reviews import Comment, correction_of
from apibank.ui.annotate import notes
from apibank.ui.annotate.editor import BEFORE, TEXT, Editor, waiver_field
from apibank.ui.kit.findings import finding_note
from apibank.ui.kit.surface import button, element, field, group, row, surface, tool

CALL_ACTIONS = ("find", "pick", "run", "toolkit")
"""Their refusals are shown beside the form."""

_UNFINISHED = ("no-call", "no-closing-reply", "level")


def conversation(editor: Editor) -> None:
    by_turn = notes.turn_notes(editor, partial(_finding, editor), _comment_controls)
    trail = trail_of(editor.db, editor.stored.key)
    turns = [_turn(editor, turn, index, by_turn[index], trail) for index, turn in enumerate(editor.dialogue.turns)]
    if editor.before:
        turns.insert(index_of(editor.dialogue, editor.before), tag("div", "New turns go here", css="gd-insertion"))
    # The list scrolls to its end when a turn is added there, and not when a returned dialogue is opened.
    follows = editor.last_action in ("say", "say_as_other", "keep_error", *CALL_ACTIONS) and not editor.before
    ending = editor.dialogue.turns[-1].id if turns and (follows or editor.stored.status is Status.DRAFT) else None
    listing = element(
        "div",
        *(turns or [_first_steps(editor)]),
        *(by_turn[None] if turns else ()),
        css="ab-transcript gd-turns",
        data_follow=ending,
        data_key="turns",
    )
    above = tag("div", _correction_note(editor), notes.last_step_note(editor), notes.brief_note(editor), css="ab-body")
    parts = _toolbar(editor, trail), above, listing, _alerts(editor), _composer(editor)
    surface(editor, editor.carrier, element("div", *parts, css="gd-conversation", data_stops=True))


def keep_error_note(editor: Editor) -> Markup:
    problem = editor.problem
    if not isinstance(problem, CallFailedError):
        return Note(str(problem), "bad").html()
    keep = button("Keep the error as gold", "keep_error", shortcut="Alt+G") if problem.keepable else ""
    return notes.with_controls(Note(str(problem), "bad", "Not added."), keep)


def _toolbar(editor: Editor, trail: Trail) -> Markup:
    levels = [
        button(
            level,
            "level",
            level,
            aria_label=f"Level {level}",
            title=name,
            aria_pressed=_on(level == editor.dialogue.level),
        )
        for level, name in LEVEL_NAMES.items()
    ]
    state = badge("Not saved", "bad") if editor.unsaved else tag("span", "Saved", css="gd-saved")
    finish = "Finish the fix" if editor.is_fix else "Submit"
    to_do = [error for error in editor.checked.errors if _is_to_do(editor, error)]
    faults = [finding for finding in editor.checked.findings if finding not in to_do]
    ready = editor.dialogue.turns and not editor.checked.errors and not trail.broken(editor.dialogue)
    return row(
        tag("span", "Level", css="ab-muted"),
        tag("span", *levels, css="gd-segments"),
        tool("undo", "Undo", "undo", shortcut="Alt+Z", off=not trail.undo),
        tool("redo", "Redo", "redo", shortcut="Alt+Y", off=not trail.redo),
        element("span", state, tag("span", "Saving…", css="gd-pending"), role="status", css="ab-muted gd-grow"),
        *(notes.findings_badges(editor, faults) if faults or ready else ()),
        button(finish, "submit", shortcut="Alt+S", css="gd-primary" if ready else "", data_key="submit"),
    )


def _on(pressed: bool) -> str:
    return "true" if pressed else "false"


def _turn(editor: Editor, turn: Turn, index: int, below: list[Markup], trail: Trail) -> Markup:
    if f"edit.{turn.id}" in editor.pad:
        return _text_editor(editor, turn, index, below)
    for position, former in trail.changed.get(turn.id, {}).items():
        is_broken = index in trail.broken(editor.dialogue)
        accept = button("Keep the error as gold" if is_broken else "OK", "accept_change", turn.id)
        label = row(tag("b", "The result changed."), tag("span", "It was:", css="gd-grow"), accept)
        was = result_html(former, turn.calls[position].name)
        below = [tag("div", label, was, css=f"ab-note ab-{'bad' if is_broken else 'warning'} gd-was"), *below]
    if any(call.alternatives for call in turn.calls):
        below = [row(button("Drop the other answers", "drop_alternatives", turn.id, css="gd-quiet")), *below]
    is_open = editor.edited_call is not None and editor.edited_call[0] == turn.id
    return notes.turn_with_tools(turn, index, below, _tools(editor, turn, index), css="gd-open" if is_open else "")


def _tools(editor: Editor, turn: Turn, index: int) -> list[Markup]:
    name = f"turn {index + 1}"
    if turn.role != "api" or calls_are_text(editor.environment):
        edits = [tool("edit", f"Edit {name}", "show", f"edit.{turn.id}", written_text(turn), keys="Enter")]
    elif editor.place is None:
        edits = []
    else:
        labels = [f"Edit {name}"] if len(turn.calls) == 1 else [f"Edit {call.name} in {name}" for call in turn.calls]
        edits = [tool("edit", label, "edit_call", turn.id, at, keys="Enter") for at, label in enumerate(labels)]
    is_last = index == len(editor.dialogue.turns) - 1
    return [
        *edits,
        tool("add_row_above", f"Insert before {name}", "insert", turn.id, keys="Alt+I"),
        tool("arrow_upward", f"Move {name} up", "move", turn.id, -1, keys="Alt+ArrowUp", off=index == 0),
        tool("arrow_downward", f"Move {name} down", "move", turn.id, 1, keys="Alt+ArrowDown", off=is_last),
        tool("delete", f"Delete {name}", "delete", turn.id, keys="Alt+Backspace Alt+Delete"),
    ]


def _text_editor(editor: Editor, turn: Turn, index: int, below: list[Markup]) -> Markup:
    name, other = f"edit.{turn.id}", "assistant" if turn.role == "user" else "user"
    buttons = row(
        button("Save", "save_text", turn.id, keys="Enter", css="gd-primary"),
        button(f"Save as {other}", "save_text", turn.id, other) if turn.role != "api" else "",
        button("Cancel", "hide", name, f"turn.{turn.id}", keys="Escape", css="gd-quiet"),
    )
    return group(
        field(editor, name, f"Text of turn {index + 1}", lines=2), buttons, *below, css="ab-body", data_key=name
    )


def _is_to_do(editor: Editor, finding: Finding) -> bool:
    """What every draft has until it is finished. It is no cause for alarm, though an error still blocks submission."""
    return finding.check in _UNFINISHED and editor.stored.status is Status.DRAFT


def _finding(editor: Editor, finding: Finding) -> Markup:
    note, name = finding_note(finding), waiver_field(editor.dialogue, finding)
    is_error = finding.severity is Severity.ERROR
    if _is_to_do(editor, finding) and name not in editor.pad:
        waive = "" if is_error else button("Waive", "show", name, css="gd-quiet")
        return tag("div", "To do: ", finding.message, " ", waive, css="ab-muted gd-to-do")
    if is_error:
        again = button("Record the results again", "run_again") if finding.check == "replay" else ""
        return notes.with_controls(note, again)
    if name not in editor.pad:
        return notes.with_controls(note, button("Waive", "show", name))
    reason = field(editor, name, "Reason for waiving", placeholder="Why this is fine. The verifier reads it.")
    buttons = (
        button("Waive", "waive", name, keys="Enter"),
        button("Cancel", "hide", name, keys="Escape", css="gd-quiet"),
    )
    return group(note.html(), row(reason, *buttons, css="gd-one-line"), css="ab-body", data_key=name)


def _comment_controls(comment: Comment) -> Markup:
    return Markup() if comment.flag else button("Done", "resolve", comment.key)


def _first_steps(editor: Editor) -> Markup:
    search = (
        "Pick an API on the right" if editor.dialogue.level == 1 else "Search for an API on the right, pick the hit,"
    )
    steps = ("Type what the user asks for, below.", f"{search} and run it.", "Type the assistant's reply, and submit.")
    return tag("ol", *(tag("li", step) for step in steps), css="ab-muted gd-first-steps")


def _correction_note(editor: Editor) -> Markup:
    if correction_of(editor.db, editor.stored.key):
        note = Note("Out of scoring until a verifier approves it. The original is kept.", "info", "Correction.")
        return notes.with_controls(note, button("Withdraw it", "withdraw"))
    if editor.stored.status in GOLD_STATUSES:
        words = (
            "An edit makes a correction, which is out of scoring until a verifier approves it. The original is kept."
        )
        return Note(words, "info", "This is gold.").html()
    if editor.is_fix:
        return Note("An edit voids its approvals, and makes you one of its authors.", "info", "Submitted.").html()
    return Markup()


def _alerts(editor: Editor) -> Markup:
    failed = isinstance(editor.problem, CallFailedError) and editor.last_action not in CALL_ACTIONS
    shown_here = not failed and editor.last_action not in CALL_ACTIONS
    return join([notes.alerts(editor, with_problem=shown_here), keep_error_note(editor) if failed else ""])


def _composer(editor: Editor) -> Markup:
    speaker = next_speaker(editor.dialogue, editor.before)
    other = "assistant" if speaker == "user" else "user"
    hint = "What the user says" if speaker == "user" else "What the assistant says, or a call as Name(key='value')"
    return group(
        field(editor, TEXT, "Next turn", lines=2, placeholder=hint, aria_keyshortcuts="Alt+T", data_stop=True),
        row(
            button(f"Add as {speaker}", "say", keys="Enter", data_takes=TEXT, css="gd-strong"),
            button(f"Add as {other}", "say_as_other", keys="Control+Enter", data_takes=TEXT),
            button("Stop inserting", "hide", BEFORE, TEXT, keys="Escape", css="gd-quiet") if editor.before else "",
        ),
        css="ab-body",
        data_key="composer",
    )
