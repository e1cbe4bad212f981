"""Scores by kind of decision, pass^k, and reply cases in Failures."""

import csv
import io
from itertools import combinations
from statistics import fmean

import pytest

from apibank.failures.cards import Shown, answer_card, gold_card
from apibank.failures.case_view import view_case
from apibank.failures.exporting import export_cases
from apibank.judge.decisions import Decision
from apibank.store.case_reviews import review_case
from apibank.store.causes import count_causes
from apibank.store.derived.listing import find_case, find_cases
from apibank.store.derived.selection import Selection
from apibank.store.runs import get_run

from support.deciding import RIGHT, ROWS, write_answers, write_rows

EAGER = {"sum#r0": "[Calculator(formula='1')]", "sum#0": "Which formula do you mean?"}


@pytest.fixture
def score(cli, db, tmp_path):
    assert cli("import", write_rows(tmp_path / "in.jsonl", ROWS), "--dataset", "own", "--world", "starter").status == 0

    def command(*repeats, options=("--json",)):
        return cli("score", write_answers(tmp_path / "p.jsonl", *repeats), "--dataset", "own", *options)

    return command


def test_a_score_is_split_by_decision_with_plain_denominators(score):
    summary = score(EAGER).json
    counts = {kind: (each["correct"], each["scored"]) for kind, each in summary["decisions"].items()}
    assert counts == {"call": (0, 1), "parallel": (1, 1), "ask": (0, 1), "decline": (1, 1), "answer": (1, 1)}
    assert [summary["needless_calls"][key] for key in ("count", "of")] == [1, 3]
    assert [summary["needless_questions"][key] for key in ("count", "of", "rate")] == [1, 4, 0.25]
    assert summary["pass_k"] is None
    text = score(EAGER, options=()).stdout
    assert "Parallel calls: 100.0% (1 of 1;" in text
    assert "Needless calls: 33.3% (1 of the 3 cases where no call is right)" in text


def test_pass_k_is_the_share_of_all_choices_of_k_repeats_that_pass(score):
    repeats = [{}, EAGER, {"sum#r0": "", "moon#r0": ""}, {}]
    expected = {
        str(k): fmean(
            all(case not in wrong for wrong in chosen) for case in RIGHT for chosen in combinations(repeats, k)
        )
        for k in (1, 2, 3, 4)
    }
    summary = score(*repeats).json
    assert summary["pass_k"] == pytest.approx(expected)
    assert summary["needless_calls"]["count"] == 0.25
    assert "pass^1 80.0%, pass^2 63.3%, pass^3 50.0%, pass^4 40.0%" in score(*repeats, options=()).stdout


def test_a_failed_reply_is_found_shown_exported_and_set_aside(score, db):
    score(EAGER | {"moon#r0": ""})
    run = get_run(db, "own", "p")
    asking = Selection("own", (run,), decision=Decision.ASK)
    assert [(case.id, case.expected) for case in find_cases(db, asking).page(0, 9)] == [("sum#r0", "Ask")]
    assert sum(count.by_run.total() for count in count_causes(db, asking)) == 1

    [row] = csv.DictReader(io.StringIO(export_cases(db, asking, "csv").decode("utf-8-sig")))
    assert (row["gold"], row["decision"]) == ("Ask for formula: Which formula shall I work out?", "ask")
    view = view_case(db, find_case(db, "own", "sum#r0"), [run])
    assert all(words in gold_card(view) for words in ("Ask for formula", "Which formula shall I work out?"))
    assert "Needless call" in answer_card(view, Shown("p", view.answers[0].judged))

    review_case(db, view.stored.key, view.case, unanswerable=True, user="ana")
    summary = score(EAGER | {"moon#r0": ""}).json
    assert (summary["set_aside"], summary["needless_calls"]["of"], "ask" in summary["decisions"]) == (1, 2, False)
