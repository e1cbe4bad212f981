import pytest

from apibank.core.calls.call import Call
from apibank.core.calls.final_answer import meant_calls
from apibank.core.calls.source_code import source_value

SIGN_IN, PAY, CANCEL = "sign_in(user='ana')", "pay(sum=5)", "cancel(order=7)"
KNOWN = {"sign_in", "pay", "cancel"}


def names(text):
    return " ".join(call.name for call in meant_calls(text, KNOWN, made=[Call("sign_in", {"user": "ana"})]))


@pytest.mark.parametrize(
    "text",
    [
        f"[{PAY}, {CANCEL}]",
        f"[{PAY}] [{CANCEL}]",
        f"API-Request: [{PAY}]\nAPI-Request: [{CANCEL}]",
        f"1. `{PAY}`\n2. `{CANCEL}`",
        f"I will run {PAY} and then {CANCEL}.",
        f"I will run {PAY}. While I am at it, {CANCEL} goes out too.",
        f"API-Request: [{PAY}]\nI will also send {CANCEL} for you.",
        f"First:\n{PAY}\nFinally:\n{CANCEL}",
        f"Final answer:\n{PAY}\n{CANCEL}",
        f"[{PAY}]\nWait, I also need to cancel:\n[{CANCEL}]",
        f"[{PAY}]\nHowever, the order has to go too:\n[{CANCEL}]",
        f"[{PAY}]\nNo problem. The order:\n[{CANCEL}]",
        f"[{PAY}]\nThen cancel the correct order:\n[{CANCEL}]",
        f"[{PAY}]\nAnd the final call:\n[{CANCEL}]",
        f"[{PAY}]\nTo refund by the same payment option:\n[{CANCEL}]",
        f"[{PAY}]\nJ'annule aussi [{CANCEL}] pour vous.",
        f"{PAY} → {CANCEL}",
        f"```python\n{PAY}\nresult = await {CANCEL}\n```",
        f"```python\n{PAY}\nprint({CANCEL})\n```",
        f"<tool_call>{PAY}</tool_call>\n<tool_call>\n```python\n{CANCEL}\n```\n</tool_call>",
        f"<tool_call>{PAY}</tool_call> Wait, there is more. <tool_call>{CANCEL}</tool_call>",
        '{"name": "pay", "arguments": {}}\n{"name": "cancel", "arguments": {}}\nActually, that is both.',
    ],
)
def test_all_the_calls_of_a_list_or_a_message_count(text):
    assert names(text) == "pay cancel"


@pytest.mark.parametrize(
    "text",
    [
        f"We already ran sign_in(user='someone'), so now {PAY} is due.",
        f"API-Request: [{SIGN_IN}]->{{'token': 'x'}}\nAPI-Request: [{PAY}]",
        f"Step 1:\n```\n{SIGN_IN}\n```\nResult: a token.\n\nStep 2:\n```\n{PAY}\n```",
        f"I could use {CANCEL}, but {PAY} is better.",
        f"Since it is not paid I call {PAY}.",
        f"It isn't paid yet, `{PAY}` will do.",
        f"[{CANCEL}]\nThat's the wrong tool. It should be {PAY}.",
        f"Wrong:\n[{CANCEL}]\nRight:\n[{PAY}]",
        f"[pay()]\nWait, it also needs the sum:\n[{PAY}]",
        f"The tool is:\n```\npay(sum)\n```\nFilled in:\n```\n{PAY}\n```",
        f"I will use:\n`pay(sum: int)`\n\nHere it is:\n[{PAY}]",
        f"pay(5)\nWith names:\n[{PAY}]",
        f'```python\n{PAY}\n```\n```json\n{{"name": "pay", "arguments": {{"sum": 5}}}}\n```',
        f"[{PAY}]\nLet me know if you also want {CANCEL}.",
        f"[{PAY}]->{{'api_name': 'pay', 'input': {{'sum': 5}}, 'output': 'ok'}}\n[{CANCEL}]",
        f"Rather than {CANCEL}, I run {PAY}.",
        f"[{CANCEL}]\nWait, that is not what they want.\n[{PAY}]",
        f"A first try:\n{CANCEL}\n\n### Final Answer\n{PAY}",
        f"For example:\n{CANCEL}\nHere we need:\n{PAY}",
        f"[pay(sum='<sum>')]\nThe sum is five. Therefore:\n[{PAY}]",
        f"[{PAY}]\nThat pays. After it, {CANCEL} may be needed.",
        f"[{PAY}]\nTo say it again:\n[{PAY}]",
        f"API-Request: [{PAY}]->success\nAPI-Request: [{CANCEL}]",
        f"[{PAY}]\nUser: Thanks. Cancel it.\nAI: [{CANCEL}]",
        "Action: pay\nAction Input: sum=5\nObservation: paid\nAction: cancel\nAction Input: order=7",
        f"[{PAY}]\nAPI Response: paid\nFinal Answer: [{CANCEL}]",
        f"<tool_call>{PAY}</tool_call><tool_response>ok</tool_response><tool_call>{CANCEL}</tool_call>",
        f"Not this:\n{CANCEL}\n<tool_call>{PAY}</tool_call>",
    ],
)
def test_a_recap_a_draft_and_what_follows_an_invented_result_do_not_count(text):
    assert names(text) == "pay"


@pytest.mark.parametrize(
    "text",
    [
        f"I can't run {CANCEL} for someone else.",
        f"I could call {CANCEL}, but which order do you mean?",
        f"[{CANCEL}]\nWait, that's wrong. Which order do you mean?",
        f"I already called {SIGN_IN}. Which sum?",
    ],
)
def test_a_call_that_a_sentence_turns_down_is_none(text):
    assert names(text) == ""


def test_a_call_may_repeat_an_earlier_one_or_stand_twice_in_a_list():
    assert (names(f"[{SIGN_IN}]"), names(f"[{PAY}, {PAY}]")) == ("sign_in", "pay pay")


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("7L", 7),
        ("2.5f", 2.5),
        ("false", False),
        ('"a, b"', "a, b"),
        ("new int[]{4, 5}", [4, 5]),
        ('new ArrayList<>(Arrays.asList("a", 2))', ["a", 2]),
        ('new ArrayList<String>() {{ add("a"); }}', ["a"]),
        ('new HashMap<String, Object>() {{ put("a", 1); put("b", "c"); }}', {"a": 1, "b": "c"}),
        ("{depth: 2, tags: ['x']}", {"depth": 2, "tags": ["x"]}),
        ("new Widget()", "new Widget()"),
    ],
)
def test_java_and_javascript_literals_are_read(source, value):
    assert source_value(source) == value
