"""A result that a writer types, where no tool can give one."""

from collections.abc import Mapping

from apibank.core.calls.call import Call
from apibank.core.errors import InputError
from apibank.core.records import RecordedCall, Result
from apibank.core.tools import Tool
from apibank.env.environment import ApiError
from apibank.env.services.answers import checked_arguments
from apibank.formats.chat import read_result
from apibank.formats.files import decode_json

MAX_RESULT = 200_000


def typed_call(tools: Mapping[str, Tool], call: Call, text: str, *, is_error: bool = False) -> RecordedCall:
    """The text is JSON, or else plain words."""
    text = text.strip()
    if not text:
        raise InputError("Type the result first.")
    if len(text) > MAX_RESULT:
        raise InputError(f"That result is {len(text):,} characters long. Keep it within {MAX_RESULT:,}.")
    if text.startswith(("{", "[")) and not is_error:
        try:
            decode_json(text)
        except ValueError as error:
            raise InputError(f"The result starts as JSON, and is not: {error}. For text, put it in quotes.") from None
    return _recorded(tools, call, Result(error=text) if is_error else read_result(text), typed=True)


def reused_call(tools: Mapping[str, Tool], call: Call, earlier: RecordedCall) -> RecordedCall:
    """With the result of an earlier call. It counts as typed, unless a tool gave it for these very arguments."""
    made = _recorded(tools, call, earlier.result, typed=True)
    return made.replace(typed=earlier.typed or made.call != earlier.call)


def _recorded(tools: Mapping[str, Tool], call: Call, result: Result | None, *, typed: bool) -> RecordedCall:
    try:
        return RecordedCall.of(Call(call.name, checked_arguments(tools, call)), result).replace(typed=typed)
    except ApiError as error:
        raise InputError(str(error)) from None
