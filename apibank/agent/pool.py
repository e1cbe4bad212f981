"""Many requests at once, with progress, cancelling, and an early stop when the server is beyond help."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Generic, TypeVar

from apibank.agent.answers import ServerFaultError, ServerUnusableError, WithheldError

if TYPE_CHECKING:
    from apibank.agent.client import Client

T = TypeVar("T")

_FAULTS_IN_A_ROW = 8
_REFUSALS_IN_A_ROW = 25  # One long dialogue can overflow a small model's context many times running.
_SECONDS_BETWEEN_REPORTS = 0.2
_SECONDS_TO_FINISH = 15


def work_through(
    client: "Client",
    tasks: Iterable[T],
    work: Callable[[T], None],
    *,
    concurrency: int,
    on_fault: Callable[[T, str], None],
    report: Callable[[], None],
) -> None:
    """Does `work`, which saves its own result, on each task. A task that meets a server fault goes to `on_fault`.

    `report` is called from this thread, and may raise to cancel. Answers already on their way are paid for,
    so they get a little time to arrive and be saved.
    """
    pool = _Pool(client, iter(tasks), work, on_fault)
    report()
    threads = [threading.Thread(target=pool.serve, daemon=True) for _ in range(concurrency)]
    for thread in threads:
        thread.start()
    try:
        for thread in threads:
            while thread.is_alive() and not pool.errors:
                thread.join(_SECONDS_BETWEEN_REPORTS)
                report()
        if pool.errors and isinstance(pool.errors[0], ServerUnusableError):
            raise ServerUnusableError(f"{pool.errors[0]} Any answers so far are saved, and are not asked for again.")
        if pool.errors:
            raise pool.errors[0]
    except BaseException:
        client.stopped.set()
        deadline = time.monotonic() + _SECONDS_TO_FINISH
        for thread in threads:
            thread.join(max(0.0, deadline - time.monotonic()))
        raise


class _Pool(Generic[T]):
    def __init__(
        self, client: "Client", tasks: Iterator[T], work: Callable[[T], None], on_fault: Callable[[T, str], None]
    ) -> None:
        self.errors: list[Exception] = []
        self._client, self._tasks, self._work, self._on_fault = client, tasks, work, on_fault
        self._faults_in_a_row = 0
        self._lock = threading.Lock()

    def serve(self) -> None:
        try:
            while not self._client.stopped.is_set():
                with self._lock:
                    task = next(self._tasks, None)
                if task is None:
                    return
                self._attempt(task)
        except Exception as error:
            self.errors.append(error)
            self._client.stopped.set()

    def _attempt(self, task: T) -> None:
        try:
            self._work(task)
        except ServerUnusableError as error:
            self._on_fault(task, str(error))
            raise
        except WithheldError as fault:  # Never a reason to stop: a resumed job meets all of these in a row.
            self._on_fault(task, str(fault))
        except ServerFaultError as fault:
            self._on_fault(task, str(fault))
            with self._lock:
                self._faults_in_a_row += 1
            if self._faults_in_a_row >= (_REFUSALS_IN_A_ROW if fault.about_the_request else _FAULTS_IN_A_ROW):
                raise ServerUnusableError(f"{self._faults_in_a_row} requests in a row failed. {fault}") from None
        else:
            self._faults_in_a_row = 0
