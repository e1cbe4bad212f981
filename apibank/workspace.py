"""Opening annotations.db, as the app, the command line and the Python interface all do."""

from pathlib import Path

from apibank.datasets.starter import add_starter
from apibank.db.database import Database
from apibank.db.migrations import open_database
from apibank.paths import default_database


def open_workspace(path: str | Path | None = None) -> Database:
    """Opens the database. One that is made now comes with the starter data."""
    return open_database(Path(path or default_database()).expanduser().resolve(), fill=_fill)


def _fill(db: Database) -> None:
    from apibank.evaluation.running.starter import add_starter_runs  # Only a new database needs its imports.

    add_starter(db)
    add_starter_runs(db)
