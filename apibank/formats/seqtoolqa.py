"""SeqToolQA: `{qid, input or question, apis, output or answer}`, with calls such as `LoadDB[flights]`."""

import re
from functools import partial
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field

from apibank.core.calls.call import Call
from apibank.core.records import Dialogue, RecordedCall
from apibank.formats import chat
from apibank.formats.dialogue_files import Format
from apibank.formats.sequence_rows import Row, read_sequences, sequence_dialogue

_CALL = re.compile(r"([A-Za-z_][\w.]*)\s*(?:\[(.*)\]|\((.*)\))", re.DOTALL)


class _Row(Row):
    id: str | int | None = Field(None, validation_alias=AliasChoices("qid", "id"))
    request: str = Field(validation_alias=AliasChoices("input", "question"))
    apis: Annotated[list[str], BeforeValidator(chat.decoded), Field(min_length=1)]


def _dialogue(value: Any) -> Dialogue:
    row = _Row.model_validate(value)
    return sequence_dialogue(row.request, map(_call, row.apis), own_id=row.id, meta=row.model_extra)


def _call(text: str) -> RecordedCall:
    """Each of ToolQA's tools takes one text, be it conditions, SQL or a program. So it is not cut at its commas."""
    found = _CALL.fullmatch(text.strip())
    if not found:
        raise ValueError("one of its `apis` is not written as Name[text] or Name(text)")
    given = (found[2] or found[3] or "").strip()
    return RecordedCall.of(Call(found[1], {}, (given,) if given else ()))


def recognises(row: dict[str, Any]) -> bool:
    """IBM's SeqTopV2 has `input` and `apis` too, but no answer, and no call in square brackets."""
    if "apis" not in row or row.keys().isdisjoint({"input", "question"}):
        return False
    bracketed = isinstance(row["apis"], list) and any(str(each).rstrip().endswith("]") for each in row["apis"])
    return bracketed or not row.keys().isdisjoint({"qid", "question", "output", "answer"})


FORMAT = Format(
    "seqtoolqa",
    "SeqToolQA",
    recognises,
    partial(read_sequences, read_row=_dialogue, prefix="toolqa", derive_schemas=True),
)
