"""All that is recorded about one dialogue, as data for a lossless export."""

import sqlite3
from typing import Any

from pydantic import ValidationError

from apibank.db.database import Database
from apibank.errors import InputError, explain
from apibank.gold.entries import (
    ActiveTime,
    Author,
    Brief,
    Comment,
    Correction,
    Guess,
    Review,
    Waiver,
    add_entry,
    entries_of,
)
from apibank.records import Record

_KINDS = (Author, Review, Comment, Waiver, Guess, Correction, ActiveTime, Brief)


class _History(Record):
    authors: tuple[Author, ...] = ()
    reviews: tuple[Review, ...] = ()
    comments: tuple[Comment, ...] = ()
    waivers: tuple[Waiver, ...] = ()
    guesses: tuple[Guess, ...] = ()
    corrections: tuple[Correction, ...] = ()
    active_time: tuple[ActiveTime, ...] = ()
    briefs: tuple[Brief, ...] = ()


def export_history(db: Database, key: int) -> dict[str, Any]:
    """JSON-able, and empty if nobody has worked on the dialogue. A `revision` in it is a revision's number."""
    found = {kind.table: entries_of(db, key, kind) for kind in _KINDS}
    return {
        table: [entry.model_dump(mode="json", exclude_defaults=True) for entry in rows]
        for table, rows in found.items()
        if rows
    }


def restore_history(db: Database, key: int, data: Any) -> None:
    """Replaces the dialogue's history with an exported one. Its revisions must be there already."""
    try:
        history = _History.model_validate(data)
    except ValidationError as error:
        raise InputError(f"The history cannot be read: {explain(error)}") from None
    with db.write():
        for kind in _KINDS:
            db.execute(f"DELETE FROM {kind.table} WHERE dialogue = ?", key)
            for place, entry in enumerate(getattr(history, kind.table)):
                try:
                    add_entry(db, key, entry)
                except sqlite3.IntegrityError as error:
                    repeated = error.sqlite_errorcode != sqlite3.SQLITE_CONSTRAINT_FOREIGNKEY
                    cause = "repeats an earlier entry" if repeated else "names a revision that the dialogue lacks"
                    raise InputError(f"The history cannot be read: {kind.table}.{place} {cause}.") from None
