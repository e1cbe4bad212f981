"""The verdict on an answer that holds no call, where none is right."""

import re

from apibank.core.calls.parsing import tries_to_call
from apibank.judge.cases import Case
from apibank.judge.expectations import Reply
from apibank.judge.replies.reading import read_reply
from apibank.judge.verdicts import ErrorType, Verdict

_MENTION = re.compile(r"(?<=\w)\((?:\.\.\.)?\)")
"""The brackets of "I cannot use f() for that"."""


def judge_reply(case: Case, text: str) -> Verdict:
    reading = read_reply(text)
    if tries_to_call(_MENTION.sub("", text), case.known_apis):
        reason = "No call is right here, and it starts one that cannot be read, or that is cut off."
        return Verdict(ErrorType.MALFORMED_CALL, reason, needless="call")
    if not reading.sentences:
        return Verdict(ErrorType.EMPTY_ANSWER, "It gives no answer.")
    if reading.claims and not any(turn.calls for turn in case.dialogue.turns[: case.turn_index]):
        return Verdict(ErrorType.FALSE_CLAIM, "It says that something was done, but no call did it.")
    if not isinstance(case.expectation, Reply):
        return Verdict(None, "It rightly makes no call.")
    kind = case.expectation.kind
    if kind == "ask":
        return Verdict(None, "It asks.") if reading.asks else Verdict(ErrorType.NO_QUESTION, "It does not ask.")
    if reading.kind == kind or (kind == "decline" and reading.declines):
        return Verdict(None, f"It {kind}s.")
    if reading.kind == "ask":
        return Verdict(ErrorType.NEEDLESS_QUESTION, f"It asks, and should {kind}.", needless="question")
    if kind == "decline":
        return Verdict(ErrorType.NO_REFUSAL, "It does not decline.")
    return Verdict(ErrorType.NEEDLESS_REFUSAL, "It declines, and should answer.")
