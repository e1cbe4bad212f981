"""One turn on the Write page, with what can be done to it."""

from markupsafe import Markup

from apibank.annotate.editing import calls_are_text, has_own_prompt
from apibank.annotate.marking import end_of_move
from apibank.annotate.marks import may_swap, proposed_kind
from apibank.annotate.saving import Trail
from apibank.core.records import Turn
from apibank.core.turns import written_text
from apibank.env.replay import is_set_in
from apibank.render.dialogue import KIND_WORDS, case_html, result_html
from apibank.render.elements import Note, badge, tag
from apibank.ui.annotate import notes
from apibank.ui.annotate.editor import Editor
from apibank.ui.kit import terms
from apibank.ui.kit.surface import button, cancel, datalist, field, group, row, tool, true_or_false

_KINDS = {"ask": "Asks", "decline": "Declines", "answer": "Answers", None: "Not tested"}


def editable_turn(editor: Editor, turn: Turn, index: int, below: list[Markup], trail: Trail) -> Markup:
    if f"edit.{turn.id}" in editor.pad:
        return _text_editor(editor, turn, index, below)
    if turn.role == "assistant":
        below = [*_kind_controls(editor, turn, index), *below]
    if turn.role == "system" and not index and editor.briefing.system_prompt:
        below = [tag("div", "In place of the dataset's prompt. Delete it to use that again.", css="ab-muted"), *below]
    below = [*_order_controls(editor, turn, index), *below]
    if turn.id in editor.twins:
        below.append(_twins_note(editor, turn))
    if f"instead.{turn.id}" in editor.pad:
        below.append(_reply_editor(editor, turn, index))
    for position, former in trail.changed.get(turn.id, {}).items():
        is_broken = index in trail.broken(editor.dialogue)
        accept = button("Keep the error" if is_broken else "OK", "accept_change", turn.id)
        label = row(tag("b", "The result changed."), tag("span", "It was:", css="gd-grow"), accept)
        was = result_html(former, turn.calls[position].name)
        below = [tag("div", label, was, css=f"ab-note ab-{'bad' if is_broken else 'warning'} gd-was"), *below]
    errata, others = any(call.erratum for call in turn.calls), any(call.alternatives for call in turn.calls)
    if dropped := " and ".join(["the erratum"] * errata + ["the other answers"] * others):
        below = [row(button(f"Drop {dropped}", "drop_alternatives", turn.id, css="gd-quiet")), *below]
    is_open = editor.edited_call is not None and editor.edited_call[0] == turn.id
    return notes.turn_with_tools(turn, index, below, _tools(editor, turn, index), css="gd-open" if is_open else "")


def _tools(editor: Editor, turn: Turn, index: int) -> list[Markup]:
    name = f"turn {index + 1}"
    if turn.role != "api" or calls_are_text(editor.dialogue, editor.world):
        edits = [tool("edit", f"Edit {name}", "show", f"edit.{turn.id}", written_text(turn), keys="Enter")]
    elif not is_set_in(editor.dialogue, editor.world):
        edits = []
    else:
        labels = [f"Edit {name}"] if len(turn.calls) == 1 else [f"Edit {call.name} in {name}" for call in turn.calls]
        edits = [tool("edit", label, "edit_call", turn.id, at, keys="Enter") for at, label in enumerate(labels)]
    is_last, first = index == len(editor.dialogue.turns) - 1, int(has_own_prompt(editor.dialogue))
    delete = tool("delete", f"Delete {name}", "delete", turn.id, keys="Alt+Backspace Alt+Delete")
    if index < first:
        return [*edits, delete]
    return [
        *edits,
        *_case_tools(editor, turn, index),
        tool("add_row_above", f"Insert before {name}", "insert", turn.id, keys="Alt+I"),
        tool("arrow_upward", f"Move {name} up", "move", turn.id, -1, keys="Alt+ArrowUp", off=index == first),
        tool("arrow_downward", f"Move {name} down", "move", turn.id, 1, keys="Alt+ArrowDown", off=is_last),
        delete,
    ]


def _case_tools(editor: Editor, turn: Turn, index: int) -> list[Markup]:
    name, above = f"turn {index + 1}", editor.dialogue.turns[index - 1].calls if index else ()
    if turn.role == "assistant":
        return [tool("rule", f"Change the kind of case in {name}", "next_kind", turn.id, keys="Alt+K")]
    if not turn.calls:
        return []
    tools = [
        tool("contact_support", f"Reply instead of calling in {name}", "show", f"instead.{turn.id}", keys="Alt+Q"),
        tool("call_split", f"Make harder variants of {name}", "twins", turn.id, keys="Alt+W"),
    ]
    if above and not turn.sequence:
        tools.append(tool("merge", f"Make {name} parallel with the call above", "join", turn.id, keys="Alt+P"))
    if len(above) == len(turn.calls) == 1:
        tools.append(
            tool("swap_vert", f"Accept {name} before the call above too", "either_order", turn.id, True, keys="Alt+O")
        )
    return tools


def _text_editor(editor: Editor, turn: Turn, index: int, below: list[Markup]) -> Markup:
    name, other = f"edit.{turn.id}", "assistant" if turn.role == "user" else "user"
    buttons = row(
        button("Save", "save_text", turn.id, keys="Enter", css="gd-primary"),
        button(f"Save as {other}", "save_text", turn.id, other) if turn.role in ("user", "assistant") else "",
        cancel(name, f"turn.{turn.id}"),
    )
    hint = f"The assistant's reply: it {KIND_WORDS[turn.expect]}" if turn.expect else None
    text = field(editor, name, f"Text of turn {index + 1}", lines=2, placeholder=hint)
    speaker = row(tag("span", f"Turn {index + 1}, {turn.role}", css="ab-muted"), case_html(turn))
    return group(speaker, text, buttons, *below, css="ab-body", data_key=name)


def _reply_editor(editor: Editor, turn: Turn, index: int) -> Markup:
    name, last = f"instead.{turn.id}", end_of_move(editor.dialogue, index)
    replaced = f"turns {index + 1} to {last}" if last > index + 1 else "the call"
    hint = "What the assistant should ask or say, instead of calling"
    buttons = row(
        button(f"Replace {replaced}", "reply_instead", turn.id, keys="Enter", css="gd-primary"),
        cancel(name, f"turn.{turn.id}"),
    )
    text = field(editor, name, f"Reply in place of turn {index + 1}", lines=2, placeholder=hint)
    return group(text, buttons, css="ab-body", data_key=name)


def _kind_controls(editor: Editor, turn: Turn, index: int) -> list[Markup]:
    if turn.expect is None:
        kind = proposed_kind(editor.dialogue, index)
        return (
            [row(button(f"Test that a model {KIND_WORDS[kind]} here", "kind", turn.id, kind, css="gd-chip"))]
            if kind
            else []
        )
    kinds = [
        button(caption, "kind", turn.id, kind, aria_pressed=true_or_false(kind == turn.expect))
        for kind, caption in _KINDS.items()
    ]
    label = tag("span", terms.term("Test case", terms.CASE), css="ab-muted")
    choice = row(label, tag("span", *kinds, css="gd-segments"), tag("kbd", "Alt+K"), css="gd-marks")
    return [choice, _asks_for(editor, turn)] if turn.expect == "ask" else [choice]


def _asks_for(editor: Editor, turn: Turn) -> Markup:
    name = f"asks.{turn.id}"
    chosen = [
        button(
            f"{each} ✕",
            "asks_for",
            turn.id,
            [other for other in turn.asks_for if other != each],
            css="gd-chip",
            aria_label=f"Do not ask for {each}",
        )
        for each in turn.asks_for
    ]
    listed = tag("span", "It asks for" if chosen else "Any question counts", css="ab-muted"), *chosen
    if name not in editor.pad:
        return row(*listed, button("Add a parameter", "show", name, css="gd-quiet"), css="gd-marks")
    paths = sorted({path for api in editor.environment.tools.values() for path in api.paths})
    adding = row(
        field(editor, name, "Parameter that it asks for", list=f"list {name}"),
        datalist(name, paths),
        button("Add", "ask_for", turn.id, keys="Enter"),
        cancel(name, f"turn.{turn.id}"),
        css="gd-one-line",
    )
    return group(row(*listed, css="gd-marks"), adding, css="ab-body", data_key=name)


def _order_controls(editor: Editor, turn: Turn, index: int) -> list[Markup]:
    controls = []
    if len(turn.calls) > 1:
        orders = (("Any order", True), ("This order", False))
        buttons = [
            button(words, "parallel", turn.id, each, aria_pressed=true_or_false(each == turn.parallel))
            for words, each in orders
        ]
        split = "" if turn.sequence else button("Split into turns", "split", turn.id, css="gd-quiet")
        controls.append(row(tag("span", *buttons, css="gd-segments"), split, css="gd-marks"))
    if index and may_swap(editor.dialogue.turns[index - 1], turn):
        undo = button("Only in this order", "either_order", turn.id, False, css="gd-quiet")
        controls.append(row(badge(f"Fine before turn {index} too", "info"), undo, css="gd-marks"))
    return controls


def _twins_note(editor: Editor, turn: Turn) -> Markup:
    links = (
        button(f"{twin.dialogue.id}: it {KIND_WORDS[kind]}", "go_to", twin.key)
        for twin in editor.twins[turn.id]
        if (kind := twin.dialogue.turns[-1].expect)
    )
    return notes.with_controls(Note(terms.VARIANTS, "good", "Variants to finish."), row(*links))
