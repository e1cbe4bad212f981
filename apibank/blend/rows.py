"""What the conversions share: their outcome, their rows' ids, and APIs that are known only from their use."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from apibank.core.calls.call import Call, gathered
from apibank.core.errors import InputError
from apibank.core.records import Dialogue, RecordedCall
from apibank.core.tools import Tool
from apibank.formats.corpus_schemas import schemas_from_calls
from apibank.formats.dialogue_files import LeftOut, distinct_id
from apibank.formats.files import InputFile
from apibank.formats.sequence_rows import sequence_dialogue

AMBIGUOUS = "ambiguous"
"""The key in a row's meta that says what had to be guessed."""


@dataclass(frozen=True)
class Row:
    part: str
    """What it is counted under: its file, or API-Bank's level."""
    where: str
    dialogue: Dialogue

    @property
    def calls(self) -> list[Call]:
        return [recorded.call for recorded in self.dialogue.turns[-1].calls]


@dataclass
class Converted:
    rows: list[Row] = field(default_factory=list)
    dropped: list[LeftOut] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """Files of a folder or an archive that hold something else."""
    warnings: list[str] = field(default_factory=list)

    def pass_over(self, file: InputFile, expected: str) -> None:
        """For a file that holds none of what is `expected`. That is a mistake if the person named it."""
        if not file.found:
            raise InputError(f"{file.name} holds no {expected}.")
        self.skipped.append(file.name)


@dataclass(frozen=True)
class RequestParts:
    """A row whose APIs are not known yet."""

    where: str
    text: str
    calls: Sequence[RecordedCall]
    ambiguous: str = ""


class RowMaker:
    """Makes the rows of one file. An id comes from the content, so it does not depend on the row's place."""

    def __init__(self, file: InputFile, **meta: str) -> None:
        self._part, self._meta = file.name, meta
        self._seen: Counter[str] = Counter()

    def row(self, request: RequestParts, schemas: Iterable[Tool], label: str, **meta: str) -> Row:
        content = [request.text, [(call.name, sorted(call.arguments.items())) for call in request.calls]]
        readable = re.sub(r"[^\w.-]+", "_", label)[:100]
        made = f"{self._meta['source']}-{readable}-{digest(content)[:12]}"
        dialogue = sequence_dialogue(
            request.text,
            request.calls,
            schemas,
            own_id=distinct_id(made, self._seen),
            meta={key: value for key, value in (self._meta | meta | {AMBIGUOUS: request.ambiguous}).items() if value},
        )
        return Row(self._part, request.where, dialogue)


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def numbered_lines(file: InputFile) -> Iterator[tuple[str, str]]:
    """Each after its place. Unlike `splitlines`, it counts lines as an editor does."""
    lines = re.split(r"\r*\n|\r", file.text().rstrip("\x1a"))
    # Files that were joined end to end have a byte order mark in the middle.
    return ((f"{file.name}, line {number}", line.lstrip("\ufeff")) for number, line in enumerate(lines, 1))


def call_of(name: str, slots: Iterable[tuple[str, str]]) -> RecordedCall:
    return RecordedCall.of(Call(name, gathered(slots)))


def schemas_from_use(requests: Iterable[RequestParts]) -> tuple[Tool, ...]:
    return schemas_from_calls(call for request in requests for call in request.calls)
