"""How fast scoring is. Needs a database with the official data: `python -m benchmarks.judging [--db PATH]`."""

import json
import sqlite3
import sys
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from statistics import median

import apibank
from apibank.core.calls.call import Call, format_call
from apibank.core.records import SEARCHER
from apibank.judge.cases import Case
from apibank.workspace import open_workspace
from benchmarks.figures import Figure
from benchmarks.release import DATABASE, Cost, Version, release_and_today
from benchmarks.stage import copy_database

_ROUNDS = 7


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


def wrong_unless_a_search(case: Case) -> Call:
    call = case.calls[0]
    return call if call.name == SEARCHER else with_a_wrong_value(call)


def whole_command(db: Path, scratch: Path, real: Path | None = None) -> Iterator[Figure]:
    """Each version scores on a fresh copy of a database that its own `download` has made. `real` is a model's file."""
    versions, cases = release_and_today(scratch), apibank.load_benchmark("official", db).cases
    downloaded = {version: Path(tempfile.mkdtemp(dir=scratch)) for version in versions}
    for version, folder in downloaded.items():
        version.run(folder, "download", "--from", Path(f"{db}.downloads").resolve())

    def written(answer: Callable[[Case], Call]) -> Path:
        path = scratch / "predictions.json"
        path.write_text(json.dumps([{"case": case.id, "pred": format_call(answer(case))} for case in cases]))
        return path

    def scored(version: Version, predictions: Path, prepared: bool) -> Cost:
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            copy = copy_database(downloaded[version] / DATABASE, Path(folder, DATABASE))
            if not prepared:
                with closing(sqlite3.connect(copy)) as connection:
                    connection.executescript("DELETE FROM cases")
            return version.run(folder, "score", predictions.resolve(), "--dataset", "official")

    def compared(
        label: str, predictions: Path, target: float | None = None, *, prepared: bool = True, rounds: int = _ROUNDS
    ) -> Figure:
        """The median of the rounds' ratios. A first round, which writes the bytecode, does not count."""
        _, *costs = ([scored(version, predictions, prepared) for version in versions] for _ in range(1 + rounds))
        before, now = (Cost(*map(median, zip(*own, strict=True))) for own in zip(*costs, strict=True))
        detail = (
            f"{now.seconds:.2f} and {before.seconds:.2f} s; by the clock {now.by_the_clock:.2f} and "
            f"{before.by_the_clock:.2f} s; {now.megabytes:.0f} and {before.megabytes:.0f} MB"
        )
        return Figure(label, median(ours.seconds / theirs.seconds for theirs, ours in costs), "x", target, detail)

    gold = written(lambda case: case.calls[0])
    yield compared(f"Scoring {len(cases)} calls, against the release", gold, 0.5)
    yield compared("  without the cases that `download` stores", gold, prepared=False, rounds=3)
    yield compared("  with a wrong value in every call but the searches", written(wrong_unless_a_search), rounds=3)
    yield compared("  with every search reworded", written(reworded_search), rounds=1)
    if real:
        yield compared(f"  {real.name}", real, rounds=3)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--db", type=Path)
    parser.add_argument("--predictions", type=Path, help="a model's answers to the official data, to score too")
    options = parser.parse_args()
    database = open_workspace(options.db).path
    judged_calls(database)
    with tempfile.TemporaryDirectory() as temporary:
        for figure in whole_command(database, Path(temporary), options.predictions):
            print(figure, flush=True)
