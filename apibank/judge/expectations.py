"""What is right at one point of a dialogue."""

from dataclasses import dataclass

from apibank.core.records import RecordedCall, ReplyKind, Turn


@dataclass(frozen=True)
class Calls:
    """These calls. With none, the right answer is not to call."""

    calls: tuple[RecordedCall, ...]
    ordered: bool = True
    names_only: bool = False
    sequence: bool = False
    """The answer is a whole list of calls, however many, and counts towards the F1 scores."""


@dataclass(frozen=True)
class Reply:
    """No call, but a question, a refusal or a plain answer."""

    kind: ReplyKind
    asks_for: tuple[str, ...] = ()
    calls: tuple[RecordedCall, ...] = ()


@dataclass(frozen=True)
class EndState:
    """By any calls, the state that these leave and the facts that they fetch."""

    calls: tuple[RecordedCall, ...]


Expectation = Calls | Reply | EndState


def expectation_of(turn: Turn) -> Expectation:
    if turn.expect:
        return Reply(turn.expect, turn.asks_for)
    return Calls(turn.calls, not turn.parallel, turn.names_only, turn.sequence)
