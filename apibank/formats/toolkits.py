"""Moving a dialogue between its two forms: with a toolkit, which executes, and with its own schemas."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from pydantic_core import to_jsonable_python

from apibank.core.calls.call import Call
from apibank.core.records import SEARCHER, ApiSchema, Dialogue, Level, RecordedCall
from apibank.env.api_cards import found_schemas
from apibank.env.binding import convert
from apibank.env.declaring import Toolkit
from apibank.env.environment import ApiError


def likely_level(dialogue: Dialogue) -> Level:
    if not any(call.name == SEARCHER for _, call in dialogue.calls()):
        return 1
    return 2 if sum(turn.role == "user" for turn in dialogue.turns) > 1 else 3


def with_toolkit(dialogue: Dialogue, toolkits: Mapping[str, Toolkit]) -> Dialogue:
    """With the toolkit that knows most of its APIs and arguments. Other APIs that it lists become distractors."""
    toolkit = max(toolkits.values(), key=lambda each: (_fit(dialogue, each), each.name == dialogue.toolkit))
    bound = dialogue.replace(toolkit=toolkit.name, level=dialogue.level or likely_level(dialogue), schemas=())
    listed = {schema.name for schema in dialogue.schemas if schema.name in toolkit.apis}
    if bound.level != 1:  # Chat formats list every API that is called, found by a search or not.
        listed -= {schema.name for _, call in dialogue.calls() for schema in found_schemas(call)}
    return bound.replace(distractors=(*dialogue.distractors, *sorted(listed - set(bound.offered_apis()))))


def with_schemas(dialogue: Dialogue, toolkit: Toolkit | None) -> Dialogue:
    """Carrying the schemas of the APIs on offer, in place of its toolkit."""
    if toolkit is None:
        return dialogue
    offered = tuple(filter(None, (_declared(toolkit, name) for name in dialogue.offered_apis())))
    return dialogue.replace(toolkit=None, distractors=(), schemas=offered)


def usable_schemas(dialogue: Dialogue, toolkit: Toolkit | None) -> list[ApiSchema]:
    """Of the APIs on offer, then of those that it finds or calls."""
    schemas = {schema.name: schema for schema in with_schemas(dialogue, toolkit).schemas}
    for _, call in dialogue.calls():
        found = {schema.name: schema for schema in found_schemas(call)}
        for name in (call.name, *found):
            if schema := _declared(toolkit, name) or found.get(name):
                schemas.setdefault(name, schema)
    return list(schemas.values())


def typed_arguments(call: RecordedCall, toolkit: Toolkit | None) -> dict[str, Any]:
    """With the numbers, lists and switches that the authors' files hold as text given their declared types."""
    api = toolkit.apis.get(call.name) if toolkit else None
    typed = dict(call.arguments)
    for name, parameter in api.parameters.items() if api else ():
        if isinstance(typed.get(name), str) and typed[name] and not parameter.type.startswith("str"):
            with suppress(ApiError):
                typed[name] = to_jsonable_python(convert(parameter, typed[name]))
    return typed


def calls_fit(calls: Iterable[Call | RecordedCall], toolkit: Toolkit) -> tuple[int, int]:
    """How many the toolkit knows; then, as two toolkits may have an API of one name, how few arguments are amiss."""
    known = [(call, toolkit.apis[call.name]) for call in calls if call.name in toolkit.apis]
    return len(known), -sum(len(call.arguments.keys() ^ api.parameters.keys()) for call, api in known)


def _fit(dialogue: Dialogue, toolkit: Toolkit) -> tuple[int, int, int]:
    """By its calls, and then by how many of the APIs listed or found the toolkit knows."""
    calls = [call for _, call in dialogue.calls()]
    others = [*dialogue.schemas, *(schema for call in calls for schema in found_schemas(call))]
    return *calls_fit(calls, toolkit), sum(schema.name in toolkit.apis for schema in others)


@lru_cache(maxsize=1024)
def _declared(toolkit: Toolkit | None, name: str) -> ApiSchema | None:
    api = toolkit.apis.get(name) if toolkit else None
    return api.schema() if api else None
