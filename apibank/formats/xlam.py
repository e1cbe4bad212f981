"""xLAM: `{query, tools, answers}`, where the last two are lists or JSON texts of lists. Hammer's query is messages."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field

from apibank.core.calls.call import Call
from apibank.core.records import Dialogue, RecordedCall
from apibank.formats import chat
from apibank.formats.corpus_schemas import flat_schema, json_schema
from apibank.formats.dialogue_files import Contents, Format, JsonFile
from apibank.formats.messages.turns import TurnReader, made_turns, taken_apart
from apibank.formats.sequence_rows import Row, read_sequences, sequence_dialogue

_Object = Annotated[dict[str, Any], BeforeValidator(lambda value: chat.decoded(value) or {})]


class _Tool(chat.ListedTool):
    required: list[str] | None = None


class _Answer(BaseModel):
    name: str = Field(validation_alias=AliasChoices("name", "tool"))
    arguments: _Object = Field({}, validation_alias=AliasChoices("arguments", "parameters"))


class _Row(Row):
    query: str | list[Any]
    tools: Annotated[list[_Tool], BeforeValidator(chat.tool_list)]
    answers: Annotated[list[_Answer], BeforeValidator(chat.decoded)]


def _read(files: Sequence[JsonFile], contents: Contents) -> None:
    read_sequences(files, contents, partial(_dialogue, lost=contents.not_kept), prefix="xlam")


def _dialogue(value: Any, lost: Counter[str]) -> Dialogue:
    row = _Row.model_validate(value)
    calls = [RecordedCall.of(Call(answer.name, answer.arguments)) for answer in row.answers]
    schemas = [tool.with_schema(_parameters(tool)) for tool in row.tools]
    reader = TurnReader({tool.name for tool in schemas}, lost)
    said = row.query if isinstance(row.query, str) else made_turns(reader.read(taken_apart("query", row.query, lost)))
    return sequence_dialogue(said, calls, schemas, own_id=row.id, parallel=True, meta=row.model_extra)


def _parameters(tool: _Tool) -> dict[str, Any]:
    listed = tool.parameters or {}
    if listed.get("type") in ("object", "dict"):  # Copies that were converted to JSON Schema are about.
        return json_schema(listed)
    return flat_schema(listed, tool.required)


FORMAT = Format(
    "xlam",
    "xLAM",
    lambda row: {"query", "tools", "answers"} <= row.keys(),
    _read,
)
