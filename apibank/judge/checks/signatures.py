"""What an API expects, whether a toolkit declares it or a dialogue carries its schema."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

from apibank.core.phrases import split_camel_case
from apibank.core.records import ApiSchema
from apibank.env.declaring import Api
from apibank.env.kinds import Compare

Role = Literal["password", "token", "id"]

_ROLES: dict[Role, re.Pattern[str]] = {
    "password": re.compile(r"(?:^|_)(?:password|passwd|passcode|passphrase|pin)$"),
    "token": re.compile(r"(?:^|_)(?:token|api_?key|secret)$"),
    "id": re.compile(r"(?:^|_)(?:ids?|uuid)$"),
}


@dataclass(frozen=True)
class Expected:
    """One parameter."""

    role: Role | None = None
    required: bool = False
    offered: tuple[Any, ...] = ()
    """Its choices and its default."""
    description: str = ""
    free_text: bool | None = None
    """Whether it may be put in other words. A JSON Schema does not say."""


Signature = dict[str, Expected]


def declared_signature(api: Api) -> Signature:
    return {
        name: Expected(
            role=each.kind.role,
            required=each.required,
            offered=(*each.choices, each.default),
            description=each.description,
            free_text=each.kind.compare is Compare.FREE_TEXT,
        )
        for name, each in api.parameters.items()
    }


def schema_signature(schema: ApiSchema) -> Signature | None:
    """None if the schema does not list its parameters."""
    if (properties := schema.properties) is None:
        return None
    return {
        name: Expected(
            role=role_by_name(name),
            required=name in schema.required,
            offered=_offered(field),
            description=str(field.get("description", "")),
        )
        for name, field in properties.items()
    }


def listed_signatures(schemas: Iterable[ApiSchema]) -> dict[str, Signature | None]:
    """A list may hold two APIs of one name, as xLAM's do. A call is then in order if it could be to either."""
    signatures: dict[str, Signature | None] = {}
    for schema in schemas:
        own = schema_signature(schema)
        signatures[schema.name] = _either(signatures[schema.name], own) if schema.name in signatures else own
    return signatures


def _either(one: Signature | None, other: Signature | None) -> Signature | None:
    if one is None or other is None:
        return None
    required = {name for name in one.keys() & other.keys() if one[name].required and other[name].required}
    return {name: replace(each, required=name in required) for name, each in (one | other).items()}


def role_by_name(name: str) -> Role | None:
    spelled = re.sub(r"[ .-]", "_", split_camel_case(name)).lower()
    return next((role for role, pattern in _ROLES.items() if pattern.search(spelled)), None)


def _offered(field: Any) -> tuple[Any, ...]:
    if not isinstance(field, dict):
        return ()
    choices = field["enum"] if isinstance(field.get("enum"), list) else []
    return (*choices, field.get("default"), *_offered(field.get("items")))
