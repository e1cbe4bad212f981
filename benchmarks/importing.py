"""The memory and time that `apibank import` takes on large files, beside the first release. Linux only.

Each command is a process of its own, with a database of its own. Times are processor seconds, less those of an import
of ten rows, so that starting up does not count.
"""

import json
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any

from apibank.store.exchange.exporting import export_dataset
from apibank.workspace import open_workspace
from benchmarks.figures import Figure
from benchmarks.release import DATABASE, Cost, Version, release_and_today

SIZES = (20_000, 200_000)
_MOST_MEMORY = 300
_FEW = 10


def measure(scratch: Path, sizes: Sequence[int] = SIZES) -> Iterator[Figure]:
    """The release is run on the first size alone, since it holds all in memory."""
    release, today = release_and_today(scratch)
    export_dataset(open_workspace(scratch / "starter.db"), "starter", "openai", templates := scratch / "starter.jsonl")
    chats = [json.loads(line) for line in templates.read_bytes().splitlines()]

    def imported(code: Version, size: int, folder: str) -> Cost:
        _write_chats(chats, size, Path(folder, "chats.jsonl"))
        return code.run(folder, "import", "chats.jsonl", "--dataset", f"size {size}")

    def a_row(code: Version, size: int, folder: str) -> tuple[float, float]:
        """Milliseconds, and the peak in megabytes."""
        imported(code, 1, folder)  # Makes the database, and the bytecode.
        few, many = imported(code, _FEW, folder), imported(code, size, folder)
        return 1000 * (many.seconds - few.seconds) / (size - _FEW), many.megabytes

    def of_the_release() -> tuple[float, float]:
        with TemporaryDirectory(dir=scratch) as folder:
            return a_row(release, sizes[0], folder)

    before, its_memory = of_the_release()
    yield Figure(f"The release's memory, {sizes[0]:,} dialogues", its_memory, "MB")
    for size in sizes:
        with TemporaryDirectory(dir=scratch) as folder:
            with _saving(Path(folder, DATABASE)) as waits:
                now, memory = a_row(today, size, folder)
            exported = today.run(folder, "export", f"size {size}", "--output", "out.jsonl")
        after, _ = of_the_release()  # On both sides, since a shared machine's speed drifts.
        detail = f"{now:.2f} ms, between its {before:.2f} and {after:.2f} ms"
        yield Figure(f"Memory, {size:,} dialogues", memory, "MB", _MOST_MEMORY)
        yield Figure("  time a row, against the release", now / mean((before, after)), "x", 0.5, detail)
        yield Figure("  longest wait of another person's save", max(waits), "s")
        yield Figure("  memory to export them", exported.megabytes, "MB", _MOST_MEMORY)
        before = after


def _write_chats(chats: Sequence[dict[str, Any]], size: int, path: Path) -> None:
    """The starter's, as a team's logs would have them: each with an id and a first request of its own."""
    with path.open("w") as stream:
        for number in range(size):
            chat = chats[number % len(chats)]
            messages = list(chat["messages"])
            first = next(at for at, message in enumerate(messages) if message["role"] == "user")
            messages[first] = {"role": "user", "content": f"Request {number}. {messages[first]['content']}"}
            stream.write(json.dumps({"id": f"chat-{number}", "messages": messages, "tools": chat["tools"]}) + "\n")


@contextmanager
def _saving(path: Path) -> Iterator[list[float]]:
    """Asks for the write lock five times a second, and notes each wait."""
    open_workspace(path)
    waits, done = list[float](), threading.Event()

    def ask() -> None:
        with closing(sqlite3.connect(path, timeout=3600, isolation_level=None)) as connection:
            while not done.wait(0.2):
                start = time.monotonic()
                connection.executescript("BEGIN IMMEDIATE; ROLLBACK")
                waits.append(time.monotonic() - start)

    asking = threading.Thread(target=ask)
    asking.start()
    try:
        yield waits
    finally:
        done.set()
        asking.join()
