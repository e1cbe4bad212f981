import pytest

from apibank.core.calls.call import format_call
from apibank.judge.cases import task_of
from apibank.judge.judging import judge
from apibank.store.agent_tasks import MAX_STEPS, played_dialogue
from apibank.store.dialogues import iterate_dialogues
from apibank.store.runs import get_run
from apibank.store.worlds import load_world

from support.building import dialogue
from support.model_server import failure

LOGIN = "GetUserToken(username='jonasl', password='fika4ever')"
TOKEN = "token='w6t2vmbmurwxjw424g'"
ALARM = f"AddAlarm({TOKEN}, time='2026-04-01 07:00:00')"
REMINDER = f"AddReminder({TOKEN}, content='Pay the water bill', time='2026-04-01 09:00:00')"
SUM = "Calculator(formula='2+3')"


@pytest.mark.parametrize("options", [(), ("--native",), ("--shots", 1)])
def test_an_agent_that_follows_the_gold_completes_every_task(run, db, few, options):
    summary = run("--agent", "--name", "a", *options).json
    assert (summary["correct"], summary["scored"], summary["missing"]) == (3, 3, 0)
    played = played_dialogue(db, get_run(db, "few", "a"), few[-1].id)
    assert [call.result for _, call in played.calls()] == [call.result for _, call in few[-1].calls()]
    assert played.turns[-1].text == few[-1].turns[-1].text


def test_an_agent_that_only_claims_success_fails(run, server):
    server.script = lambda request: "All done!"
    assert run("--agent").json["errors"] == {"no_call": 3}


def test_an_agent_sees_its_own_errors_and_cannot_go_on_for_ever(run, server):
    server.script = lambda request: "[Guess(x=1)]->made up\n[Other(x=2)]"
    assert run("--agent", "--limit", 1).json["accuracy"] == 0
    assert len(server.requests) == MAX_STEPS
    assert '[Guess(x=1)]->{"error": "The planning toolkit has no API' in server.requests[1].last
    assert "Other" not in server.requests[1].last


def test_an_interrupted_task_resumes_at_the_step_that_was_lost(run, server, oracle, few):
    server.script = lambda request: failure(500) if oracle.place(request)[1] == 2 else oracle(request)
    assert "No request was answered" in run("--agent", "--retries", 0).stderr
    server.script = oracle
    steps = sum(len(list(each.calls())) + 1 for each in few if each.level == 3)
    summary = run("--agent").json
    assert (summary["correct"], summary["prompt_tokens"], len(server.requests)) == (3, 100 * steps, steps + 3)


@pytest.mark.parametrize(
    ("calls", "error", "reason"),
    [
        ([SUM, LOGIN, REMINDER, ALARM], None, "gold's state"),
        (
            [LOGIN, "GetToday()", "Nope()", ALARM, REMINDER.replace("Pay the", "pay"), SUM.replace("2+3", "3+2")],
            None,
            "",
        ),
        (
            [
                LOGIN,
                SUM,
                ALARM.replace("07:", "08:"),
                ALARM,
                REMINDER,
                ALARM.replace("Add", "Delete").replace("07:", "08:"),
            ],
            None,
            "",
        ),
        ([LOGIN, ALARM, REMINDER], "no_call", "never fetched [Calculator"),
        ([LOGIN, SUM, REMINDER], "no_call", "alarms lacks the effect of [AddAlarm"),
        ([LOGIN, SUM, REMINDER, ALARM.replace("07:", "08:")], "wrong_value", "time: expected 07:00, got 08:00"),
        ([LOGIN, SUM, ALARM, REMINDER.replace("water ", "")], "wrong_value", "content: expected"),
        ([LOGIN, SUM, REMINDER, ALARM.replace("w6t", "abc")], "api_error", "last try failed"),
        ([LOGIN, SUM, REMINDER, ALARM, ALARM.replace("07:", "08:")], "wrong_api", "08:00:00"),
        ([LOGIN, SUM, REMINDER, ALARM, ALARM.replace("Add", "Delete")], "wrong_api", "after [DeleteAlarm"),
    ],
)
def test_a_task_is_judged_by_its_final_state_and_its_facts_not_by_its_route(starter, calls, error, reason):
    gold = dialogue("User: Please.", LOGIN, "GetToday()", ALARM, REMINDER, SUM, world=starter, level=3)
    verdict = judge(task_of(gold, starter), "\n".join(f"[{call}]" for call in calls))
    assert verdict.error == error
    assert reason in verdict.reason


@pytest.mark.parametrize("dataset", ["starter", "official"])
def test_every_gold_task_passes_and_fails_without_its_last_call(official_template, dataset):
    world = load_world(official_template, dataset)
    for stored in iterate_dialogues(official_template, dataset):
        if stored.dialogue.level == 3:
            task = task_of(stored.dialogue, world)
            calls = list(map(format_call, task.calls))
            assert judge(task, "\n".join(calls)).correct, stored.dialogue.id
            assert not judge(task, "\n".join(calls[:-1])).correct, stored.dialogue.id
