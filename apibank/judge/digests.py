"""Digests of what a model is shown. Each turn is written out once, however many cases follow it."""

import hashlib
import json
import weakref
from functools import cached_property
from typing import Any

from apibank.core.records import SEARCHER, Dialogue, Turn

_LENGTH = 24
_turn_digests: dict[int, str] = {}
"""By the identity of a turn, for as long as it lives. Turns never change, but cannot be hashed."""


class Contexts:
    """What comes before each turn of a dialogue."""

    def __init__(self, dialogue: Dialogue) -> None:
        self._dialogue = dialogue

    @cached_property
    def digests(self) -> list[str]:
        """By turn, that of `[*heading, turns before it]`. Reviews store them, so no release may change them."""
        running = hashlib.sha256(_written([*_heading(self._dialogue), []]).removesuffix(b"]]"))
        digests = []
        for index, turn in enumerate(self._dialogue.turns):
            closed = running.copy()
            closed.update(b"]]")
            digests.append(closed.hexdigest()[:_LENGTH])
            running.update(b", " * bool(index) + _written(as_seen(turn)))
        return digests


def same_context(one: Dialogue, index: int, other: Dialogue, other_index: int) -> bool:
    """Whether the two turns' `Contexts.digests` are equal, without making them."""
    if index != other_index or digest(_heading(one)) != digest(_heading(other)):
        return False
    return all(_of_turn(one.turns[at]) == _of_turn(other.turns[at]) for at in range(index))


def as_seen(turn: Turn) -> Any:
    # A search's hit counts by name, since editing a dialogue records it again in our own words.
    results = [
        call.result and (call.result.found_apis() if call.name == SEARCHER else dict(call.result))
        for call in turn.calls
    ]
    calls = [(call.name, call.arguments, *filter(None, (call.positional, call.allowed))) for call in turn.calls]
    return [turn.role, turn.text, calls, results]


def digest(value: Any) -> str:
    return hashlib.sha256(_written(value)).hexdigest()[:_LENGTH]


def _heading(dialogue: Dialogue) -> list[Any]:
    schemas = [tool.model_dump(exclude={"read_only"}) for tool in dialogue.schemas]
    return [dialogue.offered_apis(), schemas, dialogue.time]


def _of_turn(turn: Turn) -> str:
    if id(turn) not in _turn_digests:
        _turn_digests[id(turn)] = digest(as_seen(turn))
        weakref.finalize(turn, _turn_digests.pop, id(turn), None)
    return _turn_digests[id(turn)]


def _written(value: Any) -> bytes:
    return json.dumps(value, sort_keys=True).encode()
