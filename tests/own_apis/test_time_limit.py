import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

import apibank
from apibank.annotate.editing import CallFailedError, add_call
from apibank.annotate.workflow import start_dialogue
from apibank.core.calls.call import Call
from apibank.env import api_files
from apibank.env.environment import Fault
from apibank.env.sandbox import Sandbox
from apibank.store.worlds import load_world

from support.building import run

STOPPED = "FindBooks ran past its time limit of 1 s, and was stopped."


def hang_on(library, author, statement="while True: pass"):
    """Returns a function that gives the id of each process in which the statement was reached."""
    code, log = library / "apis.py", library / "pids"
    hang = f"""    if author == {author!r}:
        import os, re, threading, time
        open({str(log)!r}, "a").write(f"{{os.getpid()}} ")
        {statement}
    return box[Book].where"""
    text = code.read_text(encoding="utf-8").replace('Toolkit("library")', 'Toolkit("library", timeout=1)')
    code.write_text(text.replace("    return box[Book].where", hang), encoding="utf-8")
    return lambda: [int(pid) for pid in log.read_text().split()]


@pytest.mark.parametrize(
    "statement",
    [
        "while True:\n            try:\n                while True: pass\n            except BaseException: pass",
        "threading.Event().wait()",
        "re.match('(a+)+$', 'a' * 99 + 'b')",
        "7 ** 7 ** 11",
    ],
)
def test_a_call_that_never_ends_is_stopped_on_any_thread_and_the_sandbox_goes_on(library, db, statement):
    pids = hang_on(library, "x", statement)
    box = Sandbox(load_world(db, "library"), "library")
    loan = run(box, "BorrowBook('B1', 'Kim')").output
    with ThreadPoolExecutor() as threads:
        stopped = threads.submit(box.execute, Call("FindBooks", {"author": "x"})).result()
    assert (stopped.fault, stopped.result.error) == (Fault.UNFINISHED, STOPPED)
    assert run(box.fork(), "FindBooks(author='x')").error == STOPPED
    [pid] = pids()
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
    assert run(box, f"ReturnBook('{loan['loan_id']}')").output == "success"


def test_score_names_the_case_and_scores_the_others(library, cli, tmp_path):
    pids = hang_on(library, "x")
    answers = {"borrow-kokoro#0": "FindBooks('x')", "borrow-kokoro#1": "BorrowBook('B3', 'Kim Oh')"}
    (tmp_path / "run.jsonl").write_text("\n".join(json.dumps({"case": a, "pred": b}) for a, b in answers.items()))
    score = cli("score", "run.jsonl", "--dataset", "gold", "--json").json
    assert (score["correct"], score["errors"], score["stopped"]) == (1, {"api_error": 1}, ["borrow-kokoro#0"])
    assert "was stopped, in borrow-kokoro#0." in cli("score", "run.jsonl", "--dataset", "gold").stdout
    assert len(pids()) == 1


def test_verify_call_and_write_say_that_a_call_was_stopped(library, db, cli):
    hang_on(library, "Sōseki")
    assert f"borrow-kokoro, turn 2: error: FindBooks could not be replayed. {STOPPED}" in cli("verify", "gold").stdout
    assert cli("call", "--world", "library", "FindBooks(author='Sōseki')", "--json").json[0]["error"] == STOPPED
    draft = start_dialogue(db, "gold", user="ana")
    with pytest.raises(CallFailedError, match=STOPPED):
        add_call(db, draft, Call("FindBooks", {"author": "Sōseki"}), keep_error=True, user="ana")


def test_a_validator_that_loops_is_stopped_too(library, db):
    hang_on(library, "x")
    code = library / "apis.py"
    check = "from pydantic import AfterValidator\ndef check(name):\n    while name == 'y': pass\n    return name\n"
    text = code.read_text(encoding="utf-8").replace(
        "author: Annotated[Name,", "author: Annotated[Name, AfterValidator(check),"
    )
    code.write_text(check + text, encoding="utf-8")
    benchmark = apibank.load_benchmark("gold", db.path)
    assert STOPPED in benchmark.judge("borrow-kokoro#0", "FindBooks('y')").reason
    assert benchmark.judge("borrow-kokoro#0", "FindBooks('sōseki')").correct


def test_an_api_that_ends_its_process_gives_an_error(library, cli):
    hang_on(library, "x", "os._exit(3)")
    ended, following = cli("call", "--world", "library", "FindBooks('x')", "ReturnBook('500417')", "--json").json
    assert (ended["error"], following["output"]) == ("FindBooks ended the process that ran it.", "success")


def test_a_file_that_never_finishes_loading_is_tried_once_until_it_changes(library, db, monkeypatch):
    monkeypatch.setattr(api_files, "LOAD_SECONDS", 1)
    code, log = library / "apis.py", library / "loads"
    good = code.read_bytes()
    code.write_text(f"open({str(log)!r}, 'a').write('.')\nwhile True: pass")
    assert all("apis.py ran past its time limit" in load_world(db, "library").problem for _ in range(2))
    assert log.read_text() == "."
    code.write_bytes(good)
    assert load_world(db, "library").problem is None
