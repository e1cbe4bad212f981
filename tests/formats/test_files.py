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
        *(TEXT.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")),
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
