"""Comparing a model's arguments with the gold's, each by the rule that its parameter declares."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from apibank.core.calls.call import Call
from apibank.core.calls.parsing import parse_value
from apibank.core.phrases import clipped
from apibank.core.records import ApiSchema
from apibank.core.text.words import same_content, same_name, words
from apibank.env.binding import convert
from apibank.env.declaring import Api
from apibank.env.environment import ApiError
from apibank.env.kinds import Compare

A = TypeVar("A")
B = TypeVar("B")

_TIMESTAMP = re.compile(r"(\d{4}-\d\d-\d\d) (\d\d:\d\d)(:\d\d)")
_UNGUESSABLE = re.compile(r"(?i:(?:^|_)(?:id|key|code|url|path)s?$|password|token|secret)|[a-z]Ids?$")


@dataclass
class Comparison:
    wrong: dict[str, str] = field(default_factory=dict)
    """By argument, how it differs."""
    harmless: dict[str, str] = field(default_factory=dict)
    """By argument, the rule that lets its difference pass."""
    reworded: list[tuple[str, str]] = field(default_factory=list)
    """The pairs of text, the gold's and the model's, that were taken to say the same."""
    reordered: bool = False

    def add(self, name: str, gold: Any, given: Any, rule: Compare) -> None:
        if identical(gold, given):
            return
        if self._agree(gold, given, rule):
            self.harmless[name] = _rule_name(gold, given, rule)
        else:
            self.wrong[name] = difference(gold, given)

    def _agree(self, gold: Any, given: Any, rule: Compare) -> bool:
        if isinstance(gold, list) and isinstance(given, list):
            in_order = len(gold) == len(given) and all(
                self._agree(*pair, rule) for pair in zip(gold, given, strict=True)
            )
            if in_order or rule is not Compare.UNORDERED:
                return in_order
            self.reordered = True
            return pair_off(gold, given, lambda one, other: self._agree(one, other, rule))
        if isinstance(gold, dict) and isinstance(given, dict):
            return gold.keys() == given.keys() and all(self._agree(gold[key], given[key], rule) for key in gold)
        if not (isinstance(gold, str) and isinstance(given, str)) or gold == given:
            return identical(gold, given)
        agree = _SAME_TEXT[rule](gold, given)
        self.reworded += [(gold, given)] if agree else []
        return agree


_SAME_TEXT: dict[Compare, Callable[[str, str], bool]] = {
    Compare.EXACT: str.__eq__,
    Compare.NORMALISED: same_name,
    Compare.UNORDERED: same_name,
    Compare.FREE_TEXT: same_content,
    Compare.FORMULA: lambda one, other: "".join(one.split()) == "".join(other.split()),
}


def compare_declared(api: Api, gold: Mapping[str, Any], given: Mapping[str, Any]) -> Comparison:
    """For an API that we can run. An omitted argument equals its default."""

    def value(arguments: Mapping[str, Any], name: str) -> Any:
        if name in api.parameters:
            with suppress(ApiError):
                return convert(api.parameters[name], arguments.get(name))
        return untyped(arguments.get(name))

    comparison = Comparison()
    for name in dict.fromkeys([*api.parameters, *gold, *given]):
        if identical(gold.get(name), given.get(name)):
            continue
        rule = api.parameters[name].kind.compare if name in api.parameters else Compare.EXACT
        comparison.add(name, value(gold, name), value(given, name), rule)
    return comparison


def compare_by_schema(schema: ApiSchema | None, gold: Mapping[str, Any], given: Mapping[str, Any]) -> Comparison:
    """For an API known only by its schema, which declares no rules: text compares as a name, unless it is an id."""
    properties = schema_properties(schema)
    comparison = Comparison()
    for name in dict.fromkeys([*gold, *given]):
        default = properties.get(name, {}).get("default")
        rule = Compare.EXACT if _UNGUESSABLE.search(name) else Compare.NORMALISED
        values = [each.get(name, default) for each in (gold, given)]
        # As numbers the versions '1.10' and '1.1' would be equal.
        is_text = properties.get(name, {}).get("type") == "string" and all(isinstance(each, str) for each in values)
        expected, actual = values if is_text else map(untyped, values)
        comparison.add(name, expected, actual, rule)
    return comparison


def schema_properties(schema: ApiSchema | None) -> dict[str, dict[str, Any]]:
    return (schema.properties if schema else None) or {}


def with_names(call: Call, parameters: Sequence[str]) -> Call:
    """The call with its positional values under these names, if there is a free name for each."""
    names = parameters[: len(call.positional)]
    if len(names) < len(call.positional) or call.arguments.keys() & names:
        return call
    return Call(call.name, dict(zip(names, call.positional, strict=True)) | call.arguments)


def pair_off(these: Sequence[A], those: Sequence[B], agree: Callable[[A, B], bool]) -> bool:
    """Whether each of these can be given one of those that agrees with it."""
    return len(these) == len(those) and all(find_partners(these, those, agree))


def find_partners(these: Sequence[A], those: Sequence[B], agree: Callable[[A, B], bool]) -> Iterator[bool]:
    """Whether each of these gets a partner in a largest matching, by augmenting paths. The earlier come first."""
    partner: dict[int, int] = {}

    def seat(this: int, tried: set[int]) -> bool:
        fitting = [that for that in range(len(those)) if that not in tried and agree(these[this], those[that])]
        for that in sorted(fitting, key=partner.__contains__):
            tried.add(that)
            if that not in partner or seat(partner[that], tried):
                partner[that] = this
                return True
        return False

    return (seat(this, set()) for this in range(len(these)))


def untyped(value: Any) -> Any:
    """With no type to go by, `'5'` is 5 and `"['a']"` is a list, as the authors' files have it."""
    if isinstance(value, list):
        return [untyped(item) for item in value]
    if isinstance(value, dict):
        return {key: untyped(item) for key, item in value.items()}
    if not isinstance(value, str):
        return value
    if value.lstrip().startswith(("[", "{")):
        parsed = parse_value(value)
        return value if isinstance(parsed, str) else untyped(parsed)
    wrapped = parse_value(f"[{value}]")
    is_scalar = isinstance(wrapped, list) and len(wrapped) == 1 and isinstance(wrapped[0], int | float)
    return wrapped[0] if is_scalar else value


def identical(one: Any, other: Any) -> bool:
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


def _rule_name(gold: Any, given: Any, rule: Compare) -> str:
    if not (isinstance(gold, str) and isinstance(given, str)):
        return "the same items" + (", in any order" if rule is Compare.UNORDERED else "")
    if gold.casefold() == given.casefold():
        return "letter case"
    if rule is Compare.FORMULA:
        return "spaces in a formula"
    if words(gold) == words(given):
        return "punctuation"
    if rule is Compare.FREE_TEXT:
        return "the same content words"
    return "articles" if set(words(gold)) ^ set(words(given)) <= {"a", "an", "the"} else "a title"


def difference(gold: Any, given: Any) -> str:
    times = [_TIMESTAMP.fullmatch(each) if isinstance(each, str) else None for each in (gold, given)]
    if not (times[0] and times[1]):
        return f"expected {shown(gold)}, got {shown(given)}"
    (day, minute, second), (other_day, other_minute, other_second) = times[0].groups(), times[1].groups()
    if second != other_second:
        minute, other_minute = minute + second, other_minute + other_second
    if day == other_day:
        return f"expected {minute}, got {other_minute}"
    return f"expected {day} {minute}, got {other_day} {other_minute}"


def shown(value: Any) -> str:
    return "nothing" if value is None else clipped(json.dumps(value, ensure_ascii=False, default=str), 120)
