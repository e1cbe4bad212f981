"""What the audience sees, one step at a time: something said, or a call with all that came of it."""

from dataclasses import dataclass, field
from typing import Any

from apibank.core.calls.call import Call
from apibank.core.records import ApiSchema, Result
from apibank.env.declaring import Api
from apibank.env.environment import Execution, Fault
from apibank.env.sandbox import Sandbox
from apibank.env.tables import Change
from apibank.judge.arguments import with_names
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
    schema: ApiSchema | None = None
    api: Api | None = None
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


def run_live(box: Sandbox, call: Call, text: str, recorded: Result | None = None) -> tuple[Called, Execution]:
    """Where this machine cannot run the call, the step holds its `recorded` result, and says why."""
    api = box.toolkit.apis.get(call.name)
    call, schema = with_names(call, list(api.parameters) if api else []), api.schema() if api else None
    execution = box.execute(call, recorded)
    if execution.fault is Fault.UNAVAILABLE and recorded:
        note = Note(str(execution.result.error), "warning", "It cannot run here.")
        return Called(call, text, recorded, schema, api, note=note), execution
    tables = {change.table: box.table_rows(change.table) for change in execution.changes}
    return Called(call, text, execution.result, schema, api, True, execution.changes, tables), execution
