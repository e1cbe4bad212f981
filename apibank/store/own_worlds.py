"""A team's own world, as its Python file and its tables are on disk right now."""

import hashlib
import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from apibank.core.errors import InputError, explain
from apibank.core.records import SEARCHER
from apibank.env.api_files import load_api_file
from apibank.env.apis.orientation import tool_searcher
from apibank.env.declaring import Toolkit
from apibank.formats.files import JsonRow, read_paths

Tables = dict[str, list[dict[str, Any]]]


def read_tables(path: Path) -> Tables:
    files = read_paths([path])
    rows = {file.stem: file.json_rows() for file in files}
    if path.is_file() and len(only := rows[files[0].stem]) == 1 and _holds_tables(only[0].value):
        rows = {
            table: [JsonRow(f"{path}, {table}, row {number}", row) for number, row in enumerate(held, 1)]
            for table, held in only[0].value.items()
        }
    for row in (row for table in rows.values() for row in table):
        if not isinstance(row.value, dict):
            raise InputError(f"{row.where}: a table's row is a JSON object.")
    return {table: [row.value for row in held] for table, held in rows.items()}


def last_changes(path: Path) -> tuple[tuple[str, int, int], ...]:
    """Differs once a file at this path has been edited, added or removed."""
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    return tuple((str(each), each.stat().st_mtime_ns, each.stat().st_size) for each in files if each.is_file())


def _holds_tables(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(held, list) for held in value.values())


@dataclass(frozen=True, eq=False)
class OwnFiles:
    toolkits: dict[str, Toolkit]
    tables: Tables
    code_digest: str


def read_own_files(code: Path, tables: Path | None) -> OwnFiles:
    """Raises `InputError`, with the file and the line or row, if they do not make a world."""
    return _read(code, tables, (last_changes(code), tables and last_changes(tables)))


@lru_cache(maxsize=8)
def _read(code: Path, tables: Path | None, _last_changes: object) -> OwnFiles:
    try:
        source = code.read_bytes()
    except OSError as error:
        raise InputError(f"{code} cannot be read: {error.strerror}.") from None
    declared, rows = load_api_file(code, source), read_tables(tables) if tables else {}
    for row_type in declared.row_types:
        for number, row in enumerate(rows.setdefault(row_type.table_name, []), 1):
            try:
                row_type.model_validate_json(json.dumps(row))
            except ValidationError as error:
                raise InputError(f"{tables}, table {row_type.table_name}, row {number}: {explain(error)}.") from None
    if unused := sorted(rows.keys() - {row_type.table_name for row_type in declared.row_types}):
        raise InputError(f'{code} does not declare the table {unused[0]}. Add `class ...(Row, table="{unused[0]}")`.')
    for toolkit in declared.toolkits.values():
        if SEARCHER not in toolkit.apis:
            toolkit.query(tool_searcher)
    return OwnFiles(declared.toolkits, rows, hashlib.sha256(source).hexdigest())
