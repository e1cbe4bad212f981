"""From a row's messages to a dialogue's turns."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from apibank.core.records import RecordedCall, Result, Turn
from apibank.formats import chat
from apibank.formats.dialogue_files import json_text
from apibank.formats.messages.in_text import calls_in_reply, mentions_a_call, written_calls
from apibank.formats.messages.parts import CallPart, Parts, ResultPart, take_apart

_RESULT_TAG = re.compile(r"</?tool_response>")
_IN_AN_ENVELOPE = ("results", "result", "content", "output", "response")

Placed = tuple[str, Parts]
"""A message, after its place in its row."""
Fields = dict[str, Any]
"""Of a turn or a call. Making all of a dialogue's records at once is far quicker than making and changing each."""


def taken_apart(key: str, messages: Sequence[Any], lost: Counter[str]) -> list[Placed]:
    placed = []
    for number, message in enumerate(messages):
        try:
            placed.append((f"{key}.{number}", take_apart(message, lost)))
        except ValueError as error:
            raise ValueError(f"{key}.{number}: {error}") from None
    return placed


@dataclass(slots=True)
class _Call:
    id: str | None
    name: str
    recorded: Fields


@dataclass
class TurnReader:
    """Reads one row."""

    known: Collection[str]
    """The names of the tools on offer."""
    lost: Counter[str]
    real_names: Mapping[str, str] = field(default_factory=dict)
    is_ours: bool = False
    """In a row that we wrote, text is only ever text."""
    _turns: list[Fields] = field(default_factory=list)
    _waiting: list[_Call] = field(default_factory=list)
    _reasoning: list[str] = field(default_factory=list)
    _calls_read: int = 0
    _takes_more_calls: bool = False

    def read(self, messages: Sequence[Placed]) -> list[Fields]:
        for after, (place, parts) in enumerate(messages, 1):
            try:
                self._add(parts, messages[after][1] if after < len(messages) else None)
            except ValueError as error:
                raise ValueError(f"{place}: {error}") from None
        if self._reasoning:
            self.lost["reasoning that no answer follows"] += 1
        return self._turns

    def _add(self, parts: Parts, following: Parts | None) -> None:
        text, results, fields = "\n".join(parts.words), parts.results, dict(parts.fields)
        if self._waiting and not self.is_ours and not results and _is_result(parts):
            text, results = "", [ResultPart(text)]
        calls = [self._recorded(call) for call in parts.calls] if parts.calls else []
        for written in parts.written_calls:
            calls += map(_from_text, written_calls(written, self.known))
        if text and parts.role == "assistant" and not self.is_ours and not parts.calls and not fields.get("expect"):
            answered = not self._waiting and following is not None and _is_result(following)
            text, found = calls_in_reply(text, self.known, answered=answered)
            calls += map(_from_text, found)
            if not found and mentions_a_call(text, self.known):
                self.lost["calls in the middle of a reply, which stay text"] += 1
        marks = {key: fields.pop(key) for key in chat.MARKS if key in fields} if fields else {}
        if marks:
            marks = chat.MarkedMessage(**marks).marks(is_reply=parts.role == "assistant" and not calls and not results)
        if calls and parts.role in ("system", "user"):
            raise ValueError(f"only the assistant can make a call, and this is the {parts.role}'s message")

        self._reasoning += parts.reasoning
        speaks = bool(text.strip()) or not (calls or results or parts.reasoning or parts.one_of_several)
        role = parts.role if parts.role in ("system", "user") else "assistant"
        if self._reasoning and role == "assistant" and (speaks or calls):
            fields["reasoning_content"] = "\n".join(
                [str(fields.get("reasoning_content", "")), *self._reasoning]
            ).strip()
            self._reasoning = []
        if results and not calls:
            self._answer(results)
        if speaks:
            self._add_turn({"role": role, "text": text, **marks}, {} if calls else fields)
        if calls:
            self._call(calls, fields, joins=parts.one_of_several and self._takes_more_calls and not speaks)
            self._answer(results)
        elif fields and not speaks:
            self.lost.update(f"the field `{key[:40]}`" for key in fields)
        self._takes_more_calls = parts.one_of_several and bool(calls) and not results

    def _add_turn(self, turn: Fields, as_written: dict[str, Any]) -> None:
        turn["id"] = f"t{len(self._turns) + 1}"
        if as_written:
            turn["as_written"] = as_written
        self._turns.append(turn)

    def _recorded(self, call: CallPart) -> _Call:
        """With what an export would otherwise spell in another way."""
        recorded = chat.call_fields(self.real_names.get(call.name, call.name), call.arguments)
        differs = isinstance(call.arguments, str) and call.arguments != json_text(recorded["arguments"])
        own_id = call.id if call.id != chat.call_id(self._calls_read) else None
        self._calls_read += 1
        if own_id is not None or differs or call.fields:
            arguments = call.arguments if differs else None
            recorded["as_written"] = {"id": own_id, "arguments": arguments, "fields": call.fields}
        return _Call(call.id, call.name, recorded)

    def _call(self, calls: list[_Call], fields: dict[str, Any], joins: bool) -> None:
        recorded, first = [call.recorded for call in calls], 0
        if joins:
            joined = self._turns.pop()
            recorded, first = joined["calls"] + recorded, len(joined["calls"])
            fields = joined.get("as_written", {}) | fields
        self._add_turn({"role": "api", "calls": recorded, "parallel": len(recorded) > 1}, fields)
        self._waiting[first:first] = calls  # A result without an id is for the latest calls, in their order.

    def _answer(self, results: Sequence[ResultPart]) -> None:
        for together in results:
            for result in self._separated(together):
                call, content = self._waiting.pop(self._answered(result)).recorded, result.content
                value = chat.content_value(content)
                if result.failed and "error" not in chat.result_fields(value):
                    value = {"error": content if isinstance(content, str) else json_text(content)}
                call["result"] = chat.result_fields(value)
                differs = isinstance(content, str) and content is not value and content != _as_exported(value)
                if differs or result.fields:
                    spelling = {"result": content if differs else None, "result_fields": result.fields}
                    call["as_written"] = call.get("as_written", {}) | spelling

    def _answered(self, result: ResultPart) -> int:
        """Which call a result is for: by id, or else by name, or else the next."""
        ids = [call.id for call in self._waiting]
        if result.id is not None and result.id in ids:
            return ids.index(result.id)
        if not ids or (result.id is not None and set(ids) != {None}):
            raise ValueError("this result answers no earlier call")
        return next((at for at, call in enumerate(self._waiting) if call.name == result.name), 0)

    def _separated(self, result: ResultPart) -> list[ResultPart]:
        """One message without a call's id may hold the results of several calls, in tags or as a list."""
        if result.id is not None or result.name is not None or result.failed:
            return [result]
        content, values = result.content, [chat.read_result(result.content).output]
        latest = self._turns[-1].get("calls", ()) if self._turns else ()
        all_wait = len(latest) > 1 and not any(call.get("result") for call in latest)
        if not self.is_ours and isinstance(content, str) and content.lstrip().startswith("<tool_response>"):
            values = [part.strip() for part in _RESULT_TAG.split(content) if part.strip()]
        elif not isinstance(listed := values[0], list):
            return [self._out_of_envelope(listed) or result]
        elif (all_wait and len(listed) == len(latest)) or (listed and all(map(self._out_of_envelope, listed))):
            values = [json_text(each) if self._reads_otherwise(each) else each for each in listed]
        else:
            return [result]
        return [self._out_of_envelope(chat.decoded(each)) or ResultPart(each, fields=result.fields) for each in values]

    @staticmethod
    def _reads_otherwise(value: Any) -> bool:
        """As the text "12" would, if it were taken for a message's content."""
        return isinstance(value, str) and chat.read_result(value).output != value

    def _out_of_envelope(self, value: Any) -> ResultPart | None:
        """ToolACE and Hermes write `{"name": <the tool's>, "results": ...}`."""
        if self.is_ours or not isinstance(value, dict) or all(call.name != value.get("name") for call in self._waiting):
            return None
        match [key for key in value if key not in ("name", "tool_call_id")]:
            case [key] if key in _IN_AN_ENVELOPE:
                return ResultPart(value[key], name=value["name"])
        return None


def made_turns(read: Iterable[Fields]) -> list[Turn]:
    return list(map(Turn.model_validate, read))


def _as_exported(value: Any) -> str:
    return chat.result_text(Result(output=value)) if isinstance(value, str) else json_text(value)


def _from_text(call: RecordedCall) -> _Call:
    return _Call(None, call.name, {name: each for name, each in call if each is not None})


def _is_result(parts: Parts) -> bool:
    """Some chat templates pass results as the user's words."""
    in_tags = parts.role == "user" and "".join(parts.words[:1]).lstrip().startswith("<tool_response>")
    return bool(parts.results) or in_tags
