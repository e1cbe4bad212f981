"""ToolLLM's queries: `{query, api_list, "relevant APIs": [[tool, api]]}`. They say which APIs, not with what."""

import re
from functools import partial
from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from apibank.core.calls.call import Call
from apibank.core.records import Dialogue, RecordedCall
from apibank.core.tools import Tool
from apibank.formats.corpus_schemas import object_schema, type_schema
from apibank.formats.dialogue_files import Format
from apibank.formats.sequence_rows import Row, read_sequences, sequence_dialogue

_GOLD = "relevant APIs"
_LONGEST_NAME = 60
"""Servers take 64 characters, and a number may be added."""


class _Parameter(BaseModel):
    name: str
    type: str | None = None
    description: str | None = None
    default: Any = None

    def field(self) -> dict[str, Any]:
        default = {} if self.default in (None, "") else {"default": self.default}
        return {**type_schema(self.type or ""), "description": self.description or "", **default}


class _Api(BaseModel):
    tool_name: str
    api_name: str
    api_description: str | None = None
    required_parameters: list[_Parameter] = []
    optional_parameters: list[_Parameter] = []

    def schema_named(self, name: str) -> Tool:
        properties = {each.name: each.field() for each in (*self.required_parameters, *self.optional_parameters)}
        required = [each.name for each in self.required_parameters]
        description = (self.api_description or "").strip()
        return Tool(name=name, description=description, parameters=object_schema(properties, required))


class _Row(Row):
    id: str | int | None = Field(None, validation_alias=AliasChoices("query_id", "id"))
    query: str
    api_list: list[_Api]
    relevant: list[tuple[str, str]] = Field(alias=_GOLD, min_length=1)


def _dialogue(value: Any) -> Dialogue:
    row = _Row.model_validate(value)
    apis = {(api.tool_name, api.api_name): api for api in row.api_list}
    names = _callable_names([*apis, *row.relevant])
    schemas = [api.schema_named(names[key]) for key, api in apis.items()]
    calls = [RecordedCall.of(Call(names[key])) for key in row.relevant]
    meta = {**(row.model_extra or {}), _GOLD: list(map(list, row.relevant))}
    return sequence_dialogue(row.query, calls, schemas, own_id=row.id, names_only=True, meta=meta)


def _callable_names(apis: list[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """`api_for_tool`, as ToolLLM's prompts have it. An API's own name may be a path, and is unique only in its tool."""
    names: dict[tuple[str, str], str] = {}
    taken = set()
    for number, (tool, api) in enumerate(dict.fromkeys(apis), 1):
        name = "_".join(re.findall(r"[^\W_]+", f"{api} for {tool}"))
        name = (name if re.match("[A-Za-z]", name) else f"get_{name}")[:_LONGEST_NAME]
        names[tool, api] = f"{name}_{number}" if name in taken else name
        taken.add(name)
    return names


FORMAT = Format(
    "toolllm",
    "ToolLLM queries",
    lambda row: {"query", "api_list"} <= row.keys(),
    partial(read_sequences, read_row=_dialogue, prefix="toolllm"),
)
