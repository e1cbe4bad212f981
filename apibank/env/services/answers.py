"""What every call to a real tool goes through: its arguments before it is sent, and its answer afterwards."""

import hashlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from pydantic_core import PydanticSerializationError, from_json, to_json

from apibank.core.calls.call import Call
from apibank.core.errors import did_you_mean
from apibank.core.phrases import clipped
from apibank.core.records import Result
from apibank.core.tools import Parameter, Tool
from apibank.env.arguments import argument_errors, is_left_out, named_arguments, typed
from apibank.env.environment import ApiError, Execution, Fault
from apibank.env.services.credentials import hidden
from apibank.env.services.service import Connection

_LONGEST_ERROR = 2000


def checked_arguments(tools: Mapping[str, Tool], call: Call) -> dict[str, Any]:
    """As they are to be sent: named, and of their schema's types. Raises `ApiError` for the first fault."""
    if call.name not in tools:
        raise ApiError(f"There is no tool {call.name[:80]!r}.{did_you_mean(call.name, tools)}", Fault.UNKNOWN_API)
    tool = tools[call.name]
    given = named_arguments(tool, call)
    for error in argument_errors(tool, given):
        raise error
    sent = {name: value for name, value in given.items() if _is_meant(tool.arguments.field(name), value)}
    return dict(_as_json(typed(tool.arguments, sent)))


def misfit(tools: Mapping[str, Tool], call: Call) -> Execution | None:
    """The error for a call that would not be sent."""
    try:
        checked_arguments(tools, call)
    except ApiError as error:
        return refusal(error)
    return None


def _is_meant(parameter: Parameter, value: Any) -> bool:
    """Null or an empty text means "left out", unless the schema takes it as a value."""
    is_text = "string" in (parameter.json_types or ["string"])
    return not is_left_out(parameter, value) or (parameter.nullable if value is None else is_text)


def answered(connection: Connection, arguments: dict[str, Any], send: Callable[[], Any]) -> Execution:
    """What `send` returns or raises, with no credential in it."""
    try:
        return Execution(Result(output=hidden(connection, _as_json(send()))), arguments)
    except ApiError as error:
        return Execution(Result(error=plain_error(connection, error)), arguments, fault=error.fault)


def plain_error(connection: Connection, error: ApiError) -> str:
    return clipped(hidden(connection, str(error)), _LONGEST_ERROR)  # In this order, or half a key might be left.


def refusal(error: ApiError) -> Execution:
    return Execution.failed(str(error), error.fault)


def text_or_json(text: str) -> Any:
    """An object or a list that came as text is read, so that its values can be traced and compared."""
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            return from_json(text, allow_inf_nan=False)
    return text


def file_facts(data: bytes, media_type: str | None) -> dict[str, Any]:
    """Stands for a picture or any other file, which a dialogue cannot hold."""
    return {"mimeType": media_type, "bytes": len(data), "sha256": hashlib.sha256(data).hexdigest()}


def too_slow(connection: Connection) -> str:
    return f"The service did not answer within {connection.timeout:g} seconds."


def too_large(max_bytes: int) -> str:
    return f"The answer is larger than the limit of {max_bytes:,} bytes."


def _as_json(value: Any) -> Any:
    try:
        return from_json(to_json(value, inf_nan_mode="null"))
    except (ValueError, PydanticSerializationError) as error:
        raise ApiError(f"A value is not one that JSON can hold: {error}", Fault.INVALID_ARGUMENT) from None
