"""A scratch database in which an import is built, so that the real one is locked only while rows are copied."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from apibank.formats.dialogue_files import DatasetSettings
from apibank.store.database import Database
from apibank.store.datasets import store_dataset
from apibank.store.dialogues import announce_copied
from apibank.store.outputs import explained_writing
from apibank.store.people import WORKBENCH

_STAGED_SETTINGS = ("page_size = 16384", "journal_mode = MEMORY", "synchronous = OFF", "cache_size = -16000")
_WHILE_COPYING = {"cache_size": -40_000, "foreign_keys": 0}
"""The staged rows' references are checked as they are staged, while nobody waits.

A check while copying would also refuse a dialogue, since it and its current revision refer to each other.
"""
_STAGED_SCHEMA = """SELECT sql FROM sqlite_master WHERE type IN ('table', 'index') AND name NOT LIKE 'sqlite%'
    AND tbl_name NOT LIKE 'dialogue_trigrams%' AND tbl_name != 'dialogue_bands'
    AND NOT (type = 'index' AND tbl_name IN ('dialogues', 'revisions', 'dialogue_texts')) ORDER BY type DESC"""
"""Without the indexes that only readers need."""
_STAGED_BANDS = (
    "CREATE TABLE dialogue_bands (dataset, band, dialogue INTEGER, PRIMARY KEY (dialogue, band)) WITHOUT ROWID"
)
"""In the order in which they come."""
_BANDS_FIT = 50_000
"""The bands of so many dialogues fit the cache."""


@contextmanager
def staging(db: Database, dataset: str) -> Iterator[Database]:
    """Has the same tables as `db`, with nothing in them but the dataset's name. `db` can read it as `staged`."""
    with explained_writing("A temporary file"), TemporaryDirectory(prefix="apibank-import-") as folder:
        staged = Database(Path(folder, "staged.db"))
        with closing(staged.connection):
            for setting in _STAGED_SETTINGS:
                staged.execute(f"PRAGMA {setting}")
            for statement in (*db.column(_STAGED_SCHEMA), _STAGED_BANDS):
                staged.execute(statement)
            store_dataset(staged, DatasetSettings(name=dataset, created_by=WORKBENCH, created_at=db.clock()), None)
            usual = {name: db.value(f"PRAGMA {name}") for name in _WHILE_COPYING}
            db.execute("ATTACH ? AS staged", str(staged.path))
            try:
                _set(db, _WHILE_COPYING)
                yield staged
            finally:
                _set(db, usual)
                db.execute("DETACH staged")


def _set(db: Database, settings: dict[str, int]) -> None:
    for name, value in settings.items():
        db.execute(f"PRAGMA {name} = {value}")


def ids_are_free(db: Database) -> bool:
    return not db.value("SELECT 1 FROM staged.dialogues CROSS JOIN main.dialogues USING (dataset, id) LIMIT 1")


def copy_staged(db: Database) -> None:
    """Adds the staged dialogues, and every row that refers to one, under new keys. Call it inside `db.write()`."""
    dialogues, revisions = (
        db.value(f"SELECT coalesce(max(key), 0) FROM {each}") for each in ("dialogues", "revisions")
    )
    dialogue = f"dialogue + {dialogues}"
    _copy(db, "dialogues", key=f"key + {dialogues}", revision=f"revision + {revisions}")
    _copy(db, "revisions", key=f"key + {revisions}", dialogue=dialogue)
    announce_copied(db, dialogues)
    for table in db.column("SELECT name FROM staged.sqlite_master WHERE type = 'table' AND name != 'revisions'"):
        if table == "dialogue_bands":
            # They land all over their index. Each pass keeps to some stretches of it, and is quicker than sorting.
            passes = 1 + db.value("SELECT count(*) FROM staged.dialogues") // _BANDS_FIT
            for number in range(passes):
                _copy(db, table, f"(band >> 54 & 511) % {passes} = {number}", dialogue=dialogue)
        elif "dialogue" in _columns(db, table):
            _copy(db, table, key="NULL", dialogue=dialogue, indexed="0")  # See `index_new_texts`.


def _copy(db: Database, table: str, condition: str = "true", /, **changed: str) -> None:
    """In the order of the table's own keys, which for reviews and comments is that of time."""
    values = ", ".join(changed.get(column, f'"{column}"') for column in _columns(db, table))
    db.execute(f"INSERT INTO main.{table} SELECT {values} FROM staged.{table} NOT INDEXED WHERE {condition}")


def _columns(db: Database, table: str) -> list[str]:
    return db.column("SELECT name FROM pragma_table_info(?, 'staged')", table)
