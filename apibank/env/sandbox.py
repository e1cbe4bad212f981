"""A sandbox: one dialogue's private, changeable copy of a world."""

import hashlib
import json
from collections.abc import Container
from contextlib import suppress
from datetime import datetime
from functools import partial
from itertools import count
from string import digits
from typing import Any, Self, cast

from pydantic_core import to_jsonable_python

from apibank.core.calls.call import Call
from apibank.core.errors import did_you_mean
from apibank.core.records import Result
from apibank.core.tools import Parameter, Tool
from apibank.env.arguments import untyped
from apibank.env.environment import ApiError, Environment, Execution, Fault
from apibank.env.tables import Change, R, Row, Table, plain
from apibank.env.world import World


class Sandbox(Environment):
    """Cheap to make and to fork: it holds only the tables that were written."""

    live = True

    def __init__(self, world: World, toolkit: str) -> None:
        self.world = world
        self.toolkit = world.toolkit(toolkit)
        self.tools = self.toolkit.tools
        self._written: dict[str, tuple[Row, ...]] = {}
        self._changes: list[Change] = []
        self._ids_made = 0
        self._recorded: Result | None = None

    def fork(self) -> Self:
        other = type(self)(self.world, self.toolkit.name)
        other._written, other._ids_made = dict(self._written), self._ids_made
        return other

    def execute(self, call: Call, recorded: Result | None = None) -> Execution:
        """Given the result that was `recorded` for it, an API that makes an id or token adopts the recorded one."""
        before = dict(self._written), self._ids_made
        self._changes, self._recorded = [], recorded
        arguments: dict[str, Any] = {}
        try:
            function = self.toolkit.functions.get(call.name)
            if function is None:
                hint = did_you_mean(call.name, self.tools)
                raise ApiError(f"The {self.toolkit.name} toolkit has no API {call.name!r}.{hint}", Fault.UNKNOWN_API)
            values = function.bind(call)
            arguments = to_jsonable_python(values)
            output = to_jsonable_python(function.run(self, **values), inf_nan_mode="null")  # JSON has no NaN.
        except ApiError as error:
            message, fault = str(error), error.fault
        except (Exception, SystemExit) as error:  # An API is arbitrary code, and no call may bring its caller down.
            message, fault = f"{call.name} failed with {type(error).__name__}: {error}", Fault.CRASHED
        else:
            return Execution(Result(output=output), arguments, tuple(self._changes))
        self._written, self._ids_made = before
        return Execution(Result(error=message), arguments, fault=fault)

    def received(self, tool: Tool, parameter: Parameter, value: Any) -> Any:
        if parameter.name in tool.inputs:
            with suppress(ApiError):
                return self.toolkit.functions[tool.name].received(parameter.name, value)
        return untyped(value)

    def table_rows(self, name: str) -> list[dict[str, Any]]:
        if name in self._written:
            return [plain(row) for row in self._written[name]]
        return cast(list[dict[str, Any]], json.loads(self.world.table_json(name)))

    def table_names(self) -> list[str]:
        return sorted({*self.world.table_names, *self._written})

    # What follows is for the APIs themselves.

    @property
    def now(self) -> datetime:
        return self.world.now

    def __getitem__(self, row_type: type[R]) -> Table[R]:
        return Table(partial(self._read, row_type), self._write)

    def new_id(self, length: int, taken: Container[str], alphabet: str = digits) -> str:
        """An id that looks random, and is the same whenever the same calls are made."""
        self._ids_made += 1
        if (recorded := self._recorded_id()) and recorded not in taken:
            return recorded
        seeds = (f"{self.world.name} {self._ids_made} {length} {attempt}".encode() for attempt in count())
        spelled = (
            "".join(alphabet[byte % len(alphabet)] for byte in hashlib.shake_128(seed).digest(length)) for seed in seeds
        )
        # With a leading zero, an id written without quotes would not survive JSON.
        return next(made for made in spelled if made not in taken and not made.startswith("0"))

    def _recorded_id(self) -> str | None:
        output = self._recorded.output if self._recorded else None
        if isinstance(output, dict) and len(output) == 1:
            [output] = output.values()
        return output if isinstance(output, str) else None

    def _read(self, row_type: type[R]) -> tuple[R, ...]:
        written = self._written.get(row_type.table_name)
        return self.world.rows(row_type) if written is None else cast(tuple[R, ...], written)

    def _write(self, rows: tuple[Row, ...], change: Change) -> None:
        self._written[change.table] = rows
        self._changes.append(change)
