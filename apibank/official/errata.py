"""Our errata for the authors' test set. The file holds none of their text, so it points into their dialogues."""

from collections.abc import Iterable
from typing import Any

from pydantic import Field

from apibank.core.calls.call import Call
from apibank.core.paths import DATA
from apibank.core.records import SEARCHER, Dialogue, Erratum, ErratumKind, Record
from apibank.core.turns import with_call
from apibank.env.world import World
from apibank.judge.cases import Case, cases_of


class _Change(Record):
    """A call, told by how it differs from the gold."""

    like: int | None = None
    """Start from the dialogue's call with this number, and not from the case's own."""
    api: str | None = None
    values: dict[str, Any] = Field(default_factory=dict)
    """Null leaves an argument out."""
    quotes: dict[str, tuple[int, int]] = Field(default_factory=dict)
    """Values that are the user's words: where each starts and stops in the dialogue's opening."""
    search: str | None = None
    """In place of all that, a search that finds this API."""

    def call_in(self, case: Case) -> Call:
        if self.search:
            return Call(SEARCHER, {"keywords": self.search})
        gold = case.turn.calls[0] if self.like is None else [call for _, call in case.dialogue.calls()][self.like]
        quoted = {name: case.dialogue.opening[start:stop] for name, (start, stop) in self.quotes.items()}
        arguments = gold.arguments | self.values | quoted
        return Call(self.api or gold.name, {name: value for name, value in arguments.items() if value is not None})


class _Entry(Record):
    case: str
    kind: ErratumKind
    reason: str
    instead: _Change | None = None
    also: tuple[_Change, ...] = ()
    any_value: dict[str, str] = Field(default_factory=dict)
    set_aside: bool = False

    def erratum_for(self, case: Case) -> Erratum:
        instead = self.instead.call_in(case) if self.instead else None
        return Erratum(
            kind=self.kind,
            reason=self.reason,
            instead=instead,
            result=case.environment.fork().execute(instead).result if instead else None,
            also=tuple(change.call_in(case) for change in self.also),
            any_value=self.any_value,
            set_aside=self.set_aside,
        )


class _File(Record):
    about: str
    errata: tuple[_Entry, ...]


def with_errata(dialogues: Iterable[Dialogue], world: World) -> list[Dialogue]:
    """The released dialogues, each erratum on the call that it is about."""
    entries = {each.case: each for each in _File.model_validate_json((DATA / "errata.json").read_bytes()).errata}
    affected = {case.rpartition("#")[0] for case in entries}

    def corrected(dialogue: Dialogue) -> Dialogue:
        for case in list(cases_of(dialogue, world)):
            if entry := entries.get(case.id):
                marked = case.turn.calls[0].replace(erratum=entry.erratum_for(case))
                dialogue = with_call(dialogue, case.turn.id, 0, marked)
        return dialogue

    return [corrected(each) if each.id in affected else each for each in dialogues]
