"""`apibank download`."""

from typing import Annotated

import typer

from apibank.cli.common import DbOption, JsonOption, acting_user, print_json, progress_on_stderr, say, warn, workspace

commands = typer.Typer()


@commands.command()
def download(
    source: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="FOLDER_OR_URL", help="A copy of the authors' api-bank folder. Default: GitHub."
        ),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME_OR_FOLDER", help="The ONNX embedding model. Default: Xenova/all-MiniLM-L6-v2."),
    ] = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Get the authors' benchmark and training dialogues."""
    from apibank.datasets.official import install

    database = workspace(db)
    with progress_on_stderr() as progress:
        outcome = install.download(database, source=source, model=model, user=acting_user(database), progress=progress)
    for warning in outcome.warnings():
        warn(warning)
    if as_json:
        datasets = {name: vars(added) for name, added in outcome.datasets.items()}
        print_json({**vars(outcome), "datasets": datasets})
    else:
        say("\n".join(outcome.summary()))
