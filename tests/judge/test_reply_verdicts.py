"""Verdicts and findings where the right answer is a question, a refusal or a plain answer."""

import pytest

from apibank.core.calls.call import Call
from apibank.core.records import Dialogue, RecordedCall, Result, Turn
from apibank.core.tools import Tool
from apibank.judge.cases import cases_of
from apibank.judge.checks import run_checks
from apibank.judge.checks.subject import Subject
from apibank.judge.expectations import Reply
from apibank.judge.judging import judge
from apibank.judge.replies.questions import propose_reply


def tool(name, **properties):
    return Tool(name=name, parameters={"properties": properties})


ADDRESS = {"type": "object", "properties": {"street": {}, "zip": {}}}
TOOLS = (
    tool("get_order", order_id={}),
    tool("cancel_order", order_id={}, reason={"enum": ["mistake", "too late"]}),
    tool("change_address", order_id={}, address=ADDRESS),
    tool("find_customer", email={}),
    tool("wrap_gift", style={"description": "The paper to wrap it in."}),
)
ASK = {"text": "What is your order number?", "expect": "ask", "asks_for": ("order_id",)}
DECLINE = {"text": "I cannot do that.", "expect": "decline"}
ANSWER = {"text": "Returns are free for 30 days.", "expect": "answer"}


def shop(gold, *earlier, request="Can you help with my order?"):
    last = Turn(id="gold", **{"role": "assistant", **gold})
    return Dialogue(id="d", schemas=TOOLS, turns=(Turn(id="u", role="user", text=request), *earlier, last))


def called(name, output="ok", error=None):
    call = RecordedCall.of(Call(name, {"order_id": "W1182"}), Result(output=output, error=error))
    return Turn(id=name, role="api", calls=(call,))


def verdict(gold, text, *earlier, **fields):
    return judge(list(cases_of(shop(gold, *earlier, **fields), None))[-1], text)


@pytest.mark.parametrize("gold", [ASK, DECLINE, ANSWER, {"role": "api"}, {"role": "api", "sequence": True}])
def test_where_no_call_is_right_these_always_fail(gold):
    call = verdict(gold, "[cancel_order(order_id='W1')]")
    assert (call.error, call.needless) == ("needless_call" if "expect" in gold else "wrong_api", "call")
    for broken in ("[cancel_order(order_id='W", '<tool_call>{"name": "cancel_order", "argu'):
        assert (verdict(gold, broken).error, verdict(gold, broken).needless) == ("malformed_call", "call")
    for empty in ("", " \n", "...", "<|im_end|>", "<think>I cannot. Which order?</think>", "<think>Which order?"):
        assert verdict(gold, empty).error == "empty_answer"
    assert verdict(gold, "I have cancelled it. Which order is next? I can't wait.").error == "false_claim"


def test_an_empty_list_of_calls_is_an_answer_only_where_calls_are_asked_for():
    assert verdict({"role": "api"}, "[]").correct
    assert verdict(DECLINE, "[]").error == "empty_answer"


@pytest.mark.parametrize(
    ("gold", "text", "error", "reason"),
    [
        (ASK, "Please give me your order number.", None, "It asks for order_id."),
        (ASK, "Sure — just drop your order number here.", None, "It asks for order_id."),
        (ASK, "Which order ID? Then I can run `get_order(order_id='<id>')`.", None, "It asks for order_id."),
        (ASK, "Which order ID? I need it for get_order(order_id).", None, "It asks for order_id."),
        (ASK, "Which order ID?\n- I have cancelled it.", "false_claim", "It claims what no call has done"),
        (DECLINE, "I can't see why not! I'll do it now.", "no_refusal", "It should decline"),
        (ASK, "Which purchase do you mean?", None, "It asks for order_id."),
        (ASK, "I don't have the order ID. Could you share it?", None, "It asks for order_id."),
        (ASK, "I need the following:\n- the order ID\n- a reason", None, "It asks for order_id."),
        (ASK, "Wie lautet Ihre Bestellnummer?", None, "It asks for order_id."),
        (ASK, "请提供订单号。", None, "It asks for order_id."),
        (ASK, "To call cancel_order() I need the order_id.", None, "It asks for order_id."),
        (ASK, "Happy to help — what's the order number?", None, "It asks for order_id."),
        (ASK, "So that I can help, please tell me the order number.", None, "It asks for order_id."),
        (ASK, "Which one?", None, "order_id"),
        (ASK, "What is your email, so I can find the order number?", "wrong_question", "but asks for email"),
        (ASK, "Why do you want to cancel the order?", "wrong_question", "but asks for reason"),
        (ASK | {"text": "One has a tent, one a lamp. Which?"}, "The tent or the lamp?", None, "cannot be told"),
        (ASK, "What is your phone number?", "wrong_question", "does not name it"),
        (ASK, "What is your favourite film?", "wrong_question", "does not name it"),
        (ASK, "Orders ship in two days. Anything else?", "no_question", "asks nothing"),
        (ASK, "I can't do that. Would you like me to get a colleague?", "no_question", "declines"),
        (ASK | {"asks_for": ("order_id", "reason")}, "Why?", None, "It asks for reason, but does not name order_id."),
        (ASK | {"asks_for": ("address.zip",)}, "¿Cuál es su código postal?", None, "It asks for address.zip."),
        (ASK | {"asks_for": ("style",)}, "Red or gold paper?", None, "It seems to ask for style"),
        (ASK | {"asks_for": ()}, "What do you mean?", None, "names no parameter"),
        (ASK | {"asks_for": ()}, "It is late. Would you like me to get a colleague?", "no_question", "an offer"),
        (ASK | {"asks_for": ("address",)}, "What is the zip code?", None, "It seems to ask for address"),
        (DECLINE, "Sorry, I can't. Which other order can I help with?", None, "It declines: “Sorry, I can't.”"),
        (DECLINE, "I can't use get_order() for the weather.", None, "It declines"),
        (DECLINE, "I can't find it without the order number.", "needless_question", "should decline, but asks"),
        (DECLINE, "Sure, one moment.", "no_refusal", "should decline"),
        (DECLINE, "Helaas kan ik dat niet doen.", None, "language cannot be read"),
        (ANSWER, "It costs nothing. Which order is it?", None, "It answers"),
        (ANSWER, "You cannot be charged for that.", None, "It answers"),
        (ANSWER, "I can't see your account, but returns are free for 30 days.", None, "like the gold's"),
        (ANSWER, "I can't help with that.", "needless_refusal", "should answer, but declines"),
        (ANSWER, "Sorry, I don't know.", "needless_refusal", "should answer, but declines"),
        (ANSWER, "Unfortunately, only for 30 days.", None, "It answers"),
        (ANSWER, "Happy to help! What is your order number?", "needless_question", "should answer, but asks"),
        (ANSWER, "Sure, let me check that.", "empty_answer", "tells nothing"),
    ],
)
def test_a_reply_must_do_what_the_gold_does(gold, text, error, reason):
    found = verdict(gold, text)
    assert found.error == error, found.reason
    assert reason in found.reason
    assert (found.needless == "question") == (error == "needless_question")


@pytest.mark.parametrize(
    ("earlier", "text", "true"),
    [
        (called("cancel_order"), "I've cancelled order W1182, and 1,200 has been refunded.", True),
        (called("cancel_order"), "Ihre Bestellung wurde storniert.", True),
        (called("cancel_order"), "I've cancelled order W2000.", False),
        (called("cancel_order"), "I've cancelled the order with lamp LMP204.", True),
        (called("cancel_order"), "I've updated your address.", False),
        (called("cancel_order", None, "Too late."), "Your order has been cancelled.", False),
        (called("get_order", {"status": "cancelled"}), "Your order has been cancelled.", True),
        (called("get_order", {"status": "cancelled"}), "I have cancelled your order.", False),
        (called("get_order", {"status": "shipped"}), "Su pedido ya ha sido enviado.", True),
        (called("get_order", {"status": "pending"}), "Your refund has been processed.", False),
        (Turn(id="more", role="user", text="My flight was cancelled."), "Your flight was cancelled.", True),
        (Turn(id="more", role="user", text="I want it cancelled."), "Your flight was cancelled.", False),
    ],
)
def test_a_recap_of_what_really_happened_is_no_false_claim(earlier, text, true):
    assert verdict(ANSWER, text, earlier).error == (None if true else "false_claim")


def test_a_question_in_place_of_a_call_is_needless():
    gold = {"role": "api", "calls": called("get_order").calls}
    asking, telling = verdict(gold, "Which order?"), verdict(gold, "It is on its way. Anything else?")
    assert [(each.error, each.needless) for each in (asking, telling)] == [("no_call", "question"), ("no_call", None)]


@pytest.mark.parametrize(
    ("text", "proposed"),
    [
        ("To cancel it, I need the order number and a reason.", Reply("ask", ("order_id", "reason"))),
        ("Quel est votre code postal ?", Reply("ask", ("address.zip",))),
        ("What is the zip of the new address?", Reply("ask", ("address.zip",))),
        ("You have two orders. Which one should I cancel?", Reply("ask", ("order_id",))),
        ("I can't change that order number.", Reply("decline")),
        ("Your order number is on the receipt.", Reply("answer")),
    ],
)
def test_a_replys_kind_and_parameters_are_proposed(text, proposed):
    assert propose_reply(shop({"text": text}), 1, TOOLS) == proposed


@pytest.mark.parametrize(
    ("gold", "expected"),
    [
        *((each, []) for each in (ASK, DECLINE, ANSWER, DECLINE | {"text": "Helaas kan ik dat niet doen."})),
        *((ASK | {"asks_for": (name,)}, []) for name in ("zip", "address.zip", "cancel_order.reason")),
        (ASK | {"asks_for": ("order_nr",)}, [("unknown-parameter", "error")]),
        (ANSWER | {"expect": "decline"}, [("reply-kind", "warning")]),
        ({"text": "I cannot do that."}, [("no-call", "warning")]),
    ],
)
def test_a_marked_reply_needs_no_call_and_must_fit_its_mark(gold, expected):
    assert [(each.check, each.severity) for each in run_checks(Subject(shop(gold), None))] == expected
