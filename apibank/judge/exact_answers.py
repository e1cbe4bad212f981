"""The verdict on an answer that is exactly the gold call. Nothing is run for it, so no server has to start."""

from apibank.core.calls.call import Call
from apibank.core.records import SEARCHER, Dialogue
from apibank.env.replay import environment_for
from apibank.env.world import World
from apibank.judge.cases import Case
from apibank.judge.expectations import expectation_of
from apibank.judge.one_call import AS_THE_GOLD, AS_THE_GOLDS_SEARCH
from apibank.judge.pairing import calls_in
from apibank.judge.verdicts import Verdict


def judge_if_exact(dialogue: Dialogue, world: World | None, turn_index: int, text: str) -> Verdict | None:
    """What `judge` would say, but without the call's result. None if it takes `judge` to tell."""
    turn = dialogue.turns[turn_index]
    if len(turn.calls) != 1 or turn.sequence or turn.names_only:
        return None
    [gold], untouched = turn.calls, environment_for(dialogue, world)
    if gold.erratum or gold.allowed or gold.positional or untouched.problem:
        return None
    # Reading an answer depends on the tools, and not on their state.
    calls = calls_in(Case("", dialogue, turn_index, expectation_of(turn), untouched, untouched), text)
    if [*map(_spelling, calls)] != [_spelling(gold.call)]:
        return None
    return Verdict(None, AS_THE_GOLDS_SEARCH if gold.name == SEARCHER else AS_THE_GOLD, calls[0])


def _spelling(call: Call) -> object:
    """By `repr`, since `==` takes True for 1."""
    return call.name, call.positional, {name: repr(value) for name, value in call.arguments.items()}
