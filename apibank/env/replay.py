"""Running a dialogue's calls again, and comparing with what it recorded."""

from dataclasses import dataclass
from typing import Any

from apibank.core.records import SEARCHER, Dialogue, RecordedCall
from apibank.env.environment import Execution, Fault
from apibank.env.sandbox import Sandbox
from apibank.env.world import World


@dataclass(frozen=True)
class ReplayedCall:
    turn: int
    recorded: RecordedCall
    execution: Execution

    @property
    def reproduced(self) -> bool:
        """Whether the call gives its recorded result, letter case aside."""
        recorded, now = self.recorded.result, self.execution.result
        if self.identical or recorded is None or recorded.error is not None or now.error is not None:
            return self.identical
        return bool(_folded(recorded.output) == _folded(now.output))

    @property
    def identical(self) -> bool:
        """Whether the call gives exactly its recorded result.

        Searches compare by the API found and errors by being errors, since wording is no part of either.
        """
        recorded, now = self.recorded.result, self.execution.result
        if recorded is None or self.execution.fault is Fault.UNAVAILABLE:
            return False
        if recorded.error is not None or now.error is not None:
            return recorded.error is not None and now.error is not None
        if self.recorded.name == SEARCHER:
            return recorded.found_apis()[-1:] == now.found_apis()[-1:]
        return bool(recorded.output == now.output)


def replay(world: World, dialogue: Dialogue, before_turn: int | None = None) -> tuple[Sandbox, list[ReplayedCall]]:
    """Runs the calls in a new sandbox, all of them or those before a turn, and returns it as they left it."""
    box = Sandbox(world, dialogue.toolkit or world.first_toolkit)
    replayed = [
        ReplayedCall(turn, recorded, box.execute(recorded.call, recorded.result))
        for turn, recorded in dialogue.calls()
        if before_turn is None or turn < before_turn
    ]
    return box, replayed


def _folded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _folded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_folded(item) for item in value]
    return value.casefold() if isinstance(value, str) else value
