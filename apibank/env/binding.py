"""Turning a call's arguments into the values that its API declared."""

from collections.abc import Collection
from typing import Any

from pydantic import ValidationError

from apibank.core.calls.call import Call
from apibank.core.calls.parsing import parse_value
from apibank.core.errors import did_you_mean, explain
from apibank.core.phrases import plural
from apibank.env.declaring import MAX_ARGUMENT_LENGTH, Api, Parameter
from apibank.env.environment import ApiError, Fault


def named_arguments(api: Api, call: Call) -> dict[str, Any]:
    """The call's arguments, with those given by position put under their names."""
    if len(call.positional) > len(api.parameters):
        message = f"{api.name} takes {plural(len(api.parameters), 'argument')}, not {len(call.positional)}."
        raise ApiError(message, Fault.UNKNOWN_ARGUMENT)
    by_position = dict(zip(api.parameters, call.positional, strict=False))
    if twice := by_position.keys() & call.arguments.keys():
        raise ApiError(f"{min(twice)} is given twice.", Fault.INVALID_ARGUMENT)
    return by_position | call.arguments


def bind(api: Api, call: Call) -> dict[str, Any]:
    """A checked value for every parameter. Raises `ApiError` for the first thing that is wrong."""
    given = named_arguments(api, call)
    for name in given:
        if name not in api.parameters:
            raise ApiError(no_such_parameter(api.name, name, api.parameters), Fault.UNKNOWN_ARGUMENT)
    if missing := [name for name, each in api.parameters.items() if each.required and given.get(name) is None]:
        raise ApiError(f"{api.name} needs {', '.join(missing)}.", Fault.MISSING_ARGUMENT)
    return {name: convert(parameter, given.get(name)) for name, parameter in api.parameters.items()}


def no_such_parameter(api: str, name: str, parameters: Collection[str]) -> str:
    hint = did_you_mean(name, parameters) or f" It takes: {', '.join(parameters) or 'none'}."
    return f"{api} has no parameter {name[:60]!r}.{hint}"


def convert(parameter: Parameter, value: Any) -> Any:
    """One value as its parameter's type. The authors' files hold every value as text, lists too."""
    if not parameter.required and value in (None, ""):
        return parameter.default
    if isinstance(value, str) and len(value) > MAX_ARGUMENT_LENGTH:
        raise _invalid(parameter, f"is longer than {MAX_ARGUMENT_LENGTH:,} characters")
    if isinstance(value, bool) and parameter.type in ("int", "float"):
        raise _invalid(parameter, f"must be a number, not {value}")
    if isinstance(value, str) and parameter.type.startswith(("list", "dict")):
        value = parse_value(value)
    try:
        return parameter.adapter.validate_python(value)
    except ValidationError as error:
        raise _invalid(parameter, explain(error).replace("Input should", "must")) from None


def _invalid(parameter: Parameter, cause: str) -> ApiError:
    separator = " " if cause.startswith(("must", "is ")) else ": "
    return ApiError(f"{parameter.name}{separator}{cause}.", Fault.INVALID_ARGUMENT)
