import pytest

from apibank.annotate import guessing, workflow
from apibank.core.records import Status, Turn
from apibank.store.dialogues import add_dialogues, get_dialogue

from support.building import dialogue
from support.drafting import call

SUMS = [call("Calculator(formula='1+1')"), call("Calculator(formula='2+2')")]


@pytest.fixture
def ending_in(db, imported):
    def store(*turns):
        request = dialogue("User: Help me with some sums.", id="guessed")
        add_dialogues(db, "theirs", [request.replace(turns=(*request.turns, *turns))], user="ana")
        return get_dialogue(db, "theirs", "guessed")

    return store


def matches(db, stored, text, reply=None):
    assert guessing.next_hidden(db, stored, "ben") == 1
    guessing.record_guess(db, stored, "t2", text, reply, user="ben")
    assert guessing.next_hidden(db, stored, "ben") is None
    return guessing.guesses(db, stored)[0].matched


@pytest.mark.parametrize(
    ("text", "reply", "matched"),
    [
        ("Order id, zip", "ask", True),
        ("order_id, address", "ask", True),
        ("order_id", "ask", False),
        ("order_id, zip, email", "ask", False),
        ("", "decline", False),
        ("[GetToday()]", None, False),
        ("", None, False),
    ],
)
def test_a_question_is_guessed_by_asking_for_its_parameters(db, ending_in, text, reply, matched):
    question = Turn(id="t2", role="assistant", text="Which?", expect="ask", asks_for=("order_id", "address.zip"))
    assert matches(db, ending_in(question), text, reply) is matched


@pytest.mark.parametrize(
    ("parallel", "calls", "matched"), [(True, SUMS[::-1], True), (True, SUMS[:1], False), (False, SUMS[::-1], False)]
)
def test_parallel_calls_are_guessed_in_either_order(db, ending_in, starter, parallel, calls, matched):
    turn = dialogue("User: Hi", guessing.as_one_answer(SUMS), world=starter).turns[1]
    assert matches(db, ending_in(turn.replace(parallel=parallel)), guessing.as_one_answer(calls)) is matched


def test_a_refusal_with_no_call_is_guessed_and_approved(db, ending_in):
    stored = ending_in(Turn(id="t2", role="assistant", text="Sorry, I cannot do that.", expect="decline"))
    assert matches(db, stored, "", "decline")
    assert workflow.approve(db, stored, user="ben").status is Status.APPROVED
