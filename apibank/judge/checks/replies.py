"""Does a reply state numbers that no result holds?"""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import combinations
from typing import Any

from apibank.core.phrases import first_few
from apibank.core.records import SEARCHER, Finding, Severity
from apibank.core.text.spans import Spans
from apibank.judge.checks.matching import find_day, find_time, find_time_without_colon
from apibank.judge.checks.sources import Origin, Source, own_words, read, sources_in
from apibank.judge.checks.subject import Subject, check

_LIST_MARK = re.compile(r"(?:^|(?<=\s))\(?\d\d?[.)](?=\s+[^\d\s])", re.MULTILINE)
_CODE = re.compile(r"\b(?=[a-z]{0,60}\d)[a-z][a-z\d]{5,60}\b|\b\d{1,60}[a-z]{1,60}\d[a-z\d]{3,60}\b", re.IGNORECASE)
_DOTTED_TIME = re.compile(r"(?<![\d.,$€£¥])\d\d?\.\d\d(?![\d%])", re.ASCII)
_MOST_TO_COMBINE = 12


@check
def unsupported_number(subject: Subject) -> Iterator[Finding]:
    """Looks at the replies between a result and the user's next turn."""
    sources = subject.prompt_sources()
    outputs: list[Any] = []
    for index, turn in enumerate(subject.dialogue.turns):
        if turn.role == "assistant" and outputs and (stated := _unsupported(turn.text, sources, outputs, subject.now)):
            message = f"The reply states {first_few(stated, 5)}, which no result holds."
            yield Finding(turn=index, check="unsupported-number", severity=Severity.WARNING, message=message)
        if turn.role == "user":
            outputs = []
        outputs += [call.result.output for call in turn.calls if call.result and call.name != SEARCHER]
        sources += sources_in(turn, index)
        if turn.calls:  # An argument from nowhere has its own finding.
            sources.append(Source(Origin.RESULT, index, read(own_words(turn))))


def _unsupported(reply: str, sources: Sequence[Source], outputs: list[Any], now: datetime | None) -> list[str]:
    everything = "\n".join(source.holds.text for source in sources).casefold()
    codes = [code for code in _CODE.findall(reply) if code.casefold() not in everything]
    said = Spans(_CODE.sub("\n", reply))
    # A part of a date may be said alone: "in 1969", "the 3rd floor".
    held = {number for source in sources for number in source.holds.numbers}
    parts = {float(digits) for digits in re.findall(r"\d{1,40}", everything)}
    known = {*held, *parts, *_derived(held, outputs), *([now.year] if now else [])}
    ascending = sorted({*known, *(each * 100 for each in known if each < 1)})  # A share may be told in per cent.
    numbers = [each for each in Spans(_LIST_MARK.sub("", said.without_moments)).numbers if each.in_digits]
    dated = {
        day.words
        for day in set(said.days)
        if find_day(day, sources, now) or day.month is None or day.words.casefold() in everything
    }
    timed = {  # "7.45" may be a time of day.
        words
        for words in _DOTTED_TIME.findall(said.without_moments)
        if any(find_time(time.minutes, sources, now) for time in Spans(words.replace(".", ":")).times)
    }
    timed |= {each.words for each in numbers if find_time_without_colon(each.words, sources)}
    stated = [
        *codes,
        *(day.words for day in said.days if day.words not in dated),
        *(time.words for time in said.times if not find_time(time.minutes, sources, now)),
        *(each.words for each in numbers if each.rounded_from(ascending) is None and each.words not in timed),
    ]
    return list(dict.fromkeys(stated))


def _derived(held: set[float], outputs: list[Any]) -> Iterator[float]:
    """What a reader works out at a glance: counts, a total, an average, a difference, a share."""
    columns: dict[str, list[float]] = {}
    yield from _counts(outputs, "", columns)
    for column in columns.values():
        yield from (sum(column), sum(column) / len(column))
        yield from (abs(one - other) for one, other in combinations(column[:_MOST_TO_COMBINE], 2))
    amounts = {amount for column in columns.values() for amount in column}
    if len(held) <= _MOST_TO_COMBINE:
        for amount in amounts:
            yield from (each for other in held for each in (amount + other, abs(amount - other), amount * other))
            yield from (amount / other for other in held if other)


def _counts(value: Any, key: str, columns: dict[str, list[float]]) -> Iterator[float]:
    """The length of each list in a value. Its numbers are gathered in `columns`, by the key they are under."""
    if isinstance(value, dict | list):
        yield len(value)
        for name, item in value.items() if isinstance(value, dict) else ((key, item) for item in value):
            yield from _counts(item, name, columns)
    elif re.fullmatch(r"-?\d{1,15}(?:\.\d{1,20})?", str(value)):
        columns.setdefault(key, []).append(float(value))
