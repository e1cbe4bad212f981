"""A sandbox: one dialogue's private, changeable copy of a world."""

import hashlib
import pickle
from collections.abc import Callable, Container
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import lru_cache, partial
from itertools import count
from string import digits
from typing import Any, NamedTuple, Self, TypeVar, cast

from pydantic_core import to_json, to_jsonable_python

from apibank.core.calls.call import Call
from apibank.core.errors import InputError, did_you_mean
from apibank.core.records import Result, Tables
from apibank.core.tools import Parameter, Tool
from apibank.env.api_files import LOAD_SECONDS, load_api_file
from apibank.env.arguments import untyped
from apibank.env.declaring import Toolkit
from apibank.env.environment import ApiError, Environment, Execution, Fault
from apibank.env.own_code import OwnCode
from apibank.env.recorded_ids import MadeId, recorded_ids
from apibank.env.search import LexicalSearcher
from apibank.env.starting_rows import starting_edits
from apibank.env.tables import Change, Edit, R, Row, Table, plain
from apibank.env.workers import OverrunError, Worker, WorkerError, a_worker
from apibank.env.world import World

T = TypeVar("T")

_overruns: dict[tuple[str, str, str], str] = {}
"""The message for each thing that ran out of time, by its world, toolkit and arguments."""
_held: dict[str, World] = {}
"""In a worker, the worlds that it has been sent."""


class _Outcome(NamedTuple):
    execution: Execution
    edits: tuple[Edit, ...]
    ids_made: int
    opened: set[str]
    as_recorded: bool = False
    """Then the result, which may be long, is left out of `execution`."""


class Sandbox(Environment):
    """Cheap to make and to fork: it holds only the tables that were written."""

    live = True

    def __init__(self, world: World, toolkit: str, starting_rows: Tables | None = None) -> None:
        self.world = world
        self.toolkit = world.toolkit(toolkit)
        self.tools = self.toolkit.tools
        self.opened: set[str] = set()
        """The tables that its calls have used."""
        self._written: dict[str, tuple[Row, ...]] = {}
        self._edits: tuple[Edit, ...] = ()
        self._ids_made = 0
        self._unfit: str | None = None
        # Of the call that is running:
        self._changes: list[Change] = []
        self._new_ids: list[MadeId] = []
        self._adopted: dict[int, str] = {}
        try:
            self._apply(*starting_edits(world, starting_rows) if starting_rows else ())
        except InputError as error:
            self._unfit = str(error)

    def fork(self) -> Self:
        other = type(self)(self.world, self.toolkit.name)
        other._written, other._edits, other._ids_made = dict(self._written), self._edits, self._ids_made
        other._unfit = self._unfit
        return other

    def execute(self, call: Call, recorded: Result | None = None) -> Execution:
        """Given the result that was `recorded` for it, an API that makes an id or token adopts the recorded one."""
        if self._unfit:
            return Execution.failed(self._unfit, Fault.UNFINISHED)
        function = self.toolkit.functions.get(call.name)
        if self.world.code and function and not function.is_built_in:
            return self._in_a_worker(call, recorded)
        return self._here(call, recorded)

    def received(self, tool: Tool, parameter: Parameter, value: Any) -> Any:
        if parameter.name in tool.inputs:
            function = self.toolkit.functions[tool.name]
            with suppress(ApiError, WorkerError):
                if self.world.code and parameter.name in function.validated_by_own_code:
                    return _ask(self.world, self.toolkit, _received, tool.name, parameter.name, value)
                return function.received(parameter.name, value)
        return untyped(value)

    def table_rows(self, name: str) -> list[dict[str, Any]]:
        if name in self._written:
            return [plain(row) for row in self._written[name]]
        return self.world.plain_rows(name)

    def table_names(self) -> list[str]:
        return sorted({*self.world.table_names, *self._written})

    # `now`, `box[...]` and `new_id` are for the APIs themselves.

    @property
    def now(self) -> datetime:
        return self.world.now

    def __getitem__(self, row_type: type[R]) -> Table[R]:
        self.opened.add(row_type.table_name)
        return Table(partial(self._read, row_type), self._write)

    def new_id(self, length: int, taken: Container[str], alphabet: str = digits) -> str:
        """An id that looks random, and is the same whenever the same calls are made."""
        self._ids_made += 1
        adopted = self._adopted.get(len(self._new_ids))
        made = adopted if adopted and adopted not in taken else self._fresh_id(length, taken, alphabet)
        self._new_ids.append(MadeId(made, alphabet))
        return made

    def _fresh_id(self, length: int, taken: Container[str], alphabet: str) -> str:
        seeds = (f"{self.world.name} {self._ids_made} {length} {attempt}".encode() for attempt in count())
        spelled = (
            "".join(alphabet[byte % len(alphabet)] for byte in hashlib.shake_128(seed).digest(length)) for seed in seeds
        )
        # With a leading zero, an id written without quotes would not survive JSON.
        return next(made for made in spelled if made not in taken and not made.startswith("0"))

    def _here(self, call: Call, recorded: Result | None) -> Execution:
        """Only a first run shows where in the result the call's new ids stand, and so which were recorded."""
        before = self._state()
        first = self._run(call, {})
        if first.fault or not (recorded and self._new_ids):
            return first
        if not (adopted := recorded_ids(self._new_ids, first.result.output, recorded.output)):
            return first
        after = self._state()
        self._written, self._edits, self._ids_made = before
        if not (second := self._run(call, adopted)).fault:
            return second
        self._written, self._edits, self._ids_made = after
        return first

    def _run(self, call: Call, adopted: dict[int, str]) -> Execution:
        before = self._state()
        self._changes, self._new_ids, self._adopted = [], [], adopted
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
        self._written, self._edits, self._ids_made = before
        return Execution(Result(error=message), arguments, fault=fault)

    def _in_a_worker(self, call: Call, recorded: Result | None) -> Execution:
        """A worker keeps nothing of a sandbox, so stopping one loses only the call that it was running."""
        try:
            asked = (self._edits, self._ids_made, call)
            outcome: _Outcome = (
                pickle.loads(_replayed(self.world, self.toolkit, pickle.dumps(asked), to_json(recorded)))
                if recorded
                else _ask(self.world, self.toolkit, _execute, *asked, None)
            )
        except WorkerError as error:
            return Execution.failed(f"{call.name} {error}.", Fault.UNFINISHED)
        self._apply(*outcome.edits)
        self._ids_made = outcome.ids_made
        self.opened |= outcome.opened
        return replace(outcome.execution, result=recorded) if recorded and outcome.as_recorded else outcome.execution

    def _state(self) -> tuple[dict[str, tuple[Row, ...]], tuple[Edit, ...], int]:
        return dict(self._written), self._edits, self._ids_made

    def _read(self, row_type: type[R]) -> tuple[R, ...]:
        written = self._written.get(row_type.table_name)
        return self.world.rows(row_type) if written is None else cast(tuple[R, ...], written)

    def _write(self, edit: Edit, change: Change) -> None:
        self._apply(edit)
        self._changes.append(change)

    def _apply(self, *edits: Edit) -> None:
        for row_type, at, dropped, new in edits:
            rows = self._read(row_type)
            self._written[row_type.table_name] = rows[:at] + new + rows[at + dropped :]
        self._edits += edits


@lru_cache(maxsize=1024)
def _replayed(world: World, toolkit: Toolkit, asked: bytes, recorded: bytes) -> bytes:
    """Checks, the judge and each edit replay the same calls many times. As bytes, no caller can alter what is kept."""
    return _ask(world, toolkit, partial(_replay, recorded), *pickle.loads(asked))


def _ask(world: World, toolkit: Toolkit, work: Callable[..., T], *arguments: Any) -> T:
    """Has a worker run `work(world's name, toolkit's name, *arguments)`. What ran out of time is not tried again."""
    if _overruns and (message := _overruns.get((world.digest, toolkit.name, repr(arguments)))):
        raise OverrunError(message)
    with a_worker() as worker:
        _send(worker, world)
        try:
            return worker.run(toolkit.timeout, work, world.name, toolkit.name, *arguments)
        except OverrunError as error:
            _overruns[world.digest, toolkit.name, repr(arguments)] = str(error)
            raise


def _send(worker: Worker, world: World) -> None:
    if worker.holds.get(world.name) != world.digest:
        tables = {name: world.table_json(name) for name in world.table_names}
        worker.run(LOAD_SECONDS, _hold, world.name, world.now, world.code, tables)
        worker.holds[world.name] = world.digest


def _hold(name: str, now: datetime, code: OwnCode, tables: dict[str, str]) -> None:
    """In a worker. The tables are parsed now, so that no call's time goes on that."""
    declared = load_api_file(code)
    _held[name] = World(name, now, LexicalSearcher(), declared.toolkits, tables, tables.__getitem__, digest="")
    for row_type in declared.row_types.values():
        _held[name].rows(row_type)


def _received(world: str, toolkit: str, api: str, parameter: str, value: Any) -> Any:
    """In a worker."""
    return _held[world].toolkits[toolkit].functions[api].received(parameter, value)


def _replay(recorded: bytes, world: str, toolkit: str, edits: tuple[Edit, ...], ids_made: int, call: Call) -> bytes:
    """In a worker. It takes and gives the bytes that `_replayed` keeps."""
    then = Result.model_validate_json(recorded)
    outcome = _execute(world, toolkit, edits, ids_made, call, then)
    if outcome.execution.result == then and to_json(outcome.execution.result) == recorded:  # To Python, 1 == True.
        outcome = outcome._replace(execution=replace(outcome.execution, result=Result()), as_recorded=True)
    return pickle.dumps(outcome)


def _execute(
    world: str, toolkit: str, edits: tuple[Edit, ...], ids_made: int, call: Call, recorded: Result | None
) -> _Outcome:
    """In a worker."""
    box = Sandbox(_held[world], toolkit)
    box._apply(*edits)
    box._ids_made = ids_made
    execution = box.execute(call, recorded)
    return _Outcome(execution, box._edits[len(edits) :], box._ids_made, box.opened)
