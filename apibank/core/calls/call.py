"""A call, and its one canonical spelling."""

import ast
import json
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from apibank.core.calls.reader import PARAMETER
from apibank.core.regex import regex

_PARAMETER = regex(PARAMETER)
_NOT_IN_A_TOOL_NAME = regex(r"[^A-Za-z0-9_-]")


@dataclass(frozen=True)
class Call:
    """A request to run one API."""

    name: str
    arguments: dict[str, Any] = field(default_factory=dict)
    positional: tuple[Any, ...] = ()
    """Values given without a name. The API's declaration decides which parameters they fill."""

    def named(self, parameters: Iterable[str]) -> "Call":
        """With its positional values under these names, if there is a free name for each."""
        by_place = dict(zip(parameters, self.positional, strict=False))
        if not by_place or len(by_place) < len(self.positional) or self.arguments.keys() & by_place.keys():
            return self
        return Call(self.name, by_place | self.arguments)


class Unquoted(str):
    """A value in a notation that marks no types, where `5` may be a number or text."""


def is_placeholder(value: Any) -> bool:
    """`${animeId from searchAnime}` stands for a result that the gold does not hold."""
    return isinstance(value, str) and value.startswith("${")


def gathered(slots: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Arguments in which a slot that is given more than once holds a list."""
    values: dict[str, list[Any]] = {}
    for name, value in slots:
        values.setdefault(name, []).append(value)
    return {name: each[0] if len(each) == 1 else each for name, each in values.items()}


def format_call(call: Call) -> str:
    """The paper's notation: `[Name(key='value')]`."""
    values = [*map(repr, call.positional), *map(_argument, call.arguments, call.arguments.values())]
    return f"[{call.name}({', '.join(values)})]"


def _argument(key: str, value: Any) -> str:
    return f"{key}={value!r}" if _is_parameter(key) else f"**{ {key: value}!r}"


@lru_cache(maxsize=1024)
def _is_parameter(key: str) -> bool:
    return bool(_PARAMETER.fullmatch(key))


def tool_name(name: str) -> str:
    """The name as function calling takes it: OpenAI refuses one such as math.factorial."""
    return _NOT_IN_A_TOOL_NAME.sub("_", name)[:64] or "_"


def tool_names(names: Iterable[str]) -> dict[str, str]:
    """Each one's name as a tool. Two that would be alike, such as `a.b` and `a_b`, are told apart by a number."""
    chosen: dict[str, str] = {}
    for name in dict.fromkeys(names):
        plain = tool_name(name)
        chosen[name] = f"{plain[:56]}_{len(chosen) + 1}" if plain in chosen.values() else plain
    return chosen


def format_native_call(name: str, arguments: str) -> str:
    """A function call as a line of JSON, with its arguments exactly as the model wrote them."""
    return f'{{"name": {json.dumps(name, ensure_ascii=False)}, "arguments": {arguments or "{}"}}}'


def is_well_formed(text: str) -> bool:
    """Whether `text` is one call, bracketed or not, whose values are all Python literals.

    `parse_calls` reads much more than this: `city=New York` parses, but is not well formed.
    """
    try:
        with warnings.catch_warnings(action="ignore"):  # Python warns about escapes such as \d.
            node = ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    if isinstance(node, ast.List) and len(node.elts) == 1:
        node = node.elts[0]
    if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Name | ast.Attribute):
        return False
    names = [keyword.arg for keyword in node.keywords]
    values = [*node.args, *(keyword.value for keyword in node.keywords)]
    return None not in names and len(set(names)) == len(names) and all(map(_is_literal, values))


def _is_literal(value: ast.expr) -> bool:
    parts = ast.Constant | ast.List | ast.Tuple | ast.Dict | ast.UnaryOp | ast.USub | ast.UAdd | ast.Load
    return all(isinstance(node, parts) for node in ast.walk(value))
