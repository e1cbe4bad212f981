"""A disk that takes no more, and files that may not be written."""

import os
import resource
import subprocess
import sys

import pytest

from apibank.store.backups import back_up

from support.storage import dump, is_sound
from support.workload import chat_rows

# Root may write to anything, unless it gives that up.
AS_ANYONE = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
OUTPUTS = ["export starter --output out/a.jsonl", "export starter --format api-bank --output out/a.zip"]
OUTPUTS += ["backup --output out/b.db", "audit sheet check --output out/a.csv"]


@pytest.fixture
def path(db, cli, tmp_path):
    cli("audit", "new", "check", "--dataset", "starter", "--size", 90)
    (tmp_path / "chat.jsonl").write_text(chat_rows(50))
    (tmp_path / "out").mkdir()
    for name in ("a.jsonl", "a.zip", "a.csv"):
        (tmp_path / "out" / name).write_text("Yesterday's")
    return back_up(db.path, tmp_path / "team" / "team.db")


def run(path, command, *, room=resource.RLIM_INFINITY):
    return subprocess.run(
        [*AS_ANYONE, sys.executable, "-m", "apibank", *command.split(), "--db", path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
        check=False,
    )


def refusal(done):
    assert done.returncode == 2, done.stderr
    assert done.stderr.endswith("Nothing was changed.\n")
    return done.stderr.splitlines()[-1]


@pytest.mark.parametrize("command", ["import chat.jsonl --dataset new", "audit new other --dataset starter --size 96"])
def test_a_write_to_a_full_disk_says_so_and_works_once_there_is_room(path, command):
    before = dump(path)
    assert "may be full" in refusal(run(path, command, room=33_000))
    assert is_sound(path) and dump(path) == before
    assert run(path, command).returncode == 0


@pytest.mark.parametrize("command", OUTPUTS)
def test_an_output_that_does_not_fit_leaves_the_earlier_file_and_no_scraps(path, tmp_path, command):
    assert command.split()[-1] in refusal(run(path, command, room=33_000))
    assert [each.read_text() for each in (tmp_path / "out").iterdir()] == ["Yesterday's"] * 3


@pytest.mark.parametrize("protected", ["team/team.db", "team"])
def test_a_read_only_database_can_be_read_and_says_why_it_takes_no_writes(path, tmp_path, protected):
    (tmp_path / protected).chmod(0o555)
    assert run(path, "export starter --output copy.jsonl").returncode == 0
    assert run(path, "backup --output copy.db").returncode == 0
    for command in ("import chat.jsonl --dataset new", "restore copy.db"):
        assert "is read-only" in refusal(run(path, command))
    assert dump(path) == dump(tmp_path / "copy.db")


def test_a_database_that_is_made_writable_again_takes_writes(path):
    assert run(path, "datasets").returncode == 0
    path.chmod(0o444)
    assert "is read-only" in refusal(run(path, "datasets create mine"))
    path.chmod(0o644)
    assert run(path, "datasets create mine").returncode == 0


@pytest.mark.parametrize(("protected", "command"), [("out/a.jsonl", OUTPUTS[0]), ("out", OUTPUTS[2])])
def test_a_read_only_output_is_left_alone(path, tmp_path, protected, command):
    (tmp_path / protected).chmod(0o555)
    assert "is read-only" in refusal(run(path, command))
    assert [each.read_text() for each in (tmp_path / "out").iterdir()] == ["Yesterday's"] * 3


def test_an_export_works_when_the_databases_disk_has_no_room_even_for_readers(path, tmp_path):
    (tmp_path / "chat.jsonl").write_text(chat_rows(2))
    assert run(path, "import chat.jsonl --dataset small").returncode == 0
    done = run(path, "export small --format openai --output small.jsonl", room=20_000)
    assert done.returncode == 0, done.stderr
    assert len((tmp_path / "small.jsonl").read_text().splitlines()) == 2
    assert "disk" in refusal(run(path, "datasets create mine", room=20_000))
