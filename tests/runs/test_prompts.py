import json

from apibank.core.tools import Tool
from apibank.store.datasets import create_dataset
from apibank.store.dialogues import add_dialogues, get_dialogue, revise

from support.building import dialogue
from support.model_server import completion, model_server


def test_our_prompt_gives_the_date_and_the_apis_on_offer_but_not_the_answer(run, server, few):
    run("--limit", 1)
    [request] = server.requests
    assert "It is now Tuesday 2026-03-10 09:00:00." in request.last
    assert all(f"\n{name}(" in request.last for name in few[0].offered_apis())
    assert next(few[0].calls())[1].text not in request.text


def test_examples_never_come_from_a_cases_own_dialogue(run, server, oracle, cases):
    summary = run("--shots", 2, "--replies").json
    assert (summary["correct"], summary["run"]) == (cases, "m 2-shot")
    for request in server.requests:
        assert [each["role"] for each in request.body["messages"]] == ["system", *["user", "assistant"] * 2, "user"]
        assert request.text.count(oracle.place(request)[0].opening) == 1


def test_runs_share_a_prompt_identity_only_if_they_are_asked_in_the_same_words(run):
    variants = [(), ("--name", "other", "--temperature", 1), ("--shots", 1), ("--shots", 2), ("--native",)]
    first, same, *others = [run("--limit", 1, *options).json["prompts"] for options in variants]
    assert first == same
    assert len({first, *others}) == 4


def test_native_calling_offers_what_searches_have_found(run, server, oracle, cases):
    assert run("--native", "--shots", 1).json["correct"] == cases
    for request in server.requests:
        asked, made = oracle.place(request)
        assert list(asked.calls())[made][1].name in [tool["function"]["name"] for tool in request.body["tools"]]
        assert request.body["messages"][-1]["role"] in ("user", "tool")
        if asked.level > 1 and not made:
            assert [tool["function"]["name"] for tool in request.body["tools"]] == ["ToolSearcher"]


def test_a_dataset_without_a_world_runs_with_parallel_calls_and_dotted_names(run, server, db):
    schema = Tool(name="math.root", parameters={"properties": {"x": {"type": "integer"}}})
    roots = dialogue("User: Roots of 4 and 9?", "[math.root(x=4), math.root(x=9)]", toolkit=None, schemas=(schema,))
    create_dataset(db, "own", world=None, user="ana")
    add_dialogues(db, "own", [roots], user="ana")
    server.script = lambda request: completion(calls=[("math_root", {"x": 4}), ("math_root", {"x": 9})])
    assert run("--native", dataset="own").json["accuracy"] == 1
    assert server.requests[0].body["tools"][0]["function"]["name"] == "math_root"
    run(dataset="own")
    assert "one to a line" in server.requests[1].text
    assert "math.root(x)" in server.requests[1].last


def sent(server):
    return [tuple(message["content"] for message in request.body["messages"]) for request in server.requests]


def test_official_cases_get_the_authors_exact_prompts_until_their_context_is_corrected(official_db, cli, release):
    files = [path for path in (release / "test-data").iterdir() if path.name != "level-3.json"]
    published = {(row["instruction"], row["input"]) for path in files for row in json.loads(path.read_bytes())}
    with model_server(lambda request: "No.") as server:
        command = ("run", "--dataset", "official", "--model", "m", "--base-url", server.url, "--replies", "--json")
        assert cli(*command).json["prompts"].startswith("the authors' text")
        assert set(sent(server)) <= published
        assert len(set(sent(server))) > 0.99 * len(published)

        server.requests.clear()
        stored = get_dialogue(official_db, "official", "Calculator-level-1-1")
        first, *rest = stored.dialogue.turns
        corrected = stored.dialogue.replace(turns=(first.replace(text="What is (5+6)*3, please?"), *rest))
        revise(official_db, stored, corrected, user="ana", note="")
        cli(*command)
    assert len(server.requests) == 2
    assert all("User: What is (5+6)*3, please?" in question for _, question in sent(server))
