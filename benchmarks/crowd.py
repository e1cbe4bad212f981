"""Thirty connected people, each acting every five seconds: a third rate, a third write, a third read failures."""

import random
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from statistics import median, quantiles

from benchmarks import servers
from benchmarks.figures import Figure
from benchmarks.stage import REMARK, Person, Stage
from benchmarks.tabs import Tab, connection

_PEOPLE, _EVERY, _ACTIONS = 30, 5.0, 12


@dataclass(frozen=True)
class Worker:
    act: Callable[[], None]
    state: Callable[[], object]
    """What every action must change."""


def measure(stage: Stage) -> Iterator[Figure]:
    with ExitStack() as running:
        server = running.enter_context(servers.app(stage.db.path))
        workers = []
        for number in range(_PEOPLE):
            person = stage.sign_in(f"Person {number + 1}")
            open_tab = partial(Tab, running.enter_context(connection(server.url, person.cookies)))
            workers.append(_JOBS[number % len(_JOBS)](stage, person, open_tab))
        chance, began, used = random.Random(1), time.monotonic(), server.processor_seconds()
        with ThreadPoolExecutor(_PEOPLE) as pool:
            each = list(pool.map(_work, workers, [began + chance.uniform(0, _EVERY) for _ in workers]))
        busy = (server.processor_seconds() - used) / (time.monotonic() - began)
        peak = server.peak_megabytes()
    waits = [seconds for own in each for seconds in own]
    detail = f"{len(waits)} actions: median {median(waits):.2f} s, slowest {max(waits):.2f} s"
    yield Figure("95th percentile", quantiles(waits, n=20)[-1], "s", 1, detail)
    yield Figure("The server's use of one core", busy * 100, "%")
    yield Figure("The server's peak memory", peak, "MB", servers.MOST_MEGABYTES)


def _work(worker: Worker, first: float) -> list[float]:
    """A wait counts from when the action was due, so that a slow server cannot hide by slowing its users down."""
    waits = []
    for due in (first + _EVERY * number for number in range(_ACTIONS)):
        before = worker.state()
        time.sleep(max(0, due - time.monotonic()))
        worker.act()
        waits.append(time.monotonic() - due)
        if worker.state() == before:
            raise RuntimeError(f"An action had no effect: {worker.act}")
    return waits


def _rater(stage: Stage, person: Person, open_tab: Callable[[str], Tab]) -> Worker:
    rated = partial(stage.db.value, "SELECT count(*) FROM audit_ratings WHERE rater = ?", person.name)
    return Worker(partial(open_tab(stage.rating()).press, "Y"), rated)


def _writer(stage: Stage, person: Person, open_tab: Callable[[str], Tab]) -> Worker:
    latest = "SELECT revision FROM dialogues WHERE author = ? ORDER BY key DESC LIMIT 1"
    return Worker(
        partial(open_tab(stage.writing(person)).act, "say", REMARK), partial(stage.db.value, latest, person.name)
    )


def _reader(stage: Stage, person: Person, open_tab: Callable[[str], Tab]) -> Worker:
    tab = open_tab(stage.failures())
    return Worker(partial(tab.press, "ArrowRight"), lambda: tab.query)


_JOBS = (_rater, _writer, _reader)
