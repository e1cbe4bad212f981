"""The rows that one dialogue adds to its world's tables, or has in place of some of the world's."""

import json
from collections.abc import Iterator

from pydantic import ValidationError

from apibank.core.errors import InputError, explain, unknown
from apibank.core.records import Tables
from apibank.env.environment import ApiError
from apibank.env.tables import Edit, Row, frozen
from apibank.env.world import World


def starting_edits(world: World, tables: Tables) -> list[Edit]:
    """What makes the world's tables the dialogue's. Raises `InputError` if a row does not fit."""
    edits: list[Edit] = []
    for table, rows in tables.items():
        if table not in world.row_types:
            raise InputError(f"Starting rows: {unknown('table', table, world.row_types)}")
        row_type, own = world.row_types[table], []
        for number, row in enumerate(rows, 1):
            try:
                own.append(frozen(row_type.model_validate_json(json.dumps(row))))
            except ValidationError as error:
                raise InputError(f"Starting rows, table {table}, row {number}: {explain(error)}.") from None
        try:
            edits += _placed(row_type, own, world.rows(row_type))
        except ApiError as error:
            raise InputError(str(error)) from None
    return edits


def starting_problem(world: World, tables: Tables) -> str | None:
    try:
        starting_edits(world, tables)
    except InputError as error:
        return str(error)
    return None


def _placed(row_type: type[Row], own: list[Row], worlds: tuple[Row, ...]) -> Iterator[Edit]:
    """Rows take the place of all the world's rows that have the same first field. The rest go at the end."""
    first = next(iter(row_type.model_fields), "")
    ours = [getattr(row, first, None) for row in own]
    replaced = {at: key for at, row in enumerate(worlds) if (key := getattr(row, first, None)) in ours}
    keys, places = list(replaced.values()), list(replaced)
    yield Edit(row_type, len(worlds), 0, tuple(row for row, key in zip(own, ours, strict=True) if key not in keys))
    for at, key in reversed(replaced.items()):  # From the end, so that the earlier places stay as they are.
        in_its_place = (row for row, its in zip(own, ours, strict=True) if its == key)
        yield Edit(row_type, at, 1, tuple(in_its_place) if at == places[keys.index(key)] else ())
