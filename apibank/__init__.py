"""API-Bank Workbench. What `__all__` names here is the whole public Python interface; the rest is private."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from apibank.core.calls.call import Call
from apibank.core.calls.parsing import parse_calls
from apibank.core.errors import InputError

if TYPE_CHECKING:
    from apibank.env.declaring import Toolkit, returns
    from apibank.env.environment import ApiError
    from apibank.env.kinds import Date, FreeText, Id, Name, Names, Password, Timestamp, Token
    from apibank.env.sandbox import Sandbox
    from apibank.env.tables import Row
    from apibank.runs.benchmark import Benchmark

__all__ = [
    "ApiError",
    "Call",
    "Date",
    "FreeText",
    "Id",
    "InputError",
    "Name",
    "Names",
    "Password",
    "Row",
    "Sandbox",
    "Timestamp",
    "Token",
    "Toolkit",
    "load_benchmark",
    "parse_calls",
    "returns",
]


def load_benchmark(dataset: str, db: str | Path | None = None) -> "Benchmark":
    """A dataset's approved and imported dialogues, as `.cases` to `.judge`.

    `db` defaults to $APIBANK_DB, or ./annotations.db.
    """
    from apibank.runs.benchmark import Benchmark
    from apibank.workspace import open_workspace

    return Benchmark(open_workspace(db), dataset)


def __getattr__(name: str) -> object:
    """Imports the names for declaring APIs on first use, so that the command line starts at once."""
    if name not in __all__:
        raise AttributeError(f"module 'apibank' has no attribute {name!r}")
    homes = (import_module(f"apibank.env.{module}") for module in ("kinds", "tables", "declaring", "sandbox"))
    return next(getattr(home, name) for home in homes if hasattr(home, name))
