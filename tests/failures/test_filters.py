import pytest

from apibank.core.records import Status
from apibank.failures.case_view import view_case
from apibank.formats.files import read_paths
from apibank.judge.verdicts import ErrorType, Protocol
from apibank.runs.comparison import api_rates, cases_caveat, compare_runs, notation_caveat
from apibank.runs.importing import match_predictions, store_run
from apibank.runs.own_scores import scores_at_hand
from apibank.store import dialogues
from apibank.store.case_reviews import review_case
from apibank.store.derived.listing import agreement, find_case, find_cases, gold_apis, stored_answer
from apibank.store.derived.scores import score_run
from apibank.store.derived.selection import Selection, Show
from apibank.store.runs import Prediction, add_predictions

from support.failures_data import add_many, add_run, add_sums_and_runs, calculate, found, prediction_rows
from support.needs import shared


@pytest.fixture
def runs(db):
    return add_sums_and_runs(db)


@pytest.mark.parametrize(
    ("show", "expected"),
    [
        (Show.ANY_FAILS, ["split", "both-wrong", "agreed", "secret", "skipped"]),
        (Show.ALL_FAIL, ["both-wrong", "agreed", "secret"]),
        (Show.DISAGREE, ["split"]),
        (Show.ONLY_PAPER_FAILS, ["both-right"]),
        (Show.ONLY_PAPER_PASSES, []),
        (Show.SUSPECTS, ["agreed"]),
        (Show.FLAGGED, ["secret"]),
        (Show.SET_ASIDE, ["broken"]),
        (Show.EVERYTHING, ["both-right", "split", "both-wrong", "agreed", "broken", "secret", "skipped"]),
    ],
)
def test_each_view_finds_its_cases(db, runs, show, expected):
    assert found(db, runs, show) == expected


def test_filters_narrow_by_level_api_and_error_type(db, runs):
    assert found(db, runs, level=2) == ["both-wrong"]
    assert found(db, runs, api="GetUserToken") == ["secret"]
    assert found(db, runs, error=ErrorType.NO_CALL) == ["split", "secret"]
    assert found(db, runs, Show.EVERYTHING, error=ErrorType.WRONG_API) == ["both-wrong"]
    assert found(db, runs, Show.ALL_FAIL, error=ErrorType.NO_CALL, level=1) == ["secret"]
    assert gold_apis(db, runs) == ["Calculator", "GetUserToken"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [("COMBINE", ["agreed"]), ("éLODIE four", ["split"]), ("skipped#0", ["skipped"]), ("%", []), ("' OR 1 --", [])],
)
def test_search_reads_the_dialogue_the_answers_and_the_id_literally(db, runs, text, expected):
    assert found(db, runs, text=text) == expected


def test_one_run_fails_alone_and_never_disagrees(db, runs):
    assert found(db, runs[:1], Show.ALL_FAIL) == ["both-wrong", "agreed", "secret", "skipped"]
    assert found(db, runs[:1], Show.DISAGREE) == []


def test_a_case_outside_the_filters_opens_and_has_neighbours(db, runs):
    cases = find_cases(db, Selection("sums", runs, Show.ALL_FAIL))
    hidden = find_case(db, "sums", "broken#0")
    assert cases.index(hidden) is None
    assert (cases.before(hidden).id, cases.after(hidden).id) == ("agreed#0", "secret#0")
    assert (cases.before(cases[0]), cases.after(cases[2]), cases.index(cases[1])) == (None, None, 1)
    assert [case.id for case in cases.page(2, 50)] == ["secret#0"]
    assert find_case(db, "sums", "nowhere#0") is None


def test_a_review_moves_a_case_for_every_run_and_can_be_undone(db, runs):
    before = score_run(db, runs[0]).rate.scored
    view = view_case(db, find_case(db, "sums", "secret#0"), runs)
    review_case(db, view.stored.key, view.case, unanswerable=True, user="ben")
    assert found(db, runs, Show.SET_ASIDE) == ["broken", "secret"]
    assert "secret" not in found(db, runs) + found(db, runs, Show.FLAGGED)
    assert score_run(db, runs[0]).rate.scored == before - 1
    review_case(db, view.stored.key, view.case, unanswerable=False, user="ben")
    assert "secret" in found(db, runs)
    assert found(db, runs, Show.FLAGGED) == []
    assert score_run(db, runs[0]).rate.scored == before


def test_lists_follow_new_predictions_and_rejected_gold(db, runs):
    assert "skipped" not in found(db, runs, Show.ALL_FAIL)
    skipped = dialogues.get_dialogue(db, "sums", "skipped")
    add_predictions(db, runs[1], [Prediction(skipped.key, skipped.revision, "t2", "No idea.")])
    assert "skipped" in found(db, runs, Show.ALL_FAIL)
    dialogues.set_status(db, skipped, Status.REJECTED)
    assert "skipped" not in found(db, runs, Show.ALL_FAIL)


def test_an_answer_to_an_older_conversation_is_stale_and_no_failure(db, runs):
    assert "agreed" in found(db, runs)
    stored = dialogues.get_dialogue(db, "sums", "agreed")
    asked, call = stored.dialogue.turns
    clearer = stored.dialogue.replace(turns=(asked.replace(text="Add 4 and 5."), call))
    dialogues.revise(db, stored, clearer, user="ben", note="clearer")
    assert "agreed" not in found(db, runs) + found(db, runs, Show.SUSPECTS)
    answer = view_case(db, find_case(db, "sums", "agreed#0"), runs).answers[0]
    assert (answer.stored.outcome, answer.fails) == ("stale", False)


def test_a_run_fails_a_case_when_any_repeat_does_and_that_repeat_is_shown(db, runs):
    rows = [{"case": "split#0", "pred": calculate(each), "repeat": n} for n, each in enumerate(["2+2", "9", "2+2"])]
    run = add_run(db, "repeated", rows)
    assert found(db, [run]) == ["split"]
    answer = stored_answer(db, run, find_case(db, "sums", "split#0"))
    assert (answer.text, answer.failed_repeats, answer.repeats) == (calculate("9"), 1, 3)
    assert score_run(db, run).error_rates()[ErrorType.WRONG_VALUE].accuracy == pytest.approx(1 / 3)


def test_suspects_need_different_models_and_a_call_that_could_be_gold(db, runs):
    for name in ("zero-shot", "few-shot"):
        add_run(db, name, [{"case": "split#0", "pred": calculate("2*2")}], model="one model")
        add_run(db, f"{name} other", [{"case": "skipped#0", "pred": "[Abacus(formula='7+7')]"}])
    assert found(db, runs[:1], Show.SUSPECTS) == ["agreed"]
    assert agreement(db, find_case(db, "sums", "agreed#0")).runs == ["first", "second"]
    assert agreement(db, find_case(db, "sums", "broken#0")) is None


def test_breakdowns_add_up_to_the_score(db, runs):
    scores = [score_run(db, run) for run in runs]
    rates = api_rates(scores)
    assert {api: [(rate.correct, rate.scored) for rate in row] for api, row in rates.items()} == {
        "GetUserToken": [(0, 1), (0, 1)],
        "Calculator": [(2, 5), (1, 4)],
    }
    assert list(rates) == ["Calculator", "GetUserToken"]  # Six failures in nine weigh more than two in two.
    for score in scores:
        assert sum(rate.accuracy for rate in score.error_rates().values()) + score.rate.accuracy == pytest.approx(1)


def test_scores_that_do_not_compare_say_so(db, runs):
    twin = add_run(db, "twin", prediction_rows(0))
    first, second, same = (score_run(db, run) for run in (*runs, twin))
    assert "different cases" in cases_caveat([first, second])
    assert cases_caveat([first, same]) is None
    in_json = add_run(
        db, "json", [{"case": "split#0", "pred": {"name": "Calculator", "arguments": {"formula": "2+2"}}}]
    )
    assert "written otherwise" in notation_caveat(score_run(db, in_json, Protocol.PAPER))
    assert notation_caveat(score_run(db, twin, Protocol.PAPER)) is None


def test_the_failures_listed_are_those_that_the_score_counts(official_db):
    for path in shared("api-bank/predictions").iterdir():
        run = store_run(
            official_db, match_predictions(official_db, "official", read_paths([path])), path.stem, user="a"
        )
        score = score_run(official_db, run)
        cases = find_cases(official_db, Selection("official", (run,)))
        assert len(cases) == score.rate.scored - score.rate.correct
        assert all(view_case(official_db, case, [run]).answers[0].fails for case in cases.page(0, len(cases)))
        for error, count in score.errors().items():
            assert len(found(official_db, [run], error=error)) == count
        assert len(found(official_db, [run], Show.FLAGGED)) == score.to_json()["awaiting_review"] > 0
        assert len(found(official_db, [run], Show.SET_ASIDE)) == score.to_json()["set_aside"] > 0


def test_the_papers_paired_test_names_no_winner_if_its_parser_cannot_read_the_loser(db):
    [bracketed] = add_many(db, runs=1)
    rows = [{"case": f"{n}#0", "pred": {"name": "Calculator", "arguments": {"formula": f"{n}+1"}}} for n in range(450)]
    in_json = add_run(db, "json", rows)
    by_paper, by_us = (
        compare_runs(db, score_run(db, bracketed, protocol), score_run(db, in_json, protocol))
        for protocol in (Protocol.PAPER, Protocol.EXECUTION)
    )
    assert by_paper.conclusion.endswith("the paper's parser cannot read json.")
    assert "450 of json's 450 answers" in by_paper.caveat
    assert by_us.conclusion == "json is better than run 0 on these cases."
    assert "parser" not in by_us.caveat


def test_the_papers_evaluator_has_no_say_on_other_data(db, runs):
    view = view_case(db, find_cases(db, Selection("sums", runs, Show.ONLY_PAPER_FAILS))[0], runs)
    assert [answer.judged.by_paper for answer in view.answers] == [None, None]


def test_a_list_of_runs_has_the_scores_that_cost_no_long_wait(db):
    judged, waiting = add_many(db)
    score_run(db, judged)
    assert {key: score.rate.correct for key, score in scores_at_hand(db, [waiting, judged]).items()} == {
        judged.key: 300
    }
