import json
import sqlite3
from contextlib import closing

import pytest
from release.released import write_database

from apibank.agent.answers import Completion, ToolCall, Usage
from apibank.store.agent_tasks import played_dialogue
from apibank.store.completions import Log, Logged
from apibank.store.runs import delete_run, get_run
from apibank.workspace import open_workspace

ODD = 'A NUL \0, a "quote", \\ and 😀'


@pytest.fixture
def released(tmp_path):
    return write_database(tmp_path, "http://127.0.0.1:1/v1")


def on_version_1(path, sql, *values):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(sql, values).fetchall()


def test_a_job_that_starts_again_asks_only_for_the_rest(db):
    first = Completion(ODD, (ToolCall("f", '{"a":'),), Usage(3, 4), cut_short=True, estimated=True)
    second = Completion("Two", (), Usage(1, 1), cut_short=False)
    Log(db, "job").resume("item")("one", lambda: first)
    next_step = Log(db, "job").resume("item")
    assert [next_step("two", lambda: second) for _ in range(2)] == [Logged("one", first), Logged("two", second)]
    assert (Log(db, "job").usage(), Log(db, "other").is_empty()) == (Usage(4, 5), True)


def test_every_answer_of_version_1_comes_through(released):
    on_version_1(released, "UPDATE generator_answers SET text = ?, estimated = 1, cut_short = 1 WHERE step = 1", ODD)
    on_version_1(released, "UPDATE blend_sentences SET sentence = ? WHERE rowid = 1", ODD)
    steps, answers, sentences = (
        on_version_1(released, f"SELECT * FROM {table}")
        for table in ("agent_steps", "generator_answers", "blend_sentences")
    )
    db = open_workspace(released)
    for run, revision, repeat, step, saved in steps:
        text, calls, usage, cut_short = json.loads(saved).values()
        completion = Completion(text, tuple(ToolCall(**each) for each in calls), Usage(**usage), cut_short)
        assert Log.of_run(db, run).steps(f"{revision} {repeat}")[step].completion == completion
    for generation, attempt, step, stage, *tokens, estimated, cut_short, text in answers:
        logged = Logged(stage, Completion(text, (), Usage(*tokens), cut_short, estimated))
        assert Log(db, f"generation {generation}").steps(str(attempt))[step] == logged
    assert [(key, Log(db, "blend").steps(key)[0].completion.text) for key, _ in sentences] == sentences
    assert db.value("SELECT count(*) FROM completions") == len(steps) + len(answers) + len(sentences)


def test_a_task_that_version_1_ended_at_a_cut_off_call_shows_as_it_was_played(released):
    cut_off = "API-Request: [Calculator(formula='6*"
    on_version_1(released, "UPDATE agent_steps SET completion = replace(completion, 'Test data: 50.', ?)", cut_off)
    [(task,)] = on_version_1(
        released, "SELECT d.id FROM dialogues d JOIN agent_steps s USING (revision) WHERE step = 3"
    )
    db = open_workspace(released)
    played = played_dialogue(db, get_run(db, "test-tasks", "agent"), task)
    assert [turn.role for turn in played.turns] == ["user", "api", "api", "api", "assistant"]
    assert played.turns[-1].text == cut_off


def test_deleting_a_run_deletes_its_completions_and_no_others(released):
    db = open_workspace(released)
    runs = [get_run(db, "test-tasks", name) for name in ("agent", "native-agent")]
    delete_run(db, runs[0], user="Test data 1")
    assert [Log.of_run(db, run.key).is_empty() for run in runs] == [True, False]
