"""What a format of dialogues is. A module of this package that defines `FORMAT` adds one."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import AwareDatetime, Field, NaiveDatetime, ValidationError

from apibank.core.briefing import Briefing
from apibank.core.calls.call import format_call
from apibank.core.errors import InputError, explain
from apibank.core.phrases import plural
from apibank.core.records import Dialogue, Record, Status
from apibank.env.declaring import Toolkit
from apibank.env.services.service import Service
from apibank.formats.files import InputFile
from apibank.formats.json_rows import JsonRow
from apibank.formats.run_records import CarriedRun
from apibank.formats.spool import NoRoomError, Spool

OUR_KEY = "apibank"
"""Holds what another program's format has no place for."""

_SPELLING: Any = {"as_written": True, "turns": {"__all__": {"as_written": True, "calls": {"__all__": {"as_written"}}}}}
_ENCODER = json.JSONEncoder(ensure_ascii=False)
_LINE_SEPARATORS = re.compile("[\x85\u2028\u2029]")


class DatasetSettings(Record):
    name: str
    description: str = ""
    approvals_needed: Annotated[int, Field(ge=1, le=1000)] = 1
    archived: bool = False
    created_by: str
    created_at: AwareDatetime
    system_prompt: str = ""
    offers_all_tools: bool = False
    hash: str | None = Field(default=None, exclude_if=lambda given: given is None)
    """Set for a release, whose name is DATASET@VERSION."""

    @property
    def briefing(self) -> Briefing:
        return Briefing(system_prompt=self.system_prompt, offers_all_tools=self.offers_all_tools)


class WorldContent(Record):
    name: str
    now: NaiveDatetime
    searcher: str
    embedding_model: str | None = None
    tables: dict[str, list[dict[str, Any]]] = Field(default_factory=dict)
    service: Service | None = Field(default=None, exclude_if=lambda service: service is None)
    """A team's real tools, without the command, address or credentials that reach them."""
    program: str | None = Field(default=None, exclude_if=lambda digest: digest is None)
    """In a release, the digest of the team's own code or disposable server, which no file carries."""


class Revision(Record):
    author: str
    created_at: AwareDatetime
    note: str = ""
    content: Dialogue


class Life(Record):
    """All that a database knows about one dialogue."""

    status: Status
    author: str
    updated_at: AwareDatetime
    revisions: Annotated[tuple[Revision, ...], Field(min_length=1)]
    """The first one first."""
    history: dict[str, Any] = Field(default_factory=dict)
    """Reviews, comments and waivers, as `store.history.export_history` gives them."""


@dataclass(frozen=True)
class JsonFile:
    file: InputFile
    rows: Iterable[JsonRow]
    """Read from the file as they are asked for, and only once."""


@dataclass(frozen=True)
class Incoming:
    where: str
    dialogue: Dialogue
    life: Life | None = None
    numbered: bool = False
    """Its id is only its place in its file, so another file may use the same for another dialogue."""
    is_chat: bool = False
    """Whether it was read from messages."""
    status: Status = Status.IMPORTED
    """What it starts as, unless it has a `life`."""


@dataclass(frozen=True)
class LeftOut:
    """A row that cannot be read."""

    where: str
    cause: str
    row: Any = field(default=None, compare=False)
    needs_consent: bool = False
    """A published corpus has faulty rows that its users cannot mend. In any other file, a person decides."""

    def __str__(self) -> str:
        return f"{self.where}: {self.cause}"


@dataclass
class Contents:
    """What some files hold. To change each dialogue on its way in, make a new `Spool` of them."""

    dialogues: Spool[Incoming] = field(default_factory=Spool)
    settings: DatasetSettings | None = None
    world: WorldContent | None = None
    results: list[InputFile] = field(default_factory=list)
    """Files of a model's answers to these dialogues, or to some that were imported earlier."""
    runs: dict[str, CarriedRun] = field(default_factory=dict)
    """Those of a native export, by their place in it."""
    unreadable: Spool[LeftOut] = field(default_factory=Spool)
    skipped: list[str] = field(default_factory=list)
    """Files of a folder or an archive that hold no dialogues."""
    formats: Counter[str] = field(default_factory=Counter)
    """How many files there were of each, by title."""
    not_kept: Counter[str] = field(default_factory=Counter)
    """What readable rows hold that a dialogue has no place for, and how often."""
    is_sample: bool = False
    """Whether the files have more rows than were read."""

    @contextmanager
    def reading(self, row: JsonRow, *, needs_consent: bool = True) -> Iterator[None]:
        """A fault costs only its row."""
        try:
            yield
        except NoRoomError:
            raise
        except ValueError as error:
            cause = explain(error) if isinstance(error, ValidationError) else str(error)
            self.unreadable.append(LeftOut(row.where, cause, row.value, needs_consent))

    def refuse_bad_rows(self, advice: str = "") -> None:
        if first := next((row for row in self.unreadable if row.needs_consent), None):
            raise InputError(f"{first}. {plural(len(self.unreadable), 'row')} cannot be read. {advice}".strip())


def bad_rows_text(rows: Iterable[LeftOut]) -> Iterator[str]:
    """As JSON Lines, which can be mended and imported."""
    return (json_text({"where": each.where, "cause": each.cause, "row": each.row}) + "\n" for each in rows)


@dataclass
class Outgoing:
    """A dataset to write. A format reads either `dialogues` or `lives`, once."""

    settings: DatasetSettings
    world: Callable[[], WorldContent | None]
    toolkits: Mapping[str, Toolkit]
    dialogues: Iterable[Dialogue]
    lives: Iterable[Life]
    suffix: str
    """Of the file that the person asked for."""
    left_out: dict[str, str] = field(default_factory=dict)
    """By id, why the format cannot hold a dialogue."""
    notes: list[str] = field(default_factory=list)
    """What else is not written."""
    runs: Iterable[CarriedRun] = ()
    moment: Callable[[Dialogue], str | None] = lambda _: None
    """When a dialogue takes place, if its row has to say so."""
    plain: bool = False
    """Whether to write only what the format's own service knows, and nothing for an import to read back."""
    refused: dict[str, list[str]] = field(default_factory=dict)
    """By id, why the format's `consumer` would not take a row that is written."""

    def with_toolkits(self) -> Iterator[tuple[Dialogue, Toolkit | None]]:
        return ((dialogue, self.toolkits.get(dialogue.toolkit or "")) for dialogue in self.dialogues)

    def as_a_model_sees_them(self) -> Iterator[tuple[Dialogue, Toolkit | None]]:
        """Each with the dataset's system prompt and tools in it, for formats whose rows stand alone."""
        return ((briefed(each, toolkit, self.settings.briefing), toolkit) for each, toolkit in self.with_toolkits())


def briefed(dialogue: Dialogue, toolkit: Toolkit | None, briefing: Briefing) -> Dialogue:
    return briefing.prompting(briefing.offering(dialogue, toolkit.tools if toolkit else ()))


Piece = tuple[str, str]
"""Text to append to a file, after that file's path in a folder. A format of one file gives an empty path."""


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    recognises: Callable[[dict[str, Any]], bool]
    """Whether a row is one of this format's."""
    read: Callable[[Sequence[JsonFile], Contents], None]
    """Adds what its files hold."""
    write: Callable[[Outgoing], Iterator[Piece]] | None = None
    purpose: str = ""
    """Why one would export to it."""
    suffix: str = ".jsonl"
    layout: str | None = None
    """If it is a folder: a pattern for the paths of its files."""
    consumer: str = ""
    """The program that its rows are checked for."""
    needs_every_line: bool = False
    """Whether one line's meaning depends on the others, so that a broken one cannot be left out."""


def json_text(value: Any) -> str:
    """One line, also for readers that split at Unicode's own line separators."""
    text = _ENCODER.encode(value)
    return _LINE_SEPARATORS.sub(lambda found: f"\\u{ord(found[0]):04x}", text) if not text.isascii() else text


def fingerprint(dialogue: Dialogue) -> str:
    """Unlike its digest, the same for a file that another program has saved with its keys in another order."""
    data = dialogue.model_dump(mode="json", exclude_defaults=True, exclude=_SPELLING)
    written = (call for turn in data.get("turns", ()) for call in turn.get("calls", ()))
    for (_, call), fields in zip(dialogue.calls(), written, strict=True):
        if call.text == format_call(call.call):  # It only repeats the arguments, in their order.
            del fields["text"]
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()


def content_id(prefix: str, dialogue: Dialogue, seen: Counter[str]) -> str:
    """An id that is the same wherever the dialogue is in whichever file."""
    return distinct_id(f"{prefix}-{fingerprint(dialogue)[:12]}", seen)


def distinct_id(made: str, seen: Counter[str]) -> str:
    """A repeat within a file is numbered."""
    seen[made] += 1
    return made if seen[made] == 1 else f"{made}-{seen[made]}"
