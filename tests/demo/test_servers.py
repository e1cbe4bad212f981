import threading

import pytest

from apibank.agent.endpoint import Endpoint
from apibank.demo.servers import check_server

from support.demo_steps import talk
from support.model_server import Stream, completion, failure
from support.providers import PROVIDERS, REASONING, SIGNATURE, calling_messages


def adds_twice(request):
    if any(message["role"] == "tool" for message in request.body["messages"]):
        return "5 and 9."
    return completion("I will add.", calls=[("Calculator", {"formula": "2+3"}), ("Calculator", {"formula": "4+5"})])


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_chat_works_with_each_server(server, chat_with, provider):
    chat = chat_with(level=1, apis=("Calculator",))
    server.script = PROVIDERS[provider].serving(adds_twice)
    talk(chat, "2+3 and 4+5?")
    assert [call.result.output for _, call in chat.dialogue.calls()] == [5, 9]
    assert (chat.steps[-1].text, chat.halt) == ("5 and 9.", None)
    asked = len(server.requests)
    talk(chat, "Again?")
    assert len(server.requests) == asked + 1
    [message] = calling_messages(server.requests[-1].body)
    assert {"Gemini": SIGNATURE, "DeepSeek": REASONING}.get(provider, "") in str(message)


def test_a_rate_limit_shows_its_reason_and_stop_ends_the_wait(server, chat_with):
    chat, seen = chat_with(failure(429, "Too many tokens a minute", Retry_After=300)), []

    def show(arriving):
        seen.append(arriving.waiting)
        chat.stop()

    chat.say("Hello")
    chat.take_step(show)
    assert seen[0] == "The server said HTTP 429: Too many tokens a minute. Trying again in 300 s."
    assert (len(server.requests), chat.halt.label) == (1, "Stopped.")


@pytest.mark.parametrize(
    "late", [failure(429, Retry_After=0), failure(400, "No temperature"), Stream(["[GetToday()]"])]
)
def test_after_stop_a_late_answer_leads_to_nothing(server, chat_with, late):
    chat = chat_with(calling="text")
    server.script = lambda request: (chat.stop(), late)[1]
    chat.say("Hello")
    step = threading.Thread(target=chat.take_step, args=(lambda arriving: None,))
    step.start()
    step.join(60)
    assert (len(server.requests), len(chat.steps), chat.halt.label) == (1, 1, "Stopped.")


def test_the_check_sends_a_result_and_says_what_it_changed(server):
    def script(request):
        asks = "tools" in request.body and request.body["messages"][-1]["role"] == "user"
        return completion(calls=[("GetWeather", {"city": "Oslo"})]) if asks else "It rains."

    def findings():
        return [f"{each.label} {each.text}" for each in check_server(Endpoint(server.url, "m"))]

    server.script = PROVIDERS["Gemini"].serving(script)
    assert findings()[-1].startswith("✓ It takes a tool's result.")
    assert SIGNATURE in str(server.requests[-1].body)
    server.script = PROVIDERS["Claude"].serving(script)
    assert findings()[-1].startswith("Adapted. The temperature is left out")
    server.script = lambda request: failure(400, "No results") if "celsius" in request.last else script(request)
    assert findings()[-1].startswith("✗ It does not take a tool's result. The server said HTTP 400: No results.")
    server.script = lambda request: failure(429, "Slow down", Retry_After=300)
    assert findings() == ["✗ The server does not answer. The server said HTTP 429: Slow down."]
