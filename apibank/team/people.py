"""A person is a name. Every function that writes is told whose."""

import unicodedata

from apibank.db.database import Database
from apibank.errors import InputError

WORKBENCH = "(workbench)"
"""The author of what a new database comes with. No person can take this name."""

COMMAND_LINE = "(command line)"
"""Ends the name under which a command acts once there are accounts. No person can take such a name."""

MAX_NAME = 60


def join(db: Database, name: str) -> str:
    """Registers the name if it is new, and returns it as it was first spelled."""
    name = _tidy(name)
    if not name or len(name) > MAX_NAME:
        raise InputError(f"Give a name of 1 to {MAX_NAME} characters.")
    if is_reserved(name.casefold()):
        raise InputError(f"{name!r} is kept for the workbench's own use. Give another name.")
    if find_person(db, name) is None:
        db.execute("INSERT OR IGNORE INTO people VALUES (?, ?, ?)", name, name.casefold(), db.now())
    return str(find_person(db, name))


def find_person(db: Database, name: str) -> str | None:
    found: str | None = db.value("SELECT name FROM people WHERE folded = ?", _tidy(name).casefold())
    return found


def people(db: Database) -> list[str]:
    return db.column("SELECT name FROM people ORDER BY folded")


def is_reserved(name: str) -> bool:
    return name == WORKBENCH or name.endswith(COMMAND_LINE)


def _tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())
