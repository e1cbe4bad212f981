"""A sandbox on a disposable MCP server.

A process cannot be forked, so a sandbox is only the list of the writes that it has made. A call borrows a copy that
has made those writes and no others, or brings a fresh one that far. Answers are remembered, so replaying the same gold
again, as each edit, check and verdict does, starts nothing.
"""

import atexit
import json
from collections import OrderedDict
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock
from typing import Any, Self

from apibank.core.calls.call import Call
from apibank.core.records import Result
from apibank.core.tools import Parameter, Tool
from apibank.env.arguments import untyped
from apibank.env.environment import ApiError, Environment, Execution, Fault
from apibank.env.services.answers import answered, checked_arguments, plain_error, refusal
from apibank.env.services.copies import Copy, Files, files_in
from apibank.env.services.credentials import hidden
from apibank.env.services.service import TOOLKIT, Connection
from apibank.env.tables import Change
from apibank.env.world import World

FILES = "files"
"""The table that its changes name: a row for each file in the folder."""

_MOST_IDLE = 3
_MOST_REMEMBERED = 2048

_History = tuple[str, ...]
"""A world's digest, and then calls, each as JSON."""


@dataclass
class _Idle:
    history: _History
    copy: Copy


_idle: list[_Idle] = []
_remembered: OrderedDict[_History, Execution] = OrderedDict()
_lock = Lock()


class DisposableSandbox(Environment):
    live = True

    def __init__(self, world: World) -> None:
        assert world.connection
        self.world, self.tools = world, world.toolkit(TOOLKIT).tools
        self._connection: Connection = world.connection
        self._history: _History = (world.digest,)
        self._changes: tuple[Change, ...] = ()

    def fork(self) -> Self:
        return copy(self)

    def execute(self, call: Call, recorded: Result | None = None) -> Execution:
        try:
            arguments = checked_arguments(self.tools, call)
        except ApiError as error:
            return refusal(error)
        after = (*self._history, json.dumps([call.name, arguments]))
        execution = _remembered.get(after) or self._run(call.name, arguments, after)
        if self._wrote(call.name, execution):
            self._history, self._changes = after, (*self._changes, *execution.changes)
        return execution

    def received(self, tool: Tool, parameter: Parameter, value: Any) -> Any:
        return untyped(parameter.default if value is None else value, parameter)

    def table_names(self) -> list[str]:
        return [FILES]

    def table_rows(self, name: str) -> list[dict[str, Any]]:
        files = files_in(Path(self._connection.seed)) if self._connection.seed else {}
        for change in self._changes:
            files.pop(change.before["path"] if change.before else "", None)
            files |= {change.after["path"]: change.after} if change.after else {}
        return hidden(self._connection, list(files.values())) if name == FILES else []

    def _wrote(self, name: str, execution: Execution) -> bool:
        """A tool that is not read-only may have changed what the server holds in memory, which cannot be seen."""
        return execution.fault is None and bool(execution.changes or not self.tools[name].read_only)

    def _run(self, name: str, arguments: dict[str, Any], after: _History) -> Execution:
        try:
            borrowed = self._borrow()
        except ApiError as error:
            return Execution.failed(plain_error(self._connection, error), Fault.UNAVAILABLE)
        before = borrowed.files()
        execution = answered(self._connection, arguments, lambda: borrowed.call(name, arguments))
        changes = self._changed(before, borrowed.files())
        if borrowed.closed or (execution.fault and changes):  # A failed call must leave no trace.
            borrowed.close()
        if execution.fault is None:
            execution = replace(execution, changes=changes)
        if not borrowed.closed:
            _keep(after, execution, _Idle(after if self._wrote(name, execution) else self._history, borrowed))
        return execution

    def _borrow(self) -> Copy:
        with _lock:
            on_the_way = [each for each in _idle if self._history[: len(each.history)] == each.history]
            if nearest := max(on_the_way, key=lambda each: len(each.history), default=None):
                _idle.remove(nearest)
        nearest = nearest or _Idle(self._history[:1], Copy(self._connection))
        try:
            for written in self._history[len(nearest.history) :]:
                nearest.copy.call(*json.loads(written))
        except ApiError as error:
            nearest.copy.close()
            raise ApiError(f"The disposable server failed at a call that worked before: {error}") from None
        return nearest.copy

    def _changed(self, before: Files, after: Files) -> tuple[Change, ...]:
        pairs = ((before.get(path), after.get(path)) for path in sorted(before.keys() | after.keys()))
        return tuple(Change(FILES, *hidden(self._connection, pair)) for pair in pairs if pair[0] != pair[1])


def _keep(history: _History, execution: Execution, idle: _Idle) -> None:
    with _lock:
        _remembered[history] = execution
        if len(_remembered) > _MOST_REMEMBERED:
            _remembered.popitem(last=False)
        _idle.append(idle)
        oldest = _idle.pop(0) if len(_idle) > _MOST_IDLE else None
    if oldest:
        oldest.copy.close()


@atexit.register
def dispose() -> None:
    _remembered.clear()
    while _idle:
        _idle.pop().copy.close()
