"""A database as format version 1 wrote it. Every later release must open it and find the work in it."""

import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from apibank.annotate import approvals
from apibank.annotate.batches import list_batches
from apibank.annotate.pads import load_pad
from apibank.annotate.queue import corrections_waiting
from apibank.audit import decisions
from apibank.audit.audits import get_audit
from apibank.audit.rating import claim_next
from apibank.core.records import Status
from apibank.store.comments import open_comments
from apibank.store.dialogues import iterate_dialogues
from apibank.store.migrations import open_database
from apibank.store.people import Role, role_of
from apibank.store.versions import SCHEMA
from apibank.workspace import open_workspace

from support.drafting import add
from support.storage import is_sound, read

LEAD, WRITER, VERIFIER = (f"Test data {number}" for number in (1, 2, 3))
TEXT = "Test data: 天气 🌦"


@pytest.fixture
def old(tmp_path):
    with closing(sqlite3.connect(tmp_path / "annotations.db")) as connection:
        connection.executescript(Path(__file__).with_name("version-1.sql").read_text(encoding="utf-8"))
    return tmp_path / "annotations.db"


def statements(path):
    defined = read(path, "SELECT sql FROM sqlite_master WHERE sql IS NOT NULL AND name NOT LIKE '%sqlite%'")
    return {" ".join(re.sub("--.*", "", each).split()) for each in defined}


def test_version_1_of_the_schema_has_not_changed(old, tmp_path):
    shutil.copytree(SCHEMA / "v1", tmp_path / "schema" / "v1")
    new = open_database(tmp_path / "new.db", schema=tmp_path / "schema")
    assert statements(new.path) == statements(old), "schema/v1 differs from version-1.sql. Make changes in schema/v2."


def test_gold_keeps_its_history_and_can_be_worked_on(old):
    db = open_workspace(old)
    by_status = {each.status: each for each in iterate_dialogues(db, "test-data", tuple(Status))}
    assert [(each.person, each.note) for each in approvals.approvals_of(db, by_status[Status.APPROVED].key)] == [
        (VERIFIER, TEXT)
    ]
    returned = by_status[Status.CHANGES_REQUESTED]
    assert [each.text for each in open_comments(db, returned.key)] == [TEXT]
    assert load_pad(db, returned.key, WRITER) == {"text": TEXT}
    assert [(batch.name, batch.plan.instructions) for batch in list_batches(db)] == [("Test data", TEXT)]
    assert corrections_waiting(db) == 1
    assert add(db, returned, "Thanks.", user=WRITER).dialogue.turns[1].calls[0].result.output == 42
    assert is_sound(old)


def test_an_audit_and_the_team_go_on_where_they_stopped(old):
    db = open_workspace(old)
    assert [role_of(db, name) for name in (LEAD, WRITER, "Nobody")] == [Role.LEAD, Role.ANNOTATOR, None]
    current = get_audit(db, "test-data")
    assert [tally.usable for tally in decisions.tallies(db, current)] == [False, None, False, None]
    assert claim_next(db, current, LEAD).number == 4


def test_commands_read_its_datasets_runs_and_reports(old, cli):
    assert cli("export", "test-data", "--status", "all", "--output", "all.jsonl", "--json").json["dialogues"] == 7
    assert cli("audit", "report", "test-data", "--json").json["rated"] == 2
    compared = cli("compare", LEAD, WRITER, "--dataset", "test-data", "--json").json
    assert (compared["first"]["correct"], compared["first"]["scored"]) == (0, 3)
