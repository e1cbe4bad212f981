"""What a check looks at, and how one is declared."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar, cast

from apibank.core.records import Dialogue, Finding
from apibank.core.text.twins import Pair
from apibank.env.environment import Environment
from apibank.env.replay import ReplayedCall, environment_for, replay
from apibank.env.world import World
from apibank.judge.checks.sources import Origin, Source, read, sources_in

T = TypeVar("T")

COUNTABLE_YEARS = range(500, 9500)
"""Far enough from the ends of the calendar to count days and weeks in both directions."""


@dataclass(frozen=True)
class Subject:
    dialogue: Dialogue
    world: World | None
    twin: Pair | None = None
    """Its near-duplicate among the earlier dialogues of its dataset that call the same APIs."""
    system: str = ""
    """Its dataset's system prompt, unless it has its own."""
    _worked_out: dict[object, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    def once(self, work: Callable[["Subject"], T]) -> T:
        """For what both a check and a page need."""
        if work not in self._worked_out:
            self._worked_out[work] = work(self)
        return cast(T, self._worked_out[work])

    def prompt_sources(self) -> list[Source]:
        """What gives values before its first turn."""
        return [Source(Origin.USER, None, read(self.system))] if self.system else []

    def sources_before(self, turn_index: int) -> list[Source]:
        return [*self.prompt_sources(), *chain.from_iterable(self.turn_sources[:turn_index])]

    @cached_property
    def turn_sources(self) -> list[list[Source]]:
        return [sources_in(turn, index) for index, turn in enumerate(self.dialogue.turns)]

    @cached_property
    def environment(self) -> Environment:
        """As its first turn finds it."""
        return environment_for(self.dialogue, self.world)

    @cached_property
    def replayed(self) -> list[ReplayedCall]:
        """Its calls run again, once for all checks. Empty where nothing runs, since a recording proves nothing."""
        return replay(self.environment.fork(), self.dialogue) if self.environment.live else []

    @cached_property
    def now(self) -> datetime | None:
        try:
            now: datetime | None = datetime.fromisoformat(self.dialogue.time or "").replace(tzinfo=None)
        except ValueError:
            now = self.world.now if self.world else None
        return now if now and now.year in COUNTABLE_YEARS else None


Check = Callable[[Subject], Iterable[Finding]]

CHECKS: list[Check] = []


def check(function: Check) -> Check:
    """Has the function run on every dialogue. Its module must be in this package."""
    CHECKS.append(function)
    return function
