"""What the worker process costs a team's own APIs: `python benchmarks/own_apis.py`."""

import tempfile
import time
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from timeit import repeat

from apibank.core.records import Dialogue
from apibank.env import sandbox
from apibank.env.world import World
from apibank.judge.cases import cases_of
from apibank.judge.checks import run_checks
from apibank.judge.checks.subject import Subject
from apibank.judge.judging import judge
from apibank.store.people import WORKBENCH
from apibank.store.worlds import register_world
from apibank.workspace import open_workspace

EXAMPLE = Path(__file__).parents[1] / "examples" / "library"
ANSWERS = ("FindBooks(author='Sōseki')", "BorrowBook(book_id='B1', reader='Kim Oh')")


def milliseconds(world: World, *, first_time: bool) -> float:
    """To check a dialogue and judge a right and a wrong answer: the best of many rounds."""
    dialogue = Dialogue.model_validate_json((EXAMPLE / "dialogues.jsonl").read_bytes().splitlines()[0])

    def score() -> None:
        if first_time:
            sandbox._replayed.cache_clear()
        run_checks(Subject(dialogue, world))
        for case, answer in zip(cases_of(dialogue, world), ANSWERS, strict=True):
            judge(case, answer)

    return min(repeat(score, number=1, repeat=500)) * 1000


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        db, began = open_workspace(Path(folder) / "annotations.db"), time.perf_counter()
        files = {"code": EXAMPLE / "apis.py", "tables": EXAMPLE / "tables"}
        world = register_world(db, "library", **files, now=datetime(2026, 5, 4), searcher=None, user=WORKBENCH)
        print(f"First load, with the worker's start: {time.perf_counter() - began:.2f} s")
        in_place = milliseconds(replace(world, code=None), first_time=True)
        print(f"In one process: {in_place:.2f} ms")
        for label, first_time in (("the first time", True), ("again", False)):
            taken = milliseconds(world, first_time=first_time)
            print(f"With a worker, {label}: {taken:.2f} ms, ratio {taken / in_place:.1f}")


if __name__ == "__main__":
    main()
