"""What a model answers, and the ways in which a server fails to."""

import json
import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from apibank.core.errors import InputError

OnText = Callable[[str], None]
"""Is given all the words so far, each time that more of the answer arrives. After a retry they start again."""
OnWait = Callable[[str, float], None]
"""Is given the reason for a pause before a retry, and the seconds left, until they are 0. It may raise to cancel."""

# Each server has its own words for these, as the reason why an answer ended.
_FILTERED = re.compile("filter|safety|block|prohibited|recitation|sensitive|guardrail|moderat|refusal", re.I)
_BROKEN_OFF = re.compile("error|abort|insufficient|cancel|timeout|overload|interrupt", re.I)
_OUT_OF_ROOM = re.compile("length|max_tokens", re.I)
_REASONING_FIELD = re.compile("reasoning|thinking|thought|signature|extra_content")
_FAULTS_SHOWN = 5


@dataclass(frozen=True)
class Usage:
    prompt_tokens: int = 0
    completion_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(self.prompt_tokens + other.prompt_tokens, self.completion_tokens + other.completion_tokens)

    @property
    def total(self) -> int:
        return self.prompt_tokens + self.completion_tokens


def tokens_text(prompt_tokens: int, completion_tokens: int) -> str:
    return f"{prompt_tokens:,} in prompts and {completion_tokens:,} in answers"


def fault_lines(faults: Mapping[str, int], outcome: str, spared: str) -> list[str]:
    """A line for each of the server's commonest messages, with how many requests had this `outcome` by it."""
    ranked = Counter(faults).most_common()
    lines = [f"{count:,} {outcome}, and {spared}. {fault}" for fault, count in ranked[:_FAULTS_SHOWN]]
    others = sum(count for _, count in ranked[_FAULTS_SHOWN:])
    return lines + [f"{others:,} more {outcome}, with other messages."] * bool(others)


class ServerFaultError(Exception):
    """One request got no answer. It says nothing about the model, and other requests may succeed."""

    def __init__(self, message: str, status: int | None = None, details: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.details = details
        """All that the server said, to recognise a refusal by. It is never shown."""

    @property
    def about_the_request(self) -> bool:
        """Whether the server is well, and objects to this request: too long, or filtered."""
        return self.status in (400, 403, 413, 422)


class TransientError(ServerFaultError):
    """Worth another try."""

    retry_after: float | None = None


class WithheldError(ServerFaultError):
    """The server filtered this request or its answer, or sent an empty one. It may still charge for it."""

    def __init__(self, message: str, usage: Usage | None = None, status: int | None = None, details: str = "") -> None:
        super().__init__(message, status, details)
        self.usage = usage or Usage()

    @property
    def about_the_request(self) -> bool:
        return True


class ServerUnusableError(InputError):
    """No request can succeed: the server is down, or refuses the key, the path or the model."""


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: str
    """As the model wrote them, which may not be JSON."""
    id: str = ""
    reasoning: dict[str, Any] = field(default_factory=dict)
    """The server's fields on this call that have to go back with it, such as a thought signature."""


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
    reasoning: dict[str, Any] = field(default_factory=dict)
    """The server's fields on this message that have to go back with its calls, such as `reasoning_content`."""


class WithReasoning(BaseModel):
    model_config = ConfigDict(extra="allow")

    @property
    def reasoning_fields(self) -> dict[str, Any]:
        fields = (self.model_extra or {}).items()
        return {name: value for name, value in fields if value is not None and _REASONING_FIELD.search(name)}


class _Function(BaseModel):
    name: str
    arguments: Any = None


class _ToolCall(WithReasoning):
    id: str | int | None = None
    function: _Function


class _Part(BaseModel):
    type: str = "text"
    text: str = ""


class Spoken(WithReasoning):
    """A message, or a piece of one."""

    content: str | list[_Part] | None = None
    refusal: str | None = None

    @property
    def words(self) -> str:
        content = self.content or self.refusal or ""
        if isinstance(content, str):
            return content
        return "".join(part.text for part in content if not _REASONING_FIELD.search(part.type))


class _Message(Spoken):
    tool_calls: list[_ToolCall] | None = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None

    def counted(self) -> Usage:
        """Gemini and xAI count reasoning in the total only."""
        prompt = self.prompt_tokens or 0
        return Usage(prompt, max(self.completion_tokens or 0, (self.total_tokens or 0) - prompt))


class _Body(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def read_completion(body: bytes) -> Completion:
    """Raises ValueError for anything but an answer. The SDK checks nothing, and gateways send errors as 200."""
    parsed = _Body.model_validate(json.loads(body))
    choice, usage = parsed.choices[0], (parsed.usage or _Usage()).counted()
    message, ending = choice.message or _Message(), choice.finish_reason or ""
    if _FILTERED.search(ending):
        raise WithheldError(f"The server filtered the answer ({storable(ending[:60])}).", usage)
    if _BROKEN_OFF.search(ending):
        raise TransientError(f"The server broke off its answer ({storable(ending[:60])}).")
    cut_short = bool(_OUT_OF_ROOM.search(ending))
    if not (message.words.strip() or message.tool_calls or cut_short):
        raise WithheldError("The server sent an empty answer.", usage)
    calls = tuple(map(_read_call, message.tool_calls or ()))
    reasoning = _storable_fields(message) if calls else {}
    return Completion(storable(message.words), calls, usage, cut_short, reasoning=reasoning)


def _read_call(call: _ToolCall) -> ToolCall:
    texts = (call.function.name, _written(call.function.arguments), str(call.id or ""))
    name, arguments, key = map(storable, texts)
    return ToolCall(name, arguments, key, _storable_fields(call))


def _storable_fields(source: WithReasoning) -> dict[str, Any]:
    return dict(json.loads(storable(json.dumps(source.reasoning_fields, ensure_ascii=False))))


def _written(arguments: Any) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments or {}, ensure_ascii=False)


def storable(text: str) -> str:
    """A token limit can cut an emoji in half, and SQLite refuses the half."""
    return text.encode(errors="replace").decode()
