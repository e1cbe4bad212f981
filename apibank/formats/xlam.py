"""xLAM: `{query, tools, answers}`, where the last two are lists or JSON texts of lists."""

from functools import partial
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field

from apibank.core.calls.call import Call
from apibank.core.records import Dialogue, RecordedCall
from apibank.formats import chat
from apibank.formats.corpus_schemas import json_schema, object_schema, split_outside_brackets, type_schema
from apibank.formats.dialogue_files import Format
from apibank.formats.sequence_rows import Row, read_sequences, sequence_dialogue

_Object = Annotated[dict[str, Any], BeforeValidator(lambda value: chat.decoded(value) or {})]


class _Tool(chat.ListedTool):
    required: list[str] | None = None


class _Answer(BaseModel):
    name: str = Field(validation_alias=AliasChoices("name", "tool"))
    arguments: _Object = Field({}, validation_alias=AliasChoices("arguments", "parameters"))


class _Row(Row):
    query: str
    tools: Annotated[list[_Tool], BeforeValidator(chat.tool_list)]
    answers: Annotated[list[_Answer], BeforeValidator(chat.decoded)]


def _dialogue(value: Any) -> Dialogue:
    row = _Row.model_validate(value)
    calls = [RecordedCall.of(Call(answer.name, answer.arguments)) for answer in row.answers]
    schemas = [tool.with_schema(_parameters(tool)) for tool in row.tools]
    return sequence_dialogue(row.query, calls, schemas, own_id=row.id, parallel=True, meta=row.model_extra)


def _parameters(tool: _Tool) -> dict[str, Any]:
    listed = tool.parameters or {}
    if listed.get("type") in ("object", "dict"):  # Copies that were converted to JSON Schema are about.
        return json_schema(listed)
    properties, required = {}, []
    for name, given in listed.items():
        field = dict(given) if isinstance(given, dict) else {"description": str(given)}
        written = str(field.pop("type", ""))  # Such as `List[int], optional, default=[1]`.
        optional = "optional" in written.lower() or "default" in written or "default" in field
        if field.pop("required", not optional) is True:
            required.append(name)
        properties[name] = type_schema(next(iter(split_outside_brackets(written)), "")) | field
    return object_schema(properties, required if tool.required is None else tool.required)


FORMAT = Format(
    "xlam",
    "xLAM",
    lambda row: {"query", "tools", "answers"} <= row.keys(),
    partial(read_sequences, read_row=_dialogue, prefix="xlam"),
)
