from collections import Counter

from apibank.audit import practice
from apibank.audit.audits import audit_names
from apibank.audit.rubric import DEFAULT_RUBRIC
from apibank.core.calls.call import is_well_formed
from apibank.core.records import SEARCHER

from support.auditing import USABLE, unusable


def test_forty_model_written_dialogues_hold_every_kind_of_fault_and_explain_it():
    exercises = practice.exercises()
    planted = Counter(reason for each in exercises for reason in each.answer.reasons)
    assert len({each.dialogue.opening for each in exercises}) == 40
    assert planted == {reason.key: 5 for reason in DEFAULT_RUBRIC.reasons}
    assert all(each.dialogue.model_written and each.answer.note for each in exercises)


def test_the_answers_about_syntax_and_level_are_right():
    for each in practice.exercises():
        calls = [call for _, call in each.dialogue.calls() if call.name != SEARCHER]
        assert ("malformed_call" in each.answer.reasons) != all(is_well_formed(call.text) for call in calls)
        assert ("wrong_level" in each.answer.reasons) == (each.dialogue.level == 3 and len(calls) < 2)


def test_practice_keeps_each_persons_first_answers_and_makes_no_audit(db):
    first, second, third = practice.exercises()[:3]
    practice.answer(db, first, USABLE, user="ana")
    practice.answer(db, second, unusable("request_unmet"), user="ana")
    practice.answer(db, second, second.answer, user="ana")
    attempt = practice.attempts(db, "ana")[1]
    assert (attempt.same_verdict, attempt.missed, attempt.needless) == (True, ["malformed_call"], ["request_unmet"])
    assert (practice.next_exercise(db, "ana"), practice.next_exercise(db, "ben")) == (third, first)
    assert audit_names(db) == []
    practice.start_again(db, user="ana")
    assert practice.next_exercise(db, "ana") == first
