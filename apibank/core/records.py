"""The records that every part of the workbench exchanges. All are immutable."""

import hashlib
from collections.abc import Iterator
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from apibank.core.calls.call import Call, format_call
from apibank.core.tools import Tool

SEARCHER = "ToolSearcher"
OPTIONAL = ""
"""Among a parameter's allowed values, the mark that it may be left out."""
REPAIRS = "syntax_repairs"
"""The key of `meta` that lists a dialogue's repaired calls, each with its turn's number and original text."""
ORIGIN = "copied_from"
"""The key of `meta` that names the dataset and the id of a copy's source."""
LONG_RESULT = 10_000
"""Characters. The checks skim a longer result, and pages show how it starts."""
LONGEST_ID = 300

ReplyKind = Literal["ask", "decline", "answer"]
"""What an assistant decides when it calls nothing."""

Tables = dict[str, list[dict[str, Any]]]
"""Rows, by the name of their table."""

Level = Literal[1, 2, 3]
ALL_LEVELS: tuple[Level, ...] = (1, 2, 3)
LEVEL_NAMES: dict[int, str] = {1: "tools given", 2: "search first", 3: "plan and search"}
"""The paper calls them Call, Retrieve+Call and Plan+Retrieve+Call."""


def level_name(level: int | None) -> str:
    return f"Level {level}, {LEVEL_NAMES[level]}" if level else "No level"


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def replace(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Status(StrEnum):
    DRAFT = "draft"
    SUBMITTED = "submitted"
    CHANGES_REQUESTED = "changes requested"
    APPROVED = "approved"
    REJECTED = "rejected"
    IMPORTED = "imported"
    CANDIDATE = "candidate"
    """From a log, say. It is no gold until a person has verified it."""


GOLD_STATUSES = (Status.APPROVED, Status.IMPORTED)
"""What scoring and export take, unless they are told otherwise."""


class Result(Record):
    """What a call returned: an output, or an error."""

    output: Any = None
    error: str | None = None

    def found_apis(self) -> list[str]:
        """The API names in a search's result. The match itself is the last."""
        hits = self.output if isinstance(self.output, list) else [self.output]
        return [hit["name"] for hit in hits if isinstance(hit, dict) and isinstance(hit.get("name"), str)]


class CallAsWritten(Record):
    """How a chat row spelt a call and its result, where an export would spell them otherwise."""

    id: str | None = None
    arguments: str | None = None
    result: str | None = None
    fields: dict[str, Any] = Field(default_factory=dict)
    result_fields: dict[str, Any] = Field(default_factory=dict)


class RowAsWritten(Record):
    """What a chat row had besides a dialogue, for an export to give back."""

    fields: tuple[str, ...] = ()
    """The keys of `meta` that were the row's own."""
    tools: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """By a tool's name, its other keys, such as `strict`."""


class ErratumKind(StrEnum):
    WRONG_GOLD = "wrong gold"
    ALSO_RIGHT = "also right"
    UNKNOWABLE = "unknowable"


class Erratum(Record):
    """A change to how one call is judged. The call stays as recorded, so later cases show a model the same turns."""

    kind: ErratumKind
    reason: str
    instead: Call | None = None
    """The right call, where the recorded one is wrong."""
    result: Result | None = None
    """What that call gives."""
    also: tuple[Call, ...] = ()
    any_value: dict[str, str] = Field(default_factory=dict)
    """By parameter, the text that a value must hold to be right. With none, any value that the tool takes is."""
    set_aside: bool = False


class RecordedCall(Record):
    """A call as it stands in a dialogue."""

    text: str
    """Exactly as written, however malformed. `name` and `arguments` are what could be read from it."""
    name: str
    arguments: dict[str, Any] = Field(default_factory=dict)
    positional: tuple[Any, ...] = ()
    """Values without a name, where the source names no parameters."""
    result: Result | None = None
    alternatives: tuple[Call, ...] = ()
    """Other calls that are accepted as right."""
    allowed: dict[str, list[Any]] = Field(default_factory=dict)
    """By parameter, every value that is right, as BFCL lists them, with `OPTIONAL` if it may be left out."""
    typed: bool = False
    """Whether a person typed the result, and no tool gave it."""
    outdated: bool = False
    """Whether an edit may have changed what the call would give, where it cannot be replayed."""
    as_written: CallAsWritten | None = None
    erratum: Erratum | None = None

    @classmethod
    def of(cls, call: Call, result: Result | None = None) -> Self:
        text = format_call(call)
        return cls(text=text, name=call.name, arguments=call.arguments, positional=call.positional, result=result)

    @property
    def call(self) -> Call:
        return Call(self.name, self.arguments, self.positional)

    @property
    def corrected(self) -> "RecordedCall":
        """What a model should answer: this call, unless an erratum puts another in its place."""
        if not (self.erratum and self.erratum.instead):
            return self
        right = RecordedCall.of(self.erratum.instead, self.erratum.result)
        return right.replace(alternatives=self.alternatives, erratum=self.erratum)


class Turn(Record):
    id: str = Field(min_length=1)
    """Stays the same through edits and moves, so that comments and predictions can follow the turn."""
    role: Literal["system", "user", "assistant", "api"]
    text: str = ""
    calls: tuple[RecordedCall, ...] = ()
    """In an API turn: one call, several, or none where the right answer is not to call."""
    parallel: bool = False
    """Whether the calls may come in any order."""
    sequence: bool = False
    """Whether a model is to give all of the calls at once, however many, as in API-BLEND and BFCL."""
    names_only: bool = False
    """Whether the gold says which APIs to call, and not with what."""
    expect: ReplyKind | None = None
    """Makes an assistant's reply a case: here a model should do the same, and call nothing."""
    asks_for: tuple[str, ...] = ()
    """In a question, the parameters whose values are missing."""
    as_written: dict[str, Any] = Field(default_factory=dict)
    """The other keys of its message in a chat row, such as `weight`. Only exports read them."""

    @model_validator(mode="after")
    def _fits_its_role(self) -> Self:
        if self.calls and self.role != "api":
            raise ValueError(f"a {self.role} turn cannot hold calls")
        if self.expect and self.role != "assistant":
            raise ValueError('only an assistant\'s reply can have "expect"')
        if self.asks_for and self.expect != "ask":
            raise ValueError('"asks_for" needs "expect": "ask"')
        return self

    @property
    def is_case(self) -> bool:
        return self.role == "api" or self.expect is not None


class Dialogue(Record):
    id: Annotated[str, Field(min_length=1, max_length=LONGEST_ID)]
    level: Level | None = None
    toolkit: str | None = None
    """The toolkit that runs its calls. Without one, the dialogue carries `schemas` and does not execute."""
    schemas: tuple[Tool, ...] = ()
    distractors: tuple[str, ...] = ()
    """APIs of the toolkit that are offered besides those that the level implies."""
    time: str | None = None
    """When it takes place, if the dialogue says so itself."""
    starting_rows: Tables = Field(default_factory=dict)
    """Rows that it adds to its world's tables before the first turn, or has in place of some of them."""
    model_written: bool = False
    turns: tuple[Turn, ...] = ()
    meta: dict[str, Any] = Field(default_factory=dict)
    """Whatever else its source said about it."""
    as_written: RowAsWritten | None = None

    @model_validator(mode="after")
    def _turn_ids_differ(self) -> Self:
        if len({turn.id for turn in self.turns}) < len(self.turns):
            raise ValueError("two turns have the same id")
        return self

    def calls(self) -> Iterator[tuple[int, RecordedCall]]:
        """Every call in order, each with the index of its turn."""
        return ((index, call) for index, turn in enumerate(self.turns) for call in turn.calls)

    def offered_apis(self) -> list[str]:
        """What a model is shown at the start: at levels 2 and 3 it has to search for the rest."""
        if self.toolkit is None:
            return [schema.name for schema in self.schemas]
        implied = [SEARCHER] if self.level in (2, 3) else [call.name for _, call in self.calls()]
        return sorted({*implied, *self.distractors})

    def known_apis(self, before: int) -> list[str]:
        """What a model knows of when it comes to this turn: those on offer, and what searches have found."""
        searches = [call.result for turn in self.turns[:before] for call in turn.calls if call.name == SEARCHER]
        found = [name for result in searches if result for name in result.found_apis()]
        return list(dict.fromkeys([*self.offered_apis(), *found]))

    @property
    def opening(self) -> str:
        """The user's first words, which stand for the dialogue in lists."""
        return next((turn.text for turn in self.turns if turn.role == "user"), "")

    def without_spelling(self) -> Self:
        """Without anything that is kept `as_written`."""
        turns = (
            turn.replace(as_written={}, calls=tuple(call.replace(as_written=None) for call in turn.calls))
            for turn in self.turns
        )
        return self.replace(turns=tuple(turns), as_written=None)

    def to_json(self) -> str:
        return self.model_dump_json(exclude_defaults=True)

    def digest(self) -> str:
        return digest_of(self.to_json())


def digest_of(content: str) -> str:
    """Of a dialogue as JSON."""
    return hashlib.sha256(content.encode()).hexdigest()


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


class Finding(Record):
    """What an automatic check says about one turn, or about the whole dialogue."""

    turn: int | None
    """The turn's index, from 0."""
    check: str
    severity: Severity
    message: str

    @property
    def with_turn(self) -> str:
        return self.message if self.turn is None else f"Turn {self.turn + 1}: {self.message}"
