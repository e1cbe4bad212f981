import hashlib
import json

import pytest

from apibank.core.paths import DATA
from apibank.runs.outputs import outputs_jsonl
from apibank.runs.own_scores import score_of
from apibank.runs.runner import prepare_run
from apibank.store.prompts import choose_wording
from apibank.store.run_settings import settings_of
from apibank.store.runs import list_runs
from apibank.store.starter import STARTERS

pytestmark = pytest.mark.parametrize("name", STARTERS)


def record(name):
    return json.loads((DATA / name / "runs" / "runs.json").read_bytes())


def test_the_shipped_runs_were_made_on_todays_dialogues_in_todays_words(db, name):
    """If this fails, run the commands in runs.json again, unless nothing that a model sees has changed."""
    assert (
        record(name)["dialogues_sha256"] == hashlib.sha256((DATA / name / "dialogues.jsonl").read_bytes()).hexdigest()
    )
    for run in list_runs(db, name):
        settings = settings_of(run)
        assert choose_wording(db, name, settings).identity(settings.shots) == run.prompts


def test_a_new_database_has_whole_runs_of_two_prompts_with_their_outputs_unedited(db, name):
    runs = list_runs(db, name)
    assert len({run.prompts for run in runs}) == 2
    for run, made in zip(runs, record(name)["runs"], strict=True):
        score = score_of(db, run)
        assert score.rate.scored == score.cases == run.settings["planned"]
        assert outputs_jsonl(db, run) == (DATA / name / "runs" / made["outputs"]).read_text(encoding="utf-8")


def test_running_a_shipped_model_again_does_not_meet_its_shipped_run(db, name):
    for run in list_runs(db, name):
        assert prepare_run(db, name, None, settings_of(run), user="ana").key != run.key
