"""A dialogue as a readable conversation, with the APIs that it describes."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from markupsafe import Markup
from pydantic_core import to_json

from apibank.core.calls.call import Call
from apibank.core.json_values import as_object
from apibank.core.phrases import plural
from apibank.core.records import (
    LONG_RESULT,
    OPTIONAL,
    REPAIRS,
    SEARCHER,
    Dialogue,
    Erratum,
    RecordedCall,
    ReplyKind,
    Result,
    Turn,
)
from apibank.core.tools import Tool
from apibank.env.api_cards import found_tools
from apibank.env.tables import Change
from apibank.render.elements import Note, badge, fields_html, join, table_html, tag, value_html
from apibank.render.long_results import long_result_html

_SPEAKERS = {"system": "System", "user": "User", "assistant": "Assistant", "api": "API"}
KIND_WORDS: dict[ReplyKind, str] = {"ask": "asks", "decline": "declines", "answer": "answers without a tool"}
_FOLD_ABOVE = 700
"""Characters of output. A longer result starts folded, so that the conversation stays in view."""

Notes = Mapping[int | None, Sequence[Note | Markup]]
"""What to show under each turn, by index. Under None, what follows the last turn."""


def allowed_values(allowed: Mapping[str, Any]) -> dict[str, Markup]:
    """By parameter, as "a or b or left out"."""
    return {name: _options(each if isinstance(each, list) else [each]) for name, each in allowed.items()}


def _options(options: Sequence[Any]) -> Markup:
    shown = [_option(each) for each in options if each != OPTIONAL]
    shown += [tag("i", "left out", css="ab-muted")] * (OPTIONAL in options or not options)
    return tag("div", tag("span", "or", css="ab-muted").join(shown), css="ab-options")


def _option(value: Any) -> Markup:
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        return tag("ul", join(tag("li", _option(item)) for item in value), css="ab-list")
    return value_html(allowed_values(value) if isinstance(value, dict) else value)


def transcript_html(
    dialogue: Dialogue, *, notes: Notes | None = None, as_written: bool = False, start: int = 0, stop: int | None = None
) -> Markup:
    """The turns `[start:stop]`. `as_written` adds each call's own text, and unfolds its result."""
    notes = notes or {}
    turns = [
        turn_html(turn, index, notes=notes.get(index, ()), as_written=as_written)
        for index, turn in enumerate(dialogue.turns[start:stop], start)
    ]
    return around_turns(dialogue, turns, notes)


def around_turns(dialogue: Dialogue, turns: Sequence[Markup], notes: Notes) -> Markup:
    """A transcript of turns that are drawn already."""
    return tag("div", preface_html(dialogue), *turns, _notes(notes.get(None, ())), css="ab-transcript")


def turns_to_judge(dialogue: Dialogue, notes: Notes) -> list[Markup]:
    """Each call is only its own text, with its result unfolded and the schema that was known by then folded."""
    tools, turns = {tool.name: tool for tool in dialogue.schemas}, []
    for index, turn in enumerate(dialogue.turns):
        turns.append(_turn(turn, index, notes.get(index, ()), lambda call: _call_to_judge(call, tools.get(call.name))))
        tools.update({tool.name: tool for call in turn.calls for tool in found_tools(call)})
    return turns


def preface_html(dialogue: Dialogue) -> Markup:
    """What stands above the turns."""
    time = tag("div", "Takes place at ", tag("b", dialogue.time), css="ab-muted") if dialogue.time else ""
    doubt = dialogue.meta.get("ambiguous")  # What a conversion had to guess.
    guessed = Note(doubt, "warning", "Ambiguous:").html() if isinstance(doubt, str) else ""
    empty = "" if dialogue.turns else tag("div", "This dialogue has no turns.", css="ab-muted")
    return join([time, starting_rows_html(dialogue), guessed, _repairs(dialogue), empty])


def _repairs(dialogue: Dialogue) -> Markup:
    if not (repairs := dialogue.meta.get(REPAIRS)):
        return Markup()
    return tag("details", tag("summary", badge("Syntax repaired", "info")), value_html(repairs), css="ab-muted")


def starting_rows_html(dialogue: Dialogue, *controls: Markup) -> Markup:
    """Folded."""
    if not (tables := dialogue.starting_rows):
        return Markup()
    counts = ", ".join(f"{table} ({len(rows)})" for table, rows in tables.items())
    summary = tag("summary", tag("b", "Its own starting rows: "), counts)
    return tag("details", summary, value_html(tables), *controls, css="ab-muted")


def turn_html(turn: Turn, index: int, *, notes: Sequence[Note | Markup] = (), as_written: bool = False) -> Markup:
    return _turn(turn, index, notes, lambda call: _recorded_call(call, as_written))


def _turn(turn: Turn, index: int, notes: Sequence[Note | Markup], card: Callable[[RecordedCall], Markup]) -> Markup:
    if turn.role != "api":
        body = _said(turn) + case_html(turn)
    elif turn.calls:
        body = join([terms_html(turn), *map(card, turn.calls)])
    else:
        body = tag("div", "The right answer is not to call any API.", css="ab-said ab-muted")
    speaker = tag("div", tag("span", index + 1, css="ab-number"), _SPEAKERS[turn.role], css="ab-speaker")
    return tag("div", speaker, tag("div", body, _notes(notes), css="ab-body"), css=f"ab-turn ab-{turn.role}")


def _said(turn: Turn) -> Markup:
    said = tag("div", turn.text, css="ab-said")
    if turn.role == "system" and len(turn.text) > _FOLD_ABOVE:
        return tag("details", tag("summary", f"A system prompt of {len(turn.text):,} characters"), said)
    return said


def case_html(turn: Turn) -> Markup:
    """What a model has to do in this reply's place, if it is a case."""
    if turn.expect is None:
        return Markup()
    wanted = f" for {', '.join(turn.asks_for)}" if turn.asks_for else ""
    return tag("div", badge(f"Test case: {KIND_WORDS[turn.expect]}{wanted}", "info"), css="ab-case-mark")


def terms_html(turn: Turn) -> Markup:
    """Whether the order of a turn's calls counts, and whether their arguments do."""
    several = len(turn.calls) > 1
    order = "in any order" if several and turn.parallel else "in this order" if several and turn.sequence else ""
    terms = ", ".join(filter(None, (order, "names only" * turn.names_only)))
    return tag("div", f"{terms.capitalize()}:", css="ab-muted") if terms else Markup()


def gold_html(recorded: RecordedCall, *, marked: Collection[str] = ()) -> Markup:
    """With every value that it allows."""
    card = call_html(_with_allowed(recorded), recorded.result, marked=marked)
    return card + result_marks(recorded) + _erratum(recorded.erratum)


def result_marks(recorded: RecordedCall) -> Markup:
    """Why its result may not be what the tool would give."""
    marks = [badge("Typed result", "info")] * recorded.typed + [
        badge("May be out of date", "warning")
    ] * recorded.outdated
    return tag("div", Markup(" ").join(marks), css="ab-case-mark") if marks else Markup()


def _erratum(erratum: Erratum | None) -> Markup:
    if erratum is None:
        return Markup()
    parts = [tag("div", tag("b", f"Erratum, model-labelled: {erratum.kind}."), " ", erratum.reason)]
    if erratum.set_aside:
        parts.append(tag("div", "This call is left out of every score."))
    if erratum.instead:
        parts += [tag("div", "Right instead:"), call_html(erratum.instead, erratum.result)]
    for name, wanted in erratum.any_value.items():
        parts.append(tag("div", f"Any {name} is right", f" that holds “{wanted}”." if wanted else "."))
    if erratum.also:
        parts += [tag("div", "Also right:"), *map(call_html, erratum.also)]
    return tag("div", *parts, css="ab-note ab-info ab-body")


def call_html(call: Call, result: Result | None = None, *, marked: Collection[str] = ()) -> Markup:
    """A call as a card: the API, its arguments with those in `marked` highlighted, and what came back."""
    return _card(_request(call, marked), call.name, result)


def result_html(result: Result, api: str = "", *, whole: bool = False) -> Markup:
    if result.error is not None:
        return tag("div", badge("Error", "bad"), tag("div", value_html(result.error)), css="ab-result")
    written = to_json(result.output, inf_nan_mode="null", fallback=str)
    is_long = len(written) > LONG_RESULT
    shown = long_result_html(result.output, written) if is_long else value_html(result.output)
    if api == SEARCHER and (found := result.found_apis()):
        also = f" (and {', '.join(found[:-1])})" if found[:-1] else ""
        shown = tag("details", tag("summary", tag("b", found[-1]), also), shown)
    elif is_long:
        shown = tag("details", tag("summary", f"A long result ({len(written) / 1000:,.0f} KB)"), shown)
    elif not whole and len(text := str(result.output)) > _FOLD_ABOVE:
        shown = tag("details", tag("summary", f"A long result ({len(text):,} characters)"), shown)
    return tag("div", badge("Found" if api == SEARCHER else "Result", "good"), tag("div", shown), css="ab-result")


def changes_html(changes: Iterable[Change]) -> Markup:
    """What calls did to the tables: the rows added and removed, and in an updated row the old values."""
    return join(tag("div", *_change(change), css="ab-change") for change in changes)


def _change(change: Change) -> tuple[Markup, Markup]:
    before, after = change.before, change.after
    if before is None or after is None:
        label = badge(f"Added to {change.table}", "info") if after else badge(f"Removed from {change.table}", "warning")
        return label, fields_html(after or before or {})
    altered = [key for key in after if after[key] != before.get(key)]
    was = join(tag("div", f"{key} was ", value_html(before.get(key)), css="ab-muted") for key in altered)
    return badge(f"Changed in {change.table}", "info"), fields_html(after, altered) + was


def _recorded_call(recorded: RecordedCall, as_written: bool) -> Markup:
    read = _request(_with_allowed(recorded)) if recorded.name else ""
    written = tag("div", recorded.text, css="ab-raw") if as_written or not read else ""
    return _recorded_card(recorded, join([read, written]), whole=as_written)


def _call_to_judge(recorded: RecordedCall, tool: Tool | None) -> Markup:
    request = _request(_with_allowed(recorded)) if recorded.allowed else tag("div", recorded.text, css="ab-raw")
    if tool:
        summary = tag("summary", f"This API takes {', '.join(tool.inputs) or 'nothing'}")
        request += tag("details", summary, _schema(tool), css="ab-offered")
    return _recorded_card(recorded, request, whole=True)


def _recorded_card(recorded: RecordedCall, request: Markup, *, whole: bool) -> Markup:
    card = _card(request, recorded.name, recorded.result, whole=whole) + result_marks(recorded)
    card += _erratum(recorded.erratum)
    if not recorded.alternatives:
        return card
    summary = tag("summary", plural(len(recorded.alternatives), "other accepted answer"))
    return card + tag("details", summary, *map(call_html, recorded.alternatives), css="ab-muted")


def _with_allowed(recorded: RecordedCall) -> Call:
    return Call(recorded.name, recorded.arguments | allowed_values(recorded.allowed), recorded.positional)


def _request(call: Call, marked: Collection[str] = ()) -> Markup:
    arguments = {f"#{place}": value for place, value in enumerate(call.positional, 1)} | call.arguments
    return tag("div", call.name, css="ab-name") + fields_html(arguments, marked)


def _card(request: Markup, api: str, result: Result | None, *, whole: bool = False) -> Markup:
    outcome = result_html(result, api, whole=whole) if result else ""
    return tag("div", tag("div", request, css="ab-request"), outcome, css="ab-call")


def _notes(notes: Sequence[Note | Markup]) -> Markup:
    return join(note.html() if isinstance(note, Note) else note for note in notes)


def offered_html(schemas: Sequence[Tool]) -> Markup:
    """Folded, since it is often longer than the dialogue."""
    if not schemas:
        return Markup()
    return tag("details", tag("summary", "APIs on offer at the start"), *map(_schema, schemas), css="ab-offered")


def _schema(schema: Tool) -> Markup:
    says_which = "required" in schema.parameters
    rows = [
        _row("May take" if says_which and not each.required else "Takes", name, each.schema or each.written)
        for name, each in schema.inputs.items()
    ]
    rows += [_row("Gives", name, field) for name, field in schema.outputs.items()]
    table = table_html(("", "Name", "Type", "Meaning"), rows) if rows else ""
    return tag("div", tag("div", schema.name, css="ab-name"), tag("div", schema.description, css="ab-text"), table)


def _row(use: str, name: str, field: Any) -> tuple[object, ...]:
    """In generated data a field may be a bare description, or anything else."""
    described = as_object(field)
    kind, choices = described.get("type", ""), described.get("enum")
    meaning = described.get("description", "") if described.keys() & {"type", "description"} else field
    return (
        use,
        tag("span", name, css="ab-raw"),
        " or ".join(map(str, kind)) if isinstance(kind, list) else kind,
        tag("div", *(value_html(part) for part in (meaning, choices) if part)),
    )
