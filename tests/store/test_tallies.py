"""Stored sums against the same figures worked out directly, after every kind of change."""

import random
import subprocess
import sys
import threading
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import fmean
from types import SimpleNamespace

import pytest

from apibank.core.progress import CancelledError
from apibank.core.records import GOLD_STATUSES, Status
from apibank.core.statistics import clustered_interval, paired_interval
from apibank.formats.files import InputFile
from apibank.formats.registry import read_dialogues
from apibank.judge.cases import case_turns, cases_of, never_offered, saw_other_turns
from apibank.judge.verdicts import ErrorType, Protocol
from apibank.runs.benchmark import Benchmark
from apibank.runs.comparison import cases_caveat, compare_runs
from apibank.runs.own_scores import score_of
from apibank.runs.runner import first_request, prepare_run, run_requests
from apibank.store import dialogues
from apibank.store.case_reviews import review_case
from apibank.store.datasets import create_dataset
from apibank.store.derived import verdicts
from apibank.store.derived.listing import find_cases
from apibank.store.derived.scores import judging_job, judging_name, score_run
from apibank.store.derived.selection import Selection
from apibank.store.exchange.importing import import_dialogues
from apibank.store.jobs import dismiss
from apibank.store.run_settings import RunSettings
from apibank.store.runs import Prediction, add_predictions, create_run, delete_run, get_run
from apibank.store.worlds import set_embedding_model

from support.building import dialogue
from support.failures_data import add_many, add_run, add_sums_and_runs, calculate
from support.workload import chat_rows

TEXTS = [calculate("1+1"), calculate("1+1"), calculate("2+2"), "[GetToday()]", "No idea."]


class Team:
    """Does at random all that can change a score."""

    def __init__(self, db, world, seed):
        self.db, self.world, self.chance, self.count = db, world, random.Random(seed), 0
        create_dataset(db, "sums", world="starter", user="ana")
        self.runs = [self.new_run(), self.new_run()]
        for step in [self.write] * 5 + [self.answer] * 14:
            step()

    def new_run(self):
        self.count += 1
        return create_run(self.db, "sums", f"run {self.count}", model=None, prompts=None, settings={}, user="ana")

    def made_up(self, name):
        pick = self.chance.choice
        calls = [pick([*TEXTS[:4], "[Calculator(sum='1')]"]) for _ in range(pick([1, 2, 3]))]
        lines = [pick(["User: 1+1?"] * 3 + ["User: 2+2?"]), *calls, "AI: Done."]
        return dialogue(*lines, id=name, level=pick([1, 1, 3]))

    def some_dialogue(self):
        return self.chance.choice(list(dialogues.iterate_dialogues(self.db, "sums", list(Status))))

    def write(self):
        self.count += 1
        dialogues.add_dialogues(self.db, "sums", [self.made_up(f"d{self.count}")], user="ana")

    def edit(self):
        stored = self.some_dialogue()
        dialogues.revise(self.db, stored, self.made_up(stored.dialogue.id), user="ana", note="")

    def change_status(self):
        dialogues.set_status(self.db, self.some_dialogue(), self.chance.choice([*GOLD_STATUSES, Status.DRAFT]))

    def review(self):
        stored = self.some_dialogue()
        case = self.chance.choice(list(cases_of(stored.dialogue, self.world)))
        review_case(self.db, stored.key, case, unanswerable=self.chance.random() < 0.7, user="ana")

    def answer(self):
        stored, pick = self.some_dialogue(), self.chance.choice
        turns = [turn for turn in stored.dialogue.turns if turn.role == "api" and self.chance.random() < 0.8]
        rows = [Prediction(stored.key, stored.revision, turn.id, pick(TEXTS), repeat=pick([0, 0, 1])) for turn in turns]
        add_predictions(self.db, pick(self.runs), rows)

    def delete_answers(self):
        place = (self.chance.choice(self.runs).key, self.some_dialogue().key)
        self.db.execute("DELETE FROM predictions WHERE run = ? AND dialogue = ?", *place)

    def replace_run(self):
        delete_run(self.db, self.runs.pop(), user="ana")
        self.runs.append(self.new_run())
        self.answer()

    def act(self):
        usual = [self.edit, self.change_status, self.review, self.answer, self.answer]
        self.chance.choice([*usual, *usual, self.write, self.delete_answers, self.replace_run])()


def still_counts(benchmark, case, shown, text):
    if saw_other_turns(shown, case.dialogue, case.turn.id, all_tools=False):
        return False
    return benchmark.judge(case.id, text).correct or not never_offered(shown, case, all_tools=False)


def judged_directly(db, run, statuses):
    """The scored cases with their errors, and how all cases stand. It reads nothing derived."""
    benchmark, errors, standings = Benchmark(db, "sums", statuses), {}, []
    for case in benchmark.cases:
        stored = dialogues.get_dialogue(db, "sums", case.dialogue.id)
        sql = "SELECT revision, text FROM predictions WHERE run = ? AND dialogue = ? AND turn_id = ?"
        answers = db.rows(sql, run.key, stored.key, case.turn.id)
        texts = [text for at, text in answers if still_counts(benchmark, case, dialogues.load_revision(db, at), text)]
        standing = "set_aside" if case.set_aside else "scored" if texts else "stale" if answers else "missing"
        standings.append((case.level, standing, bool(answers)))
        if standing == "scored":
            errors[case.id] = [benchmark.judge(case.id, text).error for text in texts]
    touched = {level for level, _, answered in standings if answered}
    return errors, Counter(standing for level, standing, _ in standings if level in touched)


def share(errors, wanted=None):
    return {case: fmean(error == wanted for error in each) for case, each in errors.items()}


def by_dialogue(values):
    grouped = defaultdict(list)
    for case, value in values.items():
        grouped[case.partition("#")[0]].append(value)
    return [(sum(each), len(each)) for each in grouped.values()]


def check(db, run, score, statuses):
    errors, standings = judged_directly(db, run, statuses)
    summary = score.to_json()
    assert +Counter({key: summary[key] for key in ("scored", "set_aside", "missing", "stale")}) == standings
    assert score.errors() == Counter(error for each in errors.values() for error in each if error)
    for wanted, rate in ((None, score.rate), (ErrorType.NO_CALL, score.error_rates()[ErrorType.NO_CALL])):
        assert rate.correct == pytest.approx(sum(share(errors, wanted).values()))
        assert rate.interval == (
            pytest.approx(clustered_interval(by_dialogue(share(errors, wanted)))) if errors else None
        )
    return share(errors)


@pytest.mark.parametrize("seed", range(2))
def test_scores_lists_and_paired_tests_equal_the_direct_computation_after_any_change(db, starter, seed):
    team = Team(db, starter, seed)
    for step in range(25):
        team.act()
        team.act()
        scores = [score_run(db, run) for run in team.runs]
        one, other = (check(db, score.run, score, GOLD_STATUSES) for score in scores)
        cases = find_cases(db, Selection("sums", tuple(team.runs[:1])))
        assert [case.id for case in cases.page(0, len(cases))] == [case for case in one if one[case] < 1]
        if leads := {case: one[case] - other[case] for case in one if case in other}:
            test = compare_runs(db, *scores)
            assert test.interval == pytest.approx(paired_interval(by_dialogue(leads)))
            assert (test.first.scored, test.only_first) == (len(leads), sum(lead > 0 for lead in leads.values()))
        if step % 5 == 0:
            check(db, team.runs[0], score_run(db, team.runs[0], statuses=[Status.DRAFT]), [Status.DRAFT])
            score_run(db, team.runs[0], Protocol.PAPER)
    kept = [score_run(db, team.runs[0], protocol) for protocol in Protocol]
    db.execute("DELETE FROM tallies")
    assert kept == [score_run(db, team.runs[0], protocol) for protocol in Protocol]


@pytest.fixture
def judge(monkeypatch):
    """Notes each case that is judged. The next to be judged first waits for `judge.meanwhile`, in another thread."""
    spy = SimpleNamespace(cases=[], meanwhile=None)

    def judge_by(protocol, case, text):
        spy.cases.append(case.id)
        if work := spy.meanwhile:
            spy.meanwhile = None
            with ThreadPoolExecutor() as other:
                other.submit(work).result()
        return real(protocol, case, text)

    def judge_if_exact(dialogue, world, turn_index, text):
        if verdict := real_if_exact(dialogue, world, turn_index, text):
            spy.cases.extend(case for case, index in case_turns(dialogue).items() if index == turn_index)
        return verdict

    real, real_if_exact = verdicts.judge_by, verdicts.judge_if_exact
    monkeypatch.setattr(verdicts, "judge_if_exact", judge_if_exact)
    monkeypatch.setattr(verdicts, "judge_by", judge_by)
    return spy


@pytest.mark.parametrize("meanwhile", ["edit", "edit and score elsewhere", "new world", "delete the run"])
def test_what_happens_between_judging_and_storing_leaves_nothing_stale(db, judge, meanwhile):
    run, _ = add_sums_and_runs(db)

    def interrupt():
        if meanwhile == "delete the run":
            delete_run(db, run, user="ana")
        elif meanwhile == "new world":
            set_embedding_model(db, "starter", "another", "ana")
        else:
            stored = dialogues.get_dialogue(db, "sums", "agreed")
            corrected = dialogue("User: Combine 4 and 5.", calculate("4*5"), id="agreed")
            dialogues.revise(db, stored, corrected, user="ben", note="")
        if meanwhile == "edit and score elsewhere":
            command = ["compare", "first", "second", "--dataset", "sums", "--db", db.path]
            subprocess.run([sys.executable, "-m", "apibank", *command], check=True, capture_output=True)

    judge.meanwhile = interrupt
    score = score_run(db, run)
    assert score.rate.correct == {"new world": 2, "delete the run": 0}.get(meanwhile, 3)
    check(db, run, score, GOLD_STATUSES)


def test_judging_that_was_stopped_goes_on_where_it_was(db, judge):
    [run] = add_many(db, runs=1)

    def cancel_halfway(stage, done, total):
        if done:
            raise CancelledError

    with pytest.raises(CancelledError):
        score_run(db, run, progress=cancel_halfway)
    assert 0 < len(judge.cases) < 450
    assert (score_run(db, run).rate.correct, len(judge.cases)) == (300, 450)


def test_visitors_share_one_job_and_each_answer_is_judged_once(db, judge):
    runs, arrived = add_many(db), threading.Barrier(4)
    judge.meanwhile = arrived.wait  # The job cannot end before everyone has joined it.

    def visit(name):
        job = judging_job(db, runs, [Protocol.EXECUTION], GOLD_STATUSES, user=name)
        arrived.wait()
        return job, [score_run(db, run).rate.correct for run in runs]  # As a command beside the job would.

    with ThreadPoolExecutor(3) as sessions:
        jobs, scores = zip(*sessions.map(visit, ["ana", "ben", "cy"]), strict=True)
    assert jobs[0] is jobs[1] is jobs[2]
    jobs[0].finished.wait()
    assert (scores, jobs[0].error) == (([300, 300],) * 3, None)
    assert Counter(judge.cases) == {f"{n}#0": 2 for n in range(450)}


def test_one_edited_dialogue_needs_no_job_and_a_review_no_judging(db, starter, judge):
    runs = add_many(db)
    assert [score_run(db, run).rate.correct for run in runs] == [300, 300]
    judge.cases.clear()
    edited, reviewed = (dialogues.get_dialogue(db, "sums", name) for name in ("0", "1"))
    dialogues.revise(db, edited, dialogue("User: 0+1?", calculate("0+2"), id="0"), user="ben", note="")
    review_case(db, reviewed.key, next(cases_of(reviewed.dialogue, starter)), unanswerable=True, user="ben")
    assert judging_job(db, runs, [Protocol.EXECUTION], GOLD_STATUSES, user="ana") is None
    assert [(score.rate.correct, score.rate.scored) for score in (score_run(db, run) for run in runs)] == [
        (300, 449)
    ] * 2
    assert judge.cases == ["0#0", "0#0"]


def test_dialogues_that_are_imported_later_reach_the_tally(db):
    create_dataset(db, "chats", world=None, user="ana")
    run = create_run(db, "chats", "run", model=None, prompts=None, settings={}, user="ana")
    for size in (2, 5):
        import_dialogues(db, read_dialogues([InputFile("a.jsonl", chat_rows(size).encode())]), "chats", user="ana")
        score_run(db, run)
        assert db.value("SELECT count(*) FROM tallied_dialogues") == size


def test_a_job_that_fails_says_why_until_someone_tries_again(db, judge):
    runs = add_many(db, runs=1)
    start = partial(judging_job, db, runs, [Protocol.EXECUTION], GOLD_STATUSES, user="ana")
    judge.meanwhile = partial(get_run, db, "sums", "absent")
    (failed := start()).finished.wait()
    assert (start() is failed, "absent" in failed.error) == (True, True)
    dismiss(db, judging_name("sums"))
    start().finished.wait()
    assert start() is None


def test_equally_many_but_different_cases_are_told_apart(db):
    add_sums_and_runs(db)
    runs = [add_run(db, case, [{"case": f"{case}#0", "pred": ""}]) for case in ("split", "agreed")]
    assert "different cases" in cases_caveat([score_run(db, run) for run in runs])


@pytest.mark.parametrize("options", [{}, {"replies": True, "repeats": 2, "level": 1}, {"sample": 9, "replies": True}])
def test_what_a_run_lacks_is_counted_as_the_runner_would(db, options):
    settings = RunSettings(model="m", base_url="http://127.0.0.1:1/v1", **options)
    run = prepare_run(db, "starter", None, settings, user="ana")
    requests = run_requests(db, run, settings)
    assert first_request(db, run, settings) == requests[0]
    answers = [Prediction(each.dialogue, each.revision, each.turn_id, "", each.kind, each.repeat) for each in requests]
    add_predictions(db, run, answers[:7])
    assert score_of(db, run).answers_left(repeats=settings.repeats, replies=settings.replies) == (
        len(requests) - 7,
        len(requests),
    )
    stored = dialogues.load_dialogue(db, requests[0].dialogue)
    first, *rest = stored.dialogue.turns
    dialogues.revise(db, stored, stored.dialogue.replace(turns=(first.replace(text="?"), *rest)), user="ana", note="")
    left = sum(not request.answered for request in run_requests(db, run, settings))
    assert (
        score_of(db, run).answers_left(repeats=settings.repeats, replies=settings.replies)[0]
        == left
        > len(requests) - 7
    )
