"""Copying a database while it is in use, and putting a copy back."""

import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from apibank.core.errors import InputError
from apibank.core.names import one_line
from apibank.core.phrases import numbered
from apibank.store.database import (
    SCHEMA,
    StorageError,
    check_not_lost,
    connect,
    explained,
    format_version,
    latest_version,
)
from apibank.store.outputs import explained_writing, replacing

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def back_up(database: Path, output: Path | None = None, *, label: str = "backup", folder: bool = False) -> Path:
    """One self-contained file with all that was saved when the copying began. Nobody has to wait for it."""
    if output is None or folder or output.is_dir():
        output = _free_name(output or _folder(database), label)
    if output.exists():
        raise InputError(f"{output} exists, and a backup never replaces a file. Choose another name.")
    with closing(_open_ours(database)[0]) as source, replacing(output, database) as made:
        with explained(output), closing(sqlite3.connect(made)) as copy:
            source.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # So that it can be read from a read-only disk.
            _check(copy, database)
        made.chmod(database.stat().st_mode & 0o777 | 0o600)
    return output


def restore(backup: Path, database: Path) -> Path | None:
    """Makes the database what the backup holds, and returns where what it held before is kept."""
    source, version = _open_ours(backup)
    with closing(source):
        if version > latest_version(SCHEMA):
            raise InputError(f"{backup} has format version {version}. Upgrade the workbench to restore it.")
        if database.exists() and database.samefile(backup):
            raise InputError(f"{backup} is the database itself. Name a backup of it.")
        _check(source, backup)
        with replacing(database, None, restoring=True) as made:
            with explained(database), closing(sqlite3.connect(made)) as copy:
                source.backup(copy)
            kept = _keep(database, made)
            for ending in ("-wal", "-shm"):  # SQLite would apply an old log to the restored file.
                Path(f"{database}{ending}").unlink(missing_ok=True)
    return kept


def _keep(database: Path, successor: Path) -> Path | None:
    """Copies what there is of it byte for byte, since it may be damaged."""
    if database.exists():
        shutil.copymode(database, successor)
        if database.stat().st_size:  # SQLite deletes the log of an empty file.
            _take_log_in(database)
    kept = _free_name(_folder(database), "before-restore")
    copies = {Path(f"{kept}{end}"): each for end in ("", "-wal") if (each := Path(f"{database}{end}")).exists()}
    for copy, original in reversed(copies.items()):
        with replacing(copy, database) as made:
            shutil.copy(original, made)
    return next(iter(copies), None)


def _take_log_in(database: Path) -> None:
    with explained(database), closing(sqlite3.connect(database, timeout=0)) as current:
        try:
            format_version(current, database)
            current.execute("PRAGMA journal_mode = DELETE")  # It fails if anybody has the database open.
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
                raise InputError(f"{database} is in use. Stop the app and any running command first.") from None
            if error.sqlite_errorcode & 0xFF not in _DAMAGE:
                raise


def _open_ours(path: Path) -> tuple[sqlite3.Connection, int]:
    check_not_lost(path)
    if not path.is_file():
        raise InputError(f"There is no database {path}.")
    with explained(path):
        connection = connect(path)
        try:
            if version := format_version(connection, path):
                return connection, version
            raise InputError(f"{path} is empty.")
        except BaseException:
            connection.close()
            raise


def _check(connection: sqlite3.Connection, path: Path) -> None:
    with explained(path):
        [finding] = connection.execute("PRAGMA integrity_check(1)").fetchone()
    if finding != "ok":
        raise StorageError(f"{path} cannot be used: it is damaged ({one_line(finding)}). Nothing was changed.")


def _folder(database: Path) -> Path:
    return Path(f"{database}.backups")


def _free_name(folder: Path, label: str) -> Path:
    stem = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{label}"
    names = (folder / f"{each}.db" for each in numbered(stem))
    with explained_writing(folder):
        return next(name for name in names if not name.exists())
