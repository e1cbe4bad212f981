"""What the server does before it listens, so that its first visitor does not wait for it."""

import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

from plotly.graph_objects import Figure


@asynccontextmanager
async def warmed_up(_app: object) -> AsyncIterator[None]:
    for module in walk_packages([str(Path(__file__).parent)], f"{__package__}."):
        import_module(module.name)
    import_module("scipy.stats")  # The audit pages need it, and it takes a second.
    Figure().add_scatter().to_json()  # Plotly loads its parts as they are first used.
    gc.freeze()  # All this lives as long as the server. Looking through it would stop everyone for 0.1 s now and then.
    yield
