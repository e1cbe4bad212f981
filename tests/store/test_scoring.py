import json

import pytest

import apibank
from apibank.core.records import Turn
from apibank.judge.cases import cases_of
from apibank.runs.comparison import compare_runs, prompts_caveat
from apibank.store.case_reviews import review_case
from apibank.store.datasets import create_dataset
from apibank.store.derived.scores import score_run
from apibank.store.dialogues import add_dialogues, get_dialogue, revise
from apibank.store.runs import create_run, get_run, list_runs
from apibank.store.worlds import embedding_model, set_embedding_model

from support.building import dialogue

ONE, TWO, WRONG = (f"Calculator(formula='{formula}')" for formula in ("1+1", "37+48", "9+9"))


@pytest.fixture
def sums(db, starter):
    """Two level-1 dialogues with the cases a#0, a#1 and b#0, and one of level 3."""
    create_dataset(db, "sums", world="starter", user="ana")
    dialogues = [
        dialogue("User: 1+1 and 37+48?", ONE, TWO, "AI: They are 2 and 85.", id="a", world=starter),
        dialogue("User: Add my usual numbers.", TWO, "AI: It is 85.", id="b", world=starter),
        dialogue("User: 1+1, then 37+48.", ONE, TWO, "AI: 2, 85.", id="plan-0", level=3, world=starter),
    ]
    add_dialogues(db, "sums", dialogues, user="ana")


@pytest.fixture
def score(sums, cli, tmp_path):
    def of(rows, *options):
        rows = [{"case": case, "pred": text} for case, text in rows.items()] if isinstance(rows, dict) else rows
        (tmp_path / "model.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return cli("score", "model.jsonl", "--dataset", "sums", "--json", *options).json

    return of


def rescored(db):
    return score_run(db, get_run(db, "sums", "model")).to_json()


def correct_gold(db, starter, dialogue_id, *lines):
    stored = get_dialogue(db, "sums", dialogue_id)
    revise(db, stored, dialogue(*lines, id=dialogue_id, world=starter), user="ben", note="")


def test_every_row_and_case_is_accounted_for(score):
    rows = [{"case": "a#0", "pred": ONE}, {"case": "a#0", "pred": WRONG}, {"case": "a#1", "pred": None}]
    result = score([*rows, {"case": "a#7", "pred": ONE}, {"case": "nobody#0", "pred": ONE}])
    counts = {key: result[key] for key in ("correct", "scored", "missing", "unmatched", "duplicates", "errors")}
    assert counts == {
        "correct": 1,
        "scored": 2,
        "missing": 1,
        "unmatched": 2,
        "duplicates": 1,
        "errors": {"no_call": 1},
    }
    assert (result["accuracy"], result["accuracy_over_all"]) == (1 / 2, 1 / 3)


def test_a_call_that_the_authors_count_twice_counts_once_unless_asked(score):
    rows = [{"file": "a.jsonl", "id": number, "pred": f"[{text}]"} for number, text in enumerate([ONE, WRONG, TWO])]
    assert [score(rows)[key] for key in ("correct", "scored", "duplicates")] == [2, 2, 0]
    assert [score(rows, "--protocol", "paper")[key] for key in ("correct", "scored")] == [2, 3]


def test_level_3_reports_calls_and_whole_dialogues(score):
    rows = [{"sample_id": 0, "api_id": number, "pred": text} for number, text in enumerate([ONE, WRONG])]
    result = score([*rows, {"case": "a#0", "pred": ONE}], "--level", "3")
    assert (result["accuracy"], result["whole_dialogues"]["accuracy"], result["missing"]) == (0.5, 0, 0)


def test_repeats_are_averaged_and_their_spread_given(score):
    result = score([{"case": "b#0", "pred": text, "repeat": number} for number, text in enumerate([TWO, WRONG])])
    assert (result["scored"], result["accuracy"], result["repeats"]["accuracies"]) == (1, 0.5, [1, 0])


def test_replies_are_scored_beside_calls(score):
    result = score([{"file": "b.jsonl", "id": 0, "pred": TWO}, {"file": "b.jsonl", "id": 1, "pred": "AI: It is 85."}])
    assert (result["scored"], result["replies"], result["rouge_l"]) == (1, 1, 1)
    assert score({"b#0": ""}, "--replies")["rouge_l"] == 0


def test_corrected_gold_is_scored_again_and_a_changed_context_is_stale(db, starter, score):
    assert score({"a#0": WRONG, "a#1": TWO})["correct"] == 1
    correct_gold(db, starter, "a", "User: 1+1 and 37+48?", WRONG, TWO, "AI: They are 18 and 85.")
    assert [rescored(db)[key] for key in ("correct", "scored", "stale", "missing")] == [1, 1, 1, 1]


@pytest.mark.parametrize(("answer", "standing"), [("GetToday()", "correct"), (TWO, "stale")])
def test_gold_corrected_to_another_api_passes_who_called_it_and_fails_nobody_who_never_saw_it(
    db, starter, score, answer, standing
):
    score({"b#0": answer})
    correct_gold(db, starter, "b", "User: Add my usual numbers.", "GetToday()", "AI: It is 85.")
    result = rescored(db)
    assert (result[standing], result["scored"] + result["stale"]) == (1, 1)


def test_correcting_a_later_call_to_another_api_leaves_earlier_answers_judged(db, starter, score):
    score({"a#0": WRONG, "a#1": "GetToday()"})
    correct_gold(db, starter, "a", "User: 1+1 and 37+48?", ONE, "GetToday()", "AI: They are 2 and 85.")
    assert [rescored(db)[key] for key in ("correct", "scored", "stale")] == [1, 2, 0]


@pytest.mark.parametrize("turn_id", ["t2", "t3", "new"])
@pytest.mark.parametrize(("answer", "correct"), [("Which numbers do you mean?", 1), (TWO, 0)])
def test_answers_to_a_call_are_judged_against_the_question_that_takes_its_place(db, score, turn_id, answer, correct):
    score({"b#0": answer})
    stored = get_dialogue(db, "sums", "b")
    question = Turn(id=turn_id, role="assistant", text="Which numbers?", expect="ask")
    revise(db, stored, stored.dialogue.replace(turns=(stored.dialogue.turns[0], question)), user="ana", note="")
    assert [rescored(db)[key] for key in ("correct", "scored", "stale")] == [correct, 1, 0]


def test_the_authors_ids_resolve_against_the_imported_revision(db, starter, score):
    correct_gold(db, starter, "b", "User: What is 37+48?", TWO, "AI: It is 85.")
    assert score([{"file": "b.jsonl", "id": 0, "pred": TWO}])["stale"] == 1
    assert score({"b#0": TWO})["correct"] == 1


def test_a_flagged_case_counts_until_a_reviewer_confirms_it(db, starter, score):
    assert [score({"a#0": ONE, "b#0": WRONG})[key] for key in ("accuracy", "awaiting_review")] == [0.5, 1]
    stored = get_dialogue(db, "sums", "b")
    review_case(db, stored.key, next(cases_of(stored.dialogue, starter)), unanswerable=True, user="ben")
    assert [rescored(db)[key] for key in ("accuracy", "accuracy_before_review", "set_aside")] == [1, 0.5, 1]
    assert [case.id for case in apibank.load_benchmark("sums", db=db.path).cases if case.set_aside] == ["b#0"]

    correct_gold(db, starter, "b", "User: Add my usual numbers.", WRONG, "AI: It is 18.")
    assert rescored(db)["set_aside"] == 0


def test_a_search_that_cannot_be_judged_here_is_not_held_against_the_model(official_db, cli, tmp_path):
    (tmp_path / "model.jsonl").write_text(json.dumps({"case": "plan-0#0", "pred": "ToolSearcher('look up meetings')"}))
    model = embedding_model(official_db, "official")
    set_embedding_model(official_db, "official", str(tmp_path / "gone"), "ana")
    without = cli("score", "model.jsonl", "--dataset", "official", "--json")
    assert (without.json["scored"], without.json["set_aside"], "not on this machine" in without.stderr) == (0, 1, True)
    set_embedding_model(official_db, "official", model, "ana")
    assert cli("score", "model.jsonl", "--dataset", "official", "--json").json["correct"] == 1


def test_the_same_file_is_one_run_and_another_never_replaces_it(db, score):
    for text in (ONE, ONE, WRONG):
        score({"a#0": text})
    assert [run.name for run in list_runs(db, "sums")] == ["model", "model (2)"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"case": "a#0", "pred": "x"}\n{"case": "a#1"}', "bad.jsonl, line 2: it has no `pred`"),
        ('{"case": "a#0", "pred": "x"}\n{"case": "a#1", "pred": \n', "bad.jsonl, line 2: this is not valid JSON"),
        ('[{"file": "a.jsonl", "id": "first", "pred": "x"}]', "bad.jsonl, row 1: id:"),
        ('{"pred": "x"}', "line 1: it needs `case`"),
        ('{"case": "z#0", "pred": "x"}', "Is that the right dataset?"),
        ("", "holds no predictions"),
    ],
)
def test_a_broken_file_names_the_row_and_stores_nothing(db, sums, cli, tmp_path, content, cause):
    (tmp_path / "bad.jsonl").write_text(content)
    refused = cli("score", "bad.jsonl", "--dataset", "sums")
    assert (refused.status, cause in refused.stderr, list_runs(db, "sums")) == (2, True, []), refused.stderr


def test_runs_are_compared_on_the_cases_that_they_share(db, score, cli):
    score({"a#0": ONE, "a#1": TWO, "b#0": TWO}, "--name", "good")
    score({"a#0": ONE, "a#1": WRONG}, "--name", "bad")
    test = compare_runs(db, *(score_run(db, run) for run in list_runs(db, "sums")))
    assert (test.first.scored, test.only_first, test.only_second, test.difference, test.p_value) == (2, 1, 0, 0.5, 1)
    printed = cli("compare", "good", "bad", "--dataset", "sums").stdout
    assert "do not show that either" in printed
    assert "prompts of good and bad are unknown" in printed


def test_a_comparison_says_when_the_prompts_differ(db, sums):
    runs = [
        create_run(db, "sums", name, model="m", prompts=name[0], settings={}, user="ana") for name in ("x1", "x2", "y")
    ]
    assert prompts_caveat(*runs[:2]) is None
    assert "different prompts" in prompts_caveat(*runs)
