"""A handle on annotations.db that any thread may use, and the file's format version."""

import atexit
import re
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from contextlib import contextmanager, nullcontext, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any
from weakref import WeakSet

from apibank.core.batches import batched
from apibank.core.errors import InputError

_BUSY_SECONDS = 120
_LOG_BYTES = 64 * 1024**2
_MOST_SPARE = 4
_ROWS_AT_ONCE = 500
_WRITES = re.compile(r"\s*(?:INSERT|UPDATE|DELETE|REPLACE)\b")
_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_READONLY: "it, or its folder, is read-only, or its disk was full when it was opened",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened; check that its folder exists and is writable",
    sqlite3.SQLITE_NOTADB: "it is not a database",
    sqlite3.SQLITE_CORRUPT: "it is damaged",
    sqlite3.SQLITE_IOERR: "the disk reported an error, and may be full",
    sqlite3.SQLITE_BUSY: f"another job or program has been writing to it for {_BUSY_SECONDS} seconds",
}
_NO_ROOM_TO_SHARE = (sqlite3.SQLITE_IOERR_SHMOPEN, sqlite3.SQLITE_IOERR_SHMSIZE, sqlite3.SQLITE_FULL)
_DAMAGED_TEXT = ("Could not decode to UTF-8", "malformed JSON")
_OLDEST_SQLITE = (3, 38)
"""The first that always has the JSON functions. The schema also drops columns (3.35) and indexes trigrams (3.34)."""
RESTORE_ADVICE = "Put a backup in its place with `apibank restore`."
RELEASE_ADVICE = "A release never changes. Make the change in its dataset, and release a new version."
APPLICATION_ID = int.from_bytes(b"APIB")
SCHEMA = Path(__file__).parent / "schema"


class FairLock:
    """SQLite's waiters poll ever more slowly, so there the longest wait is the likeliest to go on."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._queue: deque[threading.Event] = deque()

    @contextmanager
    def wait(self, seconds: float) -> Iterator[bool]:
        """Yields whether the turn came in time."""
        mine = threading.Event()
        try:
            with self._guard:
                self._queue.append(mine)
                self._queue[0].set()
            yield mine.wait(seconds)
        finally:
            with self._guard:
                self._queue.remove(mine)
                if self._queue:
                    self._queue[0].set()


class StorageError(InputError):
    """The database file cannot be read or written."""


class _Loan:
    """A thread's connection, which is left for the next thread when this one ends.

    Streamlit answers each click on a new thread, and a new connection must read the schema and prepare each statement.
    """

    def __init__(self, connection: sqlite3.Connection, spare: deque[sqlite3.Connection]) -> None:
        self.connection, self._spare = connection, spare

    def __del__(self) -> None:
        with suppress(sqlite3.ProgrammingError):  # It is closed.
            # One that has never written may have been opened for reading only, on a disk that was full then.
            if self.connection.total_changes and not self.connection.in_transaction:
                self._spare.append(self.connection)


class _OwnState(threading.local):
    loan: _Loan | None = None
    in_snapshot = False


_in_use: "WeakSet[Database]" = WeakSet()


@atexit.register
def _close_all() -> None:
    """Python need not, and until the last connection closes, the newest changes are in the log beside the file."""
    for db in list(_in_use):
        while db._spare:
            db._spare.pop().close()
        if own := db._own.loan:  # Another thread may still be using its own.
            own.connection.close()


class Database:
    """Gives each thread a connection of its own: on a shared one, a rollback discards others' work."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.clock: Callable[[], datetime] = lambda: datetime.now(UTC)
        self._own = _OwnState()
        self._spare: deque[sqlite3.Connection] = deque(maxlen=_MOST_SPARE)
        self._writers = FairLock()
        # Streamlit's threads come and go, and SQLite rewrites its log whenever the last connection closes.
        self._kept_open = self.connection
        _in_use.add(self)

    @property
    def connection(self) -> sqlite3.Connection:
        if self._own.loan is None:
            try:
                connection = self._spare.pop()
            except IndexError:
                connection = self._connect()
            self._own.loan = _Loan(connection, self._spare)
        return self._own.loan.connection

    def _connect(self) -> sqlite3.Connection:
        with explained(self.path):
            connection = connect(self.path)
            # Some builds of SQLite sync less by default, and all keep the log as large as the largest import.
            for setting in ("foreign_keys = ON", "synchronous = FULL", f"journal_size_limit = {_LOG_BYTES}"):
                connection.execute(f"PRAGMA {setting}")
        connection.row_factory = sqlite3.Row
        return connection

    def now(self, later: timedelta = timedelta()) -> str:
        return stored_time(self.clock() + later)

    def execute(self, sql: str, *values: Any) -> sqlite3.Cursor:
        with explained(self.path), self._turn() if _WRITES.match(sql) else nullcontext():
            return self.connection.execute(sql, values)

    def rows(self, sql: str, *values: Any) -> list[sqlite3.Row]:
        with explained(self.path):
            return self.connection.execute(sql, values).fetchall()

    def row(self, sql: str, *values: Any) -> sqlite3.Row | None:
        return next(iter(self.rows(sql, *values)), None)

    def column(self, sql: str, *values: Any) -> list[Any]:
        with explained(self.path):  # Not by `rows`: holding 100,000 of those keeps the garbage collector busy.
            return [row[0] for row in self.connection.execute(sql, values)]

    def value(self, sql: str, *values: Any) -> Any:
        return next(iter(self.column(sql, *values)), None)

    def insert(self, table: str, /, **values: Any) -> int:
        """Adds a row and returns its key."""
        sql = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks(values)})"
        return self.execute(sql, *values.values()).lastrowid or 0

    def insert_all(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        """All or none, by an INSERT that says `VALUES {rows}`.

        Not by executemany(), which in a busy server waits for the interpreter after every row.
        """
        with self.write():
            for some in batched(rows, _ROWS_AT_ONCE):
                self.execute_for(sql, some)

    def execute_for(self, sql: str, rows: Sequence[Sequence[Any]]) -> None:
        """One statement that says `VALUES {rows}`. SQLite takes 32,766 values at most."""
        self.execute(sql.format(rows=", ".join([f"({marks(rows[0])})"] * len(rows))), *chain(*rows))

    @contextmanager
    def write(self) -> Iterator[None]:
        """All or nothing, and may be nested.

        It takes the write lock first: a transaction that reads and only then asks for it fails as
        "locked" without waiting. So keep slow work outside.
        """
        nested = self.connection.in_transaction
        with self._turn():
            try:
                self.execute("SAVEPOINT nested" if nested else "BEGIN IMMEDIATE")
                with explained(self.path):
                    yield
                self.execute("RELEASE nested" if nested else "COMMIT")
            except BaseException:
                if self.connection.in_transaction:  # A full disk has rolled back already.
                    for statement in ("ROLLBACK TO nested", "RELEASE nested") if nested else ("ROLLBACK",):
                        self.execute(statement)
                raise

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads inside see one state of the database, whatever others write meanwhile. Nothing inside may write."""
        if self.connection.in_transaction:
            yield
            return
        self.execute("BEGIN")
        self._own.in_snapshot = True
        try:
            yield
        finally:
            self._own.in_snapshot = False
            self.connection.rollback()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        if self._own.in_snapshot:  # SQLite would allow it, and fail only when somebody else has just saved.
            raise RuntimeError("A write inside db.snapshot()")
        with nullcontext(True) if self.connection.in_transaction else self._writers.wait(_BUSY_SECONDS) as in_time:
            if not in_time:
                raise _unusable(self.path, sqlite3.SQLITE_BUSY)
            yield


def connect(path: Path) -> sqlite3.Connection:
    """On a full disk, where SQLite cannot make the file that readers share, the connection can still read."""
    open_as = partial(sqlite3.connect, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    connection = open_as(path)
    try:
        connection.execute("PRAGMA user_version")
    except sqlite3.OperationalError as error:
        connection.close()
        if error.sqlite_errorcode not in _NO_ROOM_TO_SHARE:
            raise
        connection = open_as(f"{path.absolute().as_uri()}?mode=ro&readonly_shm=1", uri=True)
    return connection


def check_not_lost(path: Path) -> None:
    """SQLite would take what is left of a lost database for a new one, and delete its log."""
    log, advice = Path(f"{path}-wal"), RESTORE_ADVICE
    if log.exists() and not path.exists():
        raise StorageError(
            f"{path} is missing, but its log {log.name} is still here. Move the database back. Or else: {advice} "
            "To start anew, remove the log. Nothing was changed."
        )
    for _ in range(20):  # A database that another process is making is empty for a moment.
        if not path.is_file() or path.stat().st_size:
            return
        time.sleep(0.05)
    raise StorageError(f"{path} is empty: it has 0 bytes. {advice} To start anew, remove it. Nothing was changed.")


def check_sqlite() -> None:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        oldest = ".".join(map(str, _OLDEST_SQLITE))
        raise StorageError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and the workbench needs {oldest} or later. "
            "Use a newer Python, or upgrade the system's SQLite library."
        )


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns what SQLite says about the file or its disk into a message."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if str(error) == "released":  # See the triggers in schema/v2/22_releases.sql.
            raise InputError(f"Nothing was saved: this belongs to a release. {RELEASE_ADVICE}") from None
        if str(error).startswith(_DAMAGED_TEXT):
            raise StorageError(f"{path} holds damaged text. {RESTORE_ADVICE}") from error
        if code not in _CAUSES:
            raise
        raise _unusable(path, code) from error


def _unusable(path: Path, code: int) -> StorageError:
    return StorageError(f"{path} cannot be used: {_CAUSES[code]}. Nothing was changed.")


def stored_time(moment: datetime) -> str:
    """In UTC, as text that sorts in order."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")


def marks(values: Sized) -> str:
    """`?, ?, ?` for an IN list or a row."""
    return ", ".join("?" * len(values))


def latest_version(schema: Path) -> int:
    return max(int(folder.name[1:]) for folder in schema.glob("v[0-9]*"))


def format_version(connection: sqlite3.Connection, path: Path) -> int:
    """0 for an empty file."""
    application, version, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if application != APPLICATION_ID and tables:
        raise StorageError(f"{path} is another program's database. Choose a different file.")
    return int(version) if application == APPLICATION_ID else 0
