"""What a model answers, at once or as a stream, and the ways in which a server fails to."""

import io
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, Field

from apibank.core.errors import InputError

OnText = Callable[[str], None]
"""Is given all the words so far, each time that more of the answer arrives. After a retry they start again."""


class ServerFaultError(Exception):
    """One request got no answer. It says nothing about the model, and other requests may succeed."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status

    @property
    def about_the_request(self) -> bool:
        """Whether the server is well, and objects to this request: too long, or filtered."""
        return self.status in (400, 413, 422)


class ServerUnusableError(InputError):
    """No request can succeed: the server is down, or refuses the key, the path or the model."""


@dataclass(frozen=True)
class Usage:
    prompt_tokens: int = 0
    completion_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(self.prompt_tokens + other.prompt_tokens, self.completion_tokens + other.completion_tokens)

    @property
    def total(self) -> int:
        return self.prompt_tokens + self.completion_tokens


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: str
    """As the model wrote them, which may not be JSON."""


@dataclass(frozen=True)
class Completion:
    text: str
    tool_calls: tuple[ToolCall, ...]
    usage: Usage
    """Zero if the server does not count."""
    cut_short: bool
    """Whether it ran into the token limit."""
    estimated: bool = False
    """Whether `usage` is guessed from the text's length."""


class _Function(BaseModel):
    name: str
    arguments: Any = None


class _ToolCall(BaseModel):
    function: _Function


class _Part(BaseModel):
    text: str = ""


class _Said(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(BaseModel):
    message: _Said
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Body(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def read_completion(body: bytes) -> Completion:
    """Raises ValueError for anything but an answer. The SDK checks nothing, and gateways send errors as 200."""
    parsed = _Body.model_validate(json.loads(body))
    choice, usage = parsed.choices[0], parsed.usage or _Usage()
    if choice.finish_reason in ("error", "abort"):
        raise ValueError("the server broke off")
    content = choice.message.content or choice.message.refusal or ""
    text = content if isinstance(content, str) else "".join(part.text for part in content)
    functions = (call.function for call in choice.message.tool_calls or ())
    return Completion(
        text=storable(text),
        tool_calls=tuple(ToolCall(storable(each.name), storable(_written(each.arguments))) for each in functions),
        usage=Usage(usage.prompt_tokens or 0, usage.completion_tokens or 0),
        cut_short=choice.finish_reason == "length",
    )


def _written(arguments: Any) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments or {}, ensure_ascii=False)


def storable(text: str) -> str:
    """A token limit can cut an emoji in half, and SQLite refuses the half."""
    return text.encode(errors="replace").decode()


class _FunctionPiece(BaseModel):
    name: str | None = None
    arguments: Any = None


class _CallPiece(BaseModel):
    index: int | None = None
    function: _FunctionPiece = _FunctionPiece()


class _Delta(BaseModel):
    content: str | None = None
    refusal: str | None = None
    tool_calls: list[_CallPiece] | None = None


class _ChoicePiece(BaseModel):
    delta: _Delta = _Delta()
    finish_reason: str | None = None


class _Event(BaseModel):
    choices: list[_ChoicePiece] | None = None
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


def _extend(functions: dict[int, dict[str, str]], call: _CallPiece) -> None:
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
