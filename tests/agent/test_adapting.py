import json

import pytest

from apibank.agent.answers import ServerFaultError, ServerUnusableError, ToolCall, Usage, WithheldError
from apibank.agent.endpoint import Endpoint, Pace, connect, read_extra_body
from apibank.core.errors import InputError
from apibank.core.tools import Tool
from apibank.env.api_cards import openai_tool

from support.model_server import Raw, Stream, completion, failure, model_server
from support.providers import PROVIDERS

CALL = {"id": "c00010000", "type": "function", "function": {"name": "f", "arguments": "{}"}}
HISTORY = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "Hello"},
    {"role": "assistant", "content": "I will look.", "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": CALL["id"], "content": "1"},
    {"role": "user", "content": "And now?"},
]
TOOLS = [
    openai_tool(Tool(name="f", parameters={"properties": {"rows": {"type": "array", "items": {"type": "array"}}}}))
]


@pytest.fixture(scope="module")
def running():
    with model_server(None) as server:
        yield server


@pytest.fixture
def client_of(running):
    def made(script, extra_body=""):
        running.script = script if callable(script) else lambda request: script
        running.requests.clear()
        return connect(Endpoint.checked(running.url, "m", "sk-very-secret", extra_body), Pace(retries=0))

    return made


def ask(client, messages=HISTORY, **options):
    return client.complete(messages, temperature=0, max_tokens=5, tools=TOOLS, **options)


@pytest.mark.parametrize(
    ("provider", "changes"),
    [
        ("GPT-5", {"max_completion_tokens", "no_temperature"}),
        ("GPT-5.6", {"max_completion_tokens", "no_temperature", "no_reasoning"}),
        ("Claude", {"no_temperature"}),
        ("Gemini", {"placeholder_signatures"}),
        ("DeepSeek", {"empty_reasoning"}),
        ("Magistral", set()),
        ("old Mistral", {"calls_alone", "results_acknowledged"}),
        ("no system role", {"system_folded"}),
    ],
)
def test_only_what_a_server_refuses_is_changed_and_it_is_learnt_once(client_of, running, provider, changes):
    client = client_of(PROVIDERS[provider].serving(lambda request: "Hi"))
    assert [ask(client).text, ask(client, on_text=lambda text: None).text] == ["Hi", "Hi"]
    assert (set(client.adapter.notes), len(running.requests)) == (changes, len(changes) + 2)
    assert "Be brief." in running.requests[-1].body["messages"][0]["content"]


@pytest.mark.parametrize(
    "refusal",
    [
        failure(400, "Conversation roles must alternate user/assistant/user/assistant/..."),
        failure(400, "Developer instruction is not enabled for this model"),
        failure(400, "Unsupported value: 'messages[0].role' does not support 'system' with this model."),
        failure(400, "This model doesn't support system messages."),
        failure(500, "Jinja Exception: Only user and assistant roles are supported!"),
        Raw(422, {"detail": [{"loc": ["messages", 0, "role"], "input": "system", "temperature": 0}]}),
        Raw(200, {"error": {"code": 400, "message": "System role not supported"}}),
    ],
)
def test_a_refusal_is_understood_in_other_words_and_a_change_that_did_not_help_is_taken_back(client_of, refusal):
    client = client_of(lambda request: refusal if request.body["messages"][0]["role"] == "system" else "Hi")
    assert (ask(client).text, list(client.adapter.notes)) == ("Hi", ["system_folded"])


def test_nothing_is_learnt_from_a_request_that_no_change_mends(client_of, running):
    client = client_of(failure(400, "The temperature and the system prompt are fine, but it is too long."))
    with pytest.raises(ServerFaultError, match="too long"):
        ask(client)
    assert (client.adapter.notes, len(running.requests)) == ({}, 3)


def test_the_extra_body_goes_on_top_and_is_never_overruled(client_of, running):
    ask(client_of("Hi", '{"top_k": 3, "temperature": null, "max_tokens": 9}'))
    body = running.requests[0].body
    assert (body["top_k"], body["max_tokens"], "temperature" in body, body["messages"]) == (3, 9, False, HISTORY)
    client = client_of(PROVIDERS["GPT-5.6"].serving(lambda request: "Hi"), '{"reasoning_effort": "high"}')
    with pytest.raises(ServerFaultError, match="reasoning_effort"):
        ask(client)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("{top_p: 1}", "line 1, column 2"),
        ("[1]", "JSON object"),
        ('{"a": NaN}', "JSON does not have"),
        ('{"a": "\\ud83d"}', "JSON does not have"),
        ('{"messages": []}', "cannot set 'messages'"),
        ('{"headers": {"X-Api-Key": "hunter2"}}', "cannot hold a key"),
        ('{"user": "sk-hunter2-typed"}', "cannot hold a key"),
    ],
)
def test_a_bad_extra_body_is_refused_without_repeating_it(typed, message):
    with pytest.raises(InputError, match=message) as refusal:
        read_extra_body(typed, "sk-hunter2-typed")
    assert "hunter2" not in str(refusal.value)


def test_an_azure_url_is_refused_with_the_one_that_works():
    with pytest.raises(InputError, match="/openai/v1"):
        Endpoint.checked("http://127.0.0.1/openai/deployments/d/chat/completions?api-version=2024-10-21", "m")


@pytest.mark.parametrize("on_text", [None, lambda text: None])
@pytest.mark.parametrize(
    "answer",
    [
        completion("Half a", finish_reason="content_filter"),
        completion(None),
        completion(" \n"),
        Raw(200, json.dumps({"choices": [{"finish_reason": "SAFETY"}]})),
        failure(403, 'This model requires moderation. Your input was flagged for "harassment": my key, my region'),
        failure(400, "The response was filtered due to the prompt triggering the content management policy."),
    ],
)
def test_a_filtered_or_empty_answer_is_withheld(client_of, running, answer, on_text):
    with pytest.raises(WithheldError):
        ask(client_of(answer), on_text=on_text)
    assert len(running.requests) == 1


def test_a_403_says_what_it_is_about(client_of, running):
    with pytest.raises(ServerUnusableError, match="territory not supported"):
        ask(client_of(failure(403, "Country, region, or territory not supported")))
    with pytest.raises(ServerUnusableError, match=r"No entry for \[key\]\.$"):
        ask(client_of(failure(403, "No entry for sk-very***et")))
    client = client_of(lambda request: failure(403, "Not this one") if running.requests[1:] else "Hi")
    ask(client)
    with pytest.raises(ServerFaultError, match="Not this one"):
        ask(client)


def test_reasoning_that_is_only_in_the_total_is_counted(client_of):
    assert ask(client_of(completion("Hi", total_tokens=900))).usage == Usage(100, 800)


@pytest.mark.parametrize(
    ("size", "counted", "cut"), [(26, 2050, True), (26, 4096, True), (17, 4096, False), (26, 4200, False)]
)
def test_a_prompt_that_is_silently_cut_is_noticed(client_of, size, counted, cut):
    client = client_of(completion("Hi", prompt_tokens=counted))
    ask(client, [{"role": "user", "content": "word " * 200 * size}])
    assert ("prompt_cut" in client.adapter.notes) == cut


def piece(name=None, arguments="", **fields):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}, **fields}]}


@pytest.mark.parametrize(
    ("deltas", "ids"),
    [
        ([piece("f", '{"a": 1}', index=0, id="x"), piece("f", '{"a": 2}', index=0, id="y")], "xy"),
        ([piece("f", '{"a": 1}', index=0), piece("f", '{"a": 2}', index=0)], ["", ""]),
        ([piece("f"), piece(None, '{"a": 1}'), piece("f"), piece(None, '{"a": 2}')], ["", ""]),
        ([piece("f", '{"a"', index=0), piece("f", '{"a": 2}', index=1), piece("f", ": 1}", index=0)], ["", ""]),
        (
            [piece("f", '{"a"', index=0, id="x"), piece("f", '{"a": 2}', index=0, id="y"), piece(None, ": 1}", id="x")],
            "xy",
        ),
    ],
)
def test_streamed_calls_are_told_apart(client_of, deltas, ids):
    calls = ask(client_of(Stream(deltas)), on_text=lambda text: None).tool_calls
    assert calls == (ToolCall("f", '{"a": 1}', ids[0]), ToolCall("f", '{"a": 2}', ids[1]))


def test_streamed_blocks_of_reasoning_are_put_together(client_of):
    blocks = [{"text": "I "}, {"text": "think"}, {"text": "", "signature": "s"}, {"index": 1, "data": "d"}]
    deltas = [{"reasoning_details": [{"type": "reasoning", "index": 0} | block]} for block in blocks]
    answer = ask(client_of(Stream([*deltas, piece("f", "{}")])), on_text=lambda text: None)
    assert answer.reasoning["reasoning_details"] == [
        {"type": "reasoning", "index": 0, "text": "I think", "signature": "s"},
        {"type": "reasoning", "index": 1, "data": "d"},
    ]
