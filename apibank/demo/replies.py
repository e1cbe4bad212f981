"""Telling a model's words from its calls, while it is writing and when it has finished."""

import re
from dataclasses import replace

from apibank.agent.answers import Completion
from apibank.agent.conversation import Conversation
from apibank.core.calls.call import Call
from apibank.core.calls.parsing import STARTS_A_CALL, parse_calls, without_reasoning

_ATTEMPT = f"API-Request|{STARTS_A_CALL}"
_CERTAIN = re.compile(_ATTEMPT)
_POSSIBLE = re.compile(rf"{_ATTEMPT}|\b[A-Za-z_][\w.]{{0,99}}\(|```|[{{\[<]|Action:")
_SPEAKER = re.compile(r"\A(?:AI|Assistant):\s*")
_INVENTED_TURN = re.compile(r"\n\s*User:")


def words_so_far(text: str) -> tuple[str, bool]:
    """What comes before anything that may be a call, and whether there is such a thing."""
    words, *rest = _POSSIBLE.split(_spoken(text), maxsplit=1)
    return words, bool(rest)


def read_reply(conversation: Conversation, completion: Completion) -> tuple[str, list[tuple[Call, str]]]:
    """Its words, and each call with its text. A call that cannot be read has no name."""
    if completion.tool_calls:
        alone = (replace(completion, text="", tool_calls=(each,)) for each in completion.tool_calls)
        texts = map(conversation.raw_output, alone)
        return _spoken(completion.text).strip(), [((parse_calls(text) or [Call("")])[0], text) for text in texts]
    text = _spoken(completion.text)
    calls = parse_calls(text, known={schema.name for schema in conversation.schemas()})
    if not calls and not _CERTAIN.search(text):
        return text.strip(), []
    # In text, a model often goes on to invent the result and the calls after it.
    words, _ = words_so_far(text)
    return words.strip(), [((calls or [Call("")])[0], text[len(words) :].strip())]


def _spoken(text: str) -> str:
    return _INVENTED_TURN.split(_SPEAKER.sub("", without_reasoning(text).lstrip()), maxsplit=1)[0]
