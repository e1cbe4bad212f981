"""An API, a check and a file format each take one new module, and no edit elsewhere."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import apibank
from apibank.core.paths import DATA

NEW_MODULES = {
    "env/apis/doubling.py": """
from apibank.env.apis.toolkits import everyday

@everyday.query
def double_number(box, number: int) -> int:
    "Double a number."
    return 2 * number
""",
    "judge/checks/shouting.py": """
from apibank.judge.checks.subject import check
from apibank.core.records import Finding

@check
def shouting(subject):
    if subject.dialogue.opening.isupper():
        yield Finding(turn=0, check="shouting", severity="warning", message="The user shouts.")
""",
    "formats/doublings.py": """
from apibank.core.calls.call import Call
from apibank.formats.dialogue_files import Format, Incoming
from apibank.core.records import Dialogue, RecordedCall, Result, Turn

def read(files, contents):
    for row in (row for file in files for row in file.rows):
        number, double = row.value["doubling"]
        call = RecordedCall.of(Call("DoubleNumber", {"number": number}), Result(output=double))
        turns = (
            Turn(id="1", role="user", text=f"DOUBLE {number}"),
            Turn(id="2", role="api", calls=(call,)),
            Turn(id="3", role="assistant", text=f"It is {double}."),
        )
        contents.dialogues.append(Incoming(row.where, Dialogue(id=str(number), turns=turns)))

FORMAT = Format("doublings", "Doublings", lambda row: "doubling" in row, read)
""",
}


def test_an_api_a_check_and_a_format_each_take_one_new_module(db, tmp_path):
    package = shutil.copytree(Path(apibank.__file__).parent, tmp_path / "apibank")
    (tmp_path / "data").symlink_to(DATA)
    for name, source in NEW_MODULES.items():
        (package / name).write_text(source)
    (tmp_path / "rows.jsonl").write_text('{"doubling": [21, 42]}')

    def run(command):
        line = [sys.executable, "-m", "apibank", *command.split(), "--db", db.path, "--json"]
        return json.loads(subprocess.run(line, cwd=tmp_path, stdout=subprocess.PIPE, check=True).stdout)

    assert run("import rows.jsonl --dataset doubled --world starter")["added"] == 1
    verified = run("verify doubled")
    assert verified["reproduced"] == 1
    assert [finding["check"] for finding in verified["findings"]] == ["shouting"]
