"""Which parameters a question asks for."""

from collections.abc import Iterable

from apibank.core.records import Dialogue
from apibank.core.text.words import stem
from apibank.core.tools import Tool
from apibank.judge.checks.sources import spaced_words
from apibank.judge.expectations import Reply
from apibank.judge.replies.reading import Act, read_reply


def propose_reply(dialogue: Dialogue, turn_index: int, tools: Iterable[Tool]) -> Reply:
    """The kind that an assistant's turn reads as, and for a question the parameters that it names."""
    reading = read_reply(dialogue.turns[turn_index].text)
    if reading.kind != "ask":
        return Reply(reading.kind)
    said = {stem(word) for word in spaced_words(" ".join(reading.saying(Act.REQUEST, Act.OFFER)))}
    names = dict.fromkeys(name for tool in tools for name in tool.inputs)
    return Reply("ask", tuple(name for name in names if said.issuperset(map(stem, spaced_words(name)))))
