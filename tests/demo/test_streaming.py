import json

import pytest

from apibank.agent.answers import ServerFaultError, ToolCall
from apibank.agent.endpoint import Endpoint, Pace, connect

from support.model_server import Raw, Stream, completion, model_server


def ask(answer):
    heard = []
    with (
        model_server(lambda request: answer) as server,
        connect(Endpoint(server.url, "m"), Pace(retries=0)) as client,
    ):
        hello = [{"role": "user", "content": "Hello"}]
        return client.complete(hello, temperature=0, max_tokens=5, on_text=heard.append), heard


def test_words_are_heard_as_they_arrive():
    answer, heard = ask(Stream(["你好", "\u2028", "there"], "length"))
    assert heard[:3] == ["你好", "你好\u2028", "你好\u2028there"]
    assert (answer.text, answer.cut_short) == ("你好\u2028there", True)


def test_native_calls_are_put_together_from_their_pieces():
    answer, _ = ask(completion(calls=[("Wiki", {"keyword": "cats"}), ("GetToday", {})]))
    assert answer.tool_calls == (ToolCall("Wiki", '{"keyword": "cats"}', "id0"), ToolCall("GetToday", "{}", "id1"))


def test_a_server_that_does_not_stream_is_still_understood():
    answer, heard = ask(Raw(200, json.dumps(completion("All at once").body, indent=1)))
    assert (answer.text, heard) == ("All at once", [])


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (Stream(["Half a"], None), "broke off"),
        (Raw(200, 'data: {"error": {"message": "Out of memory"}}\n\n'), "Out of memory"),
        (Raw(200, 'data: {"choices": []}\n\n', {"Content-Length": 999}), "in the middle"),
    ],
)
def test_half_an_answer_is_a_server_fault(answer, message):
    with pytest.raises(ServerFaultError, match=message):
        ask(answer)
