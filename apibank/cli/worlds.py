"""`apibank worlds` and `apibank mcp`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from apibank.cli.apis import WorldOption
from apibank.cli.common import DbOption, JsonOption, acting_user, print_json, print_table, say, warn, workspace

commands = typer.Typer()
worlds = typer.Typer(invoke_without_command=True)
commands.add_typer(worlds, name="worlds")


@worlds.callback()
def list_worlds(context: typer.Context, db: DbOption = None, as_json: JsonOption = False) -> None:
    """List the worlds, or add one with your own APIs."""
    from apibank.datasets.worlds import load_world, world_names

    context.obj = db
    if context.invoked_subcommand:
        return
    database = workspace(db)
    listed = [load_world(database, name) for name in world_names(database)]
    rows = [(each.name, list(each.toolkits), str(each.now), each.searcher.name, each.problem) for each in listed]
    if as_json:
        print_json([dict(zip(("name", "toolkits", "now", "searcher", "problem"), row, strict=True)) for row in rows])
    else:
        print_table(("World", "Toolkits", "Clock", "Searcher", ""), ((a, ", ".join(b), *c) for a, b, *c in rows))


@worlds.command()
def add(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="The world's name.")],
    code: Annotated[Path, typer.Argument(metavar="FILE.py", help="Your APIs. The workbench will run this file.")],
    tables: Annotated[Path | None, typer.Option(help="A folder of <table>.json files, or one JSON file.")] = None,
    now: Annotated[datetime | None, typer.Option(help="The world's fixed clock. Default: today at 09:00.")] = None,
    searcher: Annotated[Literal["lexical", "embeddings"] | None, typer.Option(help="Default: lexical.")] = None,
    db: DbOption = None,
) -> None:
    """Make a world of a Python file of APIs and their tables. It follows later changes to those files."""
    from apibank.datasets.official.model import fetch_model
    from apibank.datasets.worlds import embedding_model, register_world
    from apibank.progress import silent

    database = workspace(db or context.obj)
    world = register_world(
        database, name, code=code, tables=tables, now=now, searcher=searcher, user=acting_user(database)
    )
    if searcher == "embeddings" and (problem := fetch_model(embedding_model(database, name), silent)):
        warn(f"Searches will fail; all else works. {problem}")
    for toolkit in world.toolkits.values():
        say(f"{name}, toolkit {toolkit.name}: {', '.join(api.name for api in toolkit)}")
    say(f"Its clock stands at {world.now}.")


@commands.command()
def mcp(
    world: WorldOption = "starter",
    toolkit: Annotated[str | None, typer.Option(help="Default: the world's first.")] = None,
    db: DbOption = None,
) -> None:
    """Serve a toolkit to an MCP client over stdio, in a sandbox of its own."""
    from apibank.datasets.worlds import load_world
    from apibank.mcp.server import serve_stdio
    from apibank.sandbox.box import Sandbox

    chosen = load_world(workspace(db), world)
    serve_stdio(Sandbox(chosen, toolkit or chosen.first_toolkit))
