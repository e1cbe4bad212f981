"""An environment is where calls run. All that judges, checks or plays a dialogue knows it by this interface alone."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Self

from apibank.core.calls.call import Call
from apibank.core.records import Result
from apibank.core.tools import Parameter, Tool
from apibank.env.tables import Change


class Fault(StrEnum):
    """Why a call gave an error."""

    UNKNOWN_API = "unknown API"
    UNKNOWN_ARGUMENT = "unknown argument"
    MISSING_ARGUMENT = "missing argument"
    INVALID_ARGUMENT = "invalid argument"
    REFUSED = "refused"
    """The call was in order and the API said no: a wrong password, a record that is not there."""
    CRASHED = "crashed"
    UNFINISHED = "unfinished"
    """It was stopped, or its dialogue's starting rows do not fit. What the API would answer is not known."""
    UNAVAILABLE = "unavailable"
    """This machine lacks something that the API needs. It says nothing about the call."""
    UNRECORDED = "unrecorded"
    """The call is in order, and a recording has no result for it."""


class ApiError(Exception):
    """Raised by an API to give an error result. Whatever the call wrote is undone."""

    def __init__(self, message: str, fault: Fault = Fault.REFUSED) -> None:
        super().__init__(message)
        self.fault = fault


@dataclass(frozen=True)
class Execution:
    result: Result
    arguments: dict[str, Any] = field(default_factory=dict)
    """As the API received them: named, converted, with defaults. Empty if they were not accepted."""
    changes: tuple[Change, ...] = ()
    fault: Fault | None = None

    @classmethod
    def failed(cls, message: str, fault: Fault) -> Self:
        """Of a call that never reached its API, or got no answer from it."""
        return cls(Result(error=message), fault=fault)

    @property
    def known_result(self) -> Result | None:
        return None if self.fault is Fault.UNRECORDED else self.result


class Environment(ABC):
    tools: Mapping[str, Tool]
    """All that can be called, whether a model has been told of them or not."""
    live: bool
    """Whether calls really run, and the same calls always give the same results. If not, a replay proves nothing."""
    problem: str | None = None
    """Set where calls should run and cannot, as when a team's file of APIs is missing."""

    @abstractmethod
    def execute(self, call: Call, recorded: Result | None = None) -> Execution:
        """Whatever goes wrong becomes an error result, and changes nothing. `recorded` is what it gave before."""

    @abstractmethod
    def fork(self) -> Self:
        """An equal one, from now on independent of this one."""

    @abstractmethod
    def received(self, tool: Tool, parameter: Parameter, value: Any) -> Any:
        """The value as the tool would take it, and for None its default. Values are compared in this form."""

    def table_names(self) -> list[str]:
        return []

    def table_rows(self, name: str) -> list[dict[str, Any]]:
        """A table that some `Change` names, as it stands now."""
        return []

    def tool(self, name: str) -> Tool:
        """For a name that is not among `tools`, one of which nothing is known."""
        return self.tools.get(name) or Tool(name=name)
