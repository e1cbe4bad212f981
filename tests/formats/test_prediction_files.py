import gzip
import json

import pytest

from apibank.core.errors import InputError
from apibank.formats.files import unpack
from apibank.formats.predictions import read_predictions
from apibank.formats.sheets import write_sheet

ROWS = [("a.jsonl", 2, "[Add(note='café, \"x\";\ny')]"), ("b.jsonl", 0, "=1+1"), ("c.jsonl", 10, "")]
HEADER = ["file", "id", "pred"]
QUOTED = '"[Add(note=\'café, ""x"";\ny\')]"'
TYPED = f"Monday's run\r\n\r\n File ; ID ;PRED\r\na.jsonl;2,0;{QUOTED}\r\n;;\r\n b.jsonl ; 0.0 ;=1+1\r\nc.jsonl;10\r\n"
JSON = json.dumps([dict(zip(HEADER, row, strict=True)) for row in ROWS]).encode()
FILES = {
    "json.json": JSON,
    "json.csv": JSON,
    "json.txt": JSON,
    "clean.csv": write_sheet(HEADER, ROWS, "csv"),
    "clean.csv.gz": gzip.compress(write_sheet(HEADER, ROWS, "csv")),
    "floats.xlsx": write_sheet(HEADER, [(file, float(number), pred) for file, number, pred in ROWS], "xlsx"),
    "pasted.csv": f"```csv\n{TYPED}```\n".encode(),
    "pasted.txt": b"```json\n" + JSON + b"\n```",
    "typed.csv": TYPED.encode("cp1252"),
    "unicode.txt": f"file\tid\tpred\na.jsonl\t2.0\t{QUOTED}\nb.jsonl\t0\t=1+1\nc.jsonl\t10\t\n".encode("utf-16"),
}


def read(name, data):
    return [row for file in unpack(name, data) for row in read_predictions(file)]


@pytest.mark.parametrize("name", FILES)
def test_predictions_are_the_same_however_they_were_saved(name):
    assert [(row.file, row.id, row.pred) for row in read(name, FILES[name])] == ROWS


def test_a_sheet_may_mix_the_ways_of_naming_a_case():
    text = "id,case,file,Sample ID,api_id,pred\nrow-1,d#0,,,,x\nrow-2,,,3.0,1.0,y\n"
    assert [(row.case, row.sample_id, row.api_id) for row in read("a.csv", text.encode())] == [
        ("d#0", None, None),
        (None, 3, 1),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,id,pred\na,2.5,x", "row 2: its id is '2.5'"),
        ("file,id,pred\na,1.000,x", "row 2: its id is '1.000'"),
        ("file,id,pred\na,0,x\nb,,y", "row 3: it needs `case`"),
        ("case,pred\nd#0,[Add(a=1, b=2)]", "row 2: it has more cells"),
        ("case,output\nd#0,x", "no column 'pred'"),
        ("case,pred\n", "holds no predictions"),
        ("\n", "is empty"),
    ],
    ids=range(7),
)
def test_a_broken_or_ambiguous_sheet_is_refused_with_its_row_and_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read("a.csv", text.encode())


@pytest.mark.parametrize(
    ("result", "text"),
    [
        ("[f(a=1),  g(b=2)]\n", "[f(a=1),  g(b=2)]\n"),
        ([{"m_f": '{"a":1'}, {"g": {}}], '{"name": "m_f", "arguments": {"a":1}\n{"name": "g", "arguments": {}}'),
        ([], ""),
        (None, ""),
        ([["[f()]"]], '[["[f()]"]]'),
    ],
    ids=range(5),
)
def test_a_bfcl_result_answers_its_dialogues_one_case_in_the_models_own_text(result, text):
    [row] = read("result.json", json.dumps({"id": "parallel_7", "result": result, "latency": 1.5}).encode())
    assert (row.case, row.pred) == ("parallel_7#0", text)
