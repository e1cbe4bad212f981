"""One spelling for the dates, times, numbers and letter case in a value. Nothing that it leaves unsaid is guessed."""

import re
from decimal import Decimal
from functools import lru_cache

from apibank.core.text.days import MONTHS
from apibank.core.text.numbers import SPELLED_NUMBER, read_number
from apibank.core.text.words import words

_LONGEST = 500
"""Characters. A longer value is no date or number, and only loses its letter case."""

_ORDINALS = {
    word: number
    for number, word in enumerate(
        (
            *("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"),
            *("eleventh", "twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth"),
            *("eighteenth", "nineteenth", "twentieth"),
        ),
        1,
    )
} | {"thirtieth": 30}
_ORDINAL = re.compile(rf"\b(?:(twenty|thirty)[ -])?({'|'.join(_ORDINALS)})\b")
_ORDINAL_ENDING = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")

_MONTH = rf"(?P<month>{'|'.join(MONTHS)})\b\.?"
_DAY = r"(?:the )?(?P<day>\d\d?)(?![\d:]|\.\d\d\b| ?[ap]\.? ?m\b)"  # Not the hour of "5 March 10 am".
_YEAR = r"(?:,? (?P<year>\d{4})\b)?"
_DATES = [
    re.compile(form, re.ASCII)
    for form in (
        r"\b(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?:t(?=\d)|\b)",
        r"\b(?P<month>\d\d?)(?P<mark>[-/.])(?P<day>\d\d?)(?P=mark)(?P<year>\d{4})\b",
        rf"\b{_MONTH} {_DAY}{_YEAR}",
        rf"(?<![\w:]){_DAY} (?:of )?{_MONTH}{_YEAR}",
    )
]
_TIMES = [
    re.compile(form, re.ASCII)
    for form in (
        r"\b(?P<hour>\d\d?)(?:[:. ](?P<minute>\d\d))?(?::(?P<second>\d\d))? ?(?P<half>[ap])\.? ?m\b",
        r"\b(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?\b",
    )
]
_NAMED_TIME = re.compile(r"\b(?:12(?::00)? )?(noon|midnight)\b")
_BETWEEN_NUMBERS = re.compile(
    r"(?<!hundred)(?<!llion)(?<!and)[ -](?!hundred|thousand|.illion)"
    r"(?!(?<=ty.)(?:one|two|three|four|five|six|seven|eight|nine)\b)"
)
_NUMBER = re.compile(r"(?<![\w.])(?:[1-9]\d{0,2}(?:,\d{3})+|0|[1-9]\d*)(?:\.\d+)?(?!\w|\.\d)", re.ASCII)


@lru_cache(maxsize=4096)
def normal_form(text: str) -> str:
    """Equal for `March 5th, 2024` and `2024-03-05`, for `7 pm` and `19:00`, and for `two` and `2.0`."""
    text = " ".join(text.casefold().split())
    if len(text) > _LONGEST:
        return text
    text = _ORDINAL.sub(lambda found: f"{int(read_number(found[1] or '0')) + _ORDINALS[found[2]]}", text)
    text = SPELLED_NUMBER.sub(_in_digits, _ORDINAL_ENDING.sub("", text))
    text = _NAMED_TIME.sub(lambda found: "12:00" if found[1] == "noon" else "0:00", text)
    for form in _DATES:
        text = form.sub(_date, text)
    for form in _TIMES:
        text = form.sub(_time, text)
    text = _NUMBER.sub(lambda found: _plain(Decimal(found[0].replace(",", ""))), text)
    return " ".join(words(text)) or text


def _in_digits(found: re.Match[str]) -> str:
    """Words such as "seven thirty" are two numbers, and not 37."""
    return " ".join(str(int(read_number(number))) for number in _BETWEEN_NUMBERS.split(found[0]))


def _date(found: re.Match[str]) -> str:
    month, day = MONTHS.get(found["month"]) or int(found["month"]), int(found["day"])
    if month > 12 and found.start("month") < found.start("year"):  # 25/3/2024. Where both could be, the month is first.
        month, day = day, month
    return f" y{found['year'] or ''}m{month}d{day} "


def _time(found: re.Match[str]) -> str:
    hour, half = int(found["hour"]), found.groupdict().get("half")
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half == "p")
    return f" h{hour}m{found['minute'] or '00'}s{found['second'] or '00'} "


def _plain(number: Decimal) -> str:
    text = f"{number:f}"
    return text.rstrip("0").removesuffix(".") if "." in text else text
