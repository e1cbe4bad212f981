"""What the formats of call sequences share. A row is a request, then one API turn that holds all of its calls."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from apibank.core.errors import explain
from apibank.core.records import Dialogue, RecordedCall, Turn
from apibank.core.tools import Tool
from apibank.formats.corpus_schemas import schemas_from_calls
from apibank.formats.dialogue_files import Contents, Incoming, JsonFile, LeftOut, content_id
from apibank.formats.files import JsonRow

_NO_ID = "\0"


class Row(BaseModel):
    """Any field that a format does not declare is kept in the dialogue's `meta`."""

    model_config = ConfigDict(extra="allow")

    id: str | int | None = None


def sequence_dialogue(
    said: str | Sequence[tuple[str, str]],
    calls: Iterable[RecordedCall],
    schemas: Iterable[Tool] = (),
    *,
    own_id: object = None,
    parallel: bool = False,
    names_only: bool = False,
    meta: dict[str, Any] | None = None,
) -> Dialogue:
    """`said` is the user's request, or each turn's role and text."""
    context = [("user", said)] if isinstance(said, str) else said
    if not any(text.strip() for _, text in context):
        raise ValueError("its request is empty")
    turns = [{"id": f"t{number}", "role": role, "text": text} for number, (role, text) in enumerate(context, 1)]
    gold = Turn(
        id=f"t{len(turns) + 1}", role="api", calls=tuple(calls), sequence=True, parallel=parallel, names_only=names_only
    )
    given = "" if own_id is None else str(own_id).strip()
    return Dialogue.model_validate(
        {"id": given or _NO_ID, "schemas": tuple(schemas), "turns": [*turns, gold], "meta": meta or {}}
    )


@contextmanager
def leaving_out(where: str, contents: Contents) -> Iterator[None]:
    """Published corpora have faulty rows, which their users cannot mend. So a fault costs only its row."""
    try:
        yield
    except ValidationError as error:
        contents.unreadable.append(LeftOut(where, explain(error)))
    except ValueError as error:
        contents.unreadable.append(LeftOut(where, str(error)))


def readable_rows(
    rows: Iterable[JsonRow], contents: Contents, read_row: Callable[[Any], Dialogue]
) -> list[tuple[str, Dialogue]]:
    """Each with its place in its file."""
    read = []
    for row in rows:
        with leaving_out(row.where, contents):
            read.append((row.where, read_row(row.value)))
    return read


def identified(rows: Iterable[tuple[str, Dialogue]], prefix: str) -> list[Incoming]:
    """The rows of one file. One without an id gets it from its content."""
    seen: Counter[str] = Counter()
    return [
        Incoming(where, dialogue.replace(id=content_id(prefix, dialogue, seen)))
        if dialogue.id == _NO_ID
        else Incoming(where, dialogue, numbered=dialogue.id.isdecimal())
        for where, dialogue in rows
    ]


def read_sequences(
    files: Sequence[JsonFile],
    contents: Contents,
    read_row: Callable[[Any], Dialogue],
    prefix: str,
    derive_schemas: bool = False,
) -> None:
    for file in files:
        read = identified(readable_rows(file.rows, contents, read_row), prefix)
        if derive_schemas:  # Last, so that a row's id does not depend on the other rows.
            schemas = schemas_from_calls(call for each in read for _, call in each.dialogue.calls())
            read = [replace(each, dialogue=each.dialogue.replace(schemas=schemas)) for each in read]
        contents.dialogues += read
