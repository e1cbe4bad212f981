"""How fast scoring is. Needs a database with the official data: `python benchmarks/judging.py [--db PATH]`."""

import json
import sqlite3
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import apibank
from apibank.core.calls.call import Call, format_call
from apibank.core.records import SEARCHER
from apibank.judge.cases import Case
from apibank.workspace import open_workspace

# A process inherits its parent's peak memory, so a small parent goes between.
_PEAK_OF = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def fastest(work: Callable[[], object], rounds: int = 7) -> float:
    """In processor seconds, which other programs disturb less than they do the clock."""
    times = []
    for _ in range(rounds):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def with_a_wrong_value(call: Call) -> Call:
    """Gold as it stands is the quick path: a call that differs is compared rule by rule, and explained."""
    last = next(reversed(call.arguments), None)
    return Call(call.name, call.arguments | ({last: "1"} if last else {}))


def judged_calls(db: Path) -> None:
    tables = sorted(Path(f"{db}.downloads/init_database").glob("*.json"))
    if not tables:
        sys.exit(f"Run `apibank download --db {db}` first.")
    parsing = fastest(lambda: [json.loads(table.read_bytes()) for table in tables])
    print(f"Parsing the {len(tables)} official tables once: {parsing * 1e3:.1f} ms")
    benchmark = apibank.load_benchmark("official", db)
    calls = {case.id: case.calls[0] for case in benchmark.cases if case.calls[0].name != SEARCHER}
    for label, texts in (
        ("gold", {case: format_call(call) for case, call in calls.items()}),
        ("wrong", {case: format_call(with_a_wrong_value(call)) for case, call in calls.items()}),
    ):
        each = fastest(lambda: [benchmark.judge(*pair) for pair in texts.items()]) / len(texts)  # noqa: B023
        print(f"Judging a {label} call: {each * 1e6:.0f} µs, {parsing / each:.0f} times faster")


def reworded_search(case: Case) -> Call:
    call = case.calls[0]
    return Call(SEARCHER, {"keywords": f"tool: {call.arguments['keywords']}"}) if call.name == SEARCHER else call


def whole_command(db: Path) -> None:
    cases = apibank.load_benchmark("official", db).cases
    answers: dict[str, Callable[[Case], Call]] = {
        "the gold": lambda case: case.calls[0],
        "every search reworded": reworded_search,
    }
    for label, answer in answers.items():
        with tempfile.TemporaryDirectory() as folder:
            copy, predictions = Path(folder, "copy.db"), Path(folder, "predictions.json")
            with closing(sqlite3.connect(copy)) as target:
                open_workspace(db).connection.backup(target)
                as_on_first_use = "PRAGMA foreign_keys = ON; DELETE FROM cases; DELETE FROM tallies"
                target.executescript(as_on_first_use)
            predictions.write_text(json.dumps([{"case": case.id, "pred": format_call(answer(case))} for case in cases]))
            command = [sys.executable, "-m", "apibank", "score", str(predictions), "--dataset", "official"]
            start = time.perf_counter()
            kilobytes = subprocess.check_output([sys.executable, "-c", _PEAK_OF, *command, "--db", copy])
            seconds, megabytes = time.perf_counter() - start, int(kilobytes) / 1024
            print(f"apibank score on {len(cases)} calls, {label}: {seconds:.1f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--db", type=Path)
    database = open_workspace(parser.parse_args().db).path
    judged_calls(database)
    whole_command(database)
