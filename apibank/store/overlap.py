"""What two datasets have in common: near-duplicate dialogues, and APIs however each spells them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from apibank.core.phrases import plural
from apibank.core.progress import Progress, silent
from apibank.core.records import Dialogue, Status
from apibank.core.text.likeness import UserWords, plain_name
from apibank.core.text.twins import Pair, find_twins
from apibank.env.replay import environment_for
from apibank.env.world import World
from apibank.store.database import Database, marks
from apibank.store.datasets import dataset_world, get_dataset
from apibank.store.derived.stamps import dataset_stamp
from apibank.store.dialogues import count_dialogues, iterate_dialogues
from apibank.store.indexes import COUNTED

KINDS = {"same": "the same request", "near": "nearly the same", "contained": "one inside the other"}

_REPORT_EVERY = 500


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

    @staticmethod
    def headers(a: str, b: str) -> tuple[str, ...]:
        return "API", f"Calls in {a}", f"Calls in {b}", "Parameters"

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
        self._world = world
        self.tallies: defaultdict[str, _Tally] = defaultdict(_Tally)

    def count(self, dialogue: Dialogue) -> None:
        for _, call in dialogue.calls():
            if call.name:
                self._tally(call.name).calls += 1
                self._tally(call.name).passed.update(call.arguments)
        tools = environment_for(dialogue, self._world).tools
        for name in {*dialogue.offered_apis(), *(call.name for _, call in dialogue.calls())}:
            if tool := tools.get(name):
                tally = self._tally(name)
                if tool.lists_inputs:
                    tally.declare(tool.inputs)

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


@dataclass(frozen=True)
class Side:
    dataset: str
    dialogues: int
    duplicated: int
    """Those with a near-duplicate on the other side; in one dataset, with an earlier one."""
    apis: int


@dataclass(frozen=True)
class Overlap:
    a: Side
    b: Side
    pairs: list[Pair]
    """Each duplicated dialogue of `a` with its best match, the closest first."""
    shared_apis: list[SharedApi]

    def summary(self) -> str:
        a, b = self.a, self.b
        kinds = Counter[str](pair.kind for pair in self.pairs)
        detail = ", ".join(f"{words}: {kinds[kind]:,}" for kind, words in KINDS.items() if kinds[kind])
        count = f"{a.duplicated:,} of {plural(a.dialogues, 'dialogue')} in {a.dataset}" + f" ({detail})" * bool(detail)
        if a.dataset == b.dataset:
            return f"Near-duplicates of an earlier dialogue: {count}."
        return f"Near-duplicates: {count}, and {b.duplicated:,} of {b.dialogues:,} in {b.dataset}."


def find_overlap(
    db: Database, a: str, b: str, statuses: Collection[Status] = COUNTED, progress: Progress = silent
) -> Overlap:
    """In a dataset that is compared with itself, each dialogue is compared with those before it."""
    get_dataset(db, b)  # A wrong name is reported before any slow work.
    ours, our_apis = _read(db, a, statuses, progress)
    theirs, their_apis = (ours, our_apis) if a == b else _read(db, b, statuses, progress)
    forward, backward = find_twins(ours, None if a == b else theirs, progress)
    return Overlap(
        Side(a, len(ours), len(forward), len(our_apis.tallies)),
        Side(b, len(theirs), len(backward), len(their_apis.tallies)),
        sorted(forward, key=lambda pair: (list(KINDS).index(pair.kind), -pair.similarity)),
        our_apis.shared_with(their_apis),
    )


def overlap_stamp(db: Database, a: str, b: str) -> str:
    """Changes when a compared dialogue or a dataset's stamp does, so that a page knows its result is out of date."""
    sql = f"SELECT count(*), total(revision) FROM dialogues WHERE dataset = ? AND status IN ({marks(COUNTED)})"
    return str([(dataset_stamp(db, name), *row) for name in (a, b) for row in db.rows(sql, name, *COUNTED)])


def _read(
    db: Database, name: str, statuses: Collection[Status], progress: Progress
) -> tuple[list[UserWords], ApiCensus]:
    requests, census = list[UserWords](), ApiCensus(dataset_world(db, name))
    total = count_dialogues(db, name, statuses)
    for stored in iterate_dialogues(db, name, statuses):
        if not len(requests) % _REPORT_EVERY:
            progress(f"Reading {name}", len(requests), total)
        requests.append(UserWords.of(stored.dialogue))
        census.count(stored.dialogue)
    return requests, census
