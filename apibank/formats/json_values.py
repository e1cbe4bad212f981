"""JSON as people and models write it, with nothing in the result that cannot be stored."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any, NoReturn

from apibank.core.errors import InputError

_MAX_NESTING = 100
# Also a comment, or the fence around what was pasted from a chat.
_BETWEEN_VALUES = re.compile(r"(?:[\s,\ufeff\x1a]+|```(?:\w*(?=\s))?|(?://|#)[^\r\n]*)*+")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def json_values(text: str, name: str) -> Iterator[tuple[int, Any]]:
    """Each value of the file `name`, after the number of its first line."""
    decoder = json.JSONDecoder(strict=False, parse_constant=_refuse_constant, parse_float=_finite)
    line, start, end = 1, 0, 0
    while (gap := _BETWEEN_VALUES.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            value, end = decoder.raw_decode(text, start)
            brackets = text.count("[", start, end) + text.count("{", start, end)
            if brackets > _MAX_NESTING or _SURROGATE_ESCAPE.search(text, start, end):
                value = _storable(value, depth=0)
        except json.JSONDecodeError as error:
            # A line that was cut short is noticed only on the next one.
            at = line if error.lineno == line + 1 and text[start] == "{" else error.lineno
            raise InputError(f"{name}, line {at}: this is not valid JSON ({error.msg}).") from None
        except RecursionError:
            raise InputError(f"{name}, line {line}: nested more than {_MAX_NESTING} deep.") from None
        except ValueError as error:
            raise InputError(f"{name}, line {line}: {error}.") from None
        yield line, value


def decode_json(text: str) -> Any:
    """JSON that a field holds as text. Raises `ValueError` if it is not JSON."""
    try:
        return _storable(json.loads(text, strict=False, parse_constant=_refuse_constant, parse_float=_finite), depth=0)
    except RecursionError:
        raise ValueError(f"nested more than {_MAX_NESTING} deep") from None


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")


def _finite(digits: str) -> float:
    if not math.isfinite(number := float(digits)):
        raise ValueError(f"{digits[:40]} is too large a number")
    return number


def _storable(value: Any, depth: int) -> Any:
    """The value without half emoji, which a model's cut-off output may end in and SQLite refuses."""
    if depth > _MAX_NESTING:
        raise RecursionError
    if isinstance(value, str):
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, list):
        return [_storable(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {_storable(key, depth): _storable(item, depth + 1) for key, item in value.items()}
    return value
