import shutil
import sqlite3

import pytest

from apibank.store import people
from apibank.store.database import SCHEMA, StorageError
from apibank.store.migrations import open_database

from support.storage import NEXT_VERSION, dump, later_schema, read

SCRIPT = "ALTER TABLE people ADD COLUMN initial TEXT;\nUPDATE people SET initial = substr(name, 1, 1);\n"


def backups(folder):
    return list(folder.glob("*.backups/*"))


def test_a_migration_backs_up_first_and_runs_once(db, tmp_path):
    people.join(db, "Ana")
    before, schema = dump(db.path), later_schema(tmp_path, SCRIPT)
    for _ in range(2):
        assert open_database(db.path, schema=schema).column("SELECT initial FROM people") == ["A"]
    [backup] = backups(tmp_path)
    assert dump(backup) == before
    assert people.people(open_database(backup)) == ["Ana"]
    with pytest.raises(StorageError, match=f"format version {NEXT_VERSION}"):
        open_database(db.path)


def test_a_new_database_takes_every_version_and_needs_no_backup(tmp_path):
    new = open_database(tmp_path / "new.db", schema=later_schema(tmp_path, SCRIPT))
    assert (new.value("PRAGMA user_version"), new.column("SELECT initial FROM people")) == (NEXT_VERSION, [])
    assert not backups(tmp_path)


def test_a_migration_that_fails_halfway_changes_nothing(db, tmp_path):
    before = dump(db.path)
    with pytest.raises(sqlite3.OperationalError, match="absent"):
        open_database(db.path, schema=later_schema(tmp_path, f"{SCRIPT}DROP TABLE absent;\n"))
    assert (dump(db.path), read(db.path, "PRAGMA user_version")) == (before, [NEXT_VERSION - 1])


def test_nothing_is_migrated_if_the_backup_cannot_be_written(db, tmp_path):
    before = dump(db.path)
    (tmp_path / "annotations.db.backups").touch()
    with pytest.raises(StorageError, match="cannot be written"):
        open_database(db.path, schema=later_schema(tmp_path, SCRIPT))
    assert dump(db.path) == before


def test_a_database_gains_the_files_of_its_own_version_that_it_lacks(tmp_path):
    earlier = shutil.copytree(SCHEMA, tmp_path / "earlier")
    for path in (earlier / "v2").glob("*.sql"):
        if path.stem not in ("1_search", "3_completions", "4_derived"):
            path.unlink()
    old = open_database(tmp_path / "old.db", schema=earlier)
    assert old.column("SELECT name FROM _sqlite_migrations ORDER BY name") == ["v1", "v2"]
    people.join(old, "Ana")
    for _ in range(2):
        upgraded = open_database(old.path)
    assert people.people(upgraded) == ["Ana"]
    assert len(backups(tmp_path)) == 1
    tables = "SELECT sql FROM sqlite_master ORDER BY name"
    assert upgraded.column(tables) == open_database(tmp_path / "new.db").column(tables)
