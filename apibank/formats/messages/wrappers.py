"""Where a row keeps its messages, its system prompt, its tools and the model's answer."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from apibank.formats.chat import decoded
from apibank.formats.messages.attributes import gathered
from apibank.formats.messages.parts import EMPTY, is_message
from apibank.formats.messages.turns import taken_apart

CHAT_KEYS = ("messages", "conversations")
_HISTORY = (*CHAT_KEYS, "contents", "traj", "trajectory", "conversation", "input", "prompt", "gen_ai.input.messages")
_ENVELOPES = ("request", "body", "params", "inputs", "input", "attributes")
_SYSTEM = ("system", "systemInstruction", "system_instruction", "gen_ai.system_instructions")
_TOOLS = ("tools", "functions", "gen_ai.tool.definitions")
_SAID_LAST = ("completion", "chosen", "chosen_response")
_ANSWERS = (*_SAID_LAST, "response", "output", "outputs", "choices", "candidates", "gen_ai.output.messages")
_AROUND_AN_ANSWER = ("body", "choices", "candidates", "generations", "message", "messages", "output", "content")


@dataclass(frozen=True)
class Unwrapped:
    sections: list[tuple[str, list[Any]]]
    """The messages in order, under the keys that held them."""
    tools: list[Any]
    rest: dict[str, Any]
    is_plain: bool
    """Whether it is a row such as we export."""


def holds_messages(row: dict[str, Any]) -> bool:
    return _history_key(_opened(row)) is not None


def unwrap(row: Any) -> Unwrapped:
    rest = _opened(row) if isinstance(row, dict) else {}
    key = _history_key(rest)
    if key is None:
        raise ValueError("it holds no `messages`")
    given = rest.pop(key)
    history = decoded(given)
    match history:
        case [[dict(), *_] as only]:  # LangChain sends a batch of one.
            history = only
        case _ if key == "input" and not _are_messages(history):
            history = [{"role": "user", "content": given}]
    if not isinstance(history, list):
        raise ValueError(f"{key}: it must be a list of messages")
    sections = [*_system(rest, key), (key, history)]
    is_plain = key in CHAT_KEYS and key in row
    is_generation = rest.get("type") == "GENERATION"  # As Langfuse calls a request to a model.
    for name in filter(rest.get, _ANSWERS):
        said = rest[name]
        answer = answer_in(decoded(said))
        may_be_words = (name in _SAID_LAST and key == "prompt") or (name == "output" and is_generation)
        if not answer and may_be_words and isinstance(said, str) and said:
            answer = [{"role": "assistant", "content": said}]
        if not answer:
            continue
        asked, answered = _gist(key, history), _gist(name, answer)
        if answered != asked[-len(answered) :]:
            repeats = answered[: len(asked)] == asked  # As LangGraph's output does.
            sections, is_plain = [*(sections[:-1] if repeats else sections), (name, answer)], False
            if said in (answer, answer[0]) or name in _SAID_LAST:
                del rest[name]  # A whole response stays, for its model, usage and other choices.
        break
    return Unwrapped(sections, _tools(rest), rest, is_plain)


def answer_in(response: Any) -> list[Any]:
    """The messages of a provider's response, or of its first choice. Empty if it is no response."""
    if isinstance(response, list):
        if _are_messages(response):
            return response
        return answer_in(response[0]) if response else []
    if is_message(response):
        return [response]
    inside = (answer_in(response.get(key)) for key in _AROUND_AN_ANSWER) if isinstance(response, dict) else ()
    return next(filter(None, inside), [])


def _opened(row: dict[str, Any]) -> dict[str, Any]:
    """A copy, with the fields of a request or a span beside its own."""
    if _history_key(row) is not None:
        return dict(row)
    for key in _ENVELOPES:
        if isinstance(inner := decoded(row.get(key)), dict) and _history_key(inner := gathered(inner)):
            return {name: each for name, each in row.items() if name != key} | inner
    return dict(gathered(row))


def _history_key(row: dict[str, Any]) -> str | None:
    for key in _HISTORY:
        if row.get(key) is not None and (key in CHAT_KEYS or _are_messages(decoded(row[key]))):
            return key
    answer = row.get("response", row.get("output"))
    is_response = isinstance(row.get("input"), str) and not isinstance(answer, str) and answer_in(answer)
    return "input" if is_response else None


def _are_messages(value: Any) -> bool:
    return isinstance(value, list) and any(map(is_message, value))


def _gist(key: str, messages: list[Any]) -> list[Any]:
    taken = (parts for _, parts in taken_apart(key, messages, Counter()))
    return [(each.role, each.words, [(call.name, decoded(call.arguments)) for call in each.calls]) for each in taken]


def _system(rest: dict[str, Any], history_key: str) -> list[tuple[str, list[Any]]]:
    sections = []
    for key in filter(rest.__contains__, (*_SYSTEM, "instructions") if history_key == "input" else _SYSTEM):
        prompt = rest.pop(key)
        prompt = decoded(prompt) if key.startswith("gen_ai.") else prompt
        if prompt not in EMPTY:
            content = prompt.get("parts", prompt) if isinstance(prompt, dict) else prompt
            sections.append((key, [{"role": "system", "content": content}]))
    return sections


def _tools(rest: dict[str, Any]) -> list[Any]:
    lists = [decoded(rest.pop(key)) for key in _TOOLS if key in rest]
    match rest:
        case (
            {"config": {"tools": list(more)}}
            | {"toolConfig": {"tools": list(more)}}
            | {"extra": {"invocation_params": {"tools": list(more)}}}
        ) if not any(lists):
            lists.append(more)
    return [decoded(tool) for each in lists if each for tool in (each if isinstance(each, list) else [each])]
