"""Whether `apibank overlap` is linear: ten times the dialogues should take about ten times as long."""

import random
import tempfile
import time
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path

from apibank.core.calls.call import Call
from apibank.core.records import Dialogue, RecordedCall, Turn
from apibank.store.database import Database
from apibank.store.datasets import create_dataset
from apibank.store.dialogues import add_dialogues
from apibank.store.overlap import find_overlap
from apibank.workspace import open_workspace

SIZES = (300, 3_000)
WORDS = [f"w{rank}" for rank in range(20_000)]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
SHAPES: dict[str, Callable[[random.Random], str]] = {
    "varied": lambda dice: " ".join(dice.choices(WORDS, cum_weights=ZIPF, k=dice.randint(8, 50))),
    "templated": lambda dice: (
        "Please book a flight from {} to {} on the day {} for my colleague {} and send me the receipt".format(
            *dice.choices(WORDS[:30], k=4)
        )
    ),
    "identical": lambda dice: "Please book a flight from Oslo to Lima on Monday and send me the receipt",
}


def fill(db: Database, name: str, shape: str, size: int) -> str:
    dice = random.Random(name)
    call = Turn(id="2", role="api", calls=(RecordedCall.of(Call("BookFlight", {"to": "Lima"})),))
    requests = (Turn(id="1", role="user", text=SHAPES[shape](dice)) for _ in range(size))
    create_dataset(db, name, world=None, user="benchmark")
    add_dialogues(
        db, name, (Dialogue(id=str(n), turns=(turn, call)) for n, turn in enumerate(requests)), user="benchmark"
    )
    return name


def seconds(db: Database, shape: str, size: int) -> float:
    a, b = (fill(db, f"{shape}-{size}-{side}", shape, size) for side in "ab")
    start = time.process_time()
    find_overlap(db, a, b)
    return time.process_time() - start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        database = open_workspace(Path(folder) / "overlap.db")
        for shape in SHAPES:
            few, many = (seconds(database, shape, size) for size in SIZES)
            print(f"{shape:10} {SIZES[1]:,} a side: {many:5.2f} s, {many / few:4.1f} times {SIZES[0]:,}")
