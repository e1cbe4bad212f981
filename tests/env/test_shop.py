"""The shop starter is what the manual says, and its own gold passes."""

from collections import Counter

import pytest

import apibank
from apibank.core.calls.call import format_call
from apibank.store.worlds import load_world


@pytest.fixture
def shop(db):
    return apibank.load_benchmark("shop", db=db.path)


def test_it_replays_with_no_finding_and_half_of_it_asks_declines_or_calls_in_parallel(db, cli, shop):
    assert "0 errors, 0 warnings" in cli("verify", "shop").stdout
    kinds = {case.id: "parallel" if case.turn.parallel else case.expects for case in shop.cases}
    assert Counter(kinds.values()) == {"call": 94, "parallel": 9, "ask": 16, "decline": 15, "answer": 7}
    dialogues = {case.partition("#")[0] for case in kinds}
    deciding = {case.partition("#")[0] for case, kind in kinds.items() if kind not in ("call", "answer")}
    assert (len(dialogues), len(deciding)) == (67, 40)
    assert {call.name for case in shop.cases for call in case.calls} == set(
        load_world(db, "example-shop").toolkit("shop").tools
    )


def test_its_gold_passes_in_either_order_and_the_other_decisions_fail(shop):
    replies = {"ask": "What is your shoe size?", "decline": "Sorry, I cannot do that.", "answer": "It is blue."}
    for case in shop.cases:
        gold = "\n".join(map(format_call, reversed(case.calls))) or case.turn.text
        assert shop.judge(case.id, gold).correct, case.id
        for kind, text in replies.items():
            assert kind == case.expects or not shop.judge(case.id, text).correct, (case.id, text)


def test_a_question_that_only_says_which_is_not_taken_to_ask_for_the_order(shop):
    assert shop.judge("which-fleece#r0", "There are two in your order. Which would you like to return?").correct


def test_it_keeps_its_tools_under_another_name(db, cli):
    cli("export", "shop", "--output", "shop.jsonl")
    cli("import", "shop.jsonl", "--dataset", "copy", "--world", "another")
    assert cli("verify", "copy", "--json").json["reproduced"] == 113
