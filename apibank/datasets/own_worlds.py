"""A team's own world, as its Python file and its tables are on disk right now."""

import hashlib
import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from pydantic import ValidationError

from apibank.apis.orientation import tool_searcher
from apibank.datasets.world_files import Tables, last_changes, read_tables
from apibank.errors import InputError, explain
from apibank.records import SEARCHER
from apibank.sandbox.declaring import Toolkit
from apibank.sandbox.loading import load_api_file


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
