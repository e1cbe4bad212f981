"""What Home offers each person."""

import subprocess
import sys
import time

import pytest

from apibank.annotate import workflow
from apibank.annotate.batches import claim_brief, create_batch, make_plan, update_batch
from apibank.audit import rating, rulings
from apibank.audit.audits import Design, create_audit, freeze
from apibank.audit.rubric import Judgement
from apibank.audit.sealing import note_reading
from apibank.core.records import Status
from apibank.runs.importing import match_predictions, store_run
from apibank.runs.runner import prepare_run
from apibank.store import accounts
from apibank.store.causes import set_cause
from apibank.store.datasets import create_dataset, set_archived
from apibank.store.derived.listing import find_cases
from apibank.store.derived.selection import Selection
from apibank.store.dialogues import create_dialogue
from apibank.store.jobs import start_job
from apibank.store.people import WORKBENCH, Role, join
from apibank.store.queue import claim_next
from apibank.store.run_settings import RunSettings
from apibank.ui.home.tasks import is_newcomer, latest_results, tasks_for, team_steps
from apibank.ui.runs.starting import job_name

from support.building import dialogue
from support.drafting import add
from support.failures_data import prediction_file
from support.needs import ROOT

ROLES = {"Lea": Role.LEAD, "Ann": Role.ANNOTATOR, "Bob": Role.ANNOTATOR, "Vi": Role.VIEWER}
USABLE, UNUSABLE = Judgement(usable=True), Judgement(usable=False, reasons=("other",), note="No.")


@pytest.fixture
def team(db):
    for name, role in ROLES.items():
        accounts.invite(db, name, role, user=WORKBENCH)
    create_dataset(db, "ours", world="starter", user=WORKBENCH)
    return db


def offered(db, user):
    """By the words on its button. Looking writes nothing."""
    written = db.connection.total_changes
    tasks, _, _ = tasks_for(db, user), latest_results(db), is_newcomer(db, user)
    assert db.connection.total_changes == written
    return {task.action: task for task in tasks}


def submit(db, stored, user):
    stored = add(db, stored, "What is 41+1?", "[Calculator(formula='41+1')]", "It is 42.", user=user)
    return workflow.submit(db, stored, "", user=user)


def test_the_examples_are_nobodys_work_or_result(team):
    assert [(offered(team, name), is_newcomer(team, name)) for name in ROLES] == [({}, True)] * 4
    assert latest_results(team) == []


def test_a_lead_is_led_to_invite_people_and_then_to_plan_a_batch(db):
    def steps(user):
        return [step.action for step in team_steps(db, user)]

    accounts.invite(db, "Lea", Role.LEAD, user=WORKBENCH)
    assert steps("Lea") == ["Invite people"]
    accounts.invite(db, "Ann", Role.ANNOTATOR, user="Lea")
    assert (steps("Lea"), steps("Ann")) == (["Plan a batch"], [])
    create_dataset(db, "ours", world="starter", user="Lea")
    create_batch(db, "March", "ours", make_plan(target=1), user="Lea")
    assert steps("Lea") == []


def test_a_dialogue_is_always_with_whoever_can_move_it_on(team):
    batch = create_batch(team, "March", "ours", make_plan(target=1, writers=("Ann",)), user="Lea")
    assert offered(team, "Bob") == {}
    draft = offered(team, "Ann")["Take a task"].begin()
    [task] = offered(team, "Ann").values()
    assert (task.action, task.where) == ("Continue writing", {"dialogue": str(draft.key)})
    assert "Your task from March" in task.title
    assert not is_newcomer(team, "Ann")

    submitted = submit(team, draft, "Ann")
    assert [list(offered(team, name)) for name in ROLES] == [["Verify"], [], ["Verify"], []]
    claim_next(team, "Bob")
    assert [list(offered(team, name)) for name in ROLES] == [[], [], ["Verify"], []]

    returned = workflow.request_changes(team, submitted, "Say it in words.", user="Bob")
    workflow.start_dialogue(team, "ours", level=1, user="Ann")
    first, _ = offered(team, "Ann").values()
    assert (first.action, first.where, first.detail) == ("Fix it", task.where, "Bob: “Say it in words.”")
    assert not is_newcomer(team, "Bob")

    workflow.approve(team, workflow.submit(team, returned, "", user="Ann"), "", user="Bob")
    assert offered(team, "Lea")["Open its plan"].where["scope"] == "Batch: March"
    assert offered(team, "Bob") == {}
    update_batch(team, "March", batch.plan, closed=True, user="Lea")
    assert [task.where for task in offered(team, "Lea").values()] == [{"new": "ours"}]
    prepare_run(team, "ours", "big", RunSettings(model="big", base_url="http://127.0.0.1:1/v1"), user="Lea")
    assert "Run a model" not in offered(team, "Lea")


def test_an_empty_draft_hides_no_other_work(team):
    create_batch(team, "March", "ours", make_plan(target=1), user="Lea")
    first = workflow.start_dialogue(team, "ours", level=1, user="Ann")
    assert list(offered(team, "Ann")) == ["Take a task", "Continue writing"]
    add(team, first, "What is 41+1?", user="Ann")
    workflow.start_dialogue(team, "ours", level=1, user="Ann")
    assert tasks_for(team, "Ann")[0].where == {"dialogue": str(first.key)}


def test_tools_from_the_command_line_lead_to_a_first_dialogue(team, cli):
    assert cli("worlds", "add", "orders", "--tools", str(ROOT / "examples/tools/tools.json")).status == 0
    assert offered(team, "Ann") == {}
    assert offered(team, "Lea")["Write a dialogue"].begin().dataset == "my-gold-orders"
    assert list(offered(team, "Lea")) == ["Continue writing"]


def test_own_work_is_offered_only_to_someone_who_works_alone(db):
    create_dataset(db, "ours", world="starter", user=join(db, "Ann"))
    create_batch(db, "March", "ours", make_plan(target=1), user="Ann")
    own = submit(db, claim_brief(db, "March", user="Ann"), "Ann")
    assert offered(db, "Ann")["Verify it yourself"].where == {"dialogue": str(own.key)}
    join(db, "Bob")
    assert offered(db, "Ann") == {}


def test_an_audit_goes_from_its_pilot_to_its_report(team):
    def rate(user, judgement):
        rating.rate(team, audit, rating.claim_next(team, audit, user), judgement, user=user)

    audit = create_audit(team, "May", Design(dataset="starter", size=1, seed=1, pilot=1), user="Lea")
    assert list(offered(team, "Lea")) == list(offered(team, "Ann")) == ["Rate"]
    rate("Ann", USABLE)
    assert list(offered(team, "Lea")) == ["End the pilot", "Rate"]
    audit = freeze(team, audit, user="Lea")
    rate("Ann", USABLE)
    rate("Bob", UNUSABLE)
    assert (offered(team, "Ann"), is_newcomer(team, "Ann"), latest_results(team)) == ({}, False, [])
    assert offered(team, "Lea")["Decide"].where == {"audit": "May", "step": "Adjudicate"}
    rulings.adjudicate(team, audit, rulings.referred(team, audit)[0].item, USABLE, user="Lea")
    assert [offered(team, "Lea")["Read the report"]] == latest_results(team)
    note_reading(team, audit, "Lea")
    assert offered(team, "Lea") == {}


def test_failures_wait_for_a_lead_once_they_are_judged_and_until_they_have_a_cause(team, starter):
    made = dialogue("User: What is 1+1?", "[Calculator(formula='1+1')]", id="sum", world=starter)
    create_dialogue(team, "ours", made, status=Status.IMPORTED, user="Lea")
    matched = match_predictions(team, "ours", [prediction_file("run", [{"case": "sum#0", "pred": "Two."}])])
    run = store_run(team, matched, "small", model="small", user="Lea")
    [case] = find_cases(team, Selection("ours", (run,))).page(0, 9)
    assert [each.detail for each in latest_results(team)] == ["small: 0.0% of 1 case"]
    assert offered(team, "Lea")["Settle them"].title == "1 failure of small to settle"
    assert offered(team, "Ann") == {}
    set_cause(team, run, case, "Skipped a step", user="Ann")
    assert offered(team, "Lea") == {}

    create_dialogue(team, "ours", made.replace(id="more"), status=Status.IMPORTED, user="Lea")
    assert offered(team, "Lea") == {}
    assert [each.detail for each in latest_results(team)] == ["small: not scored yet"]


def test_a_run_is_offered_for_resuming_unless_it_is_running_or_its_dataset_is_archived(team):
    run = prepare_run(team, "shop", "big", RunSettings(model="big", base_url="http://127.0.0.1:1/v1"), user="Lea")
    assert offered(team, "Lea")["Resume it"].where == {"run": str(run.key)}
    job = start_job(team, job_name(run), sleep_until_stopped, user="Lea")
    assert offered(team, "Lea") == {}
    job.cancelled.set()
    job.finished.wait()
    assert list(offered(team, "Lea")) == ["Resume it"]
    set_archived(team, "shop", True, user="Lea")
    assert offered(team, "Lea") == {}


def sleep_until_stopped(progress):
    while True:
        progress("Waiting", 0, 0)
        time.sleep(0.01)


def test_candidates_lead_to_their_own_queue_unless_someone_else_has_them_open(team, starter):
    made = dialogue("User: What is 1+1?", "[Calculator(formula='1+1')]", id="sum", world=starter)
    create_dialogue(team, "ours", made, status=Status.CANDIDATE, user="Lea")
    assert offered(team, "Lea")["Review the candidates"].where == {"queue": "ours"}
    claim_next(team, "Lea", "ours")
    assert (list(offered(team, "Lea")), offered(team, "Ann")) == (["Review the candidates"], {})


def test_home_loads_no_library_for_tables_charts_or_statistics():
    code = """import sys, streamlit
before = set(sys.modules)
import apibank.ui.home.starts
print(*{name.partition(".")[0] for name in sys.modules.keys() - before})"""
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "apibank" in loaded
    assert {"pandas", "plotly", "scipy"}.isdisjoint(loaded)
