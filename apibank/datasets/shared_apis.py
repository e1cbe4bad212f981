"""The APIs that two datasets have in common, however each spells them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from apibank.datasets.near_duplicates import plain_name
from apibank.records import Dialogue
from apibank.sandbox.world import World


@dataclass(frozen=True)
class ApiUse:
    names: list[str]
    """Every spelling."""
    calls: int
    parameters: list[str]
    declared: bool
    """Whether the parameters are from a schema. If not, they are those that its calls name."""


@dataclass(frozen=True)
class SharedApi:
    name: str
    a: ApiUse
    b: ApiUse
    parameters_agree: bool | None
    """By name, in any spelling. None where one side has no schema and names no argument."""

    def row(self, a: str, b: str) -> tuple[str, int, int, str]:
        """For a table, given the datasets' names: its spellings, its calls on each side, and its parameters."""
        verdict = {True: "agree", False: "differ", None: "unknown"}[self.parameters_agree]
        for dataset, use, other in ((a, self.a, self.b), (b, self.b, self.a)):
            known = set(map(plain_name, other.parameters))
            own = [name for name in use.parameters if plain_name(name) not in known]
            if own and self.parameters_agree is False:
                verdict += f"; only in {dataset}: {', '.join(own)}"
        return ", ".join(dict.fromkeys(self.a.names + self.b.names)), self.a.calls, self.b.calls, verdict


@dataclass
class _Tally:
    names: set[str] = field(default_factory=set)
    calls: int = 0
    passed: set[str] = field(default_factory=set)
    declared: set[str] | None = None

    def declare(self, parameters: Iterable[str]) -> None:
        self.declared = {*(self.declared or ()), *parameters}

    def use(self) -> ApiUse:
        parameters = self.passed if self.declared is None else self.declared
        return ApiUse(sorted(self.names), self.calls, sorted(parameters), self.declared is not None)


class ApiCensus:
    """The APIs that a dataset's dialogues call or offer."""

    def __init__(self, world: World | None) -> None:
        toolkits = world.toolkits if world else {}
        self._toolkits = {(name, api.name): api for name, toolkit in toolkits.items() for api in toolkit}
        self.tallies: defaultdict[str, _Tally] = defaultdict(_Tally)

    def count(self, dialogue: Dialogue) -> None:
        for _, call in dialogue.calls():
            if call.name:
                self._tally(call.name).calls += 1
                self._tally(call.name).passed.update(call.arguments)
        for schema in dialogue.schemas:
            tally = self._tally(schema.name)
            if (properties := schema.properties) is not None:
                tally.declare(properties)
        for name in {*dialogue.offered_apis(), *(call.name for _, call in dialogue.calls())}:
            if api := self._toolkits.get((dialogue.toolkit or "", name)):
                self._tally(name).declare(api.parameters)

    def shared_with(self, other: "ApiCensus") -> list[SharedApi]:
        """The most called first."""
        uses = ((tally.use(), other.tallies[key].use()) for key, tally in self.tallies.items() if key in other.tallies)
        shared = (SharedApi(a.names[0], a, b, _agree(a, b)) for a, b in uses)
        return sorted(shared, key=lambda api: (-api.a.calls - api.b.calls, api.name))

    def _tally(self, name: str) -> _Tally:
        tally = self.tallies[plain_name(name)]
        tally.names.add(name)
        return tally


def _agree(a: ApiUse, b: ApiUse) -> bool | None:
    if not all(use.declared or use.parameters for use in (a, b)):
        return None
    ours, theirs = (set(map(plain_name, use.parameters)) for use in (a, b))
    # Calls need not use every parameter.
    return ours == theirs or (not a.declared and ours < theirs) or (not b.declared and theirs < ours)
