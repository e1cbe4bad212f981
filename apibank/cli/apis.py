"""`apibank apis`, `apibank call`, `apibank worlds` and `apibank mcp`."""

import json
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from apibank.cli.common import DbOption, JsonOption, acting_user, print_json, print_table, say, warn, workspace

if TYPE_CHECKING:
    from apibank.core.tools import Tool

commands = typer.Typer()

WorldOption = Annotated[str, typer.Option("--world", help="The world whose tables the APIs use.")]
worlds = typer.Typer(invoke_without_command=True)
commands.add_typer(worlds, name="worlds")


@commands.command()
def apis(
    world: WorldOption = "starter",
    toolkit: Annotated[str | None, typer.Option(help="List only this toolkit.")] = None,
    notation: Annotated[
        Literal["openai", "mcp"] | None, typer.Option("--format", help="Print one toolkit as tool schemas, in JSON.")
    ] = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the APIs, or export their tool schemas."""
    from apibank.env.api_cards import mcp_tool, openai_tool
    from apibank.store.worlds import load_world

    chosen = load_world(workspace(db), world)
    # Two toolkits may have an API of one name, which one list of tools must not.
    names = [toolkit or chosen.first_toolkit] if toolkit or notation or chosen.problem else chosen.toolkits
    listed = [api for name in names for api in chosen.toolkit(name)]
    if notation:
        print_json([mcp_tool(api) if notation == "mcp" else openai_tool(api) for api in listed])
    elif as_json:
        print_json([_described(api) for api in listed])
    else:
        rows = ((api.name, api.toolkit, ", ".join(api.inputs), api.description) for api in listed)
        print_table(("API", "Toolkit", "Parameters", "What it does"), rows)


@commands.command()
def call(
    texts: Annotated[list[str], typer.Argument(metavar="CALL...", help="Such as \"Calculator(formula='2*21')\".")],
    world: WorldOption = "starter",
    toolkit: Annotated[str | None, typer.Option(help="Default: the first that has all of the APIs called.")] = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run calls, in order, in one sandbox that is then thrown away."""
    from apibank.core.calls.call import format_call
    from apibank.core.calls.parsing import parse_calls
    from apibank.core.errors import InputError
    from apibank.env.sandbox import Sandbox
    from apibank.formats.toolkits import calls_fit
    from apibank.store.worlds import load_world

    calls = []
    for number, text in enumerate(texts, 1):
        if not (parsed := parse_calls(text)):
            raise InputError(f"Argument {number}, {text[:80]!r}, is not a call. Write it as Name(key='value').")
        calls += parsed
    chosen = load_world(workspace(db), world)
    best = max(chosen.toolkits, key=lambda name: calls_fit(calls, chosen.toolkit(name)), default="")
    box = Sandbox(chosen, toolkit or best)
    executed = [(each, box.execute(each)) for each in calls]
    if as_json:
        print_json(
            [
                {
                    "name": each.name,
                    "arguments": each.arguments if not each.positional else run.arguments,
                    **dict(run.result),
                }
                for each, run in executed
            ]
        )
        return
    for each, run in executed:
        output, error = json.dumps(run.result.output, ensure_ascii=False), run.result.error
        say(f"{format_call(each)}\n  -> {output if error is None else f'Error: {error}'}")


def _described(api: "Tool") -> dict[str, Any]:
    parameters = {
        name: {
            "type": each.type,
            "description": each.description,
            "required": each.required,
            "compare": each.compare,
        }
        for name, each in api.inputs.items()
    }
    return {
        "name": api.name,
        "toolkit": api.toolkit,
        "description": api.description,
        "parameters": parameters,
        "outputs": api.outputs,
    }


@worlds.callback()
def list_worlds(context: typer.Context, db: DbOption = None, as_json: JsonOption = False) -> None:
    """List the worlds, or add one with your own APIs."""
    from apibank.store.worlds import load_world, world_names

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
    from apibank.core.progress import silent
    from apibank.official.install import fetch_model
    from apibank.store.worlds import embedding_model, register_world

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
    from apibank.env.mcp_server import serve_stdio
    from apibank.env.sandbox import Sandbox
    from apibank.store.worlds import load_world

    chosen = load_world(workspace(db), world)
    serve_stdio(Sandbox(chosen, toolkit or chosen.first_toolkit))
