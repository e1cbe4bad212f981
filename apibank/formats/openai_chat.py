"""OpenAI chat: JSON Lines of `{messages, tools}`, with calls in `tool_calls`."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from apibank.core.calls.call import tool_names
from apibank.core.records import Dialogue
from apibank.env.declaring import Toolkit
from apibank.formats import chat
from apibank.formats.chat import TurnBuilder
from apibank.formats.dialogue_files import Format, Outgoing, Piece, json_text
from apibank.formats.toolkits import typed_arguments


class _Function(BaseModel):
    name: str
    arguments: Any = None


class _ToolCall(_Function):
    id: str | int | None = None

    @model_validator(mode="before")
    @classmethod
    def _unwrap(cls, value: Any) -> Any:
        wrapped = isinstance(value, dict) and isinstance(value.get("function"), dict)
        return value | value["function"] if wrapped else value


class _Message(chat.MarkedMessage):
    role: Annotated[
        Literal["system", "developer", "user", "assistant", "tool", "function"],
        BeforeValidator(lambda role: str(role).strip().lower()),
    ]
    content: Any = None
    refusal: str | None = None
    tool_calls: Annotated[list[_ToolCall] | None, BeforeValidator(lambda calls: chat.decoded(calls) or None)] = None
    function_call: _ToolCall | None = None
    tool_call_id: str | int | None = None
    name: str | None = None


class _Row(chat.ChatRow):
    messages: Annotated[list[_Message], BeforeValidator(chat.decoded)]
    functions: chat.Tools = Field(default_factory=list)


class _Renamed(BaseModel):
    renamed: dict[str, str] = {}


def _read_row(value: Any) -> tuple[chat.ChatRow, TurnBuilder]:
    row, conversation = _Row.model_validate(value), TurnBuilder()
    real = _Renamed.model_validate(row.apibank or {}).renamed
    waiting: list[tuple[_ToolCall, tuple[int, int]]] = []
    for number, message in enumerate(row.messages):
        calls = message.tool_calls or ([message.function_call] if message.function_call else [])
        try:
            marks = message.marks(is_reply=message.role == "assistant" and not calls)
        except ValueError as error:
            raise ValueError(f"messages.{number}: {error}") from None
        if message.role in ("tool", "function"):
            answered = _answered(message, [call for call, _ in waiting])
            if answered is None:
                raise ValueError(f"messages.{number}: this result answers no earlier call")
            conversation.answer(waiting.pop(answered)[1], chat.read_result(_joined(message.content)))
            continue
        text = _joined(message.content) or message.refusal or ""
        if not isinstance(text, str):
            raise ValueError(f"messages.{number}.content: it must be text, or a list of parts")
        if text.strip() or not calls:
            conversation.say("system" if message.role == "developer" else message.role, text, **marks)
        if calls:
            conversation.call(*[chat.recorded_call(real.get(call.name, call.name), call.arguments) for call in calls])
            waiting = [*zip(calls, conversation.unanswered(), strict=True), *waiting]
    tools = [tool.model_copy(update={"name": real.get(tool.name, tool.name)}) for tool in row.tools or row.functions]
    return row.model_copy(update={"tools": tools}), conversation


def _answered(result: _Message, waiting: list[_ToolCall]) -> int | None:
    """Which call a result is for: by id, or else by name, or else the next."""
    if result.tool_call_id is not None and any(call.id is not None for call in waiting):
        return next((at for at, call in enumerate(waiting) if str(call.id) == str(result.tool_call_id)), None)
    return next((at for at, call in enumerate(waiting) if call.name == result.name), 0 if waiting else None)


def _joined(content: Any) -> Any:
    """A list of content parts as one text, in which a picture or a sound leaves a mark."""
    kinds = ("text", "input_text", "output_text", "refusal", "image_url", "input_audio", "file")
    parts = content if isinstance(content, list) else []
    if not parts or not all(isinstance(part, dict) and part.get("type") in kinds for part in parts):
        return content
    return "\n".join(str(part.get("text", part.get("refusal", f"[{part['type']}]"))) for part in parts)


def _messages(dialogue: Dialogue, toolkit: Toolkit | None, names: dict[str, str]) -> list[chat.Message]:
    messages: list[chat.Message] = []
    ids = (f"call_{number:04}" for number in count())
    for turn in dialogue.turns:
        if turn.role != "api":
            messages.append(chat.chat_message(turn.role, turn.text) | chat.marks_of(turn))
        for group in chat.call_groups(turn):
            calls = {
                next(ids): call.replace(name=names.get(call.name, call.name), arguments=typed_arguments(call, toolkit))
                for call in group
            }
            chat.add_calls(messages, calls, json_text, no_words=None)
    return messages


def _fields(dialogue: Dialogue, toolkit: Toolkit | None, names: dict[str, str]) -> dict[str, Any]:
    functions = (schema | {"name": names[schema["name"]]} for schema in chat.tool_schemas(dialogue, toolkit))
    tools = [{"type": "function", "function": function} for function in functions]
    return {"messages": _messages(dialogue, toolkit, names), "tools": tools}


def _row(dialogue: Dialogue, toolkit: Toolkit | None) -> str:
    """OpenAI refuses a name such as math.factorial, so the real one goes under our own key."""
    listed = [schema["name"] for schema in chat.tool_schemas(dialogue, toolkit)]
    names = tool_names([*listed, *(call.name for _, call in dialogue.calls() if call.name)])
    renamed = {given: name for name, given in names.items() if given != name}
    return chat.chat_row(dialogue, toolkit, partial(_fields, names=names), renamed)


def _write(dataset: Outgoing) -> Iterator[Piece]:
    return (("", _row(dialogue, toolkit) + "\n") for dialogue, toolkit in dataset.as_a_model_sees_them())


FORMAT = Format(
    "openai",
    "OpenAI chat",
    lambda row: "messages" in row,
    partial(chat.read_rows, read_row=_read_row),
    _write,
    purpose="Messages with tool calls, for fine-tuning.",
)
