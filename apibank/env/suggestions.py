"""Values to offer for a parameter, from earlier results and the world's records, and the tables that an API uses."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import lru_cache
from typing import Any

from apibank.core.calls.call import Call
from apibank.core.records import SEARCHER
from apibank.core.tools import Parameter, Tool
from apibank.env.environment import Environment, Execution, Fault
from apibank.env.sandbox import Sandbox
from apibank.env.world import World

_MAX_OFFERS = 30
_LONGEST_OFFER = 80
_TRIALS = 10
_ANY_TEXT = "text@example.com"  # It passes for an address too.
_MOMENTS = {"timestamp": "%Y-%m-%d %H:%M:%S", "date": "%Y-%m-%d", "month-day": "%m-%d"}


def fields_by_name(api: Tool) -> dict[str, Parameter]:
    """Its parameters and their fields, at any depth. Of two with one name, a parameter stands for both."""
    return {each.name: each for each in (*api.paths.values(), *api.inputs.values())}


def values_from_results(box: Environment, api: Tool, earlier: Sequence[tuple[str, Execution]]) -> dict[str, list[str]]:
    """By parameter or field, what `earlier` calls (each an API's name and its execution) returned, latest first."""
    fields = fields_by_name(api)
    offers: dict[str, dict[str, None]] = {name: {} for name in fields}
    for called, execution in reversed(earlier):
        if called == SEARCHER or execution.fault:
            continue
        outputs = box.tool(called).outputs
        for key, value in _named_values(execution.result.output, next(iter(outputs), "")):
            for name, parameter in fields.items():
                is_id = parameter.role == "id" and parameter.type == "int" == type(value).__name__
                if _same_field(key, name) or (is_id and key == "status"):
                    offers[name][str(value)] = None
    return {name: list(values)[:_MAX_OFFERS] for name, values in offers.items() if values}


def values_on_record(world: World, parameter: str) -> list[str]:
    """What the world's tables hold in columns named like the parameter."""
    columns = _columns(world)
    return list(dict.fromkeys(value for name in columns if _same_field(name, parameter) for value in columns[name]))


def values_mentioned(world: World, parameter: str, words: str) -> list[str]:
    """Those values on record that the words hold, the last mentioned first."""
    folded, places = words.casefold(), {}
    for value in values_on_record(world, parameter):
        if len(value) > 2 and value.casefold() in folded:
            for found in re.finditer(rf"(?<![\w@.]){re.escape(value.casefold())}(?![\w@]|\.\w)", folded):
                places[value] = found.end(), len(value)
    return sorted(places, key=places.__getitem__, reverse=True)


@lru_cache(maxsize=1024)
def tables_used(world: World, toolkit: str, api: str) -> frozenset[str]:
    """Those that a trial call opens. It takes values on record, so that it gets past signing in and looking up."""
    box = Sandbox(world, toolkit)
    for trial in range(_TRIALS):  # Two tables' columns of one name may hold different kinds of value.
        inputs = enumerate(box.tools[api].inputs.values())
        call = Call(api, {each.name: _trial_value(world, each, place, trial) for place, each in inputs})
        if box.execute(call).fault in (None, Fault.UNFINISHED) or box.opened:
            break
    return frozenset(box.opened)


def _trial_value(world: World, parameter: Parameter, place: int, trial: int) -> Any:
    """A moment is later than that of the parameter before it, as an end is after its start."""
    if parameter.choices:
        return parameter.choices[0]
    if parameter.format:
        return format(world.now + timedelta(days=place), _MOMENTS[parameter.format])
    match parameter.json_types:
        case ["array", *_]:
            return [_trial_value(world, parameter.item, place, trial)]
        case ["object", *_]:
            return {name: _trial_value(world, each, place, trial) for name, each in parameter.fields.items()}
        case ["integer" | "number", *_]:
            return parameter.schema.get("minimum", 1)
        case ["boolean", *_]:
            return True
    values = [value for name, value in _first_rows(world) if _same_field(name, parameter.name)] or [_ANY_TEXT]
    return values[trial % len(values)]


@lru_cache(maxsize=8)
def _first_rows(world: World) -> list[tuple[str, Any]]:
    """The named values in each table's first row."""
    return [each for table in world.table_names for each in _named_values(world.plain_rows(table)[:1], table)]


@lru_cache(maxsize=8)
def _columns(world: World) -> dict[str, dict[str, None]]:
    columns: dict[str, dict[str, None]] = {}
    for table in world.table_names:
        for name, value in _named_values(world.plain_rows(table), table):
            if isinstance(value, str) and 0 < len(value) <= _LONGEST_OFFER:
                columns.setdefault(name, {})[value] = None
    return columns


def _named_values(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    """Every scalar in a result, with the name of the field that it is in."""
    if isinstance(value, dict):
        for key, item in value.items():
            if key.isdecimal():  # Records by id, as in {"appointments": {"1234": ...}}.
                yield f"{name.removesuffix('s')}_id", key
            yield from _named_values(item, key)
    elif isinstance(value, list):
        for item in value:
            yield from _named_values(item, name)
    elif value is not None:
        yield name, value


def _same_field(key: str, parameter: str) -> bool:
    """`post_ids` fills `post_id`, and `meeting_location` fills `location`."""
    key, parameter = key.removesuffix("s"), parameter.removesuffix("s")
    return key == parameter or key.endswith(f"_{parameter}")
