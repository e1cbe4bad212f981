"""The real runs that every new database starts with, from data/starter/runs/."""

import json

from apibank.datasets.dialogues import iterate_dialogues
from apibank.datasets.starter import STARTER
from apibank.db.database import Database
from apibank.evaluation.cases import case_turns
from apibank.evaluation.runs import Prediction, add_predictions, create_run
from apibank.paths import DATA
from apibank.team.people import WORKBENCH

FOLDER = DATA / STARTER / "runs"


def add_starter_runs(db: Database) -> None:
    """They are judged when they are first read."""
    cases = {
        case: (stored.key, stored.revision, stored.dialogue.turns[index].id)
        for stored in iterate_dialogues(db, STARTER)
        for case, index in case_turns(stored.dialogue).items()
    }
    for made in json.loads((FOLDER / "runs.json").read_bytes())["runs"]:
        recorded = {key: made[key] for key in ("model", "prompts", "settings")}
        run = create_run(db, STARTER, made["name"], **recorded, user=WORKBENCH)
        rows = [json.loads(line) for line in (FOLDER / made["outputs"]).read_bytes().splitlines()]
        tokens = ("prompt_tokens", "completion_tokens")
        add_predictions(
            db, run, (Prediction(*cases[row["case"]], row["pred"], **{key: row[key] for key in tokens}) for row in rows)
        )
        for dialogue, _, turn_id in (cases[row["case"]] for row in rows if row.get("cut_short")):
            db.insert("run_problems", run=run.key, dialogue=dialogue, turn_id=turn_id, repeat=0)
