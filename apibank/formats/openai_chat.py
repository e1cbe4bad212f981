"""OpenAI chat: JSON Lines of `{messages, tools}`, with calls in `tool_calls`."""

import json
from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import Any

from apibank.core.briefing import Briefing
from apibank.core.calls.call import tool_names
from apibank.core.records import CallAsWritten, Dialogue, RecordedCall
from apibank.env.declaring import Toolkit
from apibank.formats import chat
from apibank.formats.dialogue_files import Format, Outgoing, Piece, briefed, json_text
from apibank.formats.logs import is_inspect_sample
from apibank.formats.messages.rows import read_rows
from apibank.formats.toolkits import typed_arguments


def _messages(dialogue: Dialogue, toolkit: Toolkit | None, names: dict[str, str]) -> list[chat.Message]:
    messages: list[chat.Message] = []
    ids = map(chat.call_id, count())
    for turn in dialogue.turns:
        if turn.role != "api":
            messages.append(chat.chat_message(turn.role, turn.text) | turn.as_written | chat.marks_of(turn))
        for group in chat.call_groups(turn):
            calls: dict[str, RecordedCall] = {}
            for call in group:
                ours, own = next(ids), call.as_written and call.as_written.id
                named = call.replace(name=names.get(call.name, call.name), arguments=typed_arguments(call, toolkit))
                calls[own if own and own not in calls else ours] = named
            _add_as_written(messages, calls, turn.as_written)
    return messages


def _add_as_written(messages: list[chat.Message], calls: dict[str, RecordedCall], fields: dict[str, Any]) -> None:
    chat.add_calls(messages, {key: call.replace(result=None) for key, call in calls.items()}, json_text, no_words=None)
    asking = messages[-1]
    asking |= {key: each for key, each in fields.items() if not asking.get(key)}
    for listed, call in zip(asking["tool_calls"], calls.values(), strict=True):
        written = call.as_written or CallAsWritten()
        listed["function"]["arguments"] = chat.arguments_text(call)
        listed |= written.fields
        if call.result:
            text = chat.result_text(call.result, written)
            messages.append({"role": "tool", "tool_call_id": listed["id"], "content": text, **written.result_fields})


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


def same_chat(one: Dialogue, other: Dialogue, briefing: Briefing, toolkit: Toolkit | None) -> bool:
    """Whether a dataset would export the two as the same row, however each was spelt."""
    rows = (_row(briefed(each.without_spelling(), toolkit, briefing), toolkit) for each in (one, other))
    first, second = map(json.loads, rows)
    return bool(first == second)


def _write(dataset: Outgoing) -> Iterator[Piece]:
    return (("", _row(dialogue, toolkit) + "\n") for dialogue, toolkit in dataset.as_a_model_sees_them())


FORMAT = Format(
    "openai",
    "OpenAI chat",
    lambda row: "messages" in row and not is_inspect_sample(row),
    read_rows,
    _write,
    purpose="Messages with tool calls, for fine-tuning.",
)
