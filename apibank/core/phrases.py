"""Small pieces of text for messages and names."""

import itertools
import re
from collections.abc import Iterator, Sequence


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    """A, B and C."""
    return " and ".join([", ".join(names[:-1]), names[-1]] if len(names) > 1 else names)


def first_few(names: Sequence[str], most: int) -> str:
    """A, B and 7 more."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def and_more(rest: int) -> list[str]:
    """The line that ends a list which was cut short, if it was."""
    return [f"And {rest:,} more."] if rest > 0 else []


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def percent(rate: float | None) -> str:
    return "–" if rate is None else f"{rate:.1%}"


def stated(rate: float) -> str:
    """A rate that someone chose, with no more digits than they gave."""
    return f"{rate * 100:.4g}%"


def span(interval: tuple[float, float] | None) -> str:
    return "–" if interval is None else " to ".join(map(percent, interval))


def percent_and_span(rate: float | None, interval: tuple[float, float] | None) -> str:
    return f"{percent(rate)} ({span(interval)})"


def points(difference: float, interval: tuple[float, float]) -> str:
    """A difference between two rates."""
    signed = (f"{each * 100:+.1f}".replace("-", "−") for each in (difference, *interval))
    return "{} points ({} to {})".format(*signed)


def numbered(name: str, separator: str = "-") -> Iterator[str]:
    """`name`, `name-2`, `name-3` and so on, to find one that is free."""
    return (name if number == 1 else f"{name}{separator}{number}" for number in itertools.count(1))


def split_camel_case(text: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)


def to_the_minute(moment: str) -> str:
    """Of a stored time, which is in UTC."""
    return moment[:16].replace("T", " ")


def in_utc(moment: str) -> str:
    return f"{to_the_minute(moment)} UTC"
