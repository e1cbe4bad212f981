"""Putting a streamed answer together."""

import io
import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pydantic import BaseModel

from apibank.agent.answers import storable

OnText = Callable[[str], None]
"""Is given all the words so far, each time that more of the answer arrives. After a retry they start again."""


class _Function(BaseModel):
    name: str | None = None
    arguments: Any = None


class _ToolCall(BaseModel):
    index: int | None = None
    function: _Function = _Function()


class _Delta(BaseModel):
    content: str | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(BaseModel):
    delta: _Delta = _Delta()
    finish_reason: str | None = None


class _Event(BaseModel):
    choices: list[_Choice] | None = None
    usage: Any = None
    error: Any = None


def gather(pieces: Iterable[bytes], on_text: OnText) -> bytes:
    """The body that the server would have sent at once. Anything that is no answer comes back as it was."""
    text, finish, usage, others = "", None, None, []
    functions: dict[int, dict[str, str]] = {}
    for line in _lines(pieces):
        if not line.startswith(b"data:"):
            others.append(line)  # Some servers ignore `stream`.
            continue
        data = line.removeprefix(b"data:").strip()
        if data == b"[DONE]":
            finish = finish or "stop"
            break
        try:
            event = _Event.model_validate(json.loads(data))
        except (ValueError, RecursionError):
            return data
        if event.error:
            return data
        usage = event.usage or usage
        for choice in (event.choices or [])[:1]:
            text, finish = text + (choice.delta.content or choice.delta.refusal or ""), choice.finish_reason or finish
            for call in choice.delta.tool_calls or ():
                _extend(functions, call)
            on_text(storable(text))
    if finish is None:
        return b"".join(others).strip() or b"it broke off"
    message = {"content": text, "tool_calls": [{"function": each} for each in functions.values()]}
    return json.dumps({"choices": [{"message": message, "finish_reason": finish}], "usage": usage}).encode()


def _extend(functions: dict[int, dict[str, str]], call: _ToolCall) -> None:
    name, arguments = call.function.name, call.function.arguments or ""
    # Without an index, a name starts the next call.
    index = len(functions) - (not name) if call.index is None else call.index
    function = functions.setdefault(index, {"name": "", "arguments": ""})
    function["name"] = name or function["name"]
    function["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)


def _lines(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Split as bytes: decoded text would also break at a line separator inside the model's words."""
    rest = b""
    for piece in pieces:
        lines = io.BytesIO(rest + piece).readlines()
        rest = lines.pop() if lines and not lines[-1].endswith(b"\n") else b""
        yield from lines
    yield rest
