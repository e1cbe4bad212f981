import json

import pytest

import apibank
from apibank.annotate.assisting import place_at
from apibank.annotate.editing import add_call, set_starting_rows
from apibank.annotate.saving import undo
from apibank.annotate.workflow import copy_dialogue, start_dialogue
from apibank.core.calls.call import Call
from apibank.core.errors import InputError
from apibank.core.records import Dialogue
from apibank.demo.stories import Playback, Story, setting_of
from apibank.env.sandbox import Sandbox
from apibank.judge.cases import task_of
from apibank.judge.end_state import Episode
from apibank.store.dialogues import get_dialogue
from apibank.store.worlds import load_world

from support.building import run

EMMA = {"book_id": "B77", "title": "Emma", "author": "Jane Doe"}
ROWS = {"books": [EMMA]}


def import_log(cli, tmp_path, rows):
    call = {"id": "1", "function": {"name": "FindBooks", "arguments": {"author": "Doe"}}}
    messages = [
        {"role": "user", "content": "Anything by Doe?"},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": [EMMA]},
        {"role": "assistant", "content": "We have Emma."},
    ]
    (tmp_path / "log.jsonl").write_text(json.dumps({"id": "log", "messages": messages, "starting_rows": rows}))
    return cli("import", "log.jsonl", "--dataset", "logs", "--world", "library")


def test_a_dialogue_without_rows_keeps_its_digest():
    assert Dialogue(id="a", starting_rows={}).to_json() == '{"id":"a"}'


def test_a_log_replays_and_is_judged_with_its_own_rows(library, db, cli, tmp_path):
    import_log(cli, tmp_path, ROWS)
    verified = cli("verify", "logs", "--json").json
    assert (verified["reproduced"], verified["findings"]) == (1, [])
    verdict = apibank.load_benchmark("logs", db.path).judge("log#0", "FindBooks('doe')")
    assert (verdict.correct, verdict.result.output) == (True, [EMMA])
    assert run(Sandbox(load_world(db, "library"), "library"), "FindBooks('Doe')").output == []


def test_demo_and_an_agent_start_from_its_rows(library, db, cli, tmp_path):
    import_log(cli, tmp_path, ROWS)
    stored = get_dialogue(db, "logs", "log")
    playback = Playback(Story(stored, "log"), setting_of(db, stored))
    playback.go_to(2)
    episode = Episode(task_of(stored.dialogue, load_world(db, "library")))
    assert playback.steps[1].result.output == [EMMA]
    assert episode.execute(Call("FindBooks", {"author": "Jane Doe"})).result.output == [EMMA]


@pytest.mark.parametrize("notation", ["native", "openai", "sharegpt"])
def test_rows_are_kept_by_export_import_and_copy(library, db, cli, tmp_path, notation):
    import_log(cli, tmp_path, ROWS)
    cli("export", "logs", "--format", notation, "--output", "out.json")
    cli("import", "out.json", "--dataset", "back", "--world", "library")
    assert copy_dialogue(db, get_dialogue(db, "back", "log"), user="ana").dialogue.starting_rows == ROWS


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ({"book": [EMMA]}, "There is no table 'book'. Known: books, loans."),
        ({"books": [EMMA, {"book_id": "B8", "title": "x"}]}, "table books, row 2: author: Field required"),
        ({"books": EMMA}, "starting_rows.books"),
    ],
)
def test_rows_that_do_not_fit_are_refused_with_their_place(library, cli, tmp_path, rows, cause):
    refused = import_log(cli, tmp_path, rows)
    assert (refused.status, "log.jsonl, line 1" in refused.stderr, cause in refused.stderr) == (2, True, True)


def test_rows_that_no_longer_fit_are_an_error_and_set_their_cases_aside(library, db, cli, tmp_path):
    import_log(cli, tmp_path, {"books": [EMMA], "loans": []})
    code = library / "apis.py"
    code.write_bytes(code.read_bytes().replace(b'table="loans"', b'table="lent"'))
    assert "starting-rows" in {each["check"] for each in cli("verify", "logs", "--json").json["findings"]}
    [case] = apibank.load_benchmark("logs", db.path).cases
    assert "no table 'loans'" in case.set_aside_reason


def test_a_row_replaces_those_with_its_first_field_in_their_place(library, db):
    world = load_world(db, "library")
    first, second, *rest = Sandbox(world, "library").table_rows("books")
    other = second | {"title": "Other"}
    assert Sandbox(world, "library", {"books": [EMMA, other]}).table_rows("books") == [first, other, *rest, EMMA]


def test_a_built_in_world_takes_rows_too(starter):
    account = Sandbox(starter, "everyday").table_rows("accounts")[0] | {"password": "other"}
    box = Sandbox(starter, "everyday", {"accounts": [account]})
    assert run(box, f"GetUserToken({account['username']!r}, 'other')").output == {"token": account["token"]}


def test_a_writer_sets_rows_and_results_follow(library, db):
    draft = add_call(db, start_dialogue(db, "gold", user="ana"), Call("FindBooks", {"author": "Doe"}), user="ana")
    for text, cause in {"{": "not valid JSON", "[]": "Write the starting rows as", '{"books": [{}]}': "row 1"}.items():
        with pytest.raises(InputError, match=cause):
            set_starting_rows(db, draft, text, user="ana")
    draft = set_starting_rows(db, draft, json.dumps(ROWS), user="ana")
    assert draft.dialogue.turns[0].calls[0].result.output == [EMMA]
    assert EMMA in place_at(load_world(db, "library"), draft.dialogue, 0).box.table_rows("books")
    assert undo(db, draft, user="ana").dialogue.starting_rows == {}
