"""What judging an answer gives."""

from dataclasses import dataclass, field
from enum import StrEnum

from apibank.core.calls.call import Call
from apibank.core.records import Result

EVALUATOR_VERSION = 1
"""Raise it with any change that can alter a verdict: stored runs are then scored again."""


class Protocol(StrEnum):
    EXECUTION = "execution"
    PAPER = "paper"


class ErrorType(StrEnum):
    NO_CALL = "no_call"
    MALFORMED_CALL = "malformed_call"
    UNKNOWN_API = "unknown_api"
    WRONG_API = "wrong_api"
    FAILED_RETRIEVAL = "failed_retrieval"
    INVALID_ARGUMENT = "invalid_argument"
    MISSING_ARGUMENT = "missing_argument"
    API_ERROR = "api_error"
    WRONG_VALUE = "wrong_value"
    WRONG_ORDER = "wrong_order"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize().replace("Api", "API").replace("api", "API")

    @property
    def in_the_paper(self) -> str | None:
        """Its name among the paper's seven, which have none for a wrong value or order."""
        return _PAPERS_NAMES.get(self)


_PAPERS_NAMES = {
    ErrorType.NO_CALL: "No API Call",
    ErrorType.MALFORMED_CALL: "False API Call Format",
    ErrorType.UNKNOWN_API: "API Hallucination",
    ErrorType.WRONG_API: "API Hallucination",
    ErrorType.FAILED_RETRIEVAL: "Failed API Retrieval",
    ErrorType.INVALID_ARGUMENT: "Invalid Input Parameters",
    ErrorType.MISSING_ARGUMENT: "Missing Input Parameters",
    ErrorType.API_ERROR: "Has Exception",
}


@dataclass(frozen=True)
class Step:
    """A call of a sequence beside the gold's. With no `call` it is missing; with no `gold`, it is extra."""

    gold: int | None
    place: int | None
    """The index of `call` among the model's calls."""
    call: Call | None
    error: ErrorType | None = None
    reason: str = ""
    differing: tuple[str, ...] = ()
    near_synonyms: dict[str, str] = field(default_factory=dict)
    """By the model's name for a parameter, the gold's."""


@dataclass(frozen=True)
class Verdict:
    error: ErrorType | None
    reason: str
    """A sentence: what is wrong, or which rules let a difference pass."""
    call: Call | None = None
    """The call that was judged, with positional values under their names where that is possible."""
    result: Result | None = None
    """What that call returned, if it was run."""
    differing: tuple[str, ...] = ()
    """The arguments that are wrong."""
    counts: dict[str, int] | None = None
    """For a sequence: how much was predicted, wanted and matched, which the F1 scores pool."""
    steps: tuple[Step, ...] = ()
    """For a sequence: a step for each gold call in order, and then one for each extra call."""

    @property
    def correct(self) -> bool:
        return self.error is None
