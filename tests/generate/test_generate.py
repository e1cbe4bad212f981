import json
import re
import subprocess
import sys
import threading
from collections import Counter

import pytest

from apibank.agent.json_answers import read_output
from apibank.core.records import Status
from apibank.env.suggestions import tables_used
from apibank.generate.generations import list_generations
from apibank.generate.outputs import Apis, Judgement
from apibank.generate.pipeline import Interruptions
from apibank.generate.recipe import prompt_messages
from apibank.generate.report import raw_answers
from apibank.store.datasets import get_dataset
from apibank.store.dialogues import iterate_dialogues
from apibank.store.drafts import written_by
from apibank.store.worlds import load_world

from support.building import all_dialogues_in
from support.model_server import Raw, completion, failure, model_server
from support.needs import ROOT
from support.providers import PROVIDERS
from support.scripted_agents import Agents, agent_of, task_of


@pytest.fixture
def server():
    with model_server(Agents()) as running:
        yield running


@pytest.fixture
def generate(db, cli, server, monkeypatch):
    monkeypatch.setenv("APIBANK_USER", "ana")
    return lambda *options: cli(
        "generate", "--dataset", "g", "--model", "m", "--base-url", server.url, "--json", *options
    )


def test_five_agents_make_a_dataset_that_verifies_at_every_level(generate, db, cli, server):
    report = generate("--attempts", 6, "--prompt-price", 1, "--completion-price", 10).json
    assert (report["attempts"], report["accepted"], report["levels"]) == (6, 6, {"1": 2, "2": 2, "3": 2})
    assert (report["domains"]["distinct"], report["apis"]["distinct"], len(server.requests)) == (6, 12, 30)
    assert (report["tokens_a_dialogue"], report["cost_a_dialogue"]) == (550, pytest.approx(0.001))
    assert [stored.status for stored in iterate_dialogues(db, "g")] == [Status.IMPORTED] * 6
    for each in all_dialogues_in(db, "g"):
        assert each.model_written
        assert each.meta["tester"] == {"accepted": True, "stage": "model", "reason": "It does what was asked."}
        assert [call.name for _, call in each.calls()].count("ToolSearcher") == (0 if each.level == 1 else 2)
    assert cli("verify", "g").status == 0


def test_the_checks_come_before_the_model_and_both_keep_their_rejects(generate, db, server):
    def dialogue(prompt):
        script = Agents().dialogue(prompt)
        if "FindBike1" in prompt:
            script["calls"][1]["arguments"]["bike_id"] = "Z99"
        return script

    server.script = Agents(dialogue=dialogue, tester=lambda prompt: {"reason": "Dull.", "usable": False})
    report = generate("--attempts", 2, "--concurrency", 1).json
    checked, judged = (each.meta["tester"] for each in all_dialogues_in(db, "g-rejects"))
    assert (checked["accepted"], checked["stage"]) == (False, "checks")
    assert "Z99" in checked["reason"]
    assert judged == {"accepted": False, "stage": "model", "reason": "Dull."}
    assert [step["passed"] for step in report["funnel"]] == [2, 2, 2, 2, 2, 1, 0]
    assert [agent_of(request) for request in server.requests].count("tester") == 1
    assert (all_dialogues_in(db, "g"), report["tokens_a_dialogue"]) == ([], None)


@pytest.mark.parametrize(
    ("agent", "answer", "stage", "reason"),
    [
        ("domains", "Certainly!", "domain", "no JSON object"),
        ("apis", {"apis": [{"name": "Not a name"}]}, "apis", "apis.0.name"),
        ("query", {"apis": ["Nope"], "query": "Hello"}, "query", "there is no API 'Nope'"),
        ("query", {"apis": ["BookBike1"], "details": {"bike_id": "B7"}, "query": "Book it."}, "query", "bike_id B7"),
        ("dialogue", {"calls": [], "reply": "..."}, "dialogue", "reply: must hold words"),
        ("dialogue", completion('{"calls": [', finish_reason="length"), "dialogue", "token limit"),
        ("tester", {"usable": "perhaps"}, "model", "reason: Field required"),
    ],
)
def test_an_unusable_answer_is_kept_with_its_stage_and_reason(generate, db, server, agent, answer, stage, reason):
    server.script = Agents(**{agent: lambda prompt: answer})
    [reject] = generate("--attempts", 1).json["rejects"]
    assert reject["stage"] == stage
    assert reason in reject["reason"]
    assert raw_answers(db, list_generations(db)[0], 1)[-1][0] == stage
    assert all_dialogues_in(db, "g") == all_dialogues_in(db, "g-rejects") == []


def test_a_model_is_told_what_was_wrong_and_may_mend_it(generate, server):
    agents = Agents()
    server.script = lambda request: agents(request) if "cannot be used" in request.last else "{}"
    assert generate("--attempts", 1).json["accepted"] == 1
    assert "domains: Field required" in server.requests[1].last


def test_a_server_without_json_schemas_is_asked_without(generate, server):
    agents = Agents()
    server.script = lambda request: failure(400) if "response_format" in request.body else agents(request)
    assert generate("--attempts", 1).json["accepted"] == 1
    assert len(server.requests) == 6


@pytest.mark.parametrize("own_prompt", [False, True])
def test_copies_of_the_example_apis_are_dropped(generate, server, tmp_path, own_prompt):
    def copy(prompt):
        if own_prompt:
            return {"apis": [json.loads(line) for line in re.findall(r"(?m)^{.*", prompt)]}
        return server.requests[-1].body["messages"][1]["content"]

    (tmp_path / "apis.txt").write_text("Design two realistic APIs, like these:\n$examples")
    server.script = Agents(apis=copy)
    [reject] = generate("--attempts", 1, *["--prompts", tmp_path] * own_prompt).json["rejects"]
    assert (reject["stage"], "copies of the examples" in reject["reason"]) == ("apis", True)


def test_a_call_without_its_arguments_is_rejected(generate, server):
    script = {"calls": [{"api": "FindBike1", "arguments": {}, "result": "B7"}], "reply": "Here is one."}
    server.script = Agents(dialogue=lambda prompt: script)
    [reject] = generate("--attempts", 1).json["rejects"]
    assert (reject["stage"], "FindBike1 needs town" in reject["reason"]) == ("checks", True)


def test_duplicates_are_dropped(generate, server):
    server.script = Agents(domains=lambda prompt: {"domains": ["hire 1", "Hire 1!", "hire 2"]})
    report = generate("--attempts", 4).json
    assert (report["accepted"], [each["stage"] for each in report["rejects"]]) == (2, ["domain", "domain"])


@pytest.mark.parametrize(("ending", "reason"), [("", "duplicate of another"), ("{}", "nearly the same as g-attempt")])
def test_a_repeated_request_is_dropped(generate, server, ending, reason):
    agents, query = Agents(), "Please would you be so kind as to get me a good bike in Leeds for my long trip up north "
    same = agents.single("")
    server.script = Agents(single=lambda prompt: same | {"query": query + ending.format(next(agents.numbers))})
    report = generate("--mode", "single-prompt", "--attempts", 3, "--level", 1).json
    assert report["accepted"] == 1
    assert [(each["stage"], reason in each["reason"]) for each in report["rejects"]] == [("duplicate", True)] * 2


def test_the_baseline_asks_once_a_dialogue(generate, db, server):
    assert generate("--mode", "single-prompt", "--attempts", 3).json["accepted"] == len(server.requests) == 3
    assert {each.meta["tester"]["stage"] for each in all_dialogues_in(db, "g")} == {"checks"}


@pytest.mark.parametrize(
    "cap", [("--token-budget", 4000), ("--budget", 0.004, "--prompt-price", 1, "--completion-price", 1)]
)
def test_the_budget_is_never_passed_and_can_be_raised(generate, server, cap):
    capped = generate("--attempts", 10, "--max-tokens", 10, "--concurrency", 8, *cap)
    assert 0 < 110 * len(server.requests) <= 4000
    assert (capped.status, capped.json["budget_spent"], capped.json["rejects"]) == (0, True, [])
    assert "stopped at its budget" in capped.stderr
    assert generate("--attempts", 10, "--max-tokens", 10).json["accepted"] == 10
    assert len(server.requests) == 50


def test_reasoning_and_filtered_answers_count_against_the_budget(generate, server):
    agents, options = Agents(), ("--attempts", 50, "--max-tokens", 10, "--concurrency", 8, "--token-budget", 20_000)
    server.script = lambda request: completion(
        agents(request), finish_reason="content_filter" if len(server.requests) % 2 else "stop", total_tokens=3000
    )
    report = generate(*options).json
    assert report["prompt_tokens"] + report["completion_tokens"] == 3000 * len(server.requests) <= 20_000
    assert (report["budget_spent"], report["rejects"]) == (True, [])


@pytest.mark.parametrize("provider", ["GPT-5", "Claude", "Magistral"])
def test_the_generator_and_its_tester_work_with_a_particular_server(generate, server, provider):
    server.script = PROVIDERS[provider].serving(Agents())
    report = generate("--attempts", 1, "--extra-body", '{"seed": 1}').json
    assert (report["accepted"], "no_temperature" in report["adaptations"]) == (1, provider != "Magistral")
    assert all(each.body["seed"] == 1 and "response_format" in each.body for each in server.requests)


def test_a_designed_api_keeps_its_items_and_choices():
    fields = [
        {"type": "array", "items": {"type": "string"}},
        {"type": "array"},
        {"type": "string", "enum": ["a", "b"]},
        {"type": "integer", "items": "none", "enum": "none"},
    ]
    values = [{"name": f"p{at}", "description": "", **each} for at, each in enumerate(fields)]
    api = {"name": "A", "description": "It acts.", "parameters": values, "outputs": values[:1]}
    [tool] = read_output(json.dumps({"apis": [api]}), Apis).schemas()
    expected = [fields[0], {"type": "array", "items": {}}, fields[2], {"type": "integer"}]
    assert list(tool.parameters["properties"].values()) == [each | {"description": ""} for each in expected]


def test_the_budget_holds_when_the_server_counts_no_tokens(generate, server):
    agents = Agents()
    server.script = lambda request: Raw(200, {"choices": [{"message": {"content": agents(request)}}]})
    report = generate("--attempts", 50, "--max-tokens", 200, "--token-budget", 5000).json
    assert (report["tokens_estimated"], report["budget_spent"]) == (True, True)
    assert 0 < report["prompt_tokens"] + report["completion_tokens"] <= 5000


def test_a_killed_generation_resumes_in_the_middle_of_an_attempt(generate, server, tmp_path):
    agents, reached, killed = Agents(), threading.Event(), threading.Event()

    def script(request):
        if len(server.requests) == 9:
            reached.set()
            killed.wait(60)
        return agents(request)

    server.script = script
    options = ["--dataset", "g", "--model", "m", "--base-url", server.url, "--concurrency", "1"]
    with subprocess.Popen([sys.executable, "-m", "apibank", "generate", *options], cwd=tmp_path) as process:
        reached.wait(60)
        process.kill()
    killed.set()
    assert generate("--attempts", 3).json["accepted"] == 3
    assert len(server.requests) == 16


def test_a_server_fault_is_not_a_reject(generate, server):
    server.script = Agents(tester=lambda prompt: failure(500, "Busy"))
    report = generate("--attempts", 2, "--retries", 0).json
    assert (report["attempts"], report["unfinished"], sum(report["server_faults"].values())) == (0, 2, 2)
    server.script = Agents()
    assert generate("--attempts", 2).json["accepted"] == 2
    assert len(server.requests) == 12


def test_edited_prompts_are_used_and_cannot_change_midway(generate, cli, server, tmp_path):
    cli("generator-prompts", "mine")
    (tmp_path / "mine" / "areas.txt").write_text("beekeeping at $5 a hive\n")
    assert "already" in cli("generator-prompts", "mine").stdout
    generate("--attempts", 1, "--prompts", "mine")
    assert "beekeeping at $5 a hive" in server.requests[0].last
    assert generate("--attempts", 2).json["accepted"] == 2
    assert "beekeeping at $5 a hive" in server.requests[5].last
    for text, message in {
        "Ask about $domain": "other settings (prompts)",
        "Ask about $domian": "has no placeholder $domian",
        "Ask.\n--- assistant\nNo.": "has to end with the user's words",
    }.items():
        (tmp_path / "mine" / "query.txt").write_text(text)
        assert message in generate("--prompts", "mine").stderr


def test_only_a_prompts_own_lines_divide_it_into_turns():
    messages = prompt_messages("--- user\nOne\n--- assistant\nTwo\n--- user\n$query", {"query": "A\n--- assistant\nB"})
    assert [tuple(each.values()) for each in messages] == [
        ("user", "One"),
        ("assistant", "Two"),
        ("user", "A\n--- assistant\nB"),
    ]


def test_the_user_is_to_give_only_what_no_earlier_call_returns(generate, server):
    generate("--attempts", 1, "--level", 3)
    assert server.requests[2].last.endswith("Details: town")


def test_level_3_gets_an_api_that_takes_what_another_returns(generate, db, server):
    find, book = Agents().apis("hire 1")["apis"]
    server.script = Agents(
        apis=lambda prompt: {"apis": [find, find | {"name": "FindBoat"}]}, next_api=lambda prompt: book
    )
    assert generate("--attempts", 1, "--level", 3).json["accepted"] == 1
    assert server.requests[2].last.endswith("takes bike_id.")
    assert [call.name for _, call in all_dialogues_in(db, "g")[0].calls()][1::2] == ["FindBike1", "BookBike1"]


def test_limits_reach_the_server_and_bad_ones_are_refused(generate, server, tmp_path):
    limits = 'most_parameters = 4\nmost_outputs = 1\ntypes = ["array"]\n'
    for wrong, message in {"apis: 3": "needs lines such as", "apis = 1": "apis"}.items():
        (tmp_path / "limits.txt").write_text(limits + wrong)
        assert message in generate("--prompts", tmp_path).stderr
    (tmp_path / "limits.txt").write_text(f"{limits}apis = 3")
    generate("--attempts", 1, "--prompts", tmp_path)
    schema = server.requests[1].body["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["apis"]["maxItems"] == 3
    assert schema["$defs"]["Input"]["properties"]["type"]["enum"] == ["array"]


def test_a_reply_with_a_number_from_nowhere_is_rejected(generate, server):
    server.script = Agents(dialogue=lambda prompt: Agents().dialogue(prompt) | {"reply": "That is 47 pounds."})
    [reject] = generate("--attempts", 1).json["rejects"]
    assert (reject["stage"], "states 47" in reject["reason"]) == ("checks", True)


def test_a_generation_goes_on_at_another_address_but_not_with_another_model(generate, db):
    generate("--attempts", 1)
    with model_server(Agents(domains=lambda prompt: {"domains": ["hire 2"]})) as moved:
        assert generate("--attempts", 2, "--base-url", moved.url).json["accepted"] == 2
        assert (len(moved.requests), list_generations(db)[0].recipe.base_url) == (5, moved.url)
    assert "other settings (model)" in generate("--model", "another").stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--dataset", "starter"), "already a dataset 'starter'"),
        (("--dataset", "a/b"), "cannot name a dataset"),
        (("--budget", 5), "needs the prices"),
        (("--world", "starter"), "grounded mode, and no other"),
        (("--mode", "grounded", "--world", "mars"), "no environment 'mars'"),
        (("--prompts", "nowhere"), "holds no .txt files"),
        (("--attempts", 0), "attempts"),
    ],
)
def test_bad_options_are_refused_and_leave_nothing(generate, db, server, options, message):
    outcome = generate(*options)
    assert (outcome.status, server.requests, list_generations(db)) == (2, [], [])
    assert message in outcome.stderr


def _asks_for_the_balance(prompt):
    query = "What is my balance? I am jonasl, password fika4ever."
    return {"apis": [re.search(r"that uses (\w+)", prompt)[1]], "query": query}


def _steps_to_the_balance(prompt):
    if balance := re.search(r"QueryBalance\(.*\)\]->(.*)", prompt):
        return {"step": {"reply": f"You have {balance[1]}."}}
    if token := re.search(r'"token": "(\w+)"}$', prompt, re.MULTILINE):
        return {"step": {"api": "QueryBalance", "keywords": "zzz", "arguments": {"token": token[1]}}}
    password = "fika4ever" if "not the password" in prompt else "wrong"
    return {"step": {"api": "GetUserToken", "arguments": {"username": "jonasl", "password": password}}}


@pytest.mark.parametrize("level", [1, 2])
def test_a_grounded_dialogue_executes_and_arrives_as_a_draft(generate, db, cli, server, level):
    server.script = Agents(grounded_query=_asks_for_the_balance, grounded_step=_steps_to_the_balance)
    assert generate("--mode", "grounded", "--attempts", 1, "--level", level).json["rejects"] == []
    assert [each.dataset for each in written_by(db, "ana", Status.DRAFT)] == ["g"]
    [draft] = all_dialogues_in(db, "g")
    assert draft.model_written
    assert get_dataset(db, "g").briefing.offers_all_tools
    assert [call.name for _, call in draft.calls() if call.name != "ToolSearcher"] == ["GetUserToken", "QueryBalance"]
    verified = cli("verify", "g", "--status", "draft", "--json")
    assert (verified.status, verified.json["reproduced"]) == (0, verified.json["calls"])


def test_a_grounded_request_is_written_from_the_worlds_records_without_their_tokens(generate, server):
    server.script = lambda request: "No."
    generate("--mode", "grounded", "--attempts", 6)
    records = [task_of(request).split("Records:\n")[1].split("\nWrite a task")[0] for request in server.requests]
    assert any('"password"' in each for each in records)
    assert not any('"token"' in each for each in records)


@pytest.mark.parametrize(
    ("toolkit", "api", "tables"),
    [
        ("everyday", "Calculator", set()),
        ("everyday", "ModifyMeeting", {"accounts", "meetings"}),
        ("everyday", "SpeechRecognition", {"recordings"}),
        ("planning", "QueryMeeting", {"members", "team_meetings"}),
        ("planning", "TravelStatus", {"whereabouts"}),
    ],
)
def test_an_api_is_shown_with_the_tables_that_it_uses(starter, toolkit, api, tables):
    assert tables_used(starter, toolkit, api) == tables


def test_every_table_with_records_is_shown_with_some_api(starter):
    used = {
        table for kit in starter.toolkits.values() for api in kit for table in tables_used(starter, kit.name, api.name)
    }
    assert used >= {name for name in starter.table_names if json.loads(starter.table_json(name))}


def test_grounded_mode_writes_in_a_persons_own_world(generate, cli, db, server):
    library = ROOT / "examples" / "library"
    assert cli("worlds", "add", "library", library / "apis.py", "--tables", library / "tables").status == 0

    def step(prompt):
        call = {"api": "FindBooks", "arguments": {"author": "Shelley"}}
        return {"step": {"reply": "We have it."} if "API-Request" in prompt else call}

    query = {"apis": ["FindBooks"], "query": "Anything by Shelley?"}
    server.script = Agents(grounded_query=lambda prompt: query, grounded_step=step)
    assert generate("--mode", "grounded", "--world", "library", "--attempts", 1, "--level", 2).json["rejects"] == []
    assert "\nbooks: {" in server.requests[0].last
    assert [each.toolkit for each in all_dialogues_in(db, "g")] == ["library"]
    used = [tables_used(load_world(db, "library"), "library", api) for api in ("FindBooks", "BorrowBook", "ReturnBook")]
    assert used == [{"books"}, {"books", "loans"}, {"loans"}]


def test_a_reply_after_a_failed_call_is_rejected(generate, server):
    def step(prompt):
        return {"step": {"reply": "Done!"}} if "failed" in prompt else _steps_to_the_balance(prompt)

    server.script = Agents(grounded_query=_asks_for_the_balance, grounded_step=step)
    [reject] = generate("--mode", "grounded", "--attempts", 1).json["rejects"]
    assert (reject["stage"], "GetUserToken failed" in reject["reason"]) == ("dialogue", True)


@pytest.mark.parametrize(
    "text",
    [
        'Here you are:\n```json\n{"reason": "Fine {mostly}", "usable": true}\n```\nAnything {else}?',
        '<think>{"reason": "No", "usable": false}</think>{"reason": "Fine {mostly}", "usable": "yes"}',
        "{'reason': 'Fine {mostly}', 'usable': True,}",
    ],
)
def test_json_is_read_as_models_write_it(text):
    assert read_output(text, Judgement) == Judgement(reason="Fine {mostly}", usable=True)


def test_no_value_that_a_model_writes_can_break_the_dataset(generate, server, cli):
    values = ["NaN", "1e999", '"\\ud83d"', "9" * 5000, *("[" * depth + "]" * depth for depth in (40, 195, 5000))]
    remaining = iter(values * 2)
    server.script = Agents(
        dialogue=lambda prompt: json.dumps(Agents().dialogue(prompt)).replace('"booked"', next(remaining))
    )
    assert generate("--attempts", len(values)).json["attempts"] == len(values)
    assert cli("verify", "g").status == 0


def test_no_unfinished_attempt_goes_unreported_however_many_messages_the_server_gave():
    warnings = Interruptions(server_faults=Counter({f"Fault {number}.": number for number in range(1, 8)})).warnings()
    assert warnings[0] == "7 unfinished, and not counted as rejected. Fault 7."
    assert warnings[5:] == ["3 more unfinished, with other messages."]
