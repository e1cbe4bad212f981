import csv
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from apibank.core.errors import InputError
from apibank.formats.files import InputFile
from apibank.formats.sheets import id_finder, read_sheet, write_sheet, yes_or_no

AWKWARD = ["=1+1", "+44 20", "-x", "@ana", "'=quoted", "#N/A", "007", "提醒 🎉", 'a,"b"\r\nc;d', "\x01_x0041_", "'tis"]


def read(data, name="s.csv"):
    rows = read_sheet(InputFile(name, data), ["item", "verdict"], ["note"])
    return [tuple(row.cells.values()) for row in rows]


def workbook(**tabs):
    book = openpyxl.Workbook()
    for title, rows in tabs.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_any_text_comes_back_unchanged(kind):
    data = write_sheet(["item", "verdict"], [[text, "x"] for text in AWKWARD], kind)
    assert [row[0] for row in read(data)] == AWKWARD


@given(st.lists(st.text(alphabet="'=+-@\",;\t\n\r a提").map(str.strip), min_size=2, max_size=2))
def test_a_csv_round_trip_keeps_trimmed_text(texts):
    assert read(write_sheet(["item", "verdict", "note"], [["1", *texts]], "csv")) == [("1", *texts)]


def test_no_cell_is_a_formula():
    rows = [[text] for text in AWKWARD]
    cells = csv.reader(io.StringIO(write_sheet(["a"], rows, "csv").decode("utf-8-sig")))
    assert not any(cell.startswith(("=", "+", "-", "@")) for [cell] in cells)
    sheet = openpyxl.load_workbook(io.BytesIO(write_sheet(["a"], rows, "xlsx"))).active
    assert {cell.data_type for cell in sheet["A"]} == {"s"}


@pytest.mark.parametrize(
    "data",
    [
        b"item;verdict;note\r\n2;yes;caf\xe9, noir\r\n",
        "item\tverdict\tnote\n2\tyes\tcafé, noir".encode("utf-16"),
        'Ratings, March\n\n Verdict , ITEM ,extra,Note\n,,,\n yes , 2 ,x, "café, noir" \n\n'.encode("utf-8-sig"),
        "sep=;\nitem;verdict;note;;\n2;yes;café, noir;;\nitem;verdict;note;;\n".encode(),
        workbook(Notes=[["Read me"]], Mine=[["Title"], [], ["Item", "Verdict", "Note"], [2.0, "yes", "café, noir"]]),
    ],
    ids=["windows", "tabs", "untidy", "joined", "xlsx"],
)
def test_a_sheet_reads_the_same_however_it_was_saved(data):
    assert read(data) == [("2", "yes", "café, noir")]


def test_every_tab_with_the_header_is_read_and_an_uncomputed_formula_is_text():
    header = ["item", "verdict", "note"]
    data = workbook(Ana=[header, [1, True, "=odd"]], Ben=[header, [2, 0]])
    assert read(data) == [("1", "True", "=odd"), ("2", "0", "")]


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"", "is empty"),
        (b"item;rating\n1;yes", "has no column 'verdict'"),
        (b"item,verdict,Verdict\n1,yes,no", "row 1: two columns are called 'verdict'"),
        (b"item,verdict,note\n1,yes,\n2,no,bad, very", "row 3: it has more cells"),
        (b'item,verdict,note\n1,yes,"oops\n2,no,"fine, really"\n', "row 2: a quotation mark"),
        (b"\xd0\xcf\x11\xe0old", "old or encrypted Excel file"),
        (workbook()[:300], "cannot be read as an xlsx workbook"),
    ],
    ids=["empty", "column", "twice", "cells", "quote", "xls", "cut"],
)
def test_a_broken_sheet_is_refused_with_its_row_and_cause(data, complaint):
    with pytest.raises(InputError, match=complaint):
        read(data)


def test_ids_and_answers_survive_a_spreadsheet_unless_that_makes_them_ambiguous():
    find = id_finder(["2", "007", "Plan-1", "01", "001"])
    assert list(map(find, ["2.0", "7", "plan-1", "01", "1", "2.5"])) == ["2", "007", "Plan-1", "01", None, None]
    assert list(map(yes_or_no, ["Yes", "TRUE", "1.0", "no", "0", "maybe"])) == [True, True, True, False, False, None]
