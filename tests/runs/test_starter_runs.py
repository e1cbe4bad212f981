import hashlib
import json

from apibank.runs.runner import prepare_run
from apibank.runs.usage import outputs_jsonl, score_of
from apibank.store.prompts import choose_wording
from apibank.store.run_settings import settings_of
from apibank.store.runs import list_runs
from apibank.store.starter import FOLDER

RECORD = json.loads((FOLDER / "runs.json").read_bytes())


def test_the_shipped_runs_were_made_on_todays_dialogues_in_todays_words(db):
    """If this fails, run the commands in runs.json again, unless nothing that a model sees has changed."""
    assert RECORD["dialogues_sha256"] == hashlib.sha256((FOLDER.parent / "dialogues.jsonl").read_bytes()).hexdigest()
    for run in list_runs(db, "starter"):
        settings = settings_of(run)
        assert choose_wording(db, "starter", settings).identity(settings.shots) == run.prompts


def test_a_new_database_has_three_whole_runs_with_their_outputs_unedited(db):
    runs = list_runs(db, "starter")
    assert (len(runs), len({run.model for run in runs}), len({run.prompts for run in runs})) == (3, 2, 2)
    for run, made in zip(runs, RECORD["runs"], strict=True):
        score = score_of(db, run)
        assert score.rate.scored == score.cases == run.settings["planned"]
        assert outputs_jsonl(db, run) == (FOLDER / made["outputs"]).read_text(encoding="utf-8")


def test_running_a_shipped_model_again_does_not_meet_its_shipped_run(db):
    for run in list_runs(db, "starter"):
        assert prepare_run(db, "starter", None, settings_of(run), user="ana").key != run.key
