"""What IBM's API-BLEND scripts write. They escape nothing, so a value ends only where the next slot starts.

- SeqATIS, SeqSNIPS: `{text, APIs: [{API, Parameters: {name: [values]}}]}`
- SeqTopV2: `{input, apis: ['A(S = "x", T = "y")']}`
- SeqSGD, SeqMultiWOZ: `{input, output: "A(s = x ; t = y) [SEP] B(u = z)"}`
"""

import re
from collections.abc import Iterable
from functools import partial
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field

from apibank.core.calls.call import Call
from apibank.core.records import Dialogue, RecordedCall
from apibank.formats import chat, seqtoolqa
from apibank.formats.dialogue_files import Format
from apibank.formats.sequence_rows import Row, read_sequences, sequence_dialogue

_SEPARATOR = "[SEP]"
_CALL = re.compile(r"\s*([A-Za-z_][\w.-]*)\((.*)\)\s*", re.DOTALL)
_SLOT = r"\w[\w. -]{0,99}?"
_QUOTED_SLOT = re.compile(rf'(?:\A|(?<="), ?)({_SLOT}) ?= ?(?=")')
_BARE_SLOT = re.compile(rf"(?:\A| ?; ?)({_SLOT}) ?= ?")


class _Intent(BaseModel):
    name: str = Field(alias="API")
    slots: dict[str, Any] = Field({}, alias="Parameters")


class _TaggedRow(Row):
    text: str
    intents: Annotated[list[_Intent], BeforeValidator(chat.decoded)] = Field(alias="APIs")

    def calls(self) -> list[Call]:
        return [Call(each.name, _arguments(each.slots.items())) for each in self.intents]


class _ListedRow(Row):
    text: str = Field(alias="input")
    apis: Annotated[list[str], BeforeValidator(chat.decoded)]

    def calls(self) -> list[Call]:
        return [_written_call(each, quoted=True) for each in self.apis]


class _JoinedRow(Row):
    text: str = Field(alias="input")
    output: str

    def calls(self) -> list[Call]:
        return [_written_call(each, quoted=False) for each in self.output.split(_SEPARATOR) if each.strip()]


def _dialogue(value: Any) -> Dialogue:
    keys = value if isinstance(value, dict) else ()
    row = (_TaggedRow if "APIs" in keys else _ListedRow if "apis" in keys else _JoinedRow).model_validate(value)
    if not (calls := row.calls()):
        raise ValueError("it has no call")
    return sequence_dialogue(row.text, map(RecordedCall.of, calls), own_id=row.id, meta=row.model_extra)


def _written_call(text: str, quoted: bool) -> Call:
    if found := _CALL.fullmatch(text):
        before, *parts = (_QUOTED_SLOT if quoted else _BARE_SLOT).split(found[2].strip())
        values = [each.strip() for each in parts[1::2]]
        if not before and (not quoted or all(len(each) > 1 and each.endswith('"') for each in values)):
            values = [each[1:-1] for each in values] if quoted else values
            return Call(found[1], _arguments(zip(parts[::2], values, strict=True)))
    form = 'Name(slot = "value", slot = "value")' if quoted else "Name(slot = value ; slot = value)"
    raise ValueError(f"one of its calls is not written as {form}")


def _arguments(slots: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Only a slot with several values is a list."""
    values: dict[str, list[Any]] = {}
    for name, value in slots:
        values.setdefault(name, []).extend(value if isinstance(value, list) else [value])
    return {name: each[0] if len(each) == 1 else each for name, each in values.items()}


def recognises(row: dict[str, Any]) -> bool:
    if "apis" in row:
        return "input" in row and not seqtoolqa.recognises(row)
    joined = "input" in row and isinstance(row.get("output"), str) and _CALL.fullmatch(row["output"])
    return bool(joined) or {"text", "APIs"} <= row.keys()


FORMAT = Format(
    "api-blend",
    "IBM's API-BLEND rows",
    recognises,
    partial(read_sequences, read_row=_dialogue, prefix="seq", derive_schemas=True),
)
