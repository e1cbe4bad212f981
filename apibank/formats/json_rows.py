"""JSON as people's files hold it, read one row at a time. Nothing in a row is unfit to store."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from apibank.core.errors import InputError

_MAX_NESTING = 100
_TOO_DEEP = f"nested more than {_MAX_NESTING} deep"
# Also a comment, or the fence around what was pasted from a chat.
_BETWEEN_VALUES = re.compile(r"(?:[\s,\ufeff\x1a]+|```(?:\w*(?=\s))?|(?://|#)[^\r\n]*)*+")
_NEXT_ROW = re.compile(r"[\r\n](?=\{)|\Z")
_AFTER_A_VALUE = re.compile(r"[ \t]*(?:[\r\n,\]]|\Z)")  # A line of text that opens with a date is not some numbers.
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_MARGIN = 32
"""Characters. What ends this close to the end of the text in hand may be a number, word or escape that is cut."""


@dataclass(frozen=True)
class JsonRow:
    where: str
    """The file and the row, for messages."""
    value: Any
    fault: str | None = None
    """Why it is not JSON. Its value is then its text."""
    not_finite: str | None = None
    """Why it is not strict JSON, if it has NaN or Infinity. Each is then text in its value."""
    length: int = field(default=0, compare=False)
    """Of its text."""


def rows_in(pieces: Iterable[str], name: str) -> Iterator[JsonRow]:
    """The items of a JSON array, or the values of JSON Lines. After a broken line it goes on at the next."""
    scanner = _Scanner(iter(pieces), name)
    if scanner.enter_array():
        yield from scanner.items()
    while scanner.upcoming():
        yield scanner.row()


class _Scanner:
    """Holds a piece of the text, and more only for as long as one value needs it."""

    def __init__(self, pieces: Iterator[str], name: str) -> None:
        self._pieces, self._name = pieces, name
        self._text, self._at, self._line = "", 0, 1
        self._not_finite: list[str] = []
        number = partial(_number, self._not_finite)  # A method would make a cycle, which keeps the text in memory.
        self._decoder = json.JSONDecoder(strict=False, parse_constant=number, parse_float=number)

    def upcoming(self) -> str:
        """Moves to the next value, and gives its first character. Empty at the end of the file."""
        start = self._after_gap(self._at)
        while self._read_past(start):
            start = self._after_gap(self._at)
        self._move_to(start)
        return self._text[start : start + 1]

    def row(self, *, goes_on: bool = True) -> JsonRow:
        """Only if the reading `goes_on` after a fault does it matter where a broken row ends."""
        row, end, seen = self._decoded()
        while self._read_past(max(seen, end) if goes_on else seen):
            row, end, seen = self._decoded()
        self._move_to(end)
        return row

    def enter_array(self) -> bool:
        """Unless the list is only the first of several values."""
        if self.upcoming() != "[":
            return False
        row, end, _ = self._decoded()
        if not row.fault and self._after_gap(end) < len(self._text):
            return False
        self._move_to(self._at + 1)
        return True

    def items(self) -> Iterator[JsonRow]:
        number = 0
        while self.upcoming() != "]":
            row = self.row(goes_on=False)
            if row.fault:
                raise InputError(f"{row.where}: {row.fault}.")
            number += 1
            yield replace(row, where=f"{self._name}, row {number}")
        self._move_to(self._at + 1)
        if self.upcoming():
            raise InputError(f"{self._name}, line {self._line}: this is not valid JSON (more follows the array).")

    def _decoded(self) -> tuple[JsonRow, int, int]:
        """The value that starts here, where it ends, and how far the decoder got."""
        text, start, line = self._text, self._at, self._line
        self._not_finite.clear()
        try:
            value, end = self._decoder.raw_decode(text, start)
            if not isinstance(value, dict | list) and not _AFTER_A_VALUE.match(text, end):
                raise json.JSONDecodeError("Extra data", text, end)
            value = _storable(value, text, start, end)
            not_finite = next(iter(self._not_finite), None)
            return JsonRow(f"{self._name}, line {line}", value, None, not_finite, end - start), end, end
        except json.JSONDecodeError as error:
            # A line that was cut short is noticed only on a later one.
            if not (text.startswith("{", start) and _next_row(text, start) <= error.pos):
                line += text.count("\n", start, error.pos)
            fault = f"this is not valid JSON ({error.msg})"
            reached = len(text) if error.msg.startswith("Unterminated") else error.pos
        except RecursionError:
            fault, reached = _TOO_DEEP, start
        except ValueError as error:
            fault, reached = str(error), start
        end = _next_row(text, start)
        return JsonRow(f"{self._name}, line {line}", text[start:end].strip(), fault), end, reached

    def _read_past(self, position: int) -> bool:
        """Doubles the text in hand if this is near its end. Says whether there was more."""
        if position < len(self._text) - _MARGIN:
            return False
        rest, more, length = self._text[self._at :], [], 0
        while length <= len(rest) and (piece := next(self._pieces, None)) is not None:
            more.append(piece)
            length += len(piece)
        if length:
            self._text, self._at = "".join([rest, *more]), 0
        return length > 0

    def _after_gap(self, position: int) -> int:
        gap = _BETWEEN_VALUES.match(self._text, position)
        return gap.end() if gap else position

    def _move_to(self, position: int) -> None:
        self._line += self._text.count("\n", self._at, position)
        self._at = position


def _number(not_finite: list[str], written: str) -> float | str:
    try:
        return _finite(written)
    except ValueError as error:
        not_finite.append(str(error))
        return written


def _next_row(text: str, start: int) -> int:
    found = _NEXT_ROW.search(text, start)
    return found.end() if found else len(text)


def _finite(digits: str) -> float:
    if not math.isfinite(number := float(digits)):
        raise ValueError(f"{digits[:40]} is " + ("too large a number" if digits[-1].isdigit() else "not a JSON value"))
    return number


_DECODER = json.JSONDecoder(strict=False, parse_constant=_finite, parse_float=_finite)


def decode_json(text: str) -> Any:
    """JSON that a field holds as text. Raises `ValueError` if it is not JSON."""
    text = text if text.isascii() else _mended(text, depth=0)
    try:
        value, end = _DECODER.raw_decode(text) if text.startswith(("{", "[")) else (None, None)
        if end != len(text):
            value = _DECODER.decode(text)  # Slower, since it looks for spaces on either side.
        return _storable(value, text, 0, len(text)) if len(text) > _MAX_NESTING or "\\" in text else value
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None


def _storable(value: Any, text: str, start: int, end: int) -> Any:
    """For the value that this part of the text spells. Few need to be gone through."""
    brackets = text.count("[", start, end) + text.count("{", start, end)
    return _mended(value, depth=0) if brackets > _MAX_NESTING or _SURROGATE_ESCAPE.search(text, start, end) else value


def _mended(value: Any, depth: int) -> Any:
    """The value without half emoji, which a model's cut-off output may end in and SQLite refuses."""
    if depth > _MAX_NESTING:
        raise RecursionError
    if isinstance(value, str):
        return value if value.isascii() else value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, list):
        return [_mended(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {_mended(key, depth): _mended(item, depth + 1) for key, item in value.items()}
    return value
