"""Verdicts and finding counts are worked out again when the code changes. A copy of the package really is changed."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import apibank
from apibank.core.paths import DATA
from apibank.store.derived.findings import check_changed
from apibank.store.derived.scores import score_run
from apibank.store.search import checked

from support.failures_data import add_sums_and_runs

_REPORT = """
import json
from apibank.store.derived.scores import score_run
from apibank.store.runs import get_run
from apibank.store.search import checked
from apibank.workspace import open_workspace

db = open_workspace("annotations.db")
score = score_run(db, get_run(db, "sums", "first")).to_json()
counts, written = checked(db, "sums").dialogues, db.connection.total_changes
print(json.dumps([score["correct"], counts, score["evaluator_version"], written]))
"""


@pytest.fixture
def version(db):
    """That of this package, which has judged and checked the sums."""
    run, _ = add_sums_and_runs(db)
    check_changed(db, "sums")
    score = score_run(db, run).to_json()
    assert (score["correct"], checked(db, "sums").dialogues) == (2, 7)
    return score["evaluator_version"]


@pytest.fixture
def package(tmp_path):
    (tmp_path / "data").symlink_to(DATA)
    return shutil.copytree(Path(apibank.__file__).parent, tmp_path / "apibank")


def report(package):
    """By the copy: the right answers, the finding counts that still hold, its version, and the rows that it wrote."""
    return json.loads(subprocess.check_output([sys.executable, "-c", _REPORT], cwd=package.parent))


def test_a_changed_judge_judges_a_stored_run_again(version, package):
    with (package / "core/calls/final_answer.py").open("a") as source:
        source.write("\n\ndef meant_calls(*_, **__):\n    return []\n")
    correct, counts, changed, _ = report(package)
    assert (correct, counts) == (0, 0)
    assert isinstance(changed, int)
    assert changed != version


def test_another_stemmer_makes_all_stale(version, package):
    release = package.parent / "snowballstemmer-99.dist-info"
    release.mkdir()
    (release / "METADATA").write_text("Name: snowballstemmer\nVersion: 99\n")
    correct, counts, changed, written = report(package)
    assert (correct, counts, changed == version, written > 0) == (2, 0, False, True)


def test_another_folder_other_line_endings_and_a_changed_page_make_nothing_stale(version, package):
    for path in package.rglob("*.py"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    (package / "ui/another.py").write_text("")
    assert report(package) == [2, 7, version, 0]
