"""Processes that run a team's own code. Only a process can be stopped whatever it is doing, be that in C."""

import atexit
import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from queue import LifoQueue
from typing import Any, TypeVar, cast

T = TypeVar("T")

OVERRAN = "ran past its time limit"
_MOST_WORKERS = 4


class WorkerError(Exception):
    """The work gave no answer. The message goes on from the name of whatever was run."""


class OverrunError(WorkerError):
    """It ran out of time."""


class Worker:
    """Its process starts when it is first needed, and again after it was stopped."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self.holds: dict[str, str] = {}
        """For callers to note what they have sent to this process."""
        atexit.register(self.stop)

    def run(self, seconds: float, function: Callable[..., T], *arguments: Any) -> T:
        request = pickle.dumps((seconds, pickle.dumps((function, arguments))))
        began = time.monotonic()
        try:
            process = self._process or self._start()
            assert process.stdin and process.stdout
            process.stdin.write(request)
            process.stdin.flush()
            answer, failure = pickle.loads(pickle.load(process.stdout))
        except (EOFError, OSError, pickle.UnpicklingError):
            self.stop()
            if time.monotonic() - began >= seconds:
                raise OverrunError(f"{OVERRAN} of {seconds:g} s, and was stopped") from None
            raise WorkerError("ended the process that ran it") from None
        except BaseException:  # Such as Ctrl+C. Its answer must not be taken for that of the next request.
            self.stop()
            raise
        if failure:
            raise WorkerError(f"failed with {failure}")
        return cast(T, answer)

    def stop_if_ended(self) -> None:
        if self._process and self._process.poll() is not None:
            self.stop()

    def stop(self) -> None:
        """Also ends any program that the team's code has started."""
        process, self._process, self.holds = self._process, None, {}
        if process:
            with suppress(OSError), process:
                if sys.platform == "win32":
                    process.kill()
                else:
                    os.killpg(process.pid, signal.SIGKILL)

    def _start(self) -> "subprocess.Popen[bytes]":
        found_here = os.pathsep.join([*(each or "." for each in sys.path), str(Path(__file__).parents[2])])
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": found_here},
            start_new_session=True,
        )
        return self._process


@contextmanager
def a_worker() -> Iterator[Worker]:
    """The one that was used last, unless another thread has it. So one slow call does not hold up the others."""
    idle = _idle(os.getpid())
    worker = idle.get()
    try:
        worker.stop_if_ended()
        yield worker
    finally:
        idle.put(worker)


@cache
def _idle(_pid: int) -> LifoQueue[Worker]:
    """A forked copy of this process needs its own."""
    idle: LifoQueue[Worker] = LifoQueue()
    for _ in range(_MOST_WORKERS):
        idle.put(Worker())
    return idle


def _serve() -> None:
    # The pipes move aside, so that `print` goes to stderr and `input` gets nothing.
    with os.fdopen(os.dup(0), "rb") as requests, os.fdopen(os.dup(1), "wb") as answers:
        nowhere = os.open(os.devnull, os.O_RDWR)
        os.dup2(nowhere, 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        while requests.peek(1):
            seconds, work = pickle.load(requests)
            # This timer needs neither the interpreter's lock nor the parent, so even an orphan stops.
            faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
            answer = _answer(work)
            faulthandler.cancel_dump_traceback_later()
            pickle.dump(answer, answers)
            answers.flush()


def _answer(work: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(work)
        return pickle.dumps((function(*arguments), None))
    except BaseException as error:
        return pickle.dumps((None, f"{type(error).__name__}: {error}"))


if __name__ == "__main__":
    try:
        _serve()
    finally:
        os._exit(0)  # Without waiting for threads that the team's code has started.
