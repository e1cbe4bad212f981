"""Text that a spreadsheet would run, or an encoding would spoil, through every sheet that the workbench writes."""

import csv
import io

import pytest
from openpyxl import load_workbook

from apibank.audit.rating import own_ratings
from apibank.audit.rubric import RUBRIC_COLUMNS, Reason, Rubric, read_rubric
from apibank.audit.sheets import import_ratings, rating_sheet
from apibank.failures.exporting import export_cases
from apibank.formats.files import InputFile
from apibank.formats.predictions import read_predictions
from apibank.formats.sheets import read_sheet, write_sheet
from apibank.store.causes import set_cause, set_comment
from apibank.store.derived.listing import find_cases
from apibank.store.derived.selection import Selection

from support.auditing import USABLE, add_dataset, new_audit, rate_next, unusable
from support.building import dialogue
from support.failures_data import add_run

TEXTS = ["=SUM(A1:A9)", "+1 for this", "-5", "@ana", "'=quoted", '=HYPERLINK("x","天气 👩‍🔬")\nnext; line']

pytestmark = pytest.mark.parametrize("kind", ["csv", "xlsx"])


def without_formulas(data, kind):
    if kind == "xlsx":
        cells = [cell for tab in load_workbook(io.BytesIO(data)) for row in tab.iter_rows() for cell in row]
        assert [cell.value for cell in cells if cell.data_type == "f"] == []
    else:
        cells = [cell for row in csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")) for cell in row]
        assert [cell for cell in cells if cell.startswith(tuple("=+-@\t\r"))] == []
    return InputFile(f"sheet.{kind}", data)


def column(file, name):
    return sorted(row.cells[name] for row in read_sheet(file, [name]))


@pytest.fixture
def made(db):
    lines = ([f"User: {text}", "[Lookup(number=1)]"] for text in TEXTS)
    add_dataset(
        db, [dialogue(*each, id=text, toolkit=None, time=text) for text, each in zip(TEXTS, lines, strict=True)]
    )


def test_rating_sheets(db, made, kind):
    current = new_audit(db, len(TEXTS))
    rate_next(db, current, "=ana", *[USABLE.replace(note="=1")] * len(TEXTS))
    rate_next(db, current, "@ben", *[unusable("other", note="-1")] * len(TEXTS))
    for options in ({}, {"ties": True, "rater": "+lead"}):
        sheet = without_formulas(rating_sheet(db, current, kind, **options), kind)
        assert column(sheet, "item") == column(sheet, "time") == sorted(TEXTS)
    assert column(sheet, "rater") == ["+lead"] * len(TEXTS)


def test_a_filled_rating_sheet(db, made, kind):
    current = new_audit(db, len(TEXTS))
    rows = [(text, "=ana", "Ａvailable.", text) for text in TEXTS]
    sheet = without_formulas(write_sheet(["item", "rater", "verdict", "note"], rows, kind), kind)
    import_ratings(db, current, [sheet], user="lead")
    assert {item.id: entry.note for item, entry in own_ratings(db, current, "=ana")} == {t: t for t in TEXTS}


def test_a_rubric(kind):
    rubric = Rubric(
        reasons=tuple(
            Reason(label=f"={n}", fatal=True, applies_when=text, example=text) for n, text in enumerate(TEXTS)
        )
    )
    assert read_rubric(without_formulas(write_sheet(RUBRIC_COLUMNS, rubric.rows(), kind), kind)) == rubric


def test_failing_cases_and_predictions(db, made, kind):
    rows = [(f"{text}#0", text) for text in TEXTS]
    predictions = read_predictions(without_formulas(write_sheet(["case", "pred"], rows, kind), kind))
    assert [(row.case, row.pred) for row in predictions] == rows
    run = add_run(db, "=run", [{"case": case, "pred": pred} for case, pred in rows], "made")
    selection = Selection("made", (run,))
    for case, text in zip(find_cases(db, selection).page(0, len(TEXTS)), TEXTS, strict=True):
        set_cause(db, run, case, "@cause", user="ana")
        set_comment(db, run, case, text, user="ana")
    sheet = without_formulas(export_cases(db, selection, kind), kind)
    assert column(sheet, "pred") == column(sheet, "comment") == sorted(TEXTS)
