"""The commands in the manual work as written, given the files that they name."""

import shutil

import pytest

from apibank.audit.audits import get_audit
from apibank.audit.votes import sample_ids

from support.manual import command_lines, follow
from support.model_server import model_server
from support.needs import ROOT, shared

pytestmark = pytest.mark.slow

PAGES = [page for page in sorted((ROOT / "docs").glob("*.md")) if any("apibank " in x for x in command_lines(page))]
FILES = {
    "predictions.jsonl": "api-bank/predictions/qwen3.6-35b-a3b.jsonl",
    "other.jsonl": "api-bank/predictions/smollm2-360m.jsonl",
    "train_data.json": "api-blend/samples/toolalpaca/eval_real.subset.json",
    "TOPv2_Dataset/timer_eval.tsv": "api-blend/samples/topv2/timer_eval.tsv",
    "sgd/test": "api-blend/samples/sgd/test",
    "bfcl": "api-blend/samples/bfcl",
}


@pytest.fixture
def folder(official_db, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for name, source in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (shutil.copytree if shared(source).is_dir() else shutil.copyfile)(shared(source), tmp_path / name)
    (tmp_path / "policy.txt").write_text("Help our customers.")
    (tmp_path / "MixATIS_clean").mkdir()
    rows = shared("api-blend/samples/mixatis/test.txt").read_text(encoding="utf-8").split("\n\n")
    (tmp_path / "MixATIS_clean/test.txt").write_text("\n\n".join(rows[:60]), encoding="utf-8")
    return tmp_path


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_commands_run(page, official_db, folder, release, cli):
    def adapt(arguments):
        if arguments[0] == "serve":  # The browser tests start it.
            return None
        if arguments[0] == "download":
            return ["download", "--from", release]
        if arguments[0] == "train":
            return [*arguments, "--dry-run"]
        if arguments[:2] == ["audit", "import"]:
            items = sample_ids(official_db, get_audit(official_db, arguments[2]))
            for name in arguments[3:]:
                (folder / name).write_text("item,rater,verdict\n" + "".join(f"{x},{name},yes\n" for x in items))
        if "--base-url" in arguments:
            arguments[arguments.index("--base-url") + 1] = server.url
        return [*arguments, "--limit", "3"] if arguments[0] == "run" else arguments

    # Saying the prompt back gives `blend convert` sentences that hold the values.
    with model_server(lambda request: request.last) as server:
        assert follow(page, cli, adapt)
