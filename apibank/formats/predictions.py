"""Prediction files: a row holds `pred`, and names its case in our way or in either of the authors'.

BFCL's result files are read too.
"""

import json
from collections.abc import Iterator
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from apibank.core.calls.call import format_native_call
from apibank.core.errors import InputError
from apibank.formats.files import InputFile, JsonRow, reading
from apibank.formats.sheets import is_sheet, read_sheet, whole_number

_Index = Annotated[int, Field(ge=0, lt=2**31)]
_NUMBERS = ("id", "sample_id", "api_id", "repeat")


class PredictionRow(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    where: str
    pred: str
    case: str | None = None
    file: str | None = None
    id: _Index | None = None
    sample_id: _Index | None = None
    api_id: _Index | None = None
    repeat: _Index = 0
    kind: Any = None
    """`apibank run` marks a "reply", and an agent's "task". Anything else is another tool's, and is ignored."""

    @field_validator("pred", mode="before")
    @classmethod
    def _as_text(cls, value: Any) -> str:
        """A model that said nothing has null; some tools save the call that they parsed."""
        return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    @model_validator(mode="after")
    def _names_a_case(self) -> Self:
        if self.case is None and self.sample_id is None and None in (self.file, self.id):
            raise ValueError("it needs `case`, or `file` and `id`, or `sample_id` and `api_id`")
        return self


def read_predictions(file: InputFile) -> list[PredictionRow]:
    rows = []
    for row in _sheet_rows(file) if is_sheet(file) else file.json_rows():
        if not isinstance(row.value, dict):
            raise InputError(f"{row.where}: a prediction is an object with `pred` and its case.")
        fields = {key.strip().lower(): value for key, value in row.value.items()}
        if is_bfcl_result(fields):
            fields = {"case": f"{fields['id'].strip()}#0", "pred": _bfcl_output(fields["result"])}
        if "pred" not in fields:
            raise InputError(f"{row.where}: it has no `pred`, the model's raw output.")
        if fields.get("file") in (None, ""):  # Beside `case` or `sample_id`, an `id` is the row's own.
            fields.pop("id", None)
        given = {key: value for key, value in fields.items() if key == "pred" or value not in (None, "")}
        with reading(row.where):
            rows.append(PredictionRow.model_validate({**given, "where": row.where}))
    if not rows:
        raise InputError(f"{file.name} holds no predictions.")
    return rows


def is_bfcl_result(row: Any) -> bool:
    return isinstance(row, dict) and isinstance(row.get("id"), str) and "result" in row and "pred" not in row


def _bfcl_output(result: Any) -> Any:
    """Function calls, `[{name: "<JSON>"}]`, are written as our own runs keep them. Anything else stays as it is."""
    if not isinstance(result, list) or not all(isinstance(each, dict) and len(each) == 1 for each in result):
        return result
    return "\n".join(
        format_native_call(name, arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False))
        for call in result
        for name, arguments in call.items()
    )


def _sheet_rows(file: InputFile) -> Iterator[JsonRow]:
    for row in read_sheet(file, ["pred"], ["case", "file", "kind", *_NUMBERS]):
        numbers = {name: whole_number(row.cells[name]) for name in _NUMBERS if name != "id" or row.cells["file"]}
        for name, text in numbers.items():
            if text and not text.isdecimal():
                raise InputError(f"{row.where}: its {name} is {text[:40]!r}. Write a whole number, in digits alone.")
        yield JsonRow(row.where, row.cells | numbers)
