"""The world and the dialogues that every new database starts with."""

import json
from datetime import datetime

from apibank.datasets.catalogue import create_dataset
from apibank.datasets.dialogues import add_dialogues
from apibank.datasets.world_files import read_tables
from apibank.datasets.worlds import save_world
from apibank.db.database import Database
from apibank.paths import DATA
from apibank.records import Dialogue
from apibank.team.people import WORKBENCH

STARTER = "starter"

_FOLDER = DATA / STARTER


def add_starter(db: Database) -> None:
    settings = json.loads((_FOLDER / "world.json").read_bytes())
    tables = read_tables(_FOLDER / "tables")
    now = datetime.fromisoformat(settings["now"])
    save_world(db, STARTER, now=now, searcher=settings["searcher"], tables=tables, user=WORKBENCH)
    description = "A small benchmark that works offline. Model-written and unreviewed."
    create_dataset(db, STARTER, world=STARTER, description=description, user=WORKBENCH)
    lines = (_FOLDER / "dialogues.jsonl").read_bytes().splitlines()
    add_dialogues(db, STARTER, map(Dialogue.model_validate_json, lines), user=WORKBENCH)
