"""The errors that a person can act on. Both faces show their message and never a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class InputError(ValueError):
    """A file, name or request cannot be used. The message says where, why and what to do."""


class ConflictError(InputError):
    """Someone else, or another tab, changed the record first."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that does not exist, with the choices."""
    choices = sorted(known)
    if len(choices) > 8:
        return InputError(f"There is no {kind} {name!r}.{did_you_mean(name, choices)}")
    return InputError(f"There is no {kind} {name!r}." + (f" Known: {', '.join(choices)}." if choices else ""))


def did_you_mean(name: str, known: Iterable[str]) -> str:
    close = get_close_matches(name[:100], list(known), n=1, cutoff=0.75)
    return f" Did you mean {close[0]}?" if close else ""


def explain(error: "ValidationError") -> str:
    """The first few of pydantic's complaints, as `field: cause`."""
    causes = []
    for detail in error.errors(include_url=False)[:3]:
        field = ".".join(str(part) for part in detail["loc"])
        cause = detail["msg"].removeprefix("Value error, ")
        causes.append(f"{field}: {cause}" if field else cause)
    return "; ".join(causes)
