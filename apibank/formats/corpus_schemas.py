"""JSON Schemas for corpora: from the type names that they write, or from their calls where they list no APIs."""

import re
from collections.abc import Iterable
from typing import Any

from apibank.core.records import RecordedCall
from apibank.core.tools import Tool

_SPELLINGS = {
    "string": "str string char text",
    "integer": "int integer long short byte bigint",
    "number": "float number double decimal",
    "boolean": "bool boolean",
    "array": "list array tuple set sequence arraylist queue stack",
    "object": "dict object dictionary mapping hashmap hashtable",
}
_JSON_TYPES = {spelling: kind for kind, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_TYPE = re.compile(r"\s*(?:typing\.)?(\w+)\s*(?:\[(.*)\])?\s*", re.DOTALL)
_DEEPEST = 8


def type_schema(written: str, depth: int = 0) -> dict[str, Any]:
    """For `int` or `List[Tuple[int, int]]`. Empty, which allows anything, for `any` and names that are unknown."""
    found = _TYPE.fullmatch(written)
    if not found or depth > _DEEPEST:
        return {}
    name = found[1].lower()
    inner = [type_schema(each, depth + 1) for each in split_outside_brackets(found[2] or "") if each != "..."]
    alike = inner[0] if inner and all(each == inner[0] for each in inner) else {}
    if name in ("optional", "union"):
        return alike
    if name not in _JSON_TYPES:
        return {}
    return {"type": _JSON_TYPES[name], **({"items": alike} if alike and _JSON_TYPES[name] == "array" else {})}


def json_schema(loose: dict[str, Any]) -> dict[str, Any]:
    """A schema that has JSON Schema's shape, with JSON Schema's type names too."""
    schema = dict(loose)
    if isinstance(written := schema.get("type"), str) and written != "null":
        del schema["type"]
        schema = type_schema(written) | schema
    for key in ("items", "additionalProperties"):
        if isinstance(inner := schema.get(key), dict):
            schema[key] = json_schema(inner)
    if isinstance(fields := schema.get("properties"), dict):
        schema["properties"] = {
            name: json_schema(field) if isinstance(field, dict) else {"description": str(field)}
            for name, field in fields.items()
        }
    return schema


def parameters_schema(listed: dict[str, Any]) -> dict[str, Any]:
    """For a tool's parameters, which some corpora list by name with no schema around them."""
    is_flat = listed and "properties" not in listed and all(isinstance(each, dict) for each in listed.values())
    return flat_schema(listed) if is_flat else json_schema(listed)


def flat_schema(listed: dict[str, Any], named: list[str] | None = None) -> dict[str, Any]:
    """For parameters by name. `named` are the required ones, if the source lists them."""
    properties, required = {}, []
    for name, given in listed.items():
        field = dict(given) if isinstance(given, dict) else {"description": str(given)}
        written = str(field.pop("type", ""))  # Such as `List[int], optional, default=[1]`.
        optional = "optional" in written.lower() or "default" in written or "default" in field
        if field.pop("required", not optional) is True:
            required.append(name)
        properties[name] = type_schema(next(iter(split_outside_brackets(written)), "")) | field
    return object_schema(properties, required if named is None else named)


def object_schema(properties: dict[str, Any], required: list[str]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, **({"required": sorted(set(required))} if required else {})}


def split_outside_brackets(text: str) -> list[str]:
    """At commas."""
    parts, start, depth = [], 0, 0
    for mark in re.finditer(r"[][(),]", text):
        depth += (mark[0] in "[(") - (mark[0] in "])")
        if mark[0] == "," and depth == 0:
            parts.append(text[start : mark.start()])
            start = mark.end()
    return [part.strip() for part in (*parts, text[start:]) if part.strip()]


def schemas_from_calls(calls: Iterable[RecordedCall]) -> tuple[Tool, ...]:
    """In alphabetical order, which gives no answer away. Values without a name come first, in their places."""
    by_place: dict[str, dict[str, set[str]]] = {}
    by_name: dict[str, dict[str, set[str]]] = {}
    for call in calls:
        places, names = by_place.setdefault(call.name, {}), by_name.setdefault(call.name, {})
        for place, value in enumerate(call.positional):
            places.setdefault(place_name(place), set()).add(type(value).__name__)
        for name, value in call.arguments.items():
            names.setdefault(name, set()).add(type(value).__name__)
    schemas = []
    for api in sorted(by_name):
        slots = by_place[api] | dict(sorted(by_name[api].items()))
        properties = {name: _field(types) for name, types in slots.items()}
        schemas.append(Tool(name=api, parameters=object_schema(properties, required=[])))
    return tuple(schemas)


def place_name(place: int) -> str:
    """What a value without a name is called where it must have one."""
    return f"value{place + 1}" if place else "value"


def _field(types: set[str]) -> dict[str, Any]:
    types = {"float"} if types == {"int", "float"} else types
    return type_schema(next(iter(types))) if len(types) == 1 else {}
