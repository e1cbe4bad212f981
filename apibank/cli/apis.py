"""`apibank apis` and `apibank call`."""

import json
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from apibank.cli.common import DbOption, JsonOption, print_json, print_table, say, workspace

if TYPE_CHECKING:
    from apibank.sandbox.declaring import Api

commands = typer.Typer()

WorldOption = Annotated[str, typer.Option("--world", help="The world whose tables the APIs use.")]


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
    from apibank.datasets.worlds import load_world
    from apibank.formats.tool_schemas import mcp_tool, openai_tool

    chosen = load_world(workspace(db), world)
    # Two toolkits may have an API of one name, which one list of tools must not.
    names = [toolkit or chosen.first_toolkit] if toolkit or notation or chosen.problem else chosen.toolkits
    listed = [api for name in names for api in chosen.toolkit(name)]
    if notation:
        print_json([mcp_tool(api) if notation == "mcp" else openai_tool(api.schema()) for api in listed])
    elif as_json:
        print_json([_described(api) for api in listed])
    else:
        rows = ((api.name, api.toolkit, ", ".join(api.parameters), api.description) for api in listed)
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
    from apibank.calls.call import format_call
    from apibank.calls.parsing import parse_calls
    from apibank.datasets.worlds import load_world
    from apibank.errors import InputError
    from apibank.formats.toolkits import calls_fit
    from apibank.sandbox.box import Sandbox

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


def _described(api: "Api") -> dict[str, Any]:
    parameters = {
        name: {
            "type": each.type,
            "description": each.description,
            "required": each.required,
            "compare": each.kind.compare,
        }
        for name, each in api.parameters.items()
    }
    return {
        "name": api.name,
        "toolkit": api.toolkit,
        "description": api.description,
        "parameters": parameters,
        "outputs": api.outputs(),
    }
