"""The marks that say what is right at a turn: a reply's kind, and that two calls may swap. Nothing here is stored."""

from collections.abc import Collection
from itertools import pairwise

from apibank.core.records import Dialogue, ReplyKind, Turn
from apibank.core.tools import Tool
from apibank.core.turns import spliced
from apibank.judge.replies.questions import propose_reply
from apibank.judge.replies.reading import read_reply


def proposed_kind(dialogue: Dialogue, index: int) -> ReplyKind | None:
    """For a reply that decides on the user's words. One that reports a result, or announces a call, is no case."""
    roles = [turn.role for turn in dialogue.turns]
    if not index or roles[index - 1 : index + 1] != ["user", "assistant"] or roles[index + 1 : index + 2] == ["api"]:
        return None
    kind = read_reply(dialogue.turns[index].text).kind
    # After a call, a plain answer repeats its result or says goodbye.
    return None if kind == "answer" and "api" in roles[:index] else kind


def with_kind(dialogue: Dialogue, index: int, kind: ReplyKind | None, tools: Collection[Tool]) -> Dialogue:
    """A question is marked as asking for the parameters that its words name."""
    turn = dialogue.turns[index]
    asks_for = (turn.asks_for or propose_reply(dialogue, index, tools).asks_for) if kind == "ask" else ()
    return spliced(dialogue, index, index + 1, turn.replace(expect=kind, asks_for=asks_for))


def may_swap(first: Turn, second: Turn) -> bool:
    """Whether the second call is accepted in the first one's place."""
    return len(first.calls) == len(second.calls) == 1 and second.calls[0].call in first.calls[0].alternatives


def with_swap(first: Turn, second: Turn, allowed: bool) -> Turn:
    """The first of the two turns."""
    [call], other = first.calls, second.calls[0].call
    rest = tuple(each for each in call.alternatives if each != other)
    return first.replace(calls=(call.replace(alternatives=(*rest, other) if allowed else rest),))


def with_marks_in_step(before: Dialogue, after: Dialogue) -> Dialogue:
    """`after` is an edit of `before`. A mark that depends on a neighbouring turn follows that turn, or goes."""
    turns = {turn.id: turn for turn in after.turns}
    neighbours, were = set(pairwise(turns)), set(pairwise(turn.id for turn in before.turns))
    for first, second in (pair for pair in pairwise(before.turns) if may_swap(*pair)):
        if first.id in turns and len(turns[first.id].calls) == 1:
            turns[first.id] = with_swap(turns[first.id], second, False)
        for one, other in neighbours & {(first.id, second.id), (second.id, first.id)}:
            if len(turns[one].calls) == len(turns[other].calls) == 1:
                turns[one] = with_swap(turns[one], turns[other], True)
    for one, other in neighbours - were:
        if turns[one].expect and turns[other].calls:  # It now announces a call.
            turns[one] = turns[one].replace(expect=None, asks_for=())
        if turns[one].calls and turns[other].expect == "answer":  # It now reports a result.
            turns[other] = turns[other].replace(expect=None)
    return after.replace(turns=tuple(turns.values()))
