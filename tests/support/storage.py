"""Looking into a database file without the product's help, and a later format to migrate it to."""

import shutil
import sqlite3
from contextlib import closing

from apibank.store.database import SCHEMA, latest_version

NEXT_VERSION = latest_version(SCHEMA) + 1


def read(path, sql, *values):
    """The first column."""
    with closing(sqlite3.connect(path)) as connection:
        return [row[0] for row in connection.execute(sql, values)]


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        return list(connection.iterdump())


def is_sound(path):
    return read(path, "PRAGMA integrity_check") == ["ok"] and not read(path, "PRAGMA foreign_key_check")


def later_schema(folder, script):
    """The real versions, and one more."""
    schema = shutil.copytree(SCHEMA, folder / "schema", dirs_exist_ok=True)
    (schema / f"v{NEXT_VERSION}").mkdir(exist_ok=True)
    (schema / f"v{NEXT_VERSION}" / "1_later.sql").write_text(script)
    return schema
