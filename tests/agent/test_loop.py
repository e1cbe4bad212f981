"""The one loop, through each thing that plays it: an agent's run, the live chat and the grounded generator."""

import json
import re

import pytest

from apibank.agent.endpoint import Endpoint
from apibank.agent.loop import MOST_CALLS
from apibank.core.records import Status
from apibank.demo.chat import Chat, ChatSettings
from apibank.store.agent_tasks import MAX_STEPS, played_dialogue
from apibank.store.datasets import create_dataset
from apibank.store.dialogues import add_dialogues, iterate_dialogues
from apibank.store.runs import get_run

from support.building import dialogue
from support.demo_steps import talk
from support.model_server import completion, model_server
from support.scripted_agents import Agents

SUM = "API-Request: [Calculator(formula='2+3')]"
CUT_OFF = completion(SUM[:-5], finish_reason="length")
CUT_OFF_STEP = completion('{"step": {"api": "Calculator", "arguments": {"formula": "2+', finish_reason="length")


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("APIBANK_USER", "ana")
    with model_server(lambda request: "Hello.") as running:
        yield running


@pytest.fixture
def run(db, cli, starter, server):
    """An agent's run on one task. Gives its score and the task as it was played."""
    create_dataset(db, "sum", world="starter", user="ana")
    add_dialogues(db, "sum", [dialogue("User: 2+3?", "Calculator(formula='2+3')", world=starter, level=3)], user="ana")

    def play(native=False):
        options = ("--agent", "--name", "a", "--json", *["--native"] * native)
        score = cli("run", "--dataset", "sum", "--model", "m", "--base-url", server.url, *options).json
        [task] = iterate_dialogues(db, "sum")
        return score, played_dialogue(db, get_run(db, "sum", "a"), task.dialogue.id)

    return play


@pytest.fixture(params=["run", "chat"])
def play(request, run, starter, server):
    """The turns after the user's, with a model that gives these answers in turn."""

    def played(*answers, native=False):
        remaining = iter(answers)
        server.script = lambda request: next(remaining)
        if request.param == "run":
            return run(native)[1].turns[1:]
        settings = ChatSettings(toolkit="everyday", calling="native" if native else "text")
        chat = Chat(starter, Endpoint(server.url, "m"), settings)
        talk(chat, "2+3?")
        return chat.dialogue.turns[1:]

    return played


@pytest.fixture
def generate(cli, db, server):
    def grounded(*steps):
        remaining = iter(steps)

        def script(request):
            if '"step"' in request.text:
                return next(remaining)
            return Agents(
                grounded_query=lambda asked: {"apis": re.findall(r"that uses (\w+)", asked), "query": "2+3?"}
            )(request)

        server.script = script
        options = ("--mode", "grounded", "--attempts", 1, "--level", 1, "--json")
        return cli("generate", "--dataset", "g", "--model", "m", "--base-url", server.url, *options).json

    return grounded


def test_a_cut_off_call_gets_an_error_and_another_try(play, server):
    unreadable, mended, reply = play(CUT_OFF, SUM, "It is 5.")
    assert "cannot be read" in unreadable.calls[0].result.error
    assert f'\n{SUM[:-5]}->{{"error": "That request cannot be read' in server.requests[1].last
    assert (mended.calls[0].result.output, reply.text) == (5, "It is 5.")


def test_a_cut_off_step_of_the_generator_gets_an_error_and_another_try_and_is_left_out(generate, server, db):
    call = {"step": {"api": "Calculator", "arguments": {"formula": "2+3"}}}
    report = generate(CUT_OFF_STEP, json.dumps(call), json.dumps({"step": {"reply": "It is 5."}}))
    assert ["cannot be read" in each.last for each in server.requests[1:4]] == [False, True, False]
    [draft] = iterate_dialogues(db, "g", [Status.DRAFT])
    assert (report["accepted"], [call.result.output for _, call in draft.dialogue.calls()]) == (1, [5])


def test_the_generator_gives_up_on_a_third_unreadable_step(generate, server):
    [reject] = generate(*[CUT_OFF_STEP] * 3)["rejects"]
    assert (reject["stage"], "token limit" in reject["reason"], len(server.requests)) == ("dialogue", True, 4)


def test_a_mended_call_completes_the_task(run, server):
    answers = iter([CUT_OFF, SUM, "It is 5."])
    server.script = lambda request: next(answers)
    assert run()[0]["correct"] == 1


def test_unreadable_calls_end_at_the_step_limit(run, server):
    server.script = lambda request: CUT_OFF
    assert (run()[0]["errors"], len(server.requests)) == ({"no_call": 1}, MAX_STEPS)


def test_invented_results_and_speakers_are_dropped(play):
    called, reply = play(f"{SUM}->7\n[GetToday()]", f"<think>Hmm</think>AI: It is 5.\nUser: Again.\n{SUM}")
    assert ([call.result.output for call in called.calls], reply.text) == ([5], "It is 5.")


def test_the_native_calls_of_one_message_run_as_one_turn_up_to_a_limit(play):
    sums = [("Calculator", {"formula": f"{n}+0"}) for n in range(MOST_CALLS + 1)]
    called, _ = play(completion(calls=sums), "Done.", native=True)
    assert [call.result.output for call in called.calls] == list(range(MOST_CALLS))
