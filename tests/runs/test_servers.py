import pytest

from apibank.runs.own_scores import score_of
from apibank.store.runs import get_run

from support.model_server import completion, failure
from support.providers import PROVIDERS, REASONING, SIGNATURE, calling_messages


@pytest.mark.parametrize("provider", PROVIDERS)
def test_each_server_finishes_a_run_and_an_agents_tasks(run, server, oracle, provider):
    def model(request):
        """It finds the request's own words after any system prompt that was folded into them."""
        first = request.body["messages"][0]
        first["content"] = first["content"].rpartition("\n\n")[2]
        return oracle(request)

    server.script = PROVIDERS[provider].serving(model)
    for options in (("--level", 2), ("--agent", "--sample", 1)):
        summary = run("--native", *options).json
        assert (summary["accuracy"], summary["missing"], summary["partial"]) == (1, 0, False)


def test_a_run_records_what_was_changed_and_resumes_with_it(run, server, oracle):
    server.script = PROVIDERS["Claude"].serving(oracle)
    first = run("--limit", 1, "--extra-body", '{"top_k": 3}')
    assert "The temperature is left out" in first.stderr
    assert "extra body was {'top_k': 3}, not {}" in run("--limit", 2).stderr
    resumed = run("--limit", 2, "--extra-body", '{"top_k":3}').json
    assert (list(resumed["adaptations"]), resumed["settings"]["extra_body"]) == (["no_temperature"], {"top_k": 3})
    assert [("temperature" in each.body, each.body["top_k"]) for each in server.requests] == [(1, 3), (0, 3), (0, 3)]


@pytest.mark.parametrize(("provider", "returned"), [("Gemini", SIGNATURE), ("DeepSeek", REASONING)])
def test_what_came_with_a_call_goes_back_when_a_task_is_resumed(run, server, oracle, provider, returned):
    options, serve = ("--native", "--agent", "--sample", 1, "--retries", 0), PROVIDERS[provider].serving(oracle)
    server.script = lambda request: failure(503) if server.requests[1:] else serve(request)
    run(*options)
    server.script = serve
    summary, last = run(*options).json, server.requests[-1].body
    assert (summary["correct"], summary["adaptations"]) == (1, {})
    assert all(returned in str(message) for message in calling_messages(last))
    results = [message["tool_call_id"] for message in last["messages"] if message["role"] == "tool"]
    assert results == [f"call_{number}" for number in range(len(calling_messages(last)))]


@pytest.mark.parametrize(
    "fault",
    [
        completion("API-Request: [", finish_reason="content_filter"),
        completion(""),
        completion("API-Req", finish_reason="insufficient_system_resource"),
        failure(403, "Your chosen model requires moderation and your input was flagged"),
    ],
)
def test_an_answer_that_the_server_withheld_is_missing_and_the_score_says_so_first(
    cli, run, server, oracle, few, fault
):
    lost = len(list(few[0].calls()))
    server.script = lambda request: fault if few[0].opening in request.last else oracle(request)
    options = ("--level", 1, "--retries", 0, "--concurrency", 1)
    summary = run(*options).json
    assert list(summary.items())[:3] == [("partial", True), ("unanswered", lost), ("accuracy", 1)]
    assert (summary["missing"], summary["errors"]) == (lost, {})
    printed = cli("run", "--dataset", "few", "--model", "org/m", "--base-url", server.url, *options).stdout
    assert printed.startswith("Partial score")
    server.script = oracle
    summary = run(*options).json
    assert (summary["partial"], summary["missing"]) == (False, 0)


def test_many_moderated_inputs_in_a_row_do_not_stop_a_run(run, server, oracle):
    server.script = lambda request: oracle(request) if server.requests[30:] else failure(403, "Input was flagged")
    summary = run("--limit", 32, "--concurrency", 1, dataset="starter").json
    assert (summary["unanswered"], summary["scored"]) == (30, 2)


def test_a_run_that_the_server_ended_is_partial(run, server, oracle, db):
    server.script = lambda request: failure(402, "Out of credit") if server.requests[1:] else oracle(request)
    assert run("--concurrency", 1).status == 2
    assert score_of(db, get_run(db, "few", "m")).unanswered == 1
