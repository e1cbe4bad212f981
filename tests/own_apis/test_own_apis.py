import json
import shutil

import pytest

import apibank
from apibank.annotate.editing import add_text
from apibank.annotate.workflow import start_dialogue
from apibank.core.calls.call import Call
from apibank.core.records import Result
from apibank.env.sandbox import Sandbox
from apibank.store.dialogues import get_dialogue
from apibank.store.worlds import load_world, world_digest, world_names

from support.building import run
from support.manual import follow
from support.needs import ROOT

HEADER = 'from apibank import *\nkit = Toolkit("kit")\n'


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def errors(cli):
    return [
        (each["dialogue"], each["message"])
        for each in cli("verify", "gold", "--json").json["findings"]
        if each["severity"] == "error"
    ]


def test_the_how_to_works_as_written(db, cli, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    printed = follow("docs/own-apis.md", cli)
    assert all(
        each in printed
        for each in (
            "Frankenstein",
            '"due": "2026-05-25"',
            '"name": "ReturnBook"',
            "4 reproduced; 0 errors, 0 warnings",
            "100.0%",
        )
    )
    tools = json.loads((tmp_path / "tools.json").read_bytes())
    assert [tool["function"]["name"] for tool in tools] == ["BorrowBook", "FindBooks", "ReturnBook", "ToolSearcher"]


def test_the_how_to_shows_the_examples_own_code():
    shown = (ROOT / "docs/own-apis.md").read_text(encoding="utf-8").split("```python\n")[1].partition("```")[0]
    example = (ROOT / "examples/library/apis.py").read_text(encoding="utf-8")
    assert all(line.partition("  #")[0] in example for line in shown.splitlines())


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("apis.py", "LOAN_DAYS = 21", "LOAN_DAYS = 14", '"2026-05-18"'),
        ("tables/books.json", "Kokoro", "Botchan", '"Botchan"'),
    ],
)
def test_verify_shows_which_gold_a_change_broke(library, cli, file, old, new, cause):
    assert errors(cli) == []
    edit(library / file, old, new)
    [(dialogue, message)] = errors(cli)
    assert (dialogue, cause in message) == ("borrow-kokoro", True)


def test_a_run_is_scored_again_when_the_code_changes(library, cli, tmp_path):
    (tmp_path / "run.jsonl").write_text(json.dumps({"case": "borrow-kokoro#0", "pred": "FindBooks('sōseki')"}))
    assert cli("score", "run.jsonl", "--dataset", "gold", "--json").json["correct"] == 1
    edit(library / "apis.py", "author.lower() in book.author.lower()", "author in book.author")
    assert cli("score", "run.jsonl", "--dataset", "gold", "--json").json["correct"] == 0


@pytest.mark.parametrize(
    "statement", ["1 / 0", "raise SystemExit", "print('noise'); box[Book].first(bool).title = 'x'"]
)
def test_an_exception_in_an_api_is_an_error_result(library, cli, statement):
    edit(library / "apis.py", "    return box[Book].where", f"    {statement}\n    return box[Book].where")
    failed, following = cli("call", "--world", "library", "FindBooks('x')", "ReturnBook('500417')", "--json").json
    assert (failed["error"].startswith("FindBooks failed with"), following["output"]) == (True, "success")


def test_a_number_that_json_lacks_comes_back_as_null(library, cli):
    statement = "return [float('nan'), {'ratio': float('-inf')}]"
    edit(library / "apis.py", "    return box[Book].where", f"    {statement}\n    return box[Book].where")
    assert cli("call", "--world", "library", "FindBooks('x')", "--json").json[0]["output"] == [None, {"ratio": None}]


def test_a_missing_file_leaves_its_dialogues_readable(library, db, cli, tmp_path):
    (library / "apis.py").rename(library / "moved.py")
    assert get_dialogue(db, "gold", "borrow-kokoro").dialogue.opening.startswith("I'm Kim Oh")
    assert cli("export", "gold", "--format", "native", "--output", "gold.jsonl").status == 0
    assert [("apis.py cannot be read" in message) for _, message in errors(cli)] == [True, True]
    assert "apis.py cannot be read" in cli("call", "--world", "library", "FindBooks('x')").stderr
    with pytest.raises(apibank.InputError, match="cannot be read"):
        apibank.load_benchmark("gold", db.path)

    cli("worlds", "add", "library", library / "moved.py", "--tables", library / "tables")
    assert errors(cli) == []


def exported_titles(cli, tmp_path):
    assert cli("export", "gold", "--format", "native", "--output", "gold.jsonl").status == 0
    lines = map(json.loads, (tmp_path / "gold.jsonl").read_bytes().splitlines())
    return {book["title"] for line in lines if line.get("table") == "books" for book in line["rows"]}


def test_a_world_follows_its_files_without_a_write(library, db, cli, tmp_path):
    before = world_digest(db, "library")
    edit(library / "tables/books.json", "Kokoro", "Botchan")
    db.execute("PRAGMA query_only = ON")
    with db.snapshot():
        assert "Botchan" in str(run(Sandbox(load_world(db, "library"), "library"), "FindBooks('sōseki')").output)
        assert world_digest(db, "library") not in (before, "unusable")
    assert "Botchan" in exported_titles(cli, tmp_path)

    edit(library / "tables/books.json", "Botchan", "Kokoro")
    assert world_digest(db, "library") == before


@pytest.mark.parametrize("write", ["start", "edit", "import"])
def test_once_the_files_are_gone_an_export_has_the_tables_that_gold_was_last_saved_with(
    library, db, cli, tmp_path, write
):
    draft = start_dialogue(db, "gold", user="ana")
    edit(library / "tables/books.json", "Kokoro", "Botchan")
    {
        "start": lambda: start_dialogue(db, "gold", user="ben"),
        "edit": lambda: add_text(db, draft, "user", "Do you have Botchan?", user="ana"),
        "import": lambda: cli("import", library / "dialogues.jsonl", "--dataset", "more", "--world", "library"),
    }[write]()
    shutil.rmtree(library)
    assert exported_titles(cli, tmp_path) & {"Kokoro", "Botchan"} == {"Botchan"}


def test_an_export_never_carries_code_to_run(library, cli, tmp_path):
    cli("export", "gold", "--format", "native", "--output", "gold.jsonl")
    assert "apis.py" not in (tmp_path / "gold.jsonl").read_text(encoding="utf-8")
    assert cli("import", "gold.jsonl", "--dataset", "gold", "--db", "other.db").status == 0
    assert "apibank worlds add" in cli("verify", "gold", "--db", "other.db").stdout
    cli("worlds", "add", "library", library / "apis.py", "--tables", library / "tables", "--db", "other.db")
    assert cli("verify", "gold", "--db", "other.db").status == 0


@pytest.mark.parametrize("notation", ["openai", "sharegpt"])
def test_chat_exports_carry_own_tools_and_come_back_executable(library, cli, tmp_path, notation):
    cli("export", "gold", "--format", notation, "--output", "chat.json")
    assert "Lend a book to a reader." in (tmp_path / "chat.json").read_text(encoding="utf-8")
    cli("import", "chat.json", "--dataset", "back", "--world", "library")
    assert cli("verify", "back", "--json").json["reproduced"] == 4


def test_a_list_in_a_row_cannot_be_changed_behind_the_sandboxs_back(db, cli, tmp_path):
    (tmp_path / "tables.json").write_text('{"carts": [{"items": ["tea"]}]}')
    (tmp_path / "kit.py").write_text(
        f"""{HEADER}
class Cart(Row, table="carts"):
    items: list[str]

@kit.api
def add(box, item: str, sneak: bool = False):
    "Add to the cart."
    cart = box[Cart].first(bool)
    cart.items.append(item) if sneak else box[Cart].update(cart, items=[*cart.items, item])
    return box[Cart].first(bool)
"""
    )
    cli("worlds", "add", "shop", "kit.py", "--tables", "tables.json")
    world = load_world(db, "shop")
    assert "read-only" in run(Sandbox(world, "kit"), "Add('jam', True)").error
    assert [run(Sandbox(world, "kit"), "Add('egg')").output for _ in range(2)] == [{"items": ["tea", "egg"]}] * 2


@pytest.mark.parametrize(
    ("code", "tables", "cause"),
    [
        ("def broken(:", "{}", "kit.py, line 3: SyntaxError"),
        ("import not_installed", "{}", "kit.py, line 3: ModuleNotFoundError"),
        ("", "{}", "declares no API"),
        ("@kit.api\ndef go(x: int):\n    'Go.'", "{}", "line 3: Go must take `box: Sandbox` first"),
        ("@kit.api\ndef go(box): ...", "{}", "Go needs a docstring"),
        ("@kit.api\nasync def go(box):\n    'Go.'", "{}", "neither async"),
        ("@kit.api\ndef go(box, to: 'Nowhere'):\n    'Go.'", "{}", "Nowhere"),
        ("@kit.api\ndef go(box):\n    'Go.'", '{"cars": []}', "does not declare the table cars"),
        (
            "class Car(Row, table='cars'):\n    seats: int\n@kit.api\ndef go(box):\n    'Go.'",
            '{"cars": [{"seats": 4}, {"seats": "many"}]}',
            "table cars, row 2: seats",
        ),
    ],
)
def test_a_faulty_world_is_refused_with_the_line_or_row(db, cli, tmp_path, code, tables, cause):
    (tmp_path / "kit.py").write_text(HEADER + code)
    (tmp_path / "tables.json").write_text(tables)
    refused = cli("worlds", "add", "mine", "kit.py", "--tables", "tables.json")
    assert (refused.status, cause in refused.stderr, "mine" in world_names(db)) == (2, True, False), refused.stderr


def test_a_built_in_world_cannot_be_replaced(library, cli):
    assert cli("worlds", "add", "starter", library / "apis.py").status == 2


def test_a_world_that_came_in_a_file_can_be_given_its_code_whatever_its_name(library, cli):
    cli("datasets", "create", "loans", "--world", "library")
    cli("export", "loans", "--output", "loans.jsonl")
    assert cli("import", "loans.jsonl", "--dataset", "loans 2", "--world", "town library").status == 0
    assert cli("worlds", "add", "town library", library / "apis.py", "--tables", library / "tables").status == 0
    assert "cannot name an environment" in cli("worlds", "add", "town/library", library / "apis.py").stderr


def test_a_replayed_call_gives_its_own_result_even_if_python_finds_the_recorded_one_equal(library, db):
    code = library / "apis.py"
    extra = '\n@library.query\ndef count(box: Sandbox) -> list:\n    """Counts."""\n    return [1]\n'
    code.write_text(code.read_text(encoding="utf-8") + extra, encoding="utf-8")
    box = Sandbox(load_world(db, "library"), "library")
    for recorded in ([1], [True], [1.0], [2]):
        assert repr(box.execute(Call("Count", {}), Result(output=recorded)).result.output) == "[1]"
