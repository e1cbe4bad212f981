"""What the audience sees, one step at a time: something said, or a call with all that came of it."""

from dataclasses import dataclass, field
from typing import Any

from apibank.core.calls.call import Call
from apibank.core.records import Result
from apibank.core.tools import Tool
from apibank.env.environment import Environment, Execution, Fault
from apibank.env.tables import Change
from apibank.render.elements import Note


@dataclass(frozen=True)
class Said:
    role: str
    text: str
    note: Note | None = None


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
