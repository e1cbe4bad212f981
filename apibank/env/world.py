"""A world: the tables that APIs start from, a fixed clock, and a named searcher."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, cached_property
from typing import Any, Literal, cast

from pydantic import TypeAdapter, ValidationError

from apibank.core.errors import InputError, explain, unknown
from apibank.env.api_files import load_api_file
from apibank.env.declaring import Toolkit
from apibank.env.environment import ApiError, Fault
from apibank.env.own_code import OwnCode
from apibank.env.search import Searcher
from apibank.env.services.service import Connection, Service
from apibank.env.tables import R, Row, frozen


@dataclass(frozen=True, eq=False)
class World:
    """Never changes, so any number of sandboxes and threads share one."""

    name: str
    now: datetime
    searcher: Searcher
    toolkits: Mapping[str, Toolkit]
    table_names: Collection[str]
    table_json: Callable[[str], str]
    """A table's rows as a JSON array. Asked for on first use: most dialogues touch one or two tables."""
    digest: str
    """Of the clock, the searcher's name, the tables and any own code: it changes when the answers could."""
    problem: str | None = None
    """Why it has no toolkits: the file of a team's own APIs is missing or broken."""
    service: Service | None = None
    """Set where its tools are a team's real ones, and not Python functions."""
    connection: Connection | None = None
    """How this machine reaches them. A tools file gives none, and neither does an import."""
    code: OwnCode | None = None
    """Set where its tools are a team's own Python functions."""
    notes: tuple[str, ...] = ()
    """What its owner should know about the files of its tables, such as which were passed over."""
    _parsed: dict[type[Row], tuple[Row, ...]] = field(default_factory=dict, init=False, repr=False)

    @property
    def first_toolkit(self) -> str:
        """The name of the toolkit to use when none is chosen."""
        return next(iter(self.toolkits), "")

    @property
    def results_from(self) -> Literal["sandbox", "service", "writer"]:
        """Where a new call gets its result: from a private copy, from a live service, or typed."""
        if self.service is None or (self.connection and self.connection.disposable):
            return "sandbox"
        return "service" if self.connection else "writer"

    @cached_property
    def row_types(self) -> Mapping[str, type[Row]]:
        """By table."""
        if self.code:
            return load_api_file(self.code).row_types
        built_in = (each for each in _subclasses(Row) if each.__module__.startswith("apibank."))
        return {each.table_name: each for each in built_in if each.table_name in self.table_names}

    def toolkit(self, name: str) -> Toolkit:
        if self.problem:
            raise InputError(self.problem)
        if name not in self.toolkits:
            raise unknown("tool set", name, self.toolkits)
        return self.toolkits[name]

    def plain_rows(self, table: str) -> list[dict[str, Any]]:
        """A copy of them, as JSON has them."""
        return cast(list[dict[str, Any]], json.loads(self.table_json(table)))

    def rows(self, row_type: type[R]) -> tuple[R, ...]:
        if row_type not in self._parsed:
            name = row_type.table_name
            text = self.table_json(name) if name in self.table_names else "[]"
            try:
                rows = _table_adapter(row_type).validate_json(text)
            except ValidationError as error:
                message = f"The table {name} of the environment {self.name} is damaged at row {explain(error)}"
                raise ApiError(message, Fault.UNAVAILABLE) from None
            all_text = not self.code and all(each.annotation is str for each in row_type.model_fields.values())
            self._parsed[row_type] = rows if all_text else tuple(map(frozen, rows))
        return cast(tuple[R, ...], self._parsed[row_type])


def _subclasses(row_type: type[Row]) -> list[type[Row]]:
    return [each for child in row_type.__subclasses__() for each in (child, *_subclasses(child))]


@cache
def _table_adapter(row_type: Any) -> TypeAdapter[tuple[Row, ...]]:
    return TypeAdapter(tuple[row_type, ...])
