"""Finding gold that needs a value that is absent from the model's input."""

from collections import defaultdict

from apibank.core.records import Dialogue
from apibank.env.world import World
from apibank.judge.checks.grounding import trace_arguments
from apibank.judge.checks.sources import Origin
from apibank.judge.checks.subject import Subject


def unanswerable_flags(dialogue: Dialogue, world: World | None) -> dict[int, str]:
    """By turn index, what is absent. A model is shown the assistant's turns too, so a value in one is not."""
    absent = defaultdict(list)
    for trace in trace_arguments(Subject(dialogue, world)):
        if trace.origin is Origin.NOWHERE and not trace.in_assistant_turn:
            absent[trace.turn].append(f"{trace.argument} ({', '.join(trace.missing)[:100]})")
    return {turn: f"The model's input does not give {' or '.join(each)}." for turn, each in absent.items()}
