"""Writing a sheet so that text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from pathlib import PurePath
from typing import TYPE_CHECKING, Literal

from apibank.core.errors import InputError

if TYPE_CHECKING:
    from openpyxl.worksheet.worksheet import Worksheet

SheetKind = Literal["csv", "xlsx"]
Grid = Sequence[Sequence[object]]

MAX_XLSX_CELL = 32_767
"""Characters. Excel's own limit."""

# An apostrophe keeps a spreadsheet from running the cell. Text that looks guarded already gets one more.
_NEEDS_GUARD = re.compile(r"'*[=+\-@\t\r]")
GUARDED = re.compile(r"'+[=+\-@\t\r]")
# What XML cannot hold is written as _xHHHH_ in a workbook (ECMA-376, ST_Xstring).
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def sheet_kind(name: str | PurePath) -> SheetKind:
    """What to write to a file of this name."""
    suffix = PurePath(name).suffix.lower()
    if suffix not in (".csv", ".xlsx"):
        raise InputError(f"{name}: a sheet's name ends in .csv or .xlsx.")
    return "csv" if suffix == ".csv" else "xlsx"


def write_sheet(
    headers: Sequence[str],
    rows: Iterable[Sequence[object]],
    kind: SheetKind,
    *,
    choices: Mapping[str, Sequence[str]] | None = None,
    guide: Grid = (),
) -> bytes:
    """No cell becomes a formula. In xlsx only, `choices` gives columns a drop-down list and `guide` a second tab."""
    if kind == "xlsx":
        return _workbook([headers, *rows], choices or {}, guide)
    text = io.StringIO()
    csv.writer(text).writerows([_guarded(cell, _NEEDS_GUARD) for cell in row] for row in (headers, *rows))
    # Excel needs the mark to see UTF-8, but it trips scripts up, so plain ASCII goes without.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig")


def _guarded(cell: object, pattern: re.Pattern[str]) -> object:
    return f"'{cell}" if isinstance(cell, str) and pattern.match(cell) else cell


def _workbook(grid: Grid, choices: Mapping[str, Sequence[str]], guide: Grid) -> bytes:
    from openpyxl import Workbook
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook()
    sheet = book.worksheets[0]
    _fill(sheet, grid)
    for header, options in choices.items():
        column = get_column_letter(grid[0].index(header) + 1)
        listed = DataValidation(type="list", formula1=f'"{",".join(options)}"', allow_blank=True)
        listed.add(f"{column}2:{column}{max(2, len(grid))}")
        sheet.add_data_validation(listed)
    if guide:
        _fill(book.create_sheet("Guide"), guide)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _fill(sheet: "Worksheet", grid: Grid) -> None:
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    wrapped, bold = Alignment(wrap_text=True, vertical="top"), Font(bold=True)
    for row, values in enumerate(grid, 1):
        for column, value in enumerate(values, 1):
            cell = sheet.cell(row, column)
            if value is None or isinstance(value, int | float):
                cell.value = value
            else:
                text = _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", str(_guarded(str(value), GUARDED)))
                if len(text) > MAX_XLSX_CELL:
                    raise InputError(f"Row {row} has a cell of {len(text):,} characters, too long for xlsx. Use CSV.")
                cell.value = text or None
                cell.data_type = "s"
                if len(text) < 256:  # What is typed over it stays text. Excel shows longer text of this format as ###.
                    cell.number_format = "@"
            cell.alignment = wrapped
            if row == 1:
                cell.font = bold
    for column, values in enumerate(zip_longest(*grid[:200]), 1):
        longest = max(len(str(value or "")) for value in values)
        sheet.column_dimensions[get_column_letter(column)].width = min(max(longest + 2, 14), 100)
    sheet.freeze_panes = "A2"
