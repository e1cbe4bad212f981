"""ShareGPT, as LLaMA-Factory extends it: `{conversations: [{from, value}], tools}`."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field

from apibank.core.calls.parsing import parse_calls
from apibank.core.records import Dialogue, RecordedCall
from apibank.env.declaring import Toolkit
from apibank.formats import chat
from apibank.formats.chat import TurnBuilder
from apibank.formats.dialogue_files import Format, Outgoing, Piece, json_text
from apibank.formats.toolkits import typed_arguments

_SPEAKERS = {"system": "system", "user": "human", "assistant": "gpt"}
_ROLES = {**{role: role for role in _SPEAKERS}, **{speaker: role for role, speaker in _SPEAKERS.items()}}
_RESULTS = ("observation", "tool", "function", "function_response")
_CALL_TAG = "<tool_call>"
_RESULT_TAG = re.compile(r"</?tool_response>")


class _Message(chat.MarkedMessage):
    speaker: str = Field(validation_alias=AliasChoices("from", "role"))
    value: Any = Field(validation_alias=AliasChoices("value", "content"))
    said: str | None = None
    """What the assistant says before a call. As a message of its own, it would break the turns' alternation."""


class _Row(chat.ChatRow):
    conversations: Annotated[list[_Message], BeforeValidator(chat.decoded)]
    system: str | None = None


def _read_row(value: Any) -> tuple[chat.ChatRow, TurnBuilder]:
    row, conversation = _Row.model_validate(value), TurnBuilder()
    if row.system:
        conversation.say("system", row.system)
    for number, message in enumerate(row.conversations):
        try:
            _add(conversation, message)
        except ValueError as error:
            raise ValueError(f"conversations.{number}: {error}") from None
    return row, conversation


def _add(conversation: TurnBuilder, message: _Message) -> None:
    speaker, value = message.speaker.strip().lower(), message.value
    is_assistant = _ROLES.get(speaker) == "assistant"
    tagged = is_assistant and isinstance(value, str) and _CALL_TAG in value and parse_calls(value)  # As Hermes does.
    marks = message.marks(is_reply=is_assistant and not tagged)
    if speaker == "function_call":
        if message.said:
            conversation.say("assistant", message.said)
        conversation.call(*_calls(value))
    elif speaker in _RESULTS:
        _answer(conversation, value)
    elif speaker not in _ROLES:
        raise ValueError(f"`from` must be human, gpt, system, function_call or observation, not {speaker[:40]!r}")
    elif not isinstance(value, str):
        raise ValueError("`value` must be text")
    elif tagged:
        if said := value.partition(_CALL_TAG)[0].strip():
            conversation.say("assistant", said)
        conversation.call(*_calls(value))
    else:
        conversation.say(_ROLES[speaker], value, **marks)


def _calls(value: Any) -> list[RecordedCall]:
    """What cannot be read is kept as written, for the checks to report."""
    calls = chat.decoded(value)
    calls = calls if isinstance(calls, list) else [calls]
    if all(isinstance(call, dict) and isinstance(call.get("name"), str) for call in calls):
        return [chat.recorded_call(call["name"], call.get("arguments", call.get("parameters"))) for call in calls]
    text = value if isinstance(value, str) else json_text(value)
    return [RecordedCall.of(call) for call in parse_calls(text)] or [RecordedCall(text=text, name="")]


def _answer(conversation: TurnBuilder, value: Any) -> None:
    waiting = conversation.unanswered()
    if not waiting:
        raise ValueError("this result follows no call")
    tagged = isinstance(value, str) and value.lstrip().startswith("<tool_response>")
    parts = [part.strip() for part in _RESULT_TAG.split(value) if part.strip()] if tagged else [value]
    results = [chat.read_result(part) for part in parts]
    together = len(waiting) > 1 and len(waiting) == len(conversation.turns[-1].calls) and len(results) == 1
    if together and isinstance(outputs := results[0].output, list) and len(outputs) == len(waiting):
        results = [chat.result_from(output) for output in outputs]
    if len(results) > len(waiting):
        raise ValueError("it holds more results than there were calls")
    for place, result in zip(waiting, results, strict=False):
        conversation.answer(place, result)


def _fields(dialogue: Dialogue, toolkit: Toolkit | None) -> dict[str, Any]:
    messages: list[dict[str, Any]] = []
    for turn in dialogue.turns:
        if turn.role != "api":
            messages.append({"from": _SPEAKERS[turn.role], "value": turn.text, **chat.marks_of(turn)})
        for group in chat.call_groups(turn):
            announced = messages and messages[-1]["from"] == "gpt" and "expect" not in messages[-1]
            said = {"said": messages.pop()["value"]} if announced else {}
            calls = [{"name": call.name, "arguments": typed_arguments(call, toolkit)} for call in group]
            messages.append({"from": "function_call", "value": _one_or_all(calls), **said})
            if any(call.result for call in group):
                results = [call.result and chat.result_value(call.result) for call in group]
                messages.append({"from": "observation", "value": _one_or_all(results)})
    system = {"system": messages.pop(0)["value"]} if messages and messages[0]["from"] == "system" else {}
    return {"conversations": messages, **system, "tools": json_text(chat.tool_schemas(dialogue, toolkit))}


def _one_or_all(values: list[Any]) -> str:
    return json_text(values[0] if len(values) == 1 else values)


def _write(dataset: Outgoing) -> Iterator[Piece]:
    rows = (chat.chat_row(dialogue, toolkit, _fields) for dialogue, toolkit in dataset.as_a_model_sees_them())
    if dataset.suffix in (".jsonl", ".ndjson"):
        yield from (("", f"{row}\n") for row in rows)
    else:
        yield "", "["
        yield from (("", f"{',' * bool(number)}\n{row}") for number, row in enumerate(rows))
        yield "", "\n]\n"


FORMAT = Format(
    "sharegpt",
    "ShareGPT",
    lambda row: "conversations" in row,
    partial(chat.read_rows, read_row=_read_row),
    _write,
    purpose="Conversations with function calls, as LLaMA-Factory reads them.",
    suffix=".json",
)
