"""`apibank serve`."""

import os
from typing import Annotated

import typer

from apibank.cli.common import DbOption, workspace

commands = typer.Typer()


@commands.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on. Beyond loopback needs accounts.")] = "127.0.0.1",
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: 8501, or the next free.")] = None,
    db: DbOption = None,
) -> None:
    """Start the app."""
    import runpy
    import sys

    from apibank.core.errors import InputError
    from apibank.core.network import HOW_TO_SET_UP, is_loopback
    from apibank.core.paths import APP_ROOT
    from apibank.store.people import has_accounts

    database = workspace(db)
    if not is_loopback(host) and not has_accounts(database):
        raise InputError(
            f"No sign-in is set up, so the app listens on loopback only, and {host} is not. "
            f"Make the first account with `{HOW_TO_SET_UP}`, and start again."
        )
    os.environ["APIBANK_DB"] = str(database.path)
    options = [f"--server.address={host}", *([f"--server.port={port}"] if port else [])]
    if host not in ("0.0.0.0", "::"):  # The address that Streamlit prints and opens.
        options.append(f"--browser.serverAddress={f'[{host}]' if ':' in host else host}")
    # In this process, so that stopping the command stops the server on every platform.
    sys.argv = ["streamlit", "run", str(APP_ROOT / "app.py"), *options]
    runpy.run_module("streamlit", run_name="__main__")
