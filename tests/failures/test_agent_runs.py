"""An agent's task is a case of its own, beside the cases of its calls."""

import pytest

from apibank.core.records import Status
from apibank.failures.cards import Shown, answer_card, gold_card
from apibank.failures.case_view import view_case
from apibank.failures.exporting import causes_report, export_cases
from apibank.formats.files import InputFile
from apibank.formats.sheets import read_sheet
from apibank.judge.verdicts import Protocol
from apibank.store.alternatives import accept_answer
from apibank.store.case_reviews import review_case
from apibank.store.causes import set_cause
from apibank.store.derived.listing import find_case, find_cases, stored_answer
from apibank.store.derived.scores import score_run
from apibank.store.derived.selection import Selection, Show
from apibank.store.dialogues import add_dialogues, get_dialogue, revise, set_status

from support.failures_data import add_agents, calculate


@pytest.fixture
def runs(db):
    runs = add_agents(db)
    listed(db, runs)
    return runs


def listed(db, runs, *show):
    cases = find_cases(db, Selection("tasks", tuple(runs), *show))
    return [case.id for case in cases.page(0, len(cases))]


def view(db, case_id, *runs):
    return view_case(db, find_case(db, "tasks", case_id), runs)


def counts(db, run, *keys):
    return [score_run(db, run).to_json()[key] for key in keys]


def test_a_task_and_its_first_call_are_different_cases(db, runs):
    calls, good, bad = runs
    assert listed(db, runs) == ["a#0", "b#task"]
    assert listed(db, [good, bad], Show.DISAGREE) == ["b#task"]
    assert listed(db, [calls, good], Show.DISAGREE) == []
    assert listed(db, [good], Show.EVERYTHING) == ["a#task", "b#task"]
    assert listed(db, [calls], Show.EVERYTHING) == ["a#0", "a#1", "b#0", "b#1", "single#0"]
    assert stored_answer(db, bad, find_case(db, "tasks", "b#0")) is None


@pytest.mark.parametrize(("case_id", "aside"), [("b#0", [[1], [0]]), ("b#task", [[0], [1]])])
def test_setting_one_aside_leaves_the_other_in(db, runs, case_id, aside):
    seen = view(db, case_id)
    review_case(db, seen.stored.key, seen.case, unanswerable=True, user="ben")
    assert [counts(db, run, "set_aside") for run in runs[::2]] == aside


def test_a_task_shows_all_its_gold_calls_and_what_the_agent_did(db, runs):
    seen = view(db, "b#task", runs[2])
    [answer] = seen.answers
    assert [(call.arguments, result.output) for call, result in answer.judged.played] == [
        ({"formula": "1+1"}, 2),
        ({"formula": "2+3"}, 5),
    ]
    assert all(words in gold_card(seen) for words in ("1+1", "2+2"))
    assert "It never fetched" in answer_card(seen, Shown("bad", answer.judged))


def test_a_task_is_tagged_and_exported(db, runs):
    set_cause(db, runs[2], find_case(db, "tasks", "b#task"), "Bad at sums", user="ana")
    selection = Selection("tasks", (runs[0], runs[2]), cause="Bad at sums")
    columns = ["case", "request", "gold", "run", "verdict", "cause"]
    rows = read_sheet(InputFile("cases.csv", export_cases(db, selection, "csv")), columns)
    about = ["b#task", "1+1, then 2+2.", f"{calculate('1+1')} {calculate('2+2')}"]
    assert [list(row.cells.values()) for row in rows] == [
        [*about, "calls", "Not asked", ""],
        [*about, "bad", "Wrong value", "Bad at sums"],
    ]
    assert "<h2>Bad at sums (1)</h2><h3>b#task</h3>" in causes_report(db, selection)


def test_an_agents_score_follows_the_gold(db, runs):
    bad, keys = runs[2], ("correct", "scored", "stale", "missing")
    seen = view(db, "b#task", bad)
    accept_answer(db, seen.stored, seen.case, seen.answers[0].stored.text, user="ben")
    assert counts(db, bad, *keys) == [2, 2, 0, 0]
    stored = get_dialogue(db, "tasks", "a")
    asked, *rest = stored.dialogue.turns
    stored = revise(db, stored, stored.dialogue.replace(turns=(asked.replace(text="?"), *rest)), user="ben", note="")
    add_dialogues(db, "tasks", [stored.dialogue.replace(id="new")], user="ana")
    assert counts(db, bad, *keys) == [1, 1, 1, 1]
    set_status(db, stored, Status.REJECTED)
    assert counts(db, bad, *keys, "missing_by_api") == [1, 1, 0, 1, {"whole task": 1}]


def test_agents_compare_with_each_other_and_with_nothing_else(db, runs, cli):
    test = cli("compare", "good", "bad", "--dataset", "tasks", "--json").json
    assert (test["first"]["scored"], test["difference"], test["only_first"]) == (2, 0.5, 1)
    refused = cli("compare", "good", "calls", "--dataset", "tasks")
    assert (refused.status, "Whole tasks were judged for good, and single calls for calls" in refused.stderr) == (
        2,
        True,
    )
    assert score_run(db, runs[1], Protocol.PAPER).unjudged() == {"The paper has no protocol for agents.": 2}
