"""The world, the dialogues and the real runs that every new database starts with."""

import json
from datetime import datetime

from apibank.core.paths import DATA
from apibank.core.records import Dialogue
from apibank.judge.cases import case_turns
from apibank.store.database import Database
from apibank.store.datasets import create_dataset
from apibank.store.dialogues import add_dialogues, iterate_dialogues
from apibank.store.people import WORKBENCH
from apibank.store.runs import Prediction, add_predictions, create_run, replace_prediction
from apibank.store.worlds import read_tables, save_world

STARTER = "starter"

_FOLDER = DATA / STARTER
FOLDER = DATA / STARTER / "runs"


def add_starter(db: Database) -> None:
    settings = json.loads((_FOLDER / "world.json").read_bytes())
    tables = read_tables(_FOLDER / "tables")
    now = datetime.fromisoformat(settings["now"])
    save_world(db, STARTER, now=now, searcher=settings["searcher"], tables=tables, user=WORKBENCH)
    description = "A small benchmark that works offline. Model-written and unreviewed."
    create_dataset(db, STARTER, world=STARTER, description=description, user=WORKBENCH)
    lines = (_FOLDER / "dialogues.jsonl").read_bytes().splitlines()
    add_dialogues(db, STARTER, map(Dialogue.model_validate_json, lines), user=WORKBENCH)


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
        answers = [Prediction(*cases[row["case"]], row["pred"], **{key: row[key] for key in tokens}) for row in rows]
        add_predictions(db, run, answers)
        for answer, row in zip(answers, rows, strict=True):
            if row.get("cut_short"):
                replace_prediction(db, run, answer, cut_short=True)
