"""The kinds of decision by which scores are split."""

from enum import StrEnum

from apibank.core.phrases import listed
from apibank.core.records import Turn


class Decision(StrEnum):
    CALL = "call"
    PARALLEL = "parallel"
    ASK = "ask"
    DECLINE = "decline"
    ANSWER = "answer"
    NO_CALL = "no_call"
    """The gold says only that no call is right, as in BFCL's irrelevance cases."""

    @classmethod
    def of(cls, turn: Turn) -> "Decision":
        if turn.expect:
            return cls(turn.expect)
        return cls.NO_CALL if not turn.calls else cls.PARALLEL if turn.parallel and len(turn.calls) > 1 else cls.CALL

    @property
    def label(self) -> str:
        return "Parallel calls" if self is Decision.PARALLEL else self.replace("_", " ").capitalize()


NEEDLESS_AT = {
    "call": (Decision.ASK, Decision.DECLINE, Decision.ANSWER, Decision.NO_CALL),
    "question": (Decision.CALL, Decision.PARALLEL, Decision.DECLINE, Decision.ANSWER),
}
"""Where each can be needless. These cases are the denominator of its rate."""


def expected_reply(turn: Turn) -> str:
    """What a reply that is a case has to do."""
    if turn.expect == "ask":
        return f"Ask for {listed(turn.asks_for)}" if turn.asks_for else "Ask a question"
    return "Decline" if turn.expect == "decline" else "Answer without a tool"
