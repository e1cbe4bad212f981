"""“This is also right” has one rule, whether a verifier's guess or a model's answer is accepted."""

import pytest

from apibank.core.errors import InputError
from apibank.core.records import Status
from apibank.judge.alternatives import can_be_right
from apibank.judge.cases import cases_of, task_of
from apibank.judge.judging import judge
from apibank.store.alternatives import accept_answer
from apibank.store.dialogues import create_dialogue

from support.building import dialogue

ONE, TWO, OTHER = "[Calculator(formula='1')]", "[Calculator(formula='2')]", "[Calculator(formula='1+1')]"


def first_case(gold, world):
    return next(cases_of(gold, world))


@pytest.mark.parametrize(
    ("lines", "answer", "case_of"),
    [
        ([TWO], OTHER, first_case),
        ([TWO], "[GetToday()]", first_case),
        ([ONE + TWO], ONE + OTHER, first_case),
        ([ONE, TWO], ONE + "[Calculator(formula='3')]", task_of),
    ],
)
def test_an_accepted_answer_passes_from_then_on(db, starter, lines, answer, case_of):
    gold = dialogue("User: Count.", *lines, world=starter)
    stored = create_dialogue(db, "starter", gold, status=Status.IMPORTED, user="ana")
    case = case_of(stored.dialogue, starter)
    assert can_be_right(case, answer, judge(case, answer))
    widened = accept_answer(db, stored, case, answer, user="ben").dialogue
    assert judge(case_of(widened, starter), answer).correct
    assert [len(call.alternatives) for _, call in widened.calls()][-1] == 1


@pytest.mark.parametrize(
    ("gold", "answer"),
    [
        (TWO, TWO),
        (TWO, "[Abacus()]"),
        (TWO, "[Calculator(formula='1/0')]"),
        (TWO, "[Wiki('a', 'b')]"),
        (ONE + TWO, OTHER + OTHER),
        (ONE + TWO, ONE + TWO + OTHER),
        (ONE + TWO, TWO + ONE),
    ],
)
def test_what_is_not_offered_is_refused_too(db, starter, gold, answer):
    stored = create_dialogue(db, "starter", dialogue(gold, world=starter), status=Status.IMPORTED, user="ana")
    case = first_case(stored.dialogue, starter)
    assert not can_be_right(case, answer, judge(case, answer))
    with pytest.raises(InputError):
        accept_answer(db, stored, case, answer, user="ben")


def test_an_agents_answer_is_not_offered_if_two_of_its_calls_differ(starter):
    task = task_of(dialogue("User: Count.", ONE, TWO, world=starter), starter)
    answer = "[Calculator(formula='3')] [Calculator(formula='4')]"
    assert not can_be_right(task, answer, judge(task, answer))
