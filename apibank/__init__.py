"""API-Bank Workbench. What `__all__` names here is the whole public Python interface; the rest is private."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from apibank.calls.call import Call
from apibank.calls.parsing import parse_calls
from apibank.errors import InputError

if TYPE_CHECKING:
    from apibank.evaluation.benchmark import Benchmark
    from apibank.sandbox.box import Sandbox
    from apibank.sandbox.declaring import Toolkit, returns
    from apibank.sandbox.execution import ApiError
    from apibank.sandbox.kinds import Date, FreeText, Id, Name, Names, Password, Timestamp, Token
    from apibank.sandbox.tables import Row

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
    from apibank.evaluation.benchmark import Benchmark
    from apibank.workspace import open_workspace

    return Benchmark(open_workspace(db), dataset)


def __getattr__(name: str) -> object:
    """Imports the names for declaring APIs on first use, so that the command line starts at once."""
    if name not in __all__:
        raise AttributeError(f"module 'apibank' has no attribute {name!r}")
    homes = (import_module(f"apibank.env.{module}") for module in ("kinds", "tables", "declaring", "sandbox"))
    return next(getattr(home, name) for home in homes if hasattr(home, name))
