"""What the chat formats share: tools, calls and results as JSON, and a place for what they have no field for."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict

from apibank.calls.call import Call
from apibank.calls.parsing import parse_value
from apibank.formats.chat_extras import CallExtras, for_chat
from apibank.formats.dialogue_files import OUR_KEY, Contents, Incoming, JsonFile, content_id, json_text
from apibank.formats.files import reading
from apibank.formats.json_values import decode_json
from apibank.formats.toolkits import usable_schemas
from apibank.formats.turn_builder import TurnBuilder
from apibank.records import ApiSchema, Dialogue, RecordedCall, Result, Turn
from apibank.sandbox.declaring import Toolkit

_CARRIED = ("level", "toolkit", "distractors", "time", "model_written", "meta")


def decoded(value: Any) -> Any:
    """A value that may have been encoded as JSON, once or twice. Other text stays as it is."""
    with suppress(ValueError):
        for _ in range(2):
            value = decode_json(value) if isinstance(value, str) else value
    return value


def tool_list(value: Any) -> Any:
    tools = decoded(value) or []
    listed = tools if isinstance(tools, list) else [tools]
    return [tool.get("function", tool) if isinstance(tool, dict) else decoded(tool) for tool in listed]


class Tool(BaseModel):
    name: str
    description: str | None = None
    parameters: Annotated[dict[str, Any] | None, BeforeValidator(decoded)] = None

    def api_schema(self, parameters: dict[str, Any]) -> ApiSchema:
        return ApiSchema(name=self.name, description=self.description or "", parameters=parameters)


Tools = Annotated[list[Tool], BeforeValidator(tool_list)]


class ChatRow(BaseModel):
    """Any field that a format does not declare is kept in the dialogue's `meta`."""

    model_config = ConfigDict(extra="allow")

    id: str | int | None = None
    tools: Tools = []
    apibank: Annotated[dict[str, Any] | None, BeforeValidator(decoded)] = None


def read_rows(
    files: Sequence[JsonFile], contents: Contents, read_row: Callable[[Any], tuple[ChatRow, TurnBuilder]]
) -> None:
    for file in files:
        seen: Counter[str] = Counter()
        for row in file.rows:
            with reading(row.where):
                dialogue = _dialogue(*read_row(row.value), seen)
            contents.dialogues.append(Incoming(row.where, dialogue, numbered=dialogue.id.isdecimal()))


def _dialogue(row: ChatRow, conversation: TurnBuilder, seen: Counter[str]) -> Dialogue:
    ours = row.apibank or {}
    carried = {key: ours[key] for key in _CARRIED if ours.get(key) is not None}
    found = ours.get("found") if isinstance(ours.get("found"), list) else None
    schemas = [
        tool.api_schema(tool.parameters or {})
        for tool in row.tools
        if "toolkit" not in carried and tool.name not in (found or ())
    ]
    turns = conversation.turns
    if "calls" in ours:
        turns = CallExtras.model_validate(ours["calls"]).restored(turns)
    fields = {"meta": row.model_extra, **carried, "schemas": schemas, "turns": turns}
    given = "" if row.id is None else str(row.id).strip()
    dialogue = Dialogue.model_validate({**fields, "id": given or "chat"})
    return dialogue if given else dialogue.replace(id=content_id("chat", dialogue, seen))


def recorded_call(name: str, arguments: Any) -> RecordedCall:
    """Arguments that are not an object are kept as written, for the checks to report."""
    values = decoded(arguments) or {}
    values = parse_value(values) if isinstance(values, str) else values
    if isinstance(values, dict):
        return RecordedCall.of(Call(name, values))
    return RecordedCall(text=f"[{name}(**{arguments})]", name=name)


def read_result(content: Any) -> Result:
    with suppress(ValueError):
        content = decode_json(content) if isinstance(content, str) else content
    return result_from(content)


def result_from(value: Any) -> Result:
    is_error = isinstance(value, dict) and value.keys() == {"error"} and isinstance(value["error"], str)
    return Result(error=value["error"]) if is_error else Result(output=value)


def result_value(result: Result) -> Any:
    return result.output if result.error is None else {"error": result.error}


def tool_schemas(dialogue: Dialogue, toolkit: Toolkit | None) -> list[dict[str, Any]]:
    """Every API that it comes to know of, since trainers and servers refuse a call to a tool that is not listed."""
    return [each.model_dump(exclude={"outputs"}) for each in usable_schemas(dialogue, toolkit)]


def chat_row(
    dialogue: Dialogue, toolkit: Toolkit | None, fields: Callable[[Dialogue, Toolkit | None], dict[str, Any]]
) -> str:
    """The format's own `fields`, with the id before them and what else we know after."""
    ours = dialogue.model_dump(mode="json", include=set(_CARRIED), exclude_defaults=True)
    dialogue, extras = for_chat(dialogue, toolkit)
    if about_calls := extras.model_dump(mode="json", exclude_defaults=True):
        ours["calls"] = about_calls
    offered = dialogue.offered_apis()
    if found := [schema.name for schema in usable_schemas(dialogue, toolkit) if schema.name not in offered]:
        ours["found"] = found
    # As text, so that loaders which want one type for a column take it.
    return json_text({"id": dialogue.id, **fields(dialogue, toolkit), **({OUR_KEY: json_text(ours)} if ours else {})})


def call_groups(turn: Turn) -> list[tuple[RecordedCall, ...]]:
    """A turn's calls, as messages: each waits for its result, unless they are parallel or have none."""
    if turn.parallel or not all(call.result for call in turn.calls):
        return [turn.calls] if turn.calls else []
    return [(call,) for call in turn.calls]
