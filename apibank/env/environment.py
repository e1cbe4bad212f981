"""What running a call gives."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from apibank.core.records import Result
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
    UNAVAILABLE = "unavailable"
    """This machine lacks something that the API needs. It says nothing about the call."""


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
