"""A file of tools in OpenAI's, Anthropic's or MCP's form: a list, JSON Lines, or an object that holds `tools`."""

from collections.abc import Iterator
from itertools import chain
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, StrictBool

from apibank.core.errors import InputError
from apibank.core.json_values import as_object
from apibank.core.tools import Tool
from apibank.env.api_cards import tool_from_mcp
from apibank.formats.chat import SCHEMA_KEYS, decoded
from apibank.formats.files import InputFile, reading
from apibank.formats.json_rows import JsonRow
from apibank.formats.tools.documents import document_rows

_OTHER_OBJECTS = ("annotations", "_meta", "outputSchema", "execution", "cache_control")
_LIST_KEYS = ("tools", "functions", "result")
"""The last is around a saved answer to `tools/list`."""


class _Hints(BaseModel):
    read_only: StrictBool | None = Field(None, alias="readOnlyHint")


class _Listed(BaseModel):
    name: Annotated[str, Field(min_length=1)]
    description: str | None = None
    parameters: Annotated[dict[str, Any] | None, BeforeValidator(decoded)] = Field(
        None, validation_alias=AliasChoices(*SCHEMA_KEYS)
    )
    annotations: _Hints | None = None


def read_tools(file: InputFile) -> tuple[list[Tool], list[str]]:
    """The tools, and a note on each entry that is left out."""
    tools: dict[str, Tool] = {}
    notes = []
    for row in chain.from_iterable(map(_entries, document_rows(file))):
        entry = row.value
        if not isinstance(entry, dict):
            raise InputError(f"{row.where}: a tool is an object with a name, a description and a schema.")
        if "openapi" in entry or "swagger" in entry:
            raise InputError(f"{file.name} is an OpenAPI file, not a list of tools. Add it as one (--openapi).")
        entry = entry["function"] if isinstance(entry.get("function"), dict) else entry
        if entry.get("type") not in (None, "function", "custom") and not entry.keys() & SCHEMA_KEYS:
            notes.append(f"{row.where}: left out, since a provider's own {entry['type']} tool has no schema.")
            continue
        with reading(row.where):
            tool = _tool(entry)
        if tools.setdefault(tool.name, tool) != tool:
            raise InputError(f"{row.where}: an earlier tool is also named {tool.name}. Remove one, or rename it.")
    if not tools:
        raise InputError(f"{file.name} lists no tools.")
    return list(tools.values()), notes


def _entries(row: JsonRow) -> Iterator[JsonRow]:
    holds = as_object(row.value)
    held = next((decoded(holds[key]) for key in _LIST_KEYS if key in holds and not holds.keys() & SCHEMA_KEYS), None)
    if isinstance(held, list):
        yield from (JsonRow(f"{row.where}, tool {number}", each) for number, each in enumerate(held, 1))
    elif isinstance(held, dict):
        yield from _entries(JsonRow(row.where, held))
    else:
        yield row


def _tool(entry: dict[str, Any]) -> Tool:
    listed = _Listed.model_validate(entry)
    schema = listed.parameters
    if schema is None:
        # Taking it for a tool without parameters would be a silent misread.
        if strange := [key for key, each in entry.items() if isinstance(each, dict) and key not in _OTHER_OBJECTS]:
            raise ValueError(f"{listed.name} has {strange[0]!r}; its schema belongs under {', '.join(SCHEMA_KEYS)}")
    elif schema and not schema.keys() & {"type", "properties", "$ref", "allOf", "anyOf", "oneOf", "$schema"}:
        raise ValueError(f'the schema of {listed.name} must be a JSON Schema: {{"type": "object", "properties": ...}}')
    elif not isinstance(schema.get("properties", {}), dict):
        raise ValueError(f"the properties of {listed.name} must be an object, with a key for each parameter")
    elif schema.get("type", "object") not in ("object", "OBJECT", "dict"):
        raise ValueError(f'the schema of {listed.name} must have the type "object"')
    return tool_from_mcp(entry | {"inputSchema": schema or {}, "description": listed.description})
