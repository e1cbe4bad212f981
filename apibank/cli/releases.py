"""`apibank release` and `apibank releases`."""

from typing import Annotated

import typer

from apibank.cli.common import (
    DbOption,
    JsonOption,
    acting_user,
    pass_options_on,
    print_json,
    print_table,
    progress_on_stderr,
    say,
    say_if_cut,
    warn,
    workspace,
)

commands = typer.Typer()
releases = typer.Typer()
commands.add_typer(releases, name="releases")

_LINE = 300


@commands.command()
def release(
    dataset: Annotated[str, typer.Argument(help="The dataset's name.")],
    version: Annotated[str, typer.Argument(help="Such as 1.0. It can never be used again.")],
    notes: Annotated[str, typer.Option(help="What is new in it. Default: the dataset's description.")] = "",
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Freeze a dataset as a release that never changes.

    It is named DATASET@VERSION, and holds the gold, the tools, the system prompt and the environment.
    """
    from apibank.core.phrases import listed, plural
    from apibank.store.releases.making import left_out, make_release
    from apibank.store.runs import list_runs

    database = workspace(db)
    with progress_on_stderr() as progress:
        made = make_release(database, dataset, version, notes=notes, user=acting_user(database), progress=progress)
    if not_gold := left_out(database, dataset):
        warn(not_gold)
    runs = [run.name for run in list_runs(database, made.name)]
    if as_json:
        print_json(made.model_dump() | {"runs": runs})
        return
    size = f"{plural(made.dialogues, 'dialogue')} and {plural(made.cases, 'case')}"
    say(
        f"{made.name} was imported with this very content: {size}."
        if made.imported
        else f"Released {made.name}: {size}."
    )
    say(f"Hash: {made.hash}")
    if runs:
        say(f"Its runs: {listed(runs)}.")


@releases.callback(invoke_without_command=True)
def list_all(context: typer.Context, db: DbOption = None, as_json: JsonOption = False) -> None:
    """List the releases, or compare two."""
    if context.invoked_subcommand:
        pass_options_on(context, db, as_json)
        return

    from apibank.store.datasets import get_dataset
    from apibank.store.releases.catalogue import list_releases

    database = workspace(db)
    listed = [(each, get_dataset(database, each.name)) for each in list_releases(database)]
    if as_json:
        about = {"description", "archived", "created_by", "created_at"}
        print_json([each.model_dump() | dataset.model_dump(include=about) for each, dataset in listed])
    elif not listed:
        say("There are no releases yet. Make one with `apibank release DATASET VERSION`.")
    else:
        rows = (
            (
                each.name + " (archived)" * at.archived,
                each.hash[:12],
                each.dialogues,
                each.cases,
                at.created_at[:10],
                at.description,
            )
            for each, at in listed
        )
        print_table(("Name", "Hash", "Dialogues", "Cases", "Made", "Notes"), rows)


@releases.command()
def compare(
    before: Annotated[str, typer.Argument(help="A release, such as shop@1.0.")],
    after: Annotated[str | None, typer.Argument(help="A later release. Default: its dataset as it is now.")] = None,
    limit: Annotated[int, typer.Option(min=0, help="The most cases to list. --json has them all.")] = 50,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say which cases changed between two releases. It also says why, and what that does to each run's score."""
    from apibank.core.errors import InputError
    from apibank.core.phrases import clipped
    from apibank.runs.release_comparison import compare_releases, effect_lines, figure
    from apibank.store.datasets import get_dataset
    from apibank.store.releases.catalogue import source_of

    database = workspace(db)
    if not after and not get_dataset(database, before).is_release:
        raise InputError(f"{before} is not a release. Name one, such as {before}@1.0: `apibank releases` lists them.")
    with progress_on_stderr() as progress:
        found = compare_releases(database, before, after or source_of(database, before), progress)
    if as_json:
        print_json(found.to_json())
        return
    say("\n".join(found.summary()))
    for change in found.changes.cases[:limit]:
        said = [*(f"{why.capitalize()}. {words}" for why, words in change.reasons.items()), *change.edits]
        say(
            "\n".join(
                [f"\n{change.case}", *(f"  {clipped(line, _LINE)}" for each in said for line in each.splitlines())]
            )
        )
    say_if_cut(len(found.changes.cases), limit, "\n")
    for effect in found.effects:
        say(f"\n{effect.run}: from {figure(effect.before)} to {figure(effect.after)}")
        for line in effect_lines(effect):
            say(f"  {line}")
