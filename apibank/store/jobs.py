"""Jobs run in threads of the server. A restart ends them, so each must be safe to start again."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from apibank.core.errors import InputError
from apibank.core.progress import CancelledError, Progress
from apibank.store.database import Database
from apibank.store.people import Role, require


@dataclass
class Job:
    stage: str = "Starting"
    done: int = 0
    total: int = 0
    result: Any = None
    """What the work returned, once it has finished without an `error`."""
    error: str | None = None
    finished: threading.Event = field(default_factory=threading.Event)
    cancelled: threading.Event = field(default_factory=threading.Event)

    def run(self, work: Callable[[Progress], Any]) -> None:
        try:
            self.result = work(self._report)
        except CancelledError:
            self.error = "Stopped. Start it again to go on from here."
        except InputError as error:
            self.error = str(error)
        except Exception:
            logging.getLogger(__name__).exception("A background job failed")
            self.error = "It failed unexpectedly. The server's log has the details."
        finally:
            self.finished.set()

    def _report(self, stage: str, done: int, total: int) -> None:
        self.stage, self.done, self.total = stage, done, total
        if self.cancelled.is_set():
            raise CancelledError


_jobs: dict[tuple[Path, str], Job] = {}
_lock = threading.Lock()


def start_job(db: Database, name: str, work: Callable[[Progress], Any], *, needs: Role = Role.LEAD, user: str) -> Job:
    """Starts the work, unless a job of that name is running: then that one is returned."""
    require(db, user, needs)
    with _lock:
        job = find_job(db, name)
        if job is None or job.finished.is_set():
            job = _jobs[db.path, name] = Job()
            threading.Thread(target=job.run, args=(work,), name=name, daemon=True).start()
        return job


def find_job(db: Database, name: str) -> Job | None:
    return _jobs.get((db.path, name))


def is_running(db: Database, name: str) -> bool:
    job = find_job(db, name)
    return job is not None and not job.finished.is_set()


def dismiss(db: Database, name: str) -> None:
    """Forgets a job that has finished."""
    with _lock:
        if (job := find_job(db, name)) and job.finished.is_set():
            del _jobs[db.path, name]
