import shutil
import sqlite3
from pathlib import Path

import pytest

from apibank.store.backups import back_up

OUTPUTS = [("export", "starter"), ("audit", "sheet", "check"), ("audit", "report", "check")]


@pytest.fixture
def items(db, cli):
    return cli("audit", "new", "check", "--dataset", "starter", "--size", 5, "--raters", 1, "--json").json["items"]


@pytest.mark.parametrize("command", OUTPUTS)
def test_an_output_replaces_an_earlier_one_but_no_backup(db, cli, items, tmp_path, command):
    assert [cli(*command, "--output", "out.csv").status for _ in range(2)] == [0, 0]
    before = back_up(db.path, tmp_path / "kept.csv").read_bytes()
    refused = cli(*command, "--output", "kept.csv")
    assert (refused.status, "a database or a backup" in refused.stderr) == (2, True)
    assert Path("kept.csv").read_bytes() == before


@pytest.mark.parametrize("command", OUTPUTS[:2])
@pytest.mark.parametrize("rater", ["ana", ""])
def test_a_sheet_is_replaced_only_once_all_its_ratings_are_imported(db, cli, items, command, rater):
    def refuses(*rows):
        Path("ana.csv").write_text(text := "item,rater,verdict,note\n" + "".join(rows))
        outcome = cli(*command, "--output", "ana.csv")
        assert (Path("ana.csv").read_text() == text) == ("not imported" in outcome.stderr) == bool(outcome.status)
        return bool(outcome.status)

    first, second = (f"{item},{rater},available,\n" for item in items[:2])
    assert refuses(first)
    cli("audit", "import", "check", "ana.csv", "--rater", "ana")
    assert refuses(first, second) and refuses(first, f'{items[1]},,,"only a note\n', second)
    assert not refuses(first)


@pytest.mark.parametrize(("loss", "said"), [("emptied", "has 0 bytes"), ("missing", "is missing, but its log")])
def test_a_lost_database_is_reported_and_can_be_restored(db, cli, tmp_path, loss, said):
    backup, lost, log = back_up(db.path), tmp_path / "lost.db", tmp_path / "lost.db-wal"
    log.write_text("the last saves")
    if loss == "emptied":
        lost.touch()
    for command in ("datasets", "backup"):
        refused = cli(command, "--db", lost)
        assert (refused.status, said in refused.stderr) == (2, True)
    assert (log.read_text(), lost.exists()) == ("the last saves", loss == "emptied")
    assert cli("restore", backup, "--db", lost).status == cli("datasets", "--db", lost).status == 0
    assert [each.read_text() for each in tmp_path.glob("lost.db.backups/*-wal")] == ["the last saves"]


def test_a_backup_to_a_name_that_ends_in_a_slash_makes_a_folder(db, cli):
    made = [Path(cli("backup", "--output", "nightly/", "--json").json["output"]) for _ in range(2)]
    assert sorted(made) == sorted(Path("nightly").resolve().iterdir())


@pytest.mark.parametrize("damage", [b"\xff\xfe", b'"{'])
@pytest.mark.parametrize("command", [("verify", "starter"), ("export", "starter", "--output", "out.jsonl")])
def test_damaged_text_names_its_dialogue(db, cli, tmp_path, damage, command):
    copy = shutil.copy(back_up(db.path), tmp_path / "damaged.db")
    copy.write_bytes(copy.read_bytes().replace(b"really can't face", damage + b"ally can't face"))
    refused = cli(*command, "--db", copy)
    assert (refused.status, "the dialogue 'move-early-alarm' in starter" in refused.stderr) == (2, True)


def test_an_old_sqlite_is_refused_before_a_file_is_made(cli, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    refused = cli("datasets")
    assert (refused.status, "needs 3.38" in refused.stderr, Path("annotations.db").exists()) == (2, True, False)
