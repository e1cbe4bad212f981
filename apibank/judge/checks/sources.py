"""The places that a value can come from, each read once for its words, numbers, days and times."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import Any

from apibank.core.calls.parsing import parse_value
from apibank.core.phrases import split_camel_case
from apibank.core.records import SEARCHER, Turn
from apibank.core.text.days import Day, holidays, month_ends
from apibank.core.text.hours import Time, lengths, possible_times
from apibank.core.text.numbers import implied_numbers
from apibank.core.text.spans import Spans
from apibank.core.text.words import stem, words

_MOST_LENGTHS = 20
"""Each is tried from every day and time, and with many of them any moment could be reached."""


class Origin(StrEnum):
    USER = "user"
    """The user's words, or the system message."""
    RESULT = "result"
    CLOCK = "clock"
    SCHEMA = "schema"
    """One of the parameter's choices, its default, or a value that its description gives."""
    WORDING = "wording"
    """A search's keywords, which are the assistant's to choose, or what a sequence leaves it to work out."""
    NOWHERE = "nowhere"


class Reading:
    """What a text says outright, in `spans`, and all that it may mean. Each kind is found on first use."""

    def __init__(self, text: str) -> None:
        self.text, self.spans = text, Spans(text)

    @cached_property
    def stems(self) -> dict[str, str]:
        """Each with a word that has it."""
        return {stem(word): word for word in spaced_words(self.text)}

    @cached_property
    def stems_by_start(self) -> dict[str, list[str]]:
        """The longer ones, by their first three letters."""
        starts: dict[str, list[str]] = {}
        for each in self.stems:
            if len(each) > 3 and each.isalpha():
                starts.setdefault(each[:3], []).append(each)
        return starts

    @cached_property
    def numbers(self) -> dict[float, str]:
        """Each with its words, those in dates and times aside."""
        said = [*self.spans.numbers, *implied_numbers(self.spans.without_moments)]
        restated = {value: each.words + each.unit for each in said for value in each.restated()}
        ordinals = {float(day.day): day.words for day in self.spans.days if day.month is None}  # "The 3rd floor."
        return restated | ordinals | {each.value: each.words for each in reversed(said)}

    @cached_property
    def ascending(self) -> list[float]:
        return sorted(self.numbers)

    @cached_property
    def days(self) -> list[Day]:
        return list(dict.fromkeys([*self.spans.days, *month_ends(self.spans.without_days), *holidays(self.text)]))

    @cached_property
    def times(self) -> list[Time]:
        return list(dict.fromkeys([*self.spans.times, *possible_times(self.spans.without_days)]))

    @cached_property
    def lengths(self) -> list[tuple[int, str]]:
        return list(dict.fromkeys(lengths(self.text)))[:_MOST_LENGTHS]


# An edit changes one turn, so the others are read already.
read = lru_cache(maxsize=512)(Reading)


@dataclass(frozen=True)
class Source:
    origin: Origin
    turn: int | None
    holds: Reading


@dataclass(frozen=True)
class Match:
    origin: Origin
    turn: int | None
    words: str

    @classmethod
    def within(cls, source: Source, words: str) -> "Match":
        return cls(source.origin, source.turn, words)


def sources_in(turn: Turn, index: int) -> list[Source]:
    """What the turn gives the assistant. A search gives descriptions of APIs, and no values."""
    if turn.role in ("user", "system"):
        return [Source(Origin.USER, index, read(turn.text))]
    results = [call.result for call in turn.calls if call.result and call.name != SEARCHER]
    return [Source(Origin.RESULT, index, read(as_text([each.output, each.error]))) for each in results]


def own_words(turn: Turn) -> str:
    """What the assistant itself said or passed in the turn."""
    return turn.text if turn.role == "assistant" else as_text([call.arguments for call in turn.calls])


def as_text(value: Any) -> str:
    """A line for each key and each scalar. Keys count, since records often go by their ids."""
    if isinstance(value, dict):
        return "\n".join(f"{key}\n{as_text(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return "\n".join(map(as_text, value))
    return "" if value is None else str(value)


def scalars(value: Any) -> Iterator[Any]:
    """The values inside a value. The authors' files hold lists as text."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        value = parse_value(value)
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from scalars(item)
    elif value is not None and str(value).strip():
        yield value


def spaced_words(text: str) -> list[str]:
    """With camelCase split, and each Chinese or Japanese character as a word."""
    spaced = re.sub(r"(?=[\u3040-\u9fff])|(?<=[\u3040-\u9fff])", " ", split_camel_case(text))
    return [word for word in words(spaced) if word[-1].isalnum()]
