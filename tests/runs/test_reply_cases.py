"""Reply cases, system prompts and all tools, from a chat file to the model and back."""

import json

import pytest

import apibank
from apibank.core.briefing import Briefing
from apibank.core.records import Turn
from apibank.store.datasets import create_dataset, find_dataset, set_briefing
from apibank.store.dialogues import add_dialogues, get_dialogue, revise

from support.deciding import POLICY, RIGHT, ROWS, call, calling, reply, row, write_answers, write_rows
from support.needs import ROOT


@pytest.fixture
def shop(cli, db, tmp_path):
    assert cli("import", write_rows(tmp_path / "in.jsonl", ROWS), "--dataset", "own", "--world", "starter").status == 0
    set_briefing(db, "own", Briefing(system_prompt=POLICY, offers_all_tools=True), user="ana")


@pytest.fixture
def ask(shop, run, server):
    server.script = lambda request: "Which formula?"
    return lambda *options: run(*options, dataset="own")


def edit(db, dialogue_id, change):
    stored = get_dialogue(db, "own", dialogue_id)
    revise(db, stored, stored.dialogue.replace(turns=tuple(change(stored.dialogue.turns))), user="ana", note="")


@pytest.mark.parametrize("options", [(), ("--native",)])
def test_every_kind_of_case_is_asked_alike_with_the_policy_and_all_tools(ask, server, options):
    assert ask("--replies", *options).json["scored"] == len(server.requests) == len(RIGHT)
    [system] = {request.body["messages"][0]["content"] for request in server.requests}
    assert POLICY in system
    assert "ask for what is missing" in system
    if options:
        [offer] = {json.dumps(request.body["tools"]) for request in server.requests}
    else:
        [offer] = {request.last.partition("Conversation:")[0] for request in server.requests}
        assert len({request.last.splitlines()[-1] for request in server.requests}) == 1
    assert "Wiki" in offer
    assert "ToolSearcher" not in offer


def test_a_teams_prompt_goes_as_it_is_in_place_of_every_other(ask, server, db, tmp_path):
    edit(db, "moon", lambda turns: [Turn(id="s", role="system", text="Be a pirate."), *turns])
    ask()
    [pirate] = [request.text for request in server.requests if "moon" in request.text]
    assert "Be a pirate." in pirate
    assert POLICY not in pirate

    server.requests.clear()
    text, path = "  Réponds {brièvement}.\r\n\n", tmp_path / "terse.txt"
    path.write_bytes(text.encode())
    first = ask("--system", path).json
    assert first["settings"]["system"] == text
    for request in server.requests:
        assert request.body["messages"][0] == {"role": "system", "content": text}
        assert request.body["tools"]
        assert not any(words in request.text for words in ("pirate", "API-Request", "It is now", POLICY))
    path.write_text("Be kind.")
    second = ask("--system", path).json
    assert second["run"].startswith("m terse ")
    assert (first["run"], first["prompts"]) != (second["run"], second["prompts"])
    assert "system prompt was another" in ask("--system", path, "--name", first["run"]).stderr
    assert "no examples added" in ask("--system", path, "--shots", 1).stderr
    path.write_text(" \n")
    assert "terse.txt is empty" in ask("--system", path).stderr


def test_a_run_does_not_go_on_as_if_its_dataset_had_not_changed(ask, run, db, few):
    ask("--limit", 1)
    set_briefing(db, "own", Briefing(), user="ana")
    assert "system prompt has changed since; it was offered all tools" in ask().stderr

    run("--limit", 1)
    stored = get_dialogue(db, "few", few[0].id)
    *turns, last = stored.dialogue.turns
    revise(db, stored, stored.dialogue.replace(turns=(*turns, last.replace(expect="answer"))), user="ana", note="")
    assert "tells the model to call" in run().stderr


def test_the_outputs_of_a_run_with_repeats_score_the_same_as_a_file(ask, cli, tmp_path):
    made = ask("--repeats", 2, "--output", tmp_path / "out.jsonl").json
    assert {json.loads(line)["case"] for line in (tmp_path / "out.jsonl").read_text().splitlines()} == set(RIGHT)
    read = cli("score", tmp_path / "out.jsonl", "--dataset", "own", "--json").json
    assert [read[key] for key in ("correct", "scored", "repeats")] == [made["correct"], 5, made["repeats"]]


def test_answers_follow_a_case_whose_kind_is_corrected(shop, cli, db, tmp_path):
    command = ("score", write_answers(tmp_path / "p.jsonl", {}), "--dataset", "own", "--json")
    assert cli(*command).json["correct"] == 5
    edit(db, "both", lambda turns: [turns[0], Turn(id=turns[1].id, role="assistant", text="Why?", expect="ask")])
    edit(db, "sum", lambda turns: [*turns[:-1], turns[-1].replace(expect=None)])
    summary = cli("compare", "p", "p", "--dataset", "own", "--json").json["first"]
    assert (summary["correct"], summary["scored"]) == (3, 4)


@pytest.mark.parametrize("format_name", ["openai", "sharegpt", "native"])
def test_reply_cases_survive_an_export(shop, cli, db, tmp_path, format_name):
    edit(db, "both", lambda turns: [turns[0], Turn(id="r", role="assistant", text="Hm.", expect="answer"), turns[1]])
    assert cli("export", "own", "--format", format_name, "--output", tmp_path / "out.jsonl").status == 0
    assert cli("import", tmp_path / "out.jsonl", "--dataset", "again", "--world", "starter").status == 0
    for each in ROWS:
        before, after = (get_dialogue(db, name, each["id"]).dialogue.turns for name in ("own", "again"))
        marks = [[(turn.expect, turn.asks_for) for turn in turns if turn.is_case] for turns in (before, after)]
        assert marks[0] == marks[1]


@pytest.mark.parametrize(
    ("message", "complaint"),
    [
        (reply("No.", "refuse"), 'must be "ask", "decline" or "answer", not "refuse"'),
        (reply("No.", False), "not false"),
        (reply("No.", "decline", asks_for=["x"]), '"asks_for" needs "expect": "ask"'),
        (reply("Which?", "ask", asks_for=[1]), "must be a list of parameters' names"),
        (reply("Hi", "ask") | {"role": "user"}, "belongs on an assistant's message"),
        (calling(call("Wiki")) | {"expect": "ask"}, "that calls nothing"),
    ],
)
def test_a_bad_mark_is_refused_with_its_place(cli, tmp_path, message, complaint):
    result = cli("import", write_rows(tmp_path / "in.jsonl", [row("a", "Hello", message)]), "--dataset", "own")
    assert "in.jsonl, line 1: messages.1: " in result.stderr
    assert complaint in result.stderr


def test_a_native_export_carries_the_prompt_the_tools_and_the_runs(ask, cli, db, tmp_path):
    (tmp_path / "terse.txt").write_text("Be brief.")
    made = ask("--system", "terse.txt", "--repeats", 2).json
    edit(db, "moon", lambda turns: [turns[0].replace(text="Fly me to Mars."), turns[1]])
    assert cli("export", "own", "--runs", "--output", "all.jsonl").status == 0
    elsewhere = ("--db", "other.db")
    for _ in range(2):
        assert cli("import", "all.jsonl", "--dataset", "own", "--json", *elsewhere).json["runs"] == [made["run"]]
    assert cli("export", "own", "--runs", "--output", "again.jsonl", *elsewhere).status == 0
    assert (tmp_path / "again.jsonl").read_bytes() == (tmp_path / "all.jsonl").read_bytes()
    here, there = (cli("compare", *[made["run"]] * 2, "--dataset", "own", "--json", *at).json for at in ((), elsewhere))
    assert here == there
    assert there["first"]["scored"] == len(RIGHT) - 1  # The answer about the moon is stale in both.
    settings = cli("datasets", "prompt", "own", "--json", *elsewhere).json
    assert (settings["system_prompt"], settings["offers_all_tools"]) == (POLICY, True)

    broken = (tmp_path / "all.jsonl").read_text().replace('"repeats": 2', '"repeats": "many"')
    (tmp_path / "broken.jsonl").write_text(broken)
    assert "settings: repeats" in cli("import", "broken.jsonl", "--dataset", "new").stderr
    assert find_dataset(db, "new") is None


def test_rows_for_other_programs_hold_the_prompt_and_all_tools(shop, cli, tmp_path):
    cli("export", "own", "--format", "openai", "--output", "chat.jsonl")
    rows = [json.loads(line) for line in (tmp_path / "chat.jsonl").read_text().splitlines()]
    assert [each["messages"][0] for each in rows] == [{"role": "system", "content": POLICY}] * len(ROWS)
    assert all("Wiki" in [tool["function"]["name"] for tool in each["tools"]] for each in rows)

    assert (
        "no place for the dataset's system prompt"
        in cli("export", "own", "--format", "api-bank", "--output", "theirs").stderr
    )
    cli("import", "theirs", "--dataset", "back", "--world", "starter")
    assert {"sum#r0", "sum#r1", "moon#r0"} <= {case.id for case in apibank.load_benchmark("back").cases}

    cli("train", "--dataset", "own", "--dry-run", "--examples", "examples.jsonl")
    examples = [json.loads(line) for line in (tmp_path / "examples.jsonl").read_text().splitlines()]
    assert len(examples) == len(RIGHT)
    assert all(POLICY in each["prompt"][0]["content"] for each in examples)
    assert examples[0]["completion"][0]["content"] == "Which formula shall I work out?"


def test_a_change_of_prompt_or_tools_can_be_taken_back(cli, db, tmp_path):
    (tmp_path / "policy.txt").write_text(POLICY)
    assert not cli("datasets", "create", "plain", "--json").json["offers_all_tools"]
    cli("datasets", "create", "own", "--world", "starter", "--system", "policy.txt", "--all-tools")
    changed = cli("datasets", "prompt", "own", "--no-system", "--gold-tools", "--json").json
    assert (changed["system_prompt"], changed["offers_all_tools"]) == ("", False)
    cli("datasets", "prompt", "own", "--back-to", changed["earlier"][0]["number"])
    assert find_dataset(db, "own").briefing == Briefing(system_prompt=POLICY, offers_all_tools=True)
    assert "no earlier version 1" in cli("datasets", "prompt", "plain", "--back-to", 1).stderr


def test_a_teams_own_dialogues_need_no_level(cli, db, tmp_path):
    library = ROOT / "examples/library"
    assert cli("worlds", "add", "library", library / "apis.py").status == 0
    cli("import", write_rows(tmp_path / "in.jsonl", ROWS[-1:]), "--dataset", "own", "--world", "library")
    stored = get_dialogue(db, "own", "moon")
    assert stored.dialogue.level is None
    create_dataset(db, "older", world="library", user="ana")
    add_dialogues(db, "older", [stored.dialogue.replace(level=1)], user="ana")
    assert cli("import", "in.jsonl", "--dataset", "older", "--json").json["unchanged"] == 1
