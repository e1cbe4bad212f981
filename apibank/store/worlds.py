"""Worlds are kept in the database, so that gold stays true to its tables through upgrades and moves.

A team's own world is loaded from its files, and loading never writes. The copy of its tables here stands in
when the files are gone. It is renewed whenever a dialogue is saved or imported in that world.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from apibank.core.errors import InputError, unknown
from apibank.core.names import check_plain_name
from apibank.core.records import Tables
from apibank.env.apis import toolkits_for
from apibank.env.declaring import Toolkit
from apibank.env.programs import Program
from apibank.env.search import MODEL, EmbeddingSearcher, LexicalSearcher, Searcher
from apibank.env.services.copies import files_in
from apibank.env.services.service import TOOLKIT, Connection, Service
from apibank.env.world import World
from apibank.formats.dialogue_files import WorldContent
from apibank.store.database import Database
from apibank.store.frozen_worlds import Frozen, find_frozen, kept_program, mark_frozen, supply_program
from apibank.store.old_versions import Kind, keep_replaced
from apibank.store.people import WORKBENCH, Role, require
from apibank.store.world_files import OwnFiles, last_changes, read_own_files, toolkits_in

_UNFROZEN = "name NOT IN (SELECT world FROM frozen_worlds)"
_BUILT_IN = ("starter", "official", "example-shop")


def load_world(db: Database, name: str) -> World:
    """A world whose own files are missing or broken still loads, with no toolkits and a `problem`."""
    row = db.row("SELECT * FROM worlds WHERE name = ?", name)
    if row is None and name == "official":
        raise InputError("The official environment is not here yet. Get it with `apibank download`.")
    if row is None:
        raise unknown("environment", name, world_names(db))
    settings = (name, row["now"], row["searcher"], row["embedding_model"])
    if frozen := find_frozen(db, name):
        return _frozen_world(db, *settings, row["digest"], frozen)
    if db.value("SELECT 1 FROM world_services WHERE world = ?", name):
        return _with_seed(_stored_service_world(db, name, row["now"], row["digest"]))
    if row["code_path"] is None:
        return _stored_world(db, *settings, row["digest"])
    try:
        return _own_world(
            *settings, read_own_files(Path(row["code_path"]), row["tables_path"] and Path(row["tables_path"]))
        )
    except InputError as error:
        problem = (
            f"The environment {name} cannot run: {error} Mend that, or register it again with `apibank worlds add`."
        )
        return _unusable(_stored_world(db, *settings, row["digest"]), problem)


def world_names(db: Database) -> list[str]:
    """Without the copies that releases hold."""
    return db.column(f"SELECT name FROM worlds WHERE {_UNFROZEN} ORDER BY rowid")


def has_own_code(db: Database, name: str) -> bool:
    """Then its tables are read from a team's own files."""
    return db.value("SELECT code_path FROM worlds WHERE name = ?", name) is not None


def service_names(db: Database) -> list[str]:
    """The worlds of a team's real tools, the newest first."""
    sql = f"SELECT name FROM worlds w JOIN world_services ON world = name WHERE {_UNFROZEN} ORDER BY w.rowid DESC"
    return db.column(sql)


def world_digest(db: Database, name: str) -> str | None:
    """Changes whenever the world would answer differently. None if there is no such world."""
    return load_world(db, name).digest if db.value("SELECT 1 FROM worlds WHERE name = ?", name) else None


def embedding_model(db: Database, name: str) -> str:
    return str(db.value("SELECT embedding_model FROM worlds WHERE name = ?", name) or MODEL)


def world_content(db: Database, name: str | None) -> WorldContent | None:
    """The world as it is now, for an export: without code, which no file carries."""
    row = db.row("SELECT name, now, searcher, embedding_model FROM worlds WHERE name = ?", name)
    if row is None:
        return None
    world = load_world(db, row["name"])
    tables = {table: world.plain_rows(table) for table in sorted(world.table_names)}
    settings = {**row, "name": world.name, "embedding_model": _portable(row["embedding_model"])}
    frozen = find_frozen(db, name)
    return WorldContent(**settings, tables=tables, service=world.service, program=frozen and frozen.digest)


def freeze_world(db: Database, name: str, world: WorldContent, program: Program | None, person: str) -> None:
    """Stores a release's copy of a world, which nothing can change afterwards."""
    with db.write():
        _save(db, _world(name, str(world.now), world.searcher, None, {}, world.tables, world.program or ""), person)
        model = _portable(world.embedding_model) or embedding_model(db, world.name)
        db.execute("UPDATE worlds SET embedding_model = nullif(?, ?) WHERE name = ?", model, MODEL, name)
        if world.service:
            db.insert("world_services", world=name, service=world.service.model_dump_json())
        mark_frozen(db, name, world.name, world.program, program)


def save_world(db: Database, name: str, *, now: datetime, searcher: str, tables: Tables, user: str) -> None:
    """Stores a world of the built-in APIs, in place of any other of that name."""
    require(db, user, Role.LEAD)
    _save(db, _world(name, str(now), searcher, None, toolkits_for(tables), tables, code_digest=""), user)


def restore_world(db: Database, name: str, world: WorldContent, user: str) -> None:
    require(db, user, Role.LEAD)
    if world.service:
        _save_service(db, service_world(name, world.now, world.service, None), user)
        return
    save_world(db, name, now=world.now, searcher=world.searcher, tables=world.tables, user=user)
    if model := _portable(world.embedding_model):
        set_embedding_model(db, name, model, user)


def register_world(
    db: Database, name: str, *, code: Path, tables: Path | None, now: datetime | None, searcher: str | None, user: str
) -> World:
    """Makes a world of a team's own APIs, or points one at other files. Unless given, its clock and searcher stay."""
    require(db, user, Role.LEAD)
    check_world_name(db, name, service=False)
    code, tables = code.resolve(), tables and tables.resolve()
    files = read_own_files(code, tables)
    with db.write():
        earlier = db.row("SELECT searcher FROM worlds WHERE name = ?", name)
        now = now or _clock(db, name)
        searcher = searcher or (earlier["searcher"] if earlier else LexicalSearcher.name)
        _save(db, _own_world(name, str(now), searcher, None, files), user)
        sql = "UPDATE worlds SET code_path = ?, tables_path = ? WHERE name = ?"
        db.execute(sql, str(code), tables and str(tables), name)
        supply_program(db, load_world(db, name))
    return load_world(db, name)


def add_service(
    db: Database, name: str, service: Service, connection: Connection | None, *, now: datetime | None = None, user: str
) -> World:
    """Makes a world of a team's real tools, or updates one, which keeps its clock and a lead's settings.

    Nothing of the earlier connection is kept, so credentials never follow a world to another address.
    """
    require(db, user, Role.LEAD)
    check_world_name(db, name, service=True)
    with db.write():
        save_service(db, name, service.with_settings_of(stored_service(db, name)[0]), connection, now=now, user=user)
        supply_program(db, load_world(db, name))
    return load_world(db, name)


def save_service(
    db: Database, name: str, service: Service, connection: Connection | None, *, now: datetime | None = None, user: str
) -> None:
    require(db, user, Role.LEAD)
    with db.write():
        if (before := stored_service(db, name))[0]:
            keep_replaced(db, Kind.TOOLS, name, _as_kept(*before), _as_kept(service, connection), user)
        _save_service(db, service_world(name, now or _clock(db, name), service, connection), user)


def _as_kept(service: Service | None, connection: Connection | None) -> dict[str, Any]:
    parts = {"service": service, "connection": connection}
    return {name: part and part.model_dump(mode="json") for name, part in parts.items()}


def stored_service(db: Database, name: str) -> tuple[Service | None, Connection | None]:
    row = db.row("SELECT service, connection FROM world_services WHERE world = ?", name)
    if row is None:
        return None, None
    connection = row["connection"] and Connection.model_validate_json(row["connection"])
    return Service.model_validate_json(row["service"]), connection


def service_world(name: str, now: datetime, service: Service, connection: Connection | None) -> World:
    """Stores nothing, so it also serves for a preview and a trial call."""
    world = _world(name, str(now), LexicalSearcher.name, None, {TOOLKIT: service.toolkit()}, {}, "")
    said = [world.digest, service.model_dump(), connection and connection.model_dump()]
    digest = hashlib.sha256(json.dumps(said).encode()).hexdigest()
    return replace(world, digest=digest, service=service, connection=connection)


def check_world_name(db: Database, name: str, *, service: bool) -> None:
    check_plain_name(name, "an environment")
    if name in _BUILT_IN:
        raise InputError(f"{name!r} is the name of a built-in environment. Choose another.")
    if name in world_names(db) and (stored_service(db, name)[0] is not None) != service:
        held = "APIs in Python" if service else "the tools of a server or a tools file"
        raise InputError(f"The environment {name} holds {held}, and its dialogues rely on that. Choose another name.")


def renew_copy(db: Database, name: str | None) -> None:
    """Brings the copy of a team's tables up to date with their files, if those can be read."""
    if name and not find_frozen(db, name) and not (world := load_world(db, name)).problem and not world.service:
        _save(db, world, WORKBENCH)


def set_embedding_model(db: Database, name: str, model: str, user: str) -> None:
    require(db, user, Role.LEAD)
    db.execute(
        """UPDATE worlds SET embedding_model = ?, saved_by = ?, saved_at = ?
        WHERE name = ? AND embedding_model IS NOT ?""",
        *(model, user, db.now(), name, model),
    )


def _save(db: Database, world: World, user: str) -> None:
    if db.value("SELECT digest FROM worlds WHERE name = ?", world.name) == world.digest:
        return
    with db.write():
        db.execute(
            """INSERT INTO worlds (name, now, searcher, digest, saved_by, saved_at) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
            ON CONFLICT DO UPDATE SET now = ?2, searcher = ?3, digest = ?4, saved_by = ?5, saved_at = ?6""",
            *(world.name, str(world.now), world.searcher.name, world.digest, user, db.now()),
        )
        db.execute("DELETE FROM world_tables WHERE world = ?", world.name)
        for table in world.table_names:
            db.insert("world_tables", world=world.name, name=table, content=world.table_json(table))


def _save_service(db: Database, world: World, user: str) -> None:
    with db.write():
        _save(db, world, user)
        texts = (each and each.model_dump_json() for each in (world.service, world.connection))
        db.execute("INSERT OR REPLACE INTO world_services VALUES (?, ?, ?)", world.name, *texts)


def _clock(db: Database, name: str) -> datetime:
    """The world's, or for a new one today at 09:00."""
    earlier = db.value("SELECT now FROM worlds WHERE name = ?", name)
    return datetime.fromisoformat(earlier or f"{date.today()} 09:00")


@lru_cache(maxsize=8)
def _stored_service_world(db: Database, name: str, now: str, _digest: str) -> World:
    service, connection = stored_service(db, name)
    assert service
    return service_world(name, datetime.fromisoformat(now), service, connection)


def _with_seed(world: World) -> World:
    """A disposable server's world follows its seed folder, as a world in Python follows its files."""
    if not (world.connection and world.connection.seed):
        return world
    if (seed := Path(world.connection.seed)).is_dir():
        return _seeded(world, seed, last_changes(seed))
    problem = (
        f"The environment {world.name} cannot run: its seed folder {seed} is gone. "
        "Put it back, or add the environment again."
    )
    return _unusable(world, problem)


def _unusable(world: World, problem: str) -> World:
    return replace(world, toolkits={}, digest="unusable", problem=problem)


@lru_cache(maxsize=8)
def _seeded(world: World, seed: Path, _changes: object) -> World:
    return replace(world, digest=hashlib.sha256(json.dumps([world.digest, files_in(seed)]).encode()).hexdigest())


@lru_cache(maxsize=8)
def _stored_world(db: Database, name: str, now: str, searcher: str, model: str | None, digest: str) -> World:
    def table_json(table: str) -> str:
        return str(db.value("SELECT content FROM world_tables WHERE world = ? AND name = ?", name, table) or "[]")

    names = db.column("SELECT name FROM world_tables WHERE world = ?", name)
    kits = toolkits_for(names)
    return World(name, datetime.fromisoformat(now), _searcher(searcher, model), kits, names, table_json, digest)


@lru_cache(maxsize=8)
def _frozen_world(
    db: Database, name: str, now: str, searcher: str, model: str | None, digest: str, frozen: Frozen
) -> World:
    world = replace(_stored_world(db, name, now, searcher, model, digest), name=frozen.origin)
    service, program = stored_service(db, name)[0], kept_program(db, name) if frozen.has_program else None
    needs = "its disposable server and seed folder" if service else "the Python code of its APIs"
    problem = f"{name} needs {needs} as released, which no file carries. Add the same with `apibank worlds add`."
    if service and (program or not frozen.digest):
        return service_world(frozen.origin, world.now, service, program.connected() if program else None)
    try:
        if program:
            return replace(world, toolkits=toolkits_in(program.code), code=program.code)
    except InputError as error:
        problem = f"The APIs of {name} cannot run here: {error}"
    return _unusable(replace(world, service=service), problem) if frozen.digest else world


@lru_cache(maxsize=8)
def _own_world(name: str, now: str, searcher: str, model: str | None, files: OwnFiles) -> World:
    world = _world(name, now, searcher, model, files.toolkits, files.tables, files.code.digest)
    return replace(world, code=files.code, notes=files.notes)


def _world(
    name: str, now: str, searcher: str, model: str | None, kits: Mapping[str, Toolkit], tables: Tables, code_digest: str
) -> World:
    texts = {table: json.dumps(rows, ensure_ascii=False) for table, rows in sorted(tables.items())}
    digest = hashlib.sha256(json.dumps([now, searcher, texts, code_digest]).encode()).hexdigest()
    return World(name, datetime.fromisoformat(now), _searcher(searcher, model), kits, texts, texts.__getitem__, digest)


def _searcher(name: str, model: str | None) -> Searcher:
    searchers = {each.name: each for each in (LexicalSearcher(), EmbeddingSearcher(model or MODEL))}
    if name not in searchers:
        raise unknown("searcher", name, searchers)
    return searchers[name]


def _portable(model: str | None) -> str | None:
    """A model's name. A folder means nothing on another machine."""
    return None if model is None or Path(model).is_absolute() else model
