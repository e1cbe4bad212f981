"""What the worker process costs a team's own APIs: `python benchmarks/own_apis.py`."""

import tempfile
import time
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from timeit import repeat

from apibank.core.records import Dialogue
from apibank.env.world import World
from apibank.judge.cases import cases_of
from apibank.judge.judging import judge
from apibank.store.people import WORKBENCH
from apibank.store.worlds import register_world
from apibank.workspace import open_workspace

EXAMPLE = Path(__file__).parents[1] / "examples" / "library"
ANSWERS = ("FindBooks('sōseki')", "BorrowBook('B1', 'Kim Oh')")


def milliseconds_an_answer(world: World) -> float:
    """The best of many short rounds, which other programs disturb least."""
    dialogue = Dialogue.model_validate_json((EXAMPLE / "dialogues.jsonl").read_bytes().splitlines()[0])

    def score() -> None:
        for case, answer in zip(cases_of(dialogue, world), ANSWERS, strict=True):
            judge(case, answer)

    return min(repeat(score, number=1, repeat=1000)) / len(ANSWERS) * 1000


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        db, began = open_workspace(Path(folder) / "annotations.db"), time.perf_counter()
        files = {"code": EXAMPLE / "apis.py", "tables": EXAMPLE / "tables"}
        world = register_world(db, "library", **files, now=datetime(2026, 5, 4), searcher=None, user=WORKBENCH)
        print(f"First load, with the worker's start: {time.perf_counter() - began:.2f} s")
        apart, in_place = map(milliseconds_an_answer, (world, replace(world, code=None)))
        print(f"An answer, with its gold's replay: {apart:.2f} ms; in one process {in_place:.2f} ms")
        print(f"Ratio: {apart / in_place:.1f}")


if __name__ == "__main__":
    main()
