import gzip
import io
import tarfile
import zipfile

import pytest

from apibank.core.errors import InputError
from apibank.formats import files
from apibank.formats.files import InputFile, unpack

TEXT = '{"a": "café"}\r\n\r\n{"a": 2}\r\n'


def zipped(**members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return packed.getvalue()


def tarred(name, data):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        member = tarfile.TarInfo(name)
        member.size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        *(TEXT.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")),
        '[{"a": "café"},\n {"a": 2}]'.encode(),
        f"// From Ana\n```jsonl\n{TEXT}```".encode(),
        gzip.compress(TEXT.encode()),
        zipped(**{"in\\a.jsonl": TEXT, "__MACOSX/._a.jsonl": "junk", "notes.md": "junk"}),
        zipped(**{"a.jsonl.gz": gzip.compress(TEXT.encode())}),
        tarred("./in/a.jsonl", TEXT.encode()),
    ],
    ids=range(11),
)
def test_rows_are_the_same_however_the_file_was_saved(data):
    [file] = unpack("a.json", data)
    assert [row.value for row in file.json_rows()] == [{"a": "café"}, {"a": 2}]


@pytest.mark.parametrize(
    ("encoding", "rater", "note"),
    [
        ("cp1251", "Иван", ""),
        ("cp1251", "Ольга", "неверная дата"),
        ("cp1250", "Łukasz", "brak godziny, zła data"),
        ("cp1250", "Dvořák", "špatné datum, chybí čas"),
        ("cp1252", "José", "it’s fine"),
        ("cp1252", "Zoë", "la réponse ne correspond pas à la demande"),
        ("cp1253", "Γιώργος", ""),
        ("shift_jis", "山田", "日付が違います"),
        ("gbk", "王伟", "日期不对"),
        ("utf-16-le", "Иван", "the date is wrong"),
        ("utf-16-be", "José", "the date is wrong"),
    ],
)
def test_a_sheet_is_read_in_the_encoding_that_it_was_saved_in(encoding, rater, note):
    sheet = f"item;rater;verdict;note\r\n2;{rater};no;{note}\r\n"
    assert InputFile("a.csv", sheet.encode(encoding)).text() == sheet


@pytest.mark.parametrize(
    "text",
    [
        *("", "a", "é", "😀", "id\nZoë", "1+ZeVnLIqe- x", "~{<:Ky2;S{#,NpJ)l6HK!#~}"),
        '{"pred": "<meta charset=\'shift_jis\'>\\n~"}',
        "case,pred\n" + "a#0,[Add(a=1)]\n" * 50 + "b#0,\x1b[1m\\~\x1a",
        "x" * 3_000_000 + "é",
    ],
    ids=range(10),
)
def test_utf_8_is_never_taken_for_something_else(text):
    assert InputFile("a.txt", text.encode()).text() == text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\x89PNG\r\n\x1a\n" + bytes(50), "a.csv is not a text file"),
        (bytes(range(256)) * 4, "a.csv is not a text file"),
        ("item\nИван".encode()[:-1], "a.csv, line 2: this is not readable text"),
    ],
    ids=["picture", "bytes", "cut"],
)
def test_what_is_not_text_is_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        InputFile("a.csv", data).text()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a": 1}\n{"a": \n{"a": 3}', "line 2: this is not valid JSON"),
        ('{"a": NaN}', "line 1: NaN is not a JSON value"),
        ('{"a": 1e999}', "too large a number"),
        ("[" * 5000 + "]" * 5000, "nested more than 100 deep"),
    ],
    ids=range(4),
)
def test_a_broken_file_is_refused_with_its_line_and_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        InputFile("a.jsonl", text.encode()).json_rows()


def test_archives_inside_archives_share_one_limit(monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 10_000)
    part = gzip.compress(b" " * 6000)
    assert len(unpack("a.zip", zipped(**{"1.json.gz": part}))) == 1
    with pytest.raises(InputError, match="holds more than"):
        unpack("a.zip", zipped(**{"1.json.gz": part, "2.json.gz": part}))
    for _ in range(5):
        part = gzip.compress(part)
    with pytest.raises(InputError, match="deep"):
        unpack("a.gz", part)
