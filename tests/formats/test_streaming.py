"""A file is read a piece at a time. Where the pieces end must not matter, and neither must how many there are."""

import gc
import gzip
import json
import tracemalloc
import zipfile

import pytest

from apibank.core.errors import InputError
from apibank.formats import spool
from apibank.formats.files import InputFile, read_paths, unpack
from apibank.formats.json_rows import rows_in
from apibank.formats.registry import read_dialogues, read_sample
from apibank.store.datasets import find_dataset
from apibank.store.exchange.importing import import_dialogues

from support.building import dialogues_in
from support.workload import chat_rows

LONG = "words " * 30
ROW = json.dumps({"text": f"{LONG}😀", "numbers": [-1.5e-7, 123456789012, True, None], "inner": {"a": LONG}})
TEXTS = {
    "lines": f"// {LONG}\n```jsonl\n{ROW}\r\n\r\n{ROW}\n12345.5e3\n```",
    "broken lines": f'{ROW}\n{ROW[:90]}\n{ROW}\n{{"a": -Infinity}}\nnot JSON {LONG}\n{{"a": \n{ROW}\n{ROW[:40]}',
    "lines of text": f"{ROW}\n2026-03-02 ERROR {LONG}\n{ROW}\n12 34\n{ROW}",
    "array": json.dumps([json.loads(ROW)] * 3, indent=2),
    "array on one line": f"[{ROW},{ROW},12345,{ROW}]",
}


@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
def test_rows_and_their_faults_are_the_same_wherever_the_pieces_end(text):
    whole = list(rows_in([text], "a"))
    assert whole[0].value == json.loads(ROW) and len(whole) >= 3
    for size in range(1, 200):
        assert list(rows_in((text[at : at + size] for at in range(0, len(text), size)), "a")) == whole


@pytest.mark.parametrize("line", ["2026-03-02 ERROR timed out", "10.0.0.1 - GET /", '"Hi" she said', "nullified"])
def test_a_line_of_text_that_opens_like_a_value_is_one_bad_row(line):
    _, bad, _ = rows_in([f"{ROW}\n{line}\n{ROW}\n"], "a")
    assert (bad.where, bad.value) == ("a, line 2", line) and "not valid JSON" in bad.fault


@pytest.mark.parametrize(
    ("ending", "cause"),
    [("", "line 4: this is not valid"), ('{"a": 1', "line 4: this is not valid"), ("]\n{}", "line 5: .*more follows")],
)
def test_an_array_that_is_cut_short_or_goes_on_is_refused(ending, cause):
    with pytest.raises(InputError, match=cause):
        list(rows_in(["[\n", f"{ROW},\n", f"{ROW},\n", ending], "a"))


def test_a_fault_early_in_an_array_is_reported_without_reading_the_rest():
    pieces = iter([f"[{{broken}}, {ROW}", *[f", {ROW}"] * 9, "]"])
    with pytest.raises(InputError, match="line 1: this is not valid JSON"):
        list(rows_in(pieces, "a"))
    assert len(list(pieces)) == 10


@pytest.mark.parametrize(("encoding", "words"), [("cp1251", "неверная дата в ответе"), ("gbk", "日期不对，请再试一次")])
def test_the_encoding_is_told_from_letters_that_come_late_in_a_file(encoding, words):
    text = "a#0,plain words\n" * 100_000 + f"b#0,{words}\n"
    assert InputFile("a.csv", text.encode(encoding)).text() == text


def test_a_stray_byte_far_into_utf_8_is_refused_with_its_line():
    with pytest.raises(InputError, match="line 100001: this is not readable"):
        InputFile("a.csv", "неверная дата\n".encode() * 100_000 + b"caf\xe9\n").text()


@pytest.mark.parametrize("form", ["lines", "array", "gzip", "zip"])
def test_an_import_holds_only_a_small_part_of_its_file(db, tmp_path, monkeypatch, form):
    monkeypatch.setattr(spool, "_IN_MEMORY", 1)
    rows = [json.dumps(json.loads(row) | {"notes": "x" * 100_000}) for row in chat_rows(200).split("\n")]
    data = (f"[{','.join(rows)}]" if form == "array" else "\n".join(rows)).encode()
    (tmp_path / "big").write_bytes(gzip.compress(data) if form == "gzip" else data)
    if form == "zip":
        with zipfile.ZipFile(tmp_path / "big", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("big.jsonl", data)
    import_dialogues(db, read_dialogues(unpack("small", rows[0].encode())), "first", user="lead")  # Loads modules.
    tracemalloc.start()
    try:
        assert import_dialogues(db, read_dialogues(read_paths([tmp_path / "big"])), "big", user="lead").added == 200
        assert tracemalloc.get_traced_memory()[1] < len(data) / 4
    finally:
        tracemalloc.stop()


def test_rows_leave_nothing_to_the_garbage_collector_which_an_import_holds_back():
    files = [InputFile("a.jsonl", row.encode()) for row in chat_rows(50).split("\n")]
    read_dialogues(files)  # Loads modules.
    gc.collect()
    gc.disable()
    try:
        read_dialogues(files)
        assert gc.collect() < len(files)
    finally:
        gc.enable()


def test_a_spool_gives_its_items_however_they_were_added():
    held = spool.Spool(range(100))
    for batch in ([], [100, 101], [], list(range(102, 130)), list(range(130, 150))):
        held.add_batch(batch)
    assert list(held) == [held[at] for at in range(len(held))] == list(range(150)) and held[-1] == 149
    assert [each[0] for each in held.batches()] == [0, 130] and sum(map(len, held.batches())) == 150


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({"id": "x" * 301}, "id: "), ({"apibank": {"level": 4}}, "level: "), ({"tools": [{"name": 1}]}, "tools.0.name: ")],
)
def test_a_chat_that_makes_no_dialogue_is_refused_before_it_is_spooled(fields, cause):
    rows = f"{chat_rows(2)}\n{json.dumps(json.loads(chat_rows(1)) | fields)}"
    contents = read_dialogues([InputFile("a.jsonl", rows.encode())], with_bad_rows=True)
    assert len(list(contents.dialogues)) == 2 and contents.unreadable[0].cause.startswith(cause)


@pytest.mark.parametrize("fit", [7, 100])
def test_an_import_leaves_all_references_sound_and_checked(db, monkeypatch, fit):
    monkeypatch.setattr("apibank.store.exchange.staging._BANDS_FIT", fit)
    import_dialogues(db, read_dialogues([InputFile("a.jsonl", chat_rows(20).encode())]), "new", user="lead")
    assert db.rows("PRAGMA foreign_key_check") == [] and db.value("PRAGMA foreign_keys") == 1
    assert db.column("SELECT count(*) FROM dialogue_bands WHERE dataset = 'new' GROUP BY dialogue") == [8] * 20
    assert [each.id for each in dialogues_in(db, "new")] == [f"chat-{number}" for number in range(20)]


def test_a_fault_in_the_last_row_leaves_nothing_behind(db):
    starting = {"id": "last", "turns": [], "starting_rows": {"no_such_table": [{"a": 1}]}}
    files = [InputFile("a.jsonl", chat_rows(20).encode()), InputFile("b.jsonl", json.dumps(starting).encode())]
    with pytest.raises(InputError, match=r"b\.jsonl, line 1"):
        import_dialogues(db, read_dialogues(files), "new", world="starter", user="lead")
    assert find_dataset(db, "new") is None


def test_a_sample_reads_only_the_first_rows_and_says_so():
    small, large = (read_sample([InputFile("a.jsonl", f"{chat_rows(size)}\n{{broken".encode())]) for size in (9, 600))
    assert (small.is_sample, len(small.dialogues), len(small.unreadable)) == (False, 9, 1)
    assert (large.is_sample, len(large.dialogues), len(large.unreadable)) == (True, 500, 0)
