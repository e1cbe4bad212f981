"""What the audience sees, one step at a time: something said, or a call with all that came of it, and its card."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from markupsafe import Markup, escape

from apibank.core.calls.call import Call
from apibank.core.phrases import clipped, listed
from apibank.core.records import SEARCHER, RecordedCall, Result, Turn
from apibank.core.tools import Tool
from apibank.demo.masking import Masker
from apibank.demo.plain_words import label, month_day, plain, title
from apibank.env.api_cards import found_tools
from apibank.env.environment import Environment, Execution, Fault
from apibank.env.tables import Change
from apibank.render.elements import Note, badge, fields_html, join, table_html, tag, value_html

STYLE = Path(__file__).with_name("cards.css").read_text(encoding="utf-8")

RAN_LIVE = "Ran live"

_SPEAKERS = {"user": "User", "assistant": "Assistant", "system": "Briefing"}
_DECISIONS = {
    "ask": ("The assistant chose to ask", "It asks the user, and does not guess."),
    "decline": ("The assistant chose to decline", "It says no, and changes nothing."),
    "answer": ("The assistant chose to answer", "It has what it needs for its reply."),
    None: ("No tool fits", "The right answer here is to use no tool."),
}
_OTHER_ROWS = 1
_NAMING_COLUMNS = 2
_LONGEST_GIST = 120
_TABLE_HEADER = re.compile("<thead>.*?</thead>", re.DOTALL)
_ENDS_OF_VALUES = re.compile(r"(?:</(?:dd|li|td|div|dl|ul|tr|tbody|table)>)+")


@dataclass(frozen=True)
class NoCall:
    """The decision to call nothing."""

    title: str
    why: str

    @classmethod
    def of(cls, turn: Turn) -> "NoCall":
        heading, why = _DECISIONS[turn.expect]
        missing = [label(name).lower() for name in turn.asks_for]
        return cls(heading, f"{why} Still missing: {listed(missing)}." if missing else why)


@dataclass(frozen=True)
class Said:
    role: str
    text: str
    note: Note | None = None
    decision: NoCall | None = None


@dataclass(frozen=True)
class Called:
    call: Call
    """Without a name if it could not be read."""
    text: str
    """As it was written."""
    result: Result | None
    tool: Tool | None = None
    live: bool = False
    """Whether `result` comes from running it just now."""
    changes: tuple[Change, ...] = ()
    tables: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    """The changed tables, as the call left them."""
    typed: bool = False
    outdated: bool = False
    """Both as in `RecordedCall`."""
    marked: tuple[str, ...] = ()
    """The arguments to point out."""
    before: Result | None = None
    """What it returned before the presenter changed something."""
    note: Note | None = None


Step = Said | Called


def run_live(box: Environment, call: Call, text: str, recorded: Result | None = None) -> tuple[Called, Execution]:
    """Where this machine cannot run the call, the step holds its `recorded` result, and says why."""
    call = call.named(box.tool(call.name).inputs)
    execution = box.execute(call, recorded)
    if execution.fault is Fault.UNAVAILABLE and recorded:
        note = Note(str(execution.result.error), "warning", "It cannot run here.")
        return Called(call, text, recorded, box.tools.get(call.name), note=note), execution
    return just_called(box, call, text, execution), execution


def just_called(box: Environment, call: Call, text: str, execution: Execution) -> Called:
    tables = {change.table: box.table_rows(change.table) for change in execution.changes}
    return Called(call, text, execution.known_result, box.tools.get(call.name), box.live, execution.changes, tables)


def step_html(step: Step, masker: Masker, live: str = RAN_LIVE) -> Markup:
    """`live` labels a call that was run."""
    note = note_html(step.note, masker)
    if isinstance(step, Said):
        return said_html(step.role, masker.text(step.text), note)
    return tag("div", _card(step, masker, live), note, css="demo-step ab-body")


def said_html(role: str, *content: object, speaker: str = "") -> Markup:
    """The words must be masked already."""
    words, *rest = content
    who = tag("div", speaker or _SPEAKERS[role], css="demo-who")
    return tag("div", who, tag("div", words, css="ab-said"), *rest, css=f"demo-step demo-words ab-{role}")


def decision_html(decision: NoCall, masker: Masker) -> Markup:
    head = tag("div", tag("b", decision.title), badge("No tool called"), css="demo-card-title")
    return tag("div", head, tag("p", masker.text(decision.why)), css="ab-call demo-card demo-no-call")


def gist_html(step: Step, masker: Masker) -> Markup:
    """A call or a decision in one line."""
    if isinstance(step, Said):
        return tag("b", step.decision.title if step.decision else "") + tag("span", "No tool called", css="demo-gist")
    if step.result and step.result.error is not None:
        outcome = badge("Error", "bad")
    else:
        changed = listed([label(name) for name in step.tables]) if step.tables else ""
        came_back = _in_a_line(_came_back(step, step.result, masker))
        outcome = escape(f"Changed: {changed}" if changed else came_back if step.result else "No result")
    return tag("b", masker.text(step_title(step))) + tag("span", outcome, css="demo-gist")


def words_to_read(step: Step, masker: Masker) -> int:
    if isinstance(step, Said):
        text = f"{step.text} {step.decision.title}" if step.decision else step.text
        return max(len(text.split()), len(text) // 7)  # Chinese has no spaces.
    changed = [plain(change.after or change.before) for change in step.changes]
    shown = join([step_title(step), _asked(step, masker), _came_back(step, step.result, masker), value_html(changed)])
    return len(shown.replace(Markup("<"), Markup(" <")).striptags().split())


def _in_a_line(html: Markup) -> str:
    named = _TABLE_HEADER.sub("", html).replace("</dt>", ": ")
    return clipped(Markup(_ENDS_OF_VALUES.sub(" · ", named)).striptags().strip(" ·"), _LONGEST_GIST)


def _card(step: Called, masker: Masker, live: str) -> Markup:
    searching, failed = step.call.name == SEARCHER, step.result is not None and step.result.error is not None
    stored = badge("Typed result" if step.typed else "Recorded result") if step.result else Markup()
    source = badge(live, "info") if step.live else stored + badge("May be out of date", "warning") * step.outdated
    head = tag("div", tag("b", masker.text(step_title(step))), source, css="demo-card-title")
    parts = [_part("Looked for" if searching else "Asked", _asked(step, masker))]
    if step.result:
        answer = _came_back(step, step.result, masker)
        if step.before and step.before != step.result:
            answer += _part("Before the change", _came_back(step, step.before, masker), "demo-before")
        parts.append(_part("Found" if searching and not failed else "Came back", answer))
    tables = (
        _part(f"What changed: {label(name)}", _table(rows, [c for c in step.changes if c.table == name], masker))
        for name, rows in step.tables.items()
    )
    body = tag("div", *parts, css="demo-exchange"), *(tag("div", each, css="demo-changed") for each in tables)
    return tag("div", head, *body, _raw(step, masker), css=f"ab-call demo-card{' demo-failed' * failed}")


def step_title(step: Called) -> str:
    if step.call.name == SEARCHER:
        return "Search for a tool"
    return title(step.call.name, step.tool.description if step.tool else "") or "A request that cannot be read"


def _part(heading: str, content: Markup, css: str = "") -> Markup:
    return tag("div", tag("div", heading, css="demo-who"), content, css=css)


def _asked(step: Called, masker: Masker) -> Markup:
    arguments = {f"value {place}": value for place, value in enumerate(step.call.positional, 1)} | step.call.arguments
    arguments, marked = masker.value(arguments), [label(name) for name in step.marked]
    for name, parameter in (step.tool.inputs if step.tool else {}).items():
        if parameter.format == "month-day" and name in arguments:
            arguments[name] = month_day(str(arguments[name]))
    if step.call.name == SEARCHER and len(arguments) == 1 and not marked:
        return value_html(*arguments.values())
    return fields_html(plain(arguments), marked) or tag("span", "No details", css="ab-muted")


def _came_back(step: Called, result: Result | None, masker: Masker) -> Markup:
    if result is None:
        return Markup()
    if result.error is not None:
        return tag("div", badge("Error", "bad"), " ", value_html(plain(masker.text(result.error))))
    if found := found_tools(RecordedCall.of(step.call, result)):
        *helpers, match = (masker.text(title(each.name, each.description)) for each in found)
        return tag("div", tag("b", match)) + join(tag("div", f"and: {each}", css="ab-muted") for each in helpers)
    output = result.output
    if output in ("success", {"status": "success"}):
        return badge("✓ Done", "good")
    if not isinstance(output, dict) and step.tool and len(step.tool.outputs) == 1:
        output = dict.fromkeys(step.tool.outputs, output)
    output = plain(masker.value(output))
    if isinstance(output, dict) and len(output) == 1 and isinstance(only := next(iter(output.values())), list | dict):
        output = only or output  # A list needs the room more than its name.
    return tag("div", value_html(output), css="demo-answer")


def _table(rows: list[dict[str, Any]], changes: list[Change], masker: Masker) -> Markup:
    """The changed rows, after one of the others: by choice one that starts alike, such as the same user's."""
    touched = [change.after or change.before or {} for change in changes]
    columns = _columns(changes)
    others = [row for row in rows if row not in touched]
    shown = sorted(others, key=lambda row: all(row.get(key) == touched[0][key] for key in columns[:1]))[-_OTHER_ROWS:]

    def cells(row: dict[str, Any]) -> list[Markup]:
        return [value_html(plain(masker.value(row.get(column), masker.is_secret(column))), 1) for column in columns]

    def line(values: Iterable[Markup], mark: object = "") -> list[object]:
        """A narrow card has no room for the header, so each value carries its name."""
        named = Markup('<div data-name="{}">{}</div>')
        return [*map(named.format, map(label, columns), values), mark]

    lines = [line(cells(row)) for row in shown]
    for change in changes:
        before, after = change.before, change.after
        if before is None:
            lines.append(line(cells(after or {}), badge("New", "good")))
        elif after is None:
            lines.append(line((tag("s", cell) for cell in cells(before)), badge("Removed", "bad")))
        else:
            both = zip(columns, cells(before), cells(after), strict=True)
            values = (
                new if before.get(key) == after.get(key) else tag("s", old) + tag("b", new) for key, old, new in both
            )
            lines.append(line(values, badge("Changed", "warning")))
    rest = len(others) - len(shown)
    return table_html([*map(label, columns), tag("small", f"{rest:,} more") if rest else ""], lines)


def _columns(changes: list[Change]) -> list[str]:
    """Those that differ, and the first few, which tell one row from another."""
    columns = dict.fromkeys(column for change in changes for column in change.after or change.before or {})
    return [
        column
        for at, column in enumerate(columns)
        if at < _NAMING_COLUMNS
        or any(
            not (each.before and each.after) or each.before.get(column) != each.after.get(column) for each in changes
        )
    ]


def _raw(step: Called, masker: Masker) -> Markup:
    data = {
        "api": step.call.name,
        "arguments": step.call.arguments,
        **({"result": step.result.model_dump(exclude_defaults=True)} if step.result else {}),
        **({"changes": [vars(change) for change in step.changes]} if step.changes else {}),
    }
    # A secret too short to find in the text as written is safe only in its field.
    exposed = any(masker.is_secret(name) and masker.text(str(v)) == str(v) for name, v in step.call.arguments.items())
    written = "" if exposed else f"{masker.text(step.text)}\n\n"
    raw = written + json.dumps(masker.value(data), indent=2, ensure_ascii=False)
    return tag("details", tag("summary", "Raw data"), tag("div", raw, css="ab-raw"))


def note_html(note: Note | None, masker: Masker) -> Markup:
    return Note(masker.text(note.text), note.tone, note.label).html() if note else Markup()
