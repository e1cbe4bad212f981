"""The real limits, on small files that would unpack past them."""

import gzip
import io
import struct
import tarfile
import tomllib
import tracemalloc
import zipfile

import pytest

from apibank.core.errors import InputError
from apibank.core.paths import APP_ROOT
from apibank.formats.files import MAX_BYTES, read_paths, unpack
from apibank.formats.sheets import MAX_WORKBOOK_BYTES, MAX_WORKBOOK_CELLS, read_sheet, write_sheet

pytestmark = pytest.mark.slow

MB = 1024**2
FIRST_TAB = "xl/worksheets/sheet1.xml"


def zipped(members, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method, compresslevel=1) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return packed.getvalue()


def claiming(size, archive):
    """With another unpacked size for its last member."""
    at = archive.rindex(b"PK\x01\x02") + 24
    return archive[:at] + struct.pack("<I", size) + archive[at + 4 :]


def workbook(rows):
    with zipfile.ZipFile(io.BytesIO(write_sheet(["item"], [], "xlsx"))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    tab = parts.pop(FIRST_TAB).replace(b"</sheetData>", rows.encode() + b"</sheetData>")
    return zipped({**parts, FIRST_TAB: tab})


def sparse_tar():
    member = tarfile.TarInfo("a.json")
    member.pax_headers = {"GNU.sparse.map": "0,0", "GNU.sparse.size": str(2 * MAX_BYTES)}
    return member.tobuf(tarfile.PAX_FORMAT) + bytes(1024)


BOMBS = {
    "gzip": (lambda: gzip.compress(bytes(MB)) * 2000, "more than 1,024 MB"),
    "sparse tar": (sparse_tar, "more than 1,024 MB"),
    "zip": (lambda: claiming(MAX_BYTES + 1, zipped({"a.json": "[]"})), "more than 1,024 MB"),
    "zip that understates": (lambda: claiming(9, zipped({"a.json": bytes(40 * MB)})), "cannot be unpacked"),
    "zip by bzip2": (lambda: zipped({"a.json": "[]"}, zipfile.ZIP_BZIP2), "unusual method"),
    "xlsx": (lambda: claiming(MAX_WORKBOOK_BYTES, workbook("")), "more than 256 MB"),
    "xlsx that understates": (lambda: claiming(9, workbook(" " * 40 * MB)), "cannot be read as an xlsx"),
}


def read(name, data):
    return [read_sheet(file, ["item"]) for file in unpack(name, data)]


@pytest.mark.parametrize(("make", "cause"), BOMBS.values(), ids=BOMBS)
def test_a_file_that_unpacks_past_the_limit_is_refused_without_being_held_in_memory(make, cause):
    data = make()
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=cause):
            read("big", data)
        assert tracemalloc.get_traced_memory()[1] < 20 * MB
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "rows",
    ['<row r="99999999999"/>', "".join(f'<row r="{n}"><c r="XFD{n}"><v>1</v></c></row>' for n in range(2, 9000))],
    ids=["tall", "wide"],
)
def test_a_workbook_of_far_flung_cells_is_refused(rows):
    with pytest.raises(InputError, match=f"more than {MAX_WORKBOOK_CELLS:,} cells"):
        read("big.xlsx", workbook(rows))


def test_a_file_past_the_limit_is_refused_by_its_size(tmp_path):
    with (tmp_path / "big.jsonl").open("wb") as stream:
        stream.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="more than 1,024 MB"):
        read_paths([tmp_path / "big.jsonl"])


@pytest.mark.parametrize(
    "packed", [workbook(""), zipped({"a.csv": "item\n" * 99}), gzip.compress(b"item\n" * 99)], ids=range(3)
)
def test_a_packed_file_that_was_cut_short_is_refused_with_a_message(packed):
    with pytest.raises(InputError, match="cannot be unpacked"):
        read("cut", packed[:-9])


def test_uploads_and_the_manual_have_the_same_limits():
    settings = tomllib.loads((APP_ROOT / ".streamlit/config.toml").read_text())
    assert settings["server"]["maxUploadSize"] * MB == MAX_BYTES
    manual = (APP_ROOT / "docs/formats.md").read_text(encoding="utf-8")
    for limit in (f"{MAX_BYTES // MB:,} MB", f"{MAX_WORKBOOK_BYTES // MB:,} MB", f"{MAX_WORKBOOK_CELLS:,} cells"):
        assert limit in manual
