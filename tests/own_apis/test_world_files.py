import shutil

import pytest

from apibank.env.sandbox import Sandbox
from apibank.store.worlds import load_world

from support.building import run

KIT = """from apibank import *
{top}
kit = Toolkit("kit")

@kit.query
def greet(box):
    "Say hello."
    {body}
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def test_stray_files_are_named_and_change_nothing(library, db, cli):
    before = load_world(db, "library").digest
    strays = ("old/books.json", "books copy.json", "books.json~", "books.jsonl", ".books.json.swp", "backup.zip")
    write(library / "tables", dict.fromkeys(strays, "PK\x03\x04 not a table"))
    assert load_world(db, "library").digest == before
    adding = ("worlds", "add", "library", library / "apis.py", "--tables", library / "tables")
    for outcome in (cli(*adding), cli("worlds"), cli("verify", "gold")):
        assert (outcome.status, [name for name in strays if name not in outcome.stderr]) == (0, [])


def test_a_table_that_is_only_in_a_subfolder_is_read_unless_it_is_in_two(library, db):
    before, tables = load_world(db, "library").digest, library / "tables"
    (tables / "a").mkdir()
    (tables / "books.json").rename(tables / "a/books.json")
    world = load_world(db, "library")
    assert (world.digest, world.notes) == (before, (f"The table books is read from {tables}/a/books.json.",))
    shutil.copytree(tables / "a", tables / "b")
    assert "both a/books.json and b/books.json" in load_world(db, "library").problem


def test_tables_may_be_in_an_archive(library, db, cli):
    before = load_world(db, "library").digest
    packed = shutil.make_archive(library / "packed", "zip", library / "tables")
    assert cli("worlds", "add", "library", library / "apis.py", "--tables", packed).status == 0
    assert load_world(db, "library").digest == before


@pytest.mark.parametrize("content", [b"", b" \n", b"\xef\xbb\xbf"])
def test_an_empty_file_is_no_empty_table(library, db, content):
    (library / "tables/loans.json").write_bytes(content)
    assert "loans.json is empty" in load_world(db, "library").problem
    (library / "tables/loans.json").write_text("[]")
    assert load_world(db, "library").problem is None


@pytest.mark.parametrize(
    ("top", "body", "helper"),
    [
        ("import helpers", "return helpers.WORD", "helpers.py"),
        ("", "from helpers import WORD; return WORD", "helpers.py"),
        ("import lib.words", "return lib.words.WORD", "lib/words.py"),
        ("from lib import WORD", "return WORD", "lib/__init__.py"),
    ],
)
def test_each_world_has_its_own_helpers_and_follows_them(db, cli, tmp_path, top, body, helper):
    def greeting(name):
        return run(Sandbox(load_world(db, name), "kit"), "Greet()").output

    for name in ("one", "two"):
        code = KIT.format(top=top, body=body)
        write(tmp_path / name, {"apis.py": code, helper: "from deeper import WORD", "deeper.py": f"WORD = {name!r}"})
        assert cli("worlds", "add", name, f"{name}/apis.py").status == 0
    assert (greeting("one"), greeting("two")) == ("one", "two")
    before = load_world(db, "one").digest
    write(tmp_path / "one", {"unused.py": "1 / 0"})
    assert load_world(db, "one").digest == before
    write(tmp_path / "one", {"deeper.py": "WORD = 'new'"})
    assert (greeting("one"), greeting("two"), load_world(db, "one").digest != before) == ("new", "two", True)


def test_a_helper_may_declare_a_table_and_its_faults_name_it(db, cli, tmp_path):
    write(
        tmp_path,
        {
            "apis.py": KIT.format(top="import models", body="box[models.Car].add(models.Car(seats=2))"),
            "models.py": "from apibank import Row\nclass Car(Row, table='cars'):\n    seats: int",
            "cars.json": '[{"seats": 4}]',
        },
    )
    cli("worlds", "add", "cars", "apis.py", "--tables", "cars.json")
    box = Sandbox(load_world(db, "cars"), "kit")
    run(box, "Greet()")
    assert box.table_rows("cars") == [{"seats": 4}, {"seats": 2}]
    write(tmp_path, {"models.py": "\ndef broken(:"})
    assert "models.py, line 2: SyntaxError" in load_world(db, "cars").problem
