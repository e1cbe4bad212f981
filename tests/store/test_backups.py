import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from apibank.store.backups import back_up
from apibank.store.migrations import open_database
from apibank.store.people import join, people

from support.storage import dump, is_sound, read


def join_and_crash(path, name):
    """Leaves the name in the log, and not yet in the file itself."""
    imports = f"import os, sys; from {join.__module__} import join; from apibank.workspace import open_workspace"
    script = f"{imports}; db = open_workspace(sys.argv[1]); join(db, sys.argv[2]); os._exit(0)"
    subprocess.run([sys.executable, "-c", script, path, name], check=True)


def names(path):
    return read(path, "SELECT name FROM people ORDER BY name")


def test_a_backup_of_a_database_that_is_being_written_to_is_consistent(db, tmp_path):
    db.execute("CREATE TABLE ledger (amount, padding)")
    stop, saved = threading.Event(), []

    def keep_saving():
        while not stop.is_set():
            with db.write():
                for amount in (1, -1):
                    db.insert("ledger", amount=amount, padding="x" * 5000)
            saved.append(2)

    writer = threading.Thread(target=keep_saving)
    writer.start()
    try:
        copies = [(sum(saved), back_up(db.path)) for _ in range(6)]
    finally:
        stop.set()
        writer.join()
    assert sorted((tmp_path / "annotations.db.backups").iterdir()) == sorted(copy for _, copy in copies)
    for acknowledged, copy in copies:
        assert is_sound(copy)
        assert read(copy, "SELECT total(amount) FROM ledger") == [0]
        assert read(copy, "SELECT count(*) FROM ledger")[0] >= acknowledged


def test_restoring_brings_everything_back_and_keeps_what_it_replaced(db, cli, tmp_path):
    join(db, "Ana")
    backup, path = cli("backup", "--json").json["output"], tmp_path / "team.db"
    assert cli("restore", backup, "--db", path, "--json").json["kept"] is None
    join_and_crash(path, "Ben")
    kept = cli("restore", backup, "--db", path, "--json").json["kept"]
    assert dump(path) == dump(db.path)
    assert (names(path), names(kept)) == (["Ana"], ["Ana", "Ben"])
    assert open_database(path).value("PRAGMA journal_mode") == "wal"


@pytest.mark.parametrize("start", [0, 100], ids=["header", "schema"])
def test_a_damaged_database_can_be_restored_over(db, cli, tmp_path, start):
    backup, path = back_up(db.path), tmp_path / "team.db"
    damaged = backup.read_bytes()[:start] + b"\xff" * 9000 + backup.read_bytes()[start + 9000 :]
    path.write_bytes(damaged)
    assert cli("backup", "--db", path).status == 2
    kept = cli("restore", backup, "--db", path, "--json").json["kept"]
    assert dump(path) == dump(backup)
    assert (tmp_path / kept).read_bytes() == damaged


def test_a_database_that_is_in_use_is_not_restored_over(db, cli):
    backup = back_up(db.path)
    join(db, "Ana")
    assert "is in use. Stop the app" in cli("restore", backup).stderr
    assert people(db) == names(db.path) == ["Ana"]


def test_only_a_sound_backup_that_this_release_reads_is_restored(db, cli, tmp_path):
    whole = back_up(db.path).read_bytes()
    path = back_up(db.path, tmp_path / "team.db")
    (tmp_path / "cut.db").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "empty.db").touch()
    (tmp_path / "notes.db").write_text("Notes. " * 100)
    with closing(sqlite3.connect(back_up(db.path, tmp_path / "newer.db"))) as newer:
        newer.execute("PRAGMA user_version = 99")
    causes = {"cut": "damaged", "empty": "is empty", "notes": "not a database", "newer": "Upgrade"}
    for name, cause in {**causes, "team": "itself", "absent": "There is no"}.items():
        refused = cli("restore", f"{name}.db", "--db", path)
        assert (refused.status, cause in refused.stderr) == (2, True), refused.stderr
    assert path.read_bytes() == whole


def test_a_backup_makes_no_database_and_replaces_no_file(db, cli, tmp_path):
    assert "There is no database" in cli("backup", "--db", "mistyped.db").stderr
    assert not (tmp_path / "mistyped.db").exists()
    assert cli("backup", "--output", "nightly/monday.db").status == 0
    assert "never replaces" in cli("backup", "--output", "nightly/monday.db").stderr
    assert cli("backup", "--output", "nightly").status == 0
    assert len(list((tmp_path / "nightly").iterdir())) == 2


@pytest.mark.parametrize("command", ["export starter", "audit report check"])
def test_no_output_is_written_over_the_database(db, cli, command):
    cli("audit", "new", "check", "--dataset", "starter", "--size", 3)
    assert "the database itself" in cli(*command.split(), "--output", "annotations.db").stderr
    assert is_sound(db.path)
