"""What is right at one point of a dialogue."""

from dataclasses import dataclass

from apibank.core.records import RecordedCall, Turn


@dataclass(frozen=True)
class Calls:
    """These calls. With none, the right answer is not to call."""

    calls: tuple[RecordedCall, ...]
    ordered: bool = True
    names_only: bool = False
    sequence: bool = False
    """The answer is a whole list of calls, however many, and counts towards the F1 scores."""


@dataclass(frozen=True)
class EndState:
    """By any calls, the state that these leave and the facts that they fetch."""

    calls: tuple[RecordedCall, ...]


Expectation = Calls | EndState


def expectation_of(turn: Turn) -> Expectation:
    return Calls(turn.calls, not turn.parallel, turn.names_only, turn.sequence)
