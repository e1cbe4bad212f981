"""One message of any dialect, taken apart into words, reasoning, calls and results."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

from apibank.core.json_values import as_object
from apibank.formats.chat import MARKS, decoded

Role = Literal["system", "user", "assistant", "calls", "result"]

_ROLES: dict[Role, str] = {
    "system": "system developer",
    "user": "user human",
    "assistant": "assistant gpt ai model chatbot",
    "calls": "functioncall toolcall",
    "result": "tool function observation ipython toolresponse toolresult functionresponse",
}
_KINDS = {
    "text": "text inputtext outputtext summarytext reasoningtext refusal",
    "reasoning": "reasoning thinking",
    "call": "tooluse toolcall functioncall customtoolcall servertooluse mcptooluse",
    "result": "toolresult toolcallresponse functionresponse functioncalloutput customtoolcalloutput mcptoolresult "
    "websearchtoolresult",
    "media": "image imageurl inputimage audio inputaudio video file inputfile document",
}
_ROLE_OF = {spelling: role for role, spellings in _ROLES.items() for spelling in spellings.split()}
_KIND_OF = {spelling: kind for kind, spellings in _KINDS.items() for spelling in spellings.split()}
_ITEM_TYPES = {*_ROLE_OF, *_KINDS["call"].split(), *_KINDS["result"].split(), "reasoning"}

_CONTENT = ("content", "value", "parts", "text")
_BESIDE_CONTENT = ("id", "name", "reasoning", "reasoning_content", "thinking")
_WORDS = ("text", "content", "value", "refusal", "thinking", "reasoning", "summary")
_CALL_LISTS = ("tool_calls", "toolCalls", "function_call", "invalid_tool_calls")
_CALL_ID = ("tool_call_id", "call_id", "tool_use_id", "toolUseId", "toolCallId")
_NAME = ("name", "function", "toolName", "tool_name")
_ARGUMENTS = ("arguments", "args", "input", "parameters", "kwargs")
_OUTPUT = ("content", "output", "response", "result", "value")
_LANGCHAIN_CLASS = re.compile(r"Message(?:Chunk)?\Z")
EMPTY: tuple[Any, ...] = (None, "", [], {})


@dataclass(slots=True)
class CallPart:
    name: str
    arguments: Any
    id: str | None = None
    fields: dict[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class ResultPart:
    content: Any
    id: str | None = None
    name: str | None = None
    failed: bool = False
    fields: dict[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class Parts:
    role: Role
    words: list[str] = field(default_factory=list)
    reasoning: list[str] = field(default_factory=list)
    calls: list[CallPart] = field(default_factory=list)
    written_calls: list[str] = field(default_factory=list)
    """Text that stands where calls belong."""
    results: list[ResultPart] = field(default_factory=list)
    fields: dict[str, Any] = field(default_factory=dict)
    """The message's other keys, such as `weight`."""
    one_of_several: bool = False
    """Whether its dialect gives each of several parallel calls a message of its own."""


def take(fields: dict[str, Any], *keys: str) -> Any:
    """Removes and returns the first of these that is not null."""
    for key in keys:
        if fields.get(key) is not None:
            return fields.pop(key)
    return None


def is_message(value: Any) -> bool:
    fields = _unwrapped(value)
    return bool(fields and (fields.keys() & {"role", "from", "parts"} or _plain(fields.get("type")) in _ITEM_TYPES))


def take_apart(message: Any, lost: Counter[str]) -> Parts:
    """`lost` counts what a dialogue has no place for."""
    if usual := _usual(message, lost):
        return usual
    fields = _unwrapped(message)
    if fields is None:
        raise ValueError("a message must be an object with a role and content")
    speaker, kind = take(fields, "role", "from"), fields.pop("type", None)
    if speaker is None and _is_item(kind, fields):
        parts = Parts("assistant", one_of_several=True)
        _add_part(parts, {"type": kind, **fields}, lost)
        return parts
    speaker = speaker or kind or ("user" if "parts" in fields else None)  # Gemini's role is optional.
    if (role := _ROLE_OF.get(_plain(speaker))) is None:
        given = "and it has none" if speaker is None else f"not {str(speaker)[:40]!r}"
        raise ValueError(f"its role must be one such as system, user, assistant or tool, {given}")
    parts = Parts(role, one_of_several=_plain(speaker) == "toolcall")
    parts.fields = {key: fields.pop(key) for key in MARKS if key in fields}
    if role == "result":
        _add_result(parts, fields, lost, keeps_fields=kind is None)
        return parts
    _add_content(parts, fields, lost)
    kept = _filled(fields) if kind is None else _lose(fields, lost)
    parts.fields |= kept | ({"role": "developer"} if _plain(speaker) == "developer" else {})
    return parts


def _usual(message: Any, lost: Counter[str]) -> Parts | None:
    """A short way for most messages: OpenAI's words, calls or result, with nothing beside them."""
    role, content = (message.get("role"), message.get("content")) if isinstance(message, dict) else (None, None)
    if role in ("system", "user", "assistant") and isinstance(content, str) and content and len(message) == 2:
        return Parts(role, [content])
    if role == "tool" and isinstance(content, str) and len(message) == 3:
        call_id = message.get("tool_call_id")
        return Parts("result", results=[ResultPart(content, call_id)]) if isinstance(call_id, str) else None
    only_calls = role == "assistant" and content is None and message.keys() == {"role", "content", "tool_calls"}
    if only_calls and isinstance(calls := message["tool_calls"], list):
        return Parts("assistant", calls=[_call(each, lost, keeps_fields=True) for each in calls])
    return None


def _unwrapped(message: Any) -> dict[str, Any] | None:
    """A copy of its fields, without the wrappers in which LangChain saves them."""
    match message:
        case {"lc": _, "id": [*_, str(name)], "kwargs": dict(inner)}:
            message = inner | {"type": name}
        case {"type": str(name), "data": dict(inner)} if _plain(name) in _ROLE_OF:
            message = inner | {"type": name}
        case [str(role), str(content)] if _plain(role) in _ROLE_OF:
            message = {"role": role, "content": content}
    if not isinstance(message, dict):
        return None
    more = message.get("additional_kwargs")
    if not isinstance(more, dict):
        return dict(message)
    return more | {key: each for key, each in message.items() if each not in EMPTY and key != "additional_kwargs"}


def _plain(spelling: Any) -> str:
    return _plain_word(spelling[:100]) if isinstance(spelling, str) else ""


@lru_cache(maxsize=256)
def _plain_word(spelling: str) -> str:
    return re.sub(r"[\s_-]", "", _LANGCHAIN_CLASS.sub("", spelling)).lower()


def _is_item(kind: Any, fields: dict[str, Any]) -> bool:
    """OpenAI's Responses list calls, results and reasoning between the messages."""
    plain = _plain(kind)
    is_hosted = plain.endswith("call") and "content" not in fields
    return _KIND_OF.get(plain) in ("call", "result", "reasoning") or is_hosted


def _add_content(parts: Parts, fields: dict[str, Any], lost: Counter[str]) -> None:
    has_content = fields.keys() & {*_CONTENT, "refusal"}
    empty = {key: fields.pop(key) for key in _CONTENT if key in fields and fields[key] in EMPTY}
    content = take(fields, *_CONTENT)
    content = fields.pop("refusal") if not content and fields.get("refusal") else content
    if parts.role == "calls":
        parts.words += filter(None, [_words(take(fields, "said"), lost)])
        _add_calls(parts, content, lost)
    elif isinstance(content, list) or (isinstance(content, dict) and _kind(content)[0]):
        for part in content if isinstance(content, list) else [content]:
            _add_part(parts, part, lost)
    elif isinstance(content, str):
        parts.words.append(content)
    elif content is not None:
        raise ValueError("its content must be text, or a list of parts")
    if not fields and not empty:
        return
    in_content = {call.id for call in parts.calls} - {None}  # LangChain repeats Anthropic's.
    for key in _CALL_LISTS:
        listed = decoded(fields.pop(key, None)) or []
        if not listed or (key == "function_call" and parts.calls):  # It repeats the first, for older clients.
            continue
        calls = (_call(each, lost, keeps_fields=True) for each in (listed if isinstance(listed, list) else [listed]))
        parts.calls += [call for call in calls if call.id not in in_content]
    if parts.calls and empty.get("content") == "":
        parts.fields["content"] = ""
    texts = [key for key, each in _filled(fields).items() if isinstance(each, str) and key not in _BESIDE_CONTENT]
    if texts and not has_content and not parts.calls:
        raise ValueError(f"it has no `content`, only `{texts[0][:40]}`")


def _kind(part: dict[str, Any]) -> tuple[str | None, dict[str, Any]]:
    """And its fields. Gemini and Bedrock have no `type`, but one key that says what it is."""
    fields = {key: each for key, each in part.items() if key != "type"}
    if part.get("type") is not None:
        return _KIND_OF.get(_plain(part["type"])), fields
    key = next((key for key, each in fields.items() if _plain(key) in _KIND_OF and each is not None), None)
    if key and isinstance(fields[key], dict):
        inner = fields.pop(key)
        fields |= inner
    return "reasoning" if fields.pop("thought", None) is True else _KIND_OF.get(_plain(key)), fields


def _add_part(parts: Parts, part: Any, lost: Counter[str]) -> None:
    if isinstance(part, str):
        parts.words.append(part)
        return
    if not isinstance(part, dict):
        raise ValueError("each part of its content must be text or an object")
    kind, fields = _kind(part)
    if kind in ("text", "reasoning"):
        words = _words(take(fields, *(key for key in _WORDS if fields.get(key) not in EMPTY)), lost)
        (parts.words if kind == "text" else parts.reasoning).extend(filter(None, [words]))
        _lose(fields, lost)
    elif kind == "call" and "value" in fields:  # LLaMA-Factory writes the call as JSON.
        _add_calls(parts, fields["value"], lost)
    elif kind == "call":
        parts.calls.append(_call(fields, lost, keeps_fields=False))
    elif kind == "result":
        fields["tool_call_id"] = take(fields, *_CALL_ID, "id")
        _add_result(parts, fields, lost, keeps_fields=False)
    else:
        name = str(part.get("type") or next(iter(_filled(part)), "empty"))[:40]
        lost[f"`{name}` parts"] += 1
        if parts.role != "assistant":  # So that a reader sees that something was attached.
            parts.words.append(f"[{name}]")


def _words(content: Any, lost: Counter[str]) -> str:
    parts = Parts("user")
    for part in content if isinstance(content, list) else filter(None, [content]):
        _add_part(parts, part, lost)
    return "\n".join(parts.words)


def as_calls(value: Any) -> list[CallPart] | None:
    """If it is a call or a list of them, as objects or as JSON."""
    listed = decoded(value)
    try:
        return [
            _call(each, Counter(), keeps_fields=True) for each in (listed if isinstance(listed, list) else [listed])
        ]
    except ValueError:
        return None


def _add_calls(parts: Parts, value: Any, lost: Counter[str]) -> None:
    if (calls := as_calls(value)) is not None:
        parts.calls += calls
    elif isinstance(value, str):
        parts.written_calls.append(value)
    elif value is not None:
        parts.calls.append(_call(value, lost, keeps_fields=True))


def _call(value: Any, lost: Counter[str], *, keeps_fields: bool) -> CallPart:
    fields = dict(as_object(value))
    if fields.keys() == {"id", "type", "function"} and isinstance(inner := fields["function"], dict):  # OpenAI's.
        usual: tuple[Any, Any, Any] = inner.get("name"), inner.get("arguments"), fields["id"]
        if len(inner) == 2 and all(usual) and {*map(type, usual)} == {str}:
            return CallPart(*usual)
    for key in ("function", "custom"):
        if isinstance(fields.get(key), dict):
            inner = fields.pop(key)
            fields |= _filled(inner)
    fields.pop("type", None)
    name, has_arguments = take(fields, *_NAME), fields.keys() & {*_ARGUMENTS}
    if not isinstance(name, str):
        raise ValueError("a call has no `name`")
    arguments, call_id = take(fields, *_ARGUMENTS), take(fields, *_CALL_ID, "id")
    if not has_arguments and (strange := [key for key, each in fields.items() if each and isinstance(each, dict)]):
        raise ValueError(f"the call of {name[:60]} has `{strange[0][:40]}`, and no `arguments`")
    kept = _filled(fields) if keeps_fields else _lose(fields, lost)
    return CallPart(name, arguments, None if call_id is None else str(call_id), kept)


def _add_result(parts: Parts, fields: dict[str, Any], lost: Counter[str], *, keeps_fields: bool) -> None:
    content = take(fields, *_OUTPUT, "parts")
    kinds = (
        [_kind(each)[0] if isinstance(each, dict) else None for each in content] if isinstance(content, list) else []
    )
    if "result" in kinds:
        for part in content:
            _add_part(parts, part, lost)
        _lose(fields, lost)
        return
    # A tool's own list of objects may have a key `text`, too.
    if kinds and set(kinds) <= {"text", "media"} and all("type" in each or len(each) == 1 for each in content):
        content = _words(content, lost)
    call_id, name = take(fields, *_CALL_ID), next((fields[key] for key in _NAME if fields.get(key)), None)
    error = take(fields, "error")
    failed = any([error, take(fields, "is_error", "isError"), take(fields, "status") == "error"])
    if error and (said := error.get("message", error) if isinstance(error, dict) else error) is not True:
        content = said if content in (*EMPTY, said) else f"{said}\n{content}"
    others = {key: each for key, each in fields.items() if key not in _NAME}
    kept = _filled(others | {"name": fields.get("name")}) if keeps_fields else _lose(others, lost)
    parts.results.append(ResultPart(content, None if call_id is None else str(call_id), name, failed, kept))


def _filled(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: each for key, each in fields.items() if each or each not in EMPTY}


def _lose(fields: dict[str, Any], lost: Counter[str]) -> dict[str, Any]:
    """Counts a provider's own fields, which a chat row could not hold. Returns those that it can."""
    kept = {key: fields.pop(key) for key in ("weight", "reasoning_content") if fields.get(key) not in EMPTY}
    lost.update(f"the field `{key[:40]}`" for key, each in _filled(fields).items() if each is not False)
    return kept
