"""The numbers in a text, in digits or in words."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

_SMALL = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_WORDS = {word: value for value, word in enumerate(_SMALL)} | {word: 10 * at for at, word in enumerate(_TENS, 2)}
_SCALES = {"hundred": 100, "thousand": 10**3, "k": 10**3, "万": 10**4, "million": 10**6, "billion": 10**9}
_IMPLIED = {
    **dict.fromkeys(("couple", "pair", "both", "twice", "double", "squared"), 2),
    **dict.fromkeys(("month", "monthly"), 30),
    "half": 0.5,
    "dozen": 12,
    "week": 7,
    "hour": 60,
}
_CHINESE = dict(zip("一二三四五六七八九十两", (*range(1, 11), 2), strict=True))

SMALL_NUMBER = rf"(?:(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(_SMALL[1:10])}))?|{'|'.join(reversed(_SMALL))})"
"""A pattern for zero to ninety-nine in words."""

_DIGITS = re.compile(
    r"(?<![A-Za-z\d])(\d{1,3}(?:,\d{3}){1,5}(?!\d)|\d{1,40}(?!\d))(\.\d{1,20})?"
    rf"(?: ?({'|'.join(_SCALES)})(?![a-z]))?",
    re.IGNORECASE,
)
_ONE_WORD = "|".join([*_WORDS, "hundred", "thousand", "million", "billion"])
SPELLED_NUMBER = re.compile(rf"\b(?:{_ONE_WORD})(?:(?:[ -]|(?<=d) and )(?:{_ONE_WORD})){{0,9}}\b", re.IGNORECASE)
_UNIT = re.compile(r" ?(?:%|per ?cent|k[mg]\b|kilo\w{0,9}|hours?\b)", re.IGNORECASE)
_OTHER = re.compile(rf"\b(?:{'|'.join(_IMPLIED)})\b|[{''.join(_CHINESE)}]", re.IGNORECASE)


@dataclass(frozen=True)
class Number:
    value: float
    """Without its sign: a dash is as often a range or a minus."""
    words: str
    step: float = 1
    """The unit of its last digit: 0.1 for 3.5, and 100,000 for 1.2 million."""

    unit: str = ""
    """What follows it, if that lets it be put another way."""

    def rounded_from(self, ascending: Sequence[float]) -> float | None:
        """One of these that it equals, or is a rounding of."""
        slack = self.step * 0.500001
        at = bisect_left(ascending, self.value - slack)
        return ascending[at] if at < len(ascending) and ascending[at] <= self.value + slack else None

    def restated(self) -> list[float]:
        """The same amount as a rate, or in the smaller unit."""
        kind = self.unit.strip()[:1].lower()
        if kind in ("%", "p"):
            return [round(rate, 12) for rate in (self.value / 100, 1 + self.value / 100, 1 - self.value / 100)]
        return [round(self.value * (60 if kind == "h" else 1000), 9)] if kind else []


def numbers_in_digits(text: str) -> Iterator[Number]:
    for found in _DIGITS.finditer(text):
        whole, fraction, scale = found[1].replace(",", ""), found[2] or "", _SCALES.get((found[3] or "").lower(), 1)
        value, step = round(float(whole + fraction) * scale, 12), scale / 10 ** len(fraction[1:])
        yield Number(value, found[0], step, _unit(text, found.end()))


def numbers_in_words(text: str) -> Iterator[Number]:
    for found in SPELLED_NUMBER.finditer(text):
        yield Number(read_number(found[0]), found[0], unit=_unit(text, found.end()))
    for word in _OTHER.findall(text):
        yield Number(_CHINESE.get(word) or _IMPLIED.get(word.casefold(), 0), word)


def read_number(words: str) -> float:
    """Of digits, or of words such as "two hundred and five"."""
    if words[0].isdecimal():
        return float(words)
    total = group = 0
    for word in re.split("[ -]", words.casefold()):
        if word == "hundred":
            group = (group or 1) * 100
        elif word in _SCALES:
            total, group = total + (group or 1) * _SCALES[word], 0
        else:
            group += _WORDS.get(word, 0)
    return total + group


def _unit(text: str, after: int) -> str:
    found = _UNIT.match(text, after)
    return found[0] if found else ""
