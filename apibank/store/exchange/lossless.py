"""Datasets, worlds and dialogues' lives, out of the database and back into one unchanged."""

import json
from datetime import UTC, datetime
from pathlib import Path

from apibank.core.errors import InputError
from apibank.core.records import Dialogue
from apibank.formats.dialogue_files import DatasetSettings, Life, Revision, WorldContent
from apibank.store.database import Database
from apibank.store.datasets import Dataset, create_dataset
from apibank.store.dialogues import StoredDialogue, create_dialogue, revise
from apibank.store.people import Role, require
from apibank.store.reviews import export_history, restore_history
from apibank.store.worlds import save_world, set_embedding_model


def stored_settings(dataset: Dataset) -> DatasetSettings:
    return DatasetSettings.model_validate(dataset.model_dump(exclude={"world"}))


def restore_dataset(db: Database, name: str, settings: DatasetSettings, world: str | None, user: str) -> None:
    require(db, user, Role.LEAD)
    create_dataset(db, name, world=world, description=settings.description, user=user)
    db.execute(
        "UPDATE datasets SET approvals_needed = ?, archived = ?, created_by = ?, created_at = ? WHERE name = ?",
        *(settings.approvals_needed, settings.archived, settings.created_by, _time(settings.created_at), name),
    )


def stored_world(db: Database, name: str | None) -> WorldContent | None:
    row = db.row("SELECT name, now, searcher, embedding_model FROM worlds WHERE name = ?", name)
    if row is None:
        return None
    tables = db.rows("SELECT name, content FROM world_tables WHERE world = ? ORDER BY name", name)
    world = WorldContent(**row, tables={table: json.loads(content) for table, content in tables})
    return world.replace(embedding_model=_portable(world.embedding_model))


def restore_world(db: Database, name: str, world: WorldContent, user: str) -> None:
    require(db, user, Role.LEAD)
    save_world(db, name, now=world.now, searcher=world.searcher, tables=world.tables, user=user)
    if model := _portable(world.embedding_model):
        set_embedding_model(db, name, model, user)


def stored_life(db: Database, stored: StoredDialogue) -> Life:
    rows = db.rows(
        "SELECT author, created_at, note, content FROM revisions WHERE dialogue = ? ORDER BY number", stored.key
    )
    return Life(
        status=stored.status,
        author=stored.author,
        updated_at=datetime.fromisoformat(stored.updated_at),
        revisions=tuple(Revision(**{**row, "content": Dialogue.model_validate_json(row["content"])}) for row in rows),
        history=export_history(db, stored.key),
    )


def restore_life(db: Database, dataset: str, life: Life) -> None:
    first, *later = life.revisions
    stored = create_dialogue(db, dataset, first.content, status=life.status, user=first.author, note=first.note)
    for revision in later:
        stored = revise(db, stored, revision.content, user=revision.author, note=revision.note)
    if stored.number != len(life.revisions):
        raise InputError("A revision is the same as the one before it.")
    for number, revision in enumerate(life.revisions, 1):
        sql = "UPDATE revisions SET created_at = ? WHERE dialogue = ? AND number = ?"
        db.execute(sql, _time(revision.created_at), stored.key, number)
    sql = "UPDATE dialogues SET author = ?, updated_at = ? WHERE key = ?"
    db.execute(sql, life.author, _time(life.updated_at), stored.key)
    if life.history:
        restore_history(db, stored.key, life.history)


def _portable(model: str | None) -> str | None:
    """A model's name. A folder means nothing on another machine."""
    return None if model is None or Path(model).is_absolute() else model


def _time(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")
