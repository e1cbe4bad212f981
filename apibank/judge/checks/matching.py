"""Finding one value among the sources, by the rules for its kind."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from difflib import get_close_matches
from typing import Any

from apibank.core.text.numbers import Number, numbers_in_digits
from apibank.core.text.words import stem
from apibank.judge.checks.moments import find_day, find_time, find_time_without_colon, split_moment
from apibank.judge.checks.signatures import Expected
from apibank.judge.checks.sources import Match, Origin, Source, spaced_words

Found = list[Match | str]
"""For each part of a value, where it is, or else the part itself."""

_ARITHMETIC = re.compile(r"[\d\s.,+\-*/×÷^%()$]+")
_ADDRESS = re.compile(r"\S+@\S+|\w+://\S+|www\.\S+")
_CALENDAR_AND_PERCENT = (2, 7, 12, 24, 52, 60, 100, 365)
_NO_VALUE = ("true", "false", "any", "all", "none")
"""A switch, or a way to leave the choice open."""
_SHARE_OF_FREE_TEXT = 0.5
_LONGEST_NAME = 3
_MOST_RELATED = 30
_ROOT = 5
"""Words that start with this many of the same letters count as one: nausea, nauseous."""
_FUNCTION_WORDS = {
    *("a", "about", "an", "and", "are", "at", "be", "by", "for", "from", "i", "in", "is", "it", "me", "my", "of"),
    *("on", "or", "our", "please", "that", "the", "this", "to", "with", "you", "your", "dr", "mr", "mrs", "ms"),
}
_LANGUAGES = {"zh": "chinese", "es": "spanish", "de": "german", "nl": "dutch", "sv": "swedish", "el": "greek"}


@dataclass(frozen=True)
class Search:
    sources: Sequence[Source]
    """The likeliest first."""
    now: datetime | None
    expected: Expected

    def find(self, value: Any) -> Found:
        text = str(value).strip()
        if self.expected.role:
            return [self._verbatim(text, any_case=self.expected.role == "id") or text]
        if text.lower() in _NO_VALUE:
            return [Match(Origin.SCHEMA, None, "")]
        if self.now and text.replace("T", " ") == str(self.now):
            return [self._verbatim(text, any_case=True) or Match(Origin.CLOCK, None, "now")]
        if moment := split_moment(text):
            days, times = moment
            day = next(filter(None, (find_day(each, self.sources, self.now) for each in days)), None)
            time = find_time(times, self.sources, self.now) if times else None
            return [
                *([day or f"the date {days[0].words}"] if days else []),
                *([time or f"the time {min(times) // 60:02}:{min(times) % 60:02}"] if times else []),
            ]
        if match := self._verbatim(text, any_case=True) or self._offered(text):
            return [match]
        if match := find_time_without_colon(text, self.sources):
            return [match]
        if _ARITHMETIC.fullmatch(text):
            numbers = list(numbers_in_digits(text))
            return [self._number(each, in_formula=len(numbers) > 1) or each.words for each in numbers]
        return [text] if _ADDRESS.fullmatch(text) else [self._in_other_words(text) or self._described(text) or text]

    def _verbatim(self, text: str, any_case: bool) -> Match | None:
        for source in self.sources:
            if words := _occurrence(text, source.holds.text, any_case):
                return Match.within(source, words)
        return None

    def _offered(self, text: str) -> Match | None:
        offered = (str(each).casefold() for each in self.expected.offered if each is not None)
        return Match(Origin.SCHEMA, None, "") if text.casefold() in offered else None

    def _described(self, text: str) -> Match | None:
        return Match(Origin.SCHEMA, None, "") if _occurrence(text, self.expected.description, True) else None

    def _number(self, wanted: Number, in_formula: bool) -> Match | None:
        for source in self.sources:
            numbers = source.holds.numbers
            may_round = source.origin is Origin.RESULT and wanted.value not in numbers
            held = wanted.rounded_from(source.holds.ascending) if may_round else wanted.value
            if held is not None and held in numbers:
                return Match.within(source, numbers[held])
        # None of something, or one of it, goes without saying.
        obvious = wanted.value in (0, 1) or (in_formula and wanted.value in _CALENDAR_AND_PERCENT)
        return Match(Origin.SCHEMA, None, "") if obvious else None

    def _in_other_words(self, text: str) -> Match | None:
        """A name needs all its words, in any form and order. Free text needs half of them."""
        words = spaced_words(text)
        wanted = {stem(word) for word in [each for each in words if each not in _FUNCTION_WORDS] or words}
        free = len(wanted) > _LONGEST_NAME if self.expected.free_text is None else self.expected.free_text
        held = [(source, {each: word for each in wanted if (word := _like(each, source))}) for source in self.sources]
        covered = {each for _, found in held for each in found}
        if not covered or len(covered) < len(wanted) * (_SHARE_OF_FREE_TEXT if free else 1):
            return self._abbreviated(text)
        source, found = max(held, key=lambda pair: len(pair[1]))
        matched = set(found.values())
        return Match.within(source, " ".join(word for word in source.holds.stems.values() if word in matched))

    def _abbreviated(self, text: str) -> Match | None:
        """A code that is common knowledge: "fr" for French, "MSFT" for Microsoft, "NYC" for New York City."""
        code = re.sub(r"(?<=^[a-z]{2})[-_][A-Za-z]{2}$", "", text)
        if not re.fullmatch(r"[A-Z]{2,5}|[a-z]{2}", code):
            return None
        letters = dict.fromkeys(code.lower())
        spelled = re.compile(_LANGUAGES.get(code) or ".*".join(letters))
        for source in self.sources:
            for name in re.findall(r"(?=\b([A-Z]\w{1,30}(?: [A-Z]\w{1,30}){0,2}))", source.holds.text):
                if spelled.match(name.lower()):
                    return Match.within(source, name)
        return None


def _occurrence(wanted: str, text: str, any_case: bool) -> str | None:
    """`wanted` as the text has it, unless it is only part of a longer word or number there."""
    if wanted.casefold() not in text.casefold():
        return None
    before = r"(?<![A-Za-z\d])" * wanted[0].isalnum() + r"(?<!\d[.:])" * wanted[0].isdigit()
    after = r"(?![A-Za-z\d])" * wanted[-1].isalnum() + r"(?!\.0*[1-9]|:\d)" * wanted[-1].isdigit()
    found = re.search(before + re.escape(wanted) + after, text, re.IGNORECASE if any_case else 0)
    return found[0] if found else None


def _like(wanted: str, source: Source) -> str | None:
    """The source's word for this stem, allowing for a typing slip or another ending."""
    stems = source.holds.stems
    if wanted in stems or len(wanted) < 4 or not wanted.isalpha():
        return stems.get(wanted)
    related = source.holds.stems_by_start.get(wanted[:3], [])[:_MOST_RELATED]
    longer = (each for each in related if each.startswith(wanted[:_ROOT]) or wanted.startswith(each))
    nearest = next(longer, None) or next(iter(get_close_matches(wanted, related, n=1, cutoff=0.8)), "")
    return stems.get(nearest)
