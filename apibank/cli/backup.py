"""`apibank backup` and `apibank restore`."""

from pathlib import Path
from typing import Annotated

import typer

from apibank.cli.common import DbOption, JsonOption, print_json, say
from apibank.core.paths import default_database

commands = typer.Typer()


@commands.command()
def backup(
    output: Annotated[
        Path | None, typer.Option(help="A new file, or a folder. Default: the folder annotations.db.backups.")
    ] = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a consistent copy of the database, also while people are working in it."""
    from apibank.store.backups import back_up

    made = back_up(_in_full(db or default_database()), output and _in_full(output))
    if as_json:
        print_json({"output": str(made), "bytes": made.stat().st_size})
    else:
        say(f"Wrote {made} ({made.stat().st_size / 1e6:,.1f} MB), and checked it.")


@commands.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file that `apibank backup` wrote.")],
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Put a backup in the database's place. What the database held is kept beside it."""
    from apibank.store import backups

    database = _in_full(db or default_database())
    kept = backups.restore(_in_full(file), database)
    if as_json:
        print_json({"database": str(database), "kept": kept and str(kept)})
    else:
        say(f"Restored {database} from {file}." + (f" What it held before is in {kept}." if kept else ""))


def _in_full(path: Path) -> Path:
    return path.expanduser().resolve()
