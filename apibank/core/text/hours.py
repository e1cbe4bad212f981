"""The times of day and the lengths of time that a text names, in minutes."""

import re
from collections.abc import Iterator

from apibank.core.text.numbers import SMALL_NUMBER, read_number

DAY = 24 * 60

_COUNT = rf"(?:\d\d?|{SMALL_NUMBER})"
_HALF_OF_DAY = r"(?P<half>[ap])(?:\. ?m\b\.?|m\b)"
_FORMS = [
    re.compile(form, re.IGNORECASE | re.ASCII)
    for form in (
        rf"(?<![\d:])(?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d)?(?!\d)(?: ?{_HALF_OF_DAY})?",
        rf"\b(?P<part>half|quarter|{_COUNT})(?: minutes)? (?P<way>past|to(?= [a-z])) (?P<hour>{_COUNT})\b(?![:.]\d)",
        rf"\b(?P<hour>{_COUNT})(?:[. ](?P<minute>\d\d|{SMALL_NUMBER}))? ?(?:{_HALF_OF_DAY}|o['’]? ?clock)",
        r"(?P<hour>\d\d?)点(?:(?P<part>半)|(?P<minute>\d\d?))?",
    )
]
_BARE_HOUR = re.compile(
    rf"(?:\b(?:at|from|to|until|till|by|around|for|between|and|it) |[-–])(?P<hour>{_COUNT})"
    rf"(?:[.h ](?P<minute>\d\d|{SMALL_NUMBER}))?\b|\b(?P<first>{_COUNT})(?= ?(?:[-–]|to |until |till |in the ))",
    re.IGNORECASE | re.ASCII,
)
_WITHOUT_COLON = re.compile(r"([01]\d|2[0-3])([0-5]\d)", re.ASCII)
_FOUR_DIGIT_HOUR = re.compile(
    r"\b(?:at|from|to|until|till|by|around|between|and) (\d{4})\b(?![-/.:]\d)|\b(\d{4}) ?(?:h|hrs|hours)\b",
    re.IGNORECASE | re.ASCII,
)
_NAMED = {"noon": 12 * 60, "midday": 12 * 60, "midnight": 0}
_NAMED_HOUR = re.compile(rf"\b(?:{'|'.join(_NAMED)})\b")
_UNITS = {"min": 1, "minute": 1, "hour": 60, "hr": 60, "day": DAY, "night": DAY, "week": 7 * DAY, "fortnight": 14 * DAY}
_LENGTH = re.compile(
    rf"\b(?P<count>\d{{1,4}}(?:\.\d\d?)?|{SMALL_NUMBER}|half(?: an?)?|quarter of an|an?|next|following|previous)"
    rf"(?P<half> and a half)?[ -]?(?:more |extra )?(?P<unit>{'|'.join(_UNITS)})s?\b(?P<more> and a half)?"
    r"|\b(?:day|night|evening|morning) (?:before|after)\b|\b(?:(?:next|following) morning|the night|overnight)\b",
    re.ASCII,
)


def named_times(text: str) -> tuple[list[tuple[set[int], str]], str]:
    """What is surely a time of day, each with its readings, and the text without those."""
    times: list[tuple[set[int], str]] = []

    def take(found: re.Match[str]) -> str:
        readings = _readings(found.groupdict())
        times.extend([(readings, found[0])] if readings else [])
        return "\n" if readings else found[0]

    for form in _FORMS:
        text = form.sub(take, text)
    return times, text


def possible_times(text: str) -> Iterator[tuple[set[int], str]]:
    """What may be a time of day: "at seven", "9 to 11", "at 1930", "noon"."""
    for found in _BARE_HOUR.finditer(text):
        yield _readings({"hour": found["hour"] or found["first"], "minute": found["minute"]}), found[0].strip("-–")
    for found in _FOUR_DIGIT_HOUR.finditer(text):
        if readings := without_colon(found[1] or found[2]):
            yield readings, found[0]
    for word in _NAMED_HOUR.findall(text.lower()):
        yield {_NAMED[word]}, word


def without_colon(digits: str) -> set[int]:
    """The reading of "1930" as a time of day. Empty for any other text."""
    found = _WITHOUT_COLON.fullmatch(digits)
    return {int(found[1]) * 60 + int(found[2])} if found else set()


def lengths(text: str) -> Iterator[tuple[int, str]]:
    for found in _LENGTH.finditer(text.lower()):
        words = found["count"] or "a"
        count = 0.5 if words.startswith("half") else 0.25 if words.startswith("quarter") else read_number(words) or 1
        yield round((count + 0.5 * bool(found["half"] or found["more"])) * _UNITS[found["unit"] or "day"]), found[0]


def _readings(parts: dict[str, str | None]) -> set[int]:
    written, half, part = parts["hour"] or "", (parts.get("half") or "").lower(), (parts.get("part") or "").lower()
    hour, minute = int(read_number(written)), int(read_number(parts.get("minute") or "0"))
    if hour > 24 or minute > 59:
        return set()
    if part:
        minute = {"half": 30, "半": 30, "quarter": 15}.get(part) or int(read_number(part))
        minute *= -1 if (parts.get("way") or "").lower() == "to" else 1
    if half and hour <= 12:
        hours = [hour % 12 + 12 * (half == "p")]
    else:
        hours = [hour] if hour > 12 or written.startswith("0") else [hour, hour + 12]
    return {(each * 60 + minute) % DAY for each in hours}
