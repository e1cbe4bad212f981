"""Telling whose a database file is, and its format version. Version N is the SQL files in schema/vN/."""

import sqlite3
from pathlib import Path

from apibank.store.database import StorageError

APPLICATION_ID = int.from_bytes(b"APIB")
SCHEMA = Path(__file__).parent / "schema"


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
