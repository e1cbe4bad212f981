"""The types that APIs give their parameters. A type says how a value is checked, entered and compared."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import AfterValidator, Field


class Compare(StrEnum):
    """How a model's value is compared with the gold's."""

    EXACT = "exact"
    NORMALISED = "normalised"
    """Letter case, articles and titles aside."""
    UNORDERED = "unordered"
    """A list in any order, whose items compare as names."""
    FREE_TEXT = "free text"
    """The same content words."""
    FORMULA = "formula"
    """Spaces aside."""


@dataclass(frozen=True)
class Kind:
    compare: Compare = Compare.EXACT
    role: Literal["password", "token", "id"] | None = None
    """Marks a value that cannot be guessed: the user or an earlier result has to give it."""
    format: Literal["timestamp", "date", "month-day"] | None = None


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text.strip()


def _moment(pattern: str, length: int, example: str, *, blank: bool = False) -> AfterValidator:
    def check(text: str) -> str:
        if blank and not text.strip():
            return ""
        try:
            return datetime.strptime(text.strip(), pattern).isoformat(" ")[:length]
        except ValueError:
            raise ValueError(f"must be real and written like {example}, not {text[:40]!r}") from None

    return AfterValidator(check)


def _month_day(text: str) -> str:
    for candidate in (text.strip(), f"2000-{text.strip()}"):  # 2000 had a 29 February.
        try:
            return datetime.strptime(candidate, "%Y-%m-%d").strftime("%m-%d")
        except ValueError:
            continue
    raise ValueError(f"must be a month and day like 07-20, not {text[:40]!r}")


def _email(text: str) -> str:
    local, _, domain = text.partition("@")
    if not local or "@" in domain or not all(domain.split(".")) or "." not in domain or len(text.split()) > 1:
        raise ValueError(f"must be an email address, not {text[:40]!r}")
    return text.lower()


_TIMESTAMP = ("%Y-%m-%d %H:%M:%S", 19, "2024-01-31 14:30:00")

Text = Annotated[str, AfterValidator(_not_blank)]
Name = Annotated[Text, Kind(Compare.NORMALISED)]
NameOrBlank = Annotated[str, AfterValidator(str.strip), Kind(Compare.NORMALISED)]
Names = Annotated[list[Name], Kind(Compare.UNORDERED)]
FreeText = Annotated[Text, Kind(Compare.FREE_TEXT)]
FreeTextOrBlank = Annotated[str, AfterValidator(str.strip), Kind(Compare.FREE_TEXT)]
Email = Annotated[Text, AfterValidator(_email)]
Id = Annotated[Text, Kind(role="id")]
Code = Annotated[Text, AfterValidator(str.upper)]
Password = Annotated[str, Field(min_length=1), Kind(role="password")]
Token = Annotated[Text, Kind(role="token"), "The user's token, from GetUserToken."]
Timestamp = Annotated[str, _moment(*_TIMESTAMP), Kind(format="timestamp")]
TimestampOrBlank = Annotated[str, _moment(*_TIMESTAMP, blank=True), Kind(format="timestamp")]
Date = Annotated[str, _moment("%Y-%m-%d", 10, "2024-01-31"), Kind(format="date")]
MonthDay = Annotated[str, AfterValidator(_month_day), Kind(format="month-day")]

FORMAT_HINTS = {"timestamp": "YYYY-MM-DD HH:MM:SS", "date": "YYYY-MM-DD", "month-day": "MM-DD"}
