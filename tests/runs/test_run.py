import json
import subprocess
import sys
import threading
from itertools import count

import pytest

from apibank.agent.endpoint import Pace
from apibank.core.progress import CancelledError
from apibank.runs.runner import ask_model, prepare_run
from apibank.runs.usage import usage_of
from apibank.store.dialogues import get_dialogue, revise
from apibank.store.run_settings import RunSettings
from apibank.store.runs import get_run

from support.model_server import completion, failure
from support.servers import free_port


def test_a_model_that_gives_the_gold_scores_everything_and_its_tokens_are_counted(run, server, cases, db):
    summary = run().json
    assert (summary["accuracy"], summary["scored"], summary["missing"], summary["errors"]) == (1, cases, 0, {})
    assert (summary["prompt_tokens"], summary["completion_tokens"]) == (100 * cases, 10 * cases)
    assert len(server.requests) == cases
    assert get_run(db, "few", "m").model == "org/m"


def test_the_outputs_score_the_same_when_they_are_read_back(run, cli):
    summary = run("--replies", "--repeats", 2, "--output", "out.jsonl").json
    again = cli("score", "out.jsonl", "--dataset", "few", "--json").json
    assert summary["replies"] > 0
    assert summary["rouge_l"] == pytest.approx(1)
    for key in ("accuracy", "scored", "replies", "rouge_l", "repeats", "duplicates", "unmatched"):
        assert again[key] == summary[key]


def test_repeats_come_with_their_spread(run, server, oracle, cases):
    asked = count()
    server.script = lambda request: oracle(request) if next(asked) < cases else "No."
    summary = run("--repeats", 2, "--temperature", 0.7, "--concurrency", 1).json
    assert summary["accuracy"] == 0.5
    assert summary["repeats"] == {"accuracies": [1, 0], "deviation": pytest.approx(0.5**0.5)}
    assert server.requests[0].body["temperature"] == 0.7


def test_requests_are_sent_together(run, server, oracle):
    together = threading.Barrier(3, timeout=30)
    server.script = lambda request: (together.wait(), oracle(request))[1]
    assert run("--concurrency", 3, "--limit", 6, "--retries", 0).json["correct"] == 6


def test_a_killed_run_resumes_without_asking_twice(run, server, oracle, cases, tmp_path):
    reached, killed = threading.Event(), threading.Event()

    def script(request):
        if len(server.requests) == 6:
            reached.set()
            killed.wait(60)
        return oracle(request)

    server.script = script
    options = ["--dataset", "few", "--model", "org/m", "--base-url", server.url, "--concurrency", "1"]
    process = subprocess.Popen([sys.executable, "-m", "apibank", "run", *options], cwd=tmp_path)
    assert reached.wait(60)
    process.kill()
    process.wait()
    killed.set()
    assert run().json["correct"] == cases
    assert len(server.requests) == cases + 1  # The one that was on its way.
    assert run().json["correct"] == cases
    assert len(server.requests) == cases + 1


def test_cancelling_keeps_the_answer_that_is_on_its_way(db, few, server, oracle):
    cancelled = threading.Event()
    server.script = lambda request: (cancelled.wait(60), oracle(request))[1]

    def progress(*_):
        if server.requests:
            cancelled.set()
            raise CancelledError

    started = prepare_run(db, "few", None, RunSettings(model="m", base_url=server.url), user="ana")
    with pytest.raises(CancelledError):
        ask_model(db, started, pace=Pace(concurrency=1), progress=progress)
    assert usage_of(db, started).answers == len(server.requests) == 1


def test_resuming_with_other_settings_is_refused(run, server):
    run("--limit", 1)
    refused = run("--temperature", 0.5)
    assert (refused.status, len(server.requests)) == (2, 1)
    assert "temperature was 0.0, not 0.5" in refused.stderr
    assert run("--temperature", 0.5, "--name", "warm", "--limit", 1).status == 0


def test_a_server_fault_leaves_its_case_missing_until_it_is_asked_again(run, server, oracle, few, cases):
    hard = few[-1]
    server.script = lambda request: failure(500, "Out of memory") if hard.opening in request.last else oracle(request)
    faulty, lost = run("--retries", 0), len(list(hard.calls()))
    assert (faulty.status, faulty.json["accuracy"], faulty.json["missing"], faulty.json["errors"]) == (0, 1, lost, {})
    assert f"{lost} unanswered, and not held against the model. The server said HTTP 500: Out of" in faulty.stderr
    server.script = oracle
    summary = run().json
    assert (summary["correct"], summary["server_faults"], len(server.requests)) == (cases, {}, cases + lost)


def test_levels_that_a_run_has_not_reached_are_missing(run, cases):
    assert run("--limit", 2).json["missing"] == cases - 2


def test_an_answer_that_the_token_limit_cut_off_is_the_models_own(run, server):
    server.script = lambda request: completion(None, finish_reason="length")
    outcome = run("--limit", 2)
    assert outcome.json["errors"] == {"no_call": 2}
    assert "2 of 2 answers ran into the token limit." in outcome.stderr


def test_a_dead_server_stops_the_run_and_does_not_use_up_its_name(cli, run):
    url = f"http://127.0.0.1:{free_port()}/v1"
    dead = cli("run", "--dataset", "few", "--model", "m", "--base-url", url, "--retries", 0, "--json")
    assert (dead.status, dead.stdout) == (2, "")
    assert f"Nothing answers at {url}." in dead.stderr
    assert run("--limit", 1).json["run"] == "m"


def test_a_server_that_fails_every_request_is_given_up_early(run, server):
    server.script = lambda request: failure(500)
    outcome = run("--retries", 0, "--concurrency", 1, dataset="starter")
    assert (outcome.status, len(server.requests)) == (2, 8)
    assert "8 requests in a row failed" in outcome.stderr


def test_the_key_is_sent_and_kept_nowhere(run, server, oracle, monkeypatch, tmp_path):
    monkeypatch.setenv("MY_KEY", "sk-very-secret")
    server.script = lambda request: (
        failure(400, json.dumps(request.headers)) if server.requests[1:] else oracle(request)
    )
    outcome = run("--api-key-env", "MY_KEY", "--limit", 2, "--concurrency", 1)
    assert server.requests[0].headers["authorization"] == "Bearer sk-very-secret"
    assert "[key]" in outcome.stderr
    assert "very-secret" not in outcome.stdout + outcome.stderr
    assert not any(b"very-secret" in path.read_bytes() for path in tmp_path.glob("annotations.db*"))


def test_only_cases_whose_context_was_corrected_are_asked_again(run, server, db, few, cases):
    run()
    stored = get_dialogue(db, "few", few[0].id)
    first, *rest = stored.dialogue.turns
    revise(db, stored, few[0].replace(turns=(first.replace(text=f"{first.text} Thanks."), *rest)), user="ana", note="")
    stored = get_dialogue(db, "few", few[1].id)
    *rest, last = stored.dialogue.turns
    revise(db, stored, few[1].replace(turns=(*rest, last.replace(text="Done."))), user="ana", note="")
    summary = run().json
    assert (summary["correct"], summary["stale"]) == (cases, 0)
    assert len(server.requests) == cases + len(list(few[0].calls()))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--repeats", 0), "repeats: Input should be greater"),
        (("--temperature", "nan"), "temperature"),
        (("--concurrency", 0), "concurrency"),
        (("--shots", 3), "3 examples need 4 dialogues"),
        (("--agent", "--shots", 3), "4 dialogues with a task at level 3"),
        (("--status", "draft"), "few has no cases among its draft dialogues"),
        (("--agent", "--level", 1), "no level-3 tasks at level 1"),
        (("--output", "nowhere/out.jsonl"), "nowhere"),
    ],
)
def test_bad_options_are_refused_before_anything_is_asked(run, server, options, message):
    outcome = run(*options)
    assert (outcome.status, server.requests) == (2, [])
    assert message in outcome.stderr
