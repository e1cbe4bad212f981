"""What a check looks at, and how one is declared."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from apibank.core.records import Dialogue, Finding
from apibank.env.api_cards import found_schemas
from apibank.env.apis import TOOLKITS
from apibank.env.declaring import Toolkit
from apibank.env.replay import ReplayedCall, replay
from apibank.env.world import World
from apibank.judge.checks.signatures import Signature, declared_signature, listed_signatures, schema_signature

COUNTABLE_YEARS = range(500, 9500)
"""Far enough from the ends of the calendar to count days and weeks in both directions."""


@dataclass(frozen=True)
class Subject:
    dialogue: Dialogue
    world: World | None
    lookalikes: Sequence[Dialogue] = ()
    """The few dialogues of its dataset that it might duplicate."""

    @cached_property
    def replayed(self) -> list[ReplayedCall]:
        """Its calls run again, once for all checks. Empty if it does not execute."""
        if self.world is None or self.toolkit is None:
            return []
        return replay(self.world, self.dialogue)[1]

    @property
    def toolkit(self) -> Toolkit | None:
        return (self.world.toolkits if self.world else TOOLKITS).get(self.dialogue.toolkit or "")

    @cached_property
    def signatures(self) -> dict[str, Signature | None]:
        """Every API that it could call. Without a toolkit: those that it carries, and those that its searches find."""
        if self.toolkit:
            return {api.name: declared_signature(api) for api in self.toolkit}
        found = (schema for _, call in self.dialogue.calls() for schema in found_schemas(call))
        return {schema.name: schema_signature(schema) for schema in found} | listed_signatures(self.dialogue.schemas)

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
    CHECKS.sort(key=lambda each: each.__module__)  # Or the order of findings would depend on that of imports.
    return function
