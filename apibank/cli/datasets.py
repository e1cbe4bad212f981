"""`apibank datasets`, `apibank verify` and `apibank overlap`."""

from pathlib import Path
from typing import Annotated

import typer

from apibank.cli import common
from apibank.cli.common import (
    DbOption,
    JsonOption,
    StatusOption,
    acting_user,
    print_json,
    print_table,
    progress_on_stderr,
    say,
    statuses,
    workspace,
)

commands = typer.Typer()
datasets = typer.Typer()
commands.add_typer(datasets, name="datasets")

NameArgument = Annotated[str, typer.Argument(help="The dataset's name.")]


@datasets.callback(invoke_without_command=True)
def list_all(
    context: typer.Context,
    with_archived: Annotated[bool, typer.Option("--all", help="Archived ones too.")] = False,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the datasets; or create, search, archive or restore one."""
    if context.invoked_subcommand:  # `--db` and `--json` may stand before the subcommand, too.
        context.default_map = {context.invoked_subcommand: {"as_json": as_json, **({"db": db} if db else {})}}
        return

    from apibank.store.datasets import dataset_sizes, list_datasets

    database = workspace(db)
    listed, sizes = list_datasets(database, with_archived=with_archived), dataset_sizes(database)
    if as_json:
        print_json([{**each.model_dump(), **vars(sizes[each.name])} for each in listed])
        return
    rows = (
        (each.name + " (archived)" * each.archived, size.dialogues, size.calls, each.world, each.description)
        for each, size in ((each, sizes[each.name]) for each in listed)
    )
    print_table(("Name", "Dialogues", "Calls", "World", "Description"), rows)


@datasets.command()
def create(
    name: NameArgument,
    world: Annotated[str | None, typer.Option(help="The world in which its dialogues execute.")] = None,
    approvals: Annotated[int, typer.Option(help="How many approvals a dialogue needs.")] = 1,
    description: Annotated[str, typer.Option(help="A line for lists.")] = "",
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make an empty dataset."""
    from apibank.store.datasets import set_up_dataset

    database = workspace(db)
    made = set_up_dataset(
        database, name, world=world, description=description, approvals_needed=approvals, user=acting_user(database)
    )
    if as_json:
        print_json(made.model_dump())
    else:
        say(f"Made {made.name}, " + (f"in the world {world}." if world else "without a world: it will not execute."))


@datasets.command()
def search(
    name: NameArgument,
    words: Annotated[list[str] | None, typer.Argument(help="All must be in the id, the turns or the calls.")] = None,
    level: Annotated[int | None, typer.Option(min=1, max=3, help="Only dialogues of this level.")] = None,
    status: StatusOption = None,
    limit: Annotated[int, typer.Option(min=1, max=10**9, help="The most to list.")] = 50,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """List a dataset's dialogues that hold some words."""
    from apibank.store.search import Query, count_matches, search_dialogues

    database = workspace(db)
    text = " ".join(each if '"' in each else f'"{each}"' for each in words or ())
    query = Query(text, statuses(status, default=()), level)
    hits, total = search_dialogues(database, name, query, limit=limit), count_matches(database, name, query)
    if as_json:
        print_json({"total": total, "dialogues": [vars(hit) for hit in hits]})
    else:
        rows = ((hit.id, hit.level, hit.status, hit.calls, " ".join(hit.opening.split())[:100]) for hit in hits)
        print_table(("Id", "Level", "Status", "Calls", "Opening"), rows)
        say(f"{len(hits):,} of {total:,}.")


@datasets.command()
def archive(name: NameArgument, db: DbOption = None, as_json: JsonOption = False) -> None:
    """Take a dataset out of the lists. Nothing is deleted."""
    _set_archived(name, True, db, as_json)


@datasets.command()
def restore(name: NameArgument, db: DbOption = None, as_json: JsonOption = False) -> None:
    """Bring an archived dataset back."""
    _set_archived(name, False, db, as_json)


def _set_archived(name: str, archived: bool, db: Path | None, as_json: bool) -> None:
    from apibank.store.datasets import set_archived

    database = workspace(db)
    set_archived(database, name, archived, user=acting_user(database))
    if as_json:
        print_json({"name": name, "archived": archived})
    else:
        say(f"{'Archived' if archived else 'Restored'} {name}.")


@commands.command()
def verify(
    dataset: NameArgument,
    status: StatusOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Replay and check a dataset, drafts and rejects aside. Exits with 1 if it finds errors."""
    from apibank.store.derived.findings import verify_dataset
    from apibank.store.indexes import COUNTED

    chosen = statuses(status, default=COUNTED)
    with progress_on_stderr() as progress:
        outcome = verify_dataset(workspace(db), dataset, chosen, progress)
    if as_json:
        findings = [{"dialogue": dialogue, **finding.model_dump()} for dialogue, finding in outcome.findings]
        print_json({**vars(outcome), "findings": findings})
    else:
        for dialogue, finding in outcome.findings:
            place = dialogue if finding.turn is None else f"{dialogue}, turn {finding.turn + 1}"
            say(f"{place}: {finding.severity}: {finding.message} [{finding.check}]")
        say(
            f"{outcome.dialogues:,} dialogues, {outcome.calls:,} calls, {outcome.reproduced:,} reproduced; "
            f"{outcome.errors:,} errors, {len(outcome.findings) - outcome.errors:,} warnings."
        )
    raise typer.Exit(1 if outcome.errors else 0)


@commands.command()
def overlap(
    a: Annotated[str, typer.Argument(help="A dataset, such as training data. Its duplicated dialogues are listed.")],
    b: Annotated[str, typer.Argument(help="Another, such as a gold set; or the same, for duplicates within it.")],
    status: common.StatusOption = None,
    limit: Annotated[int, typer.Option(min=0, help="The most pairs, and APIs, to list. --json has them all.")] = 50,
    db: common.DbOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """List the near-duplicate dialogues and the shared APIs of two datasets, drafts and rejects aside."""
    from dataclasses import asdict

    from apibank.store.indexes import COUNTED
    from apibank.store.overlap import find_overlap

    with common.progress_on_stderr() as progress:
        found = find_overlap(common.workspace(db), a, b, common.statuses(status, default=COUNTED), progress)
    if as_json:
        common.print_json(asdict(found))
        return

    def show(headers: tuple[str, ...], rows: list[tuple[object, ...]]) -> None:
        if rows and limit:
            common.print_table(headers, rows[:limit])
            if len(rows) > limit:
                common.say(f"And {len(rows) - limit:,} more: raise --limit, or use --json.")

    common.say(found.summary())
    pairs = found.pairs
    show((a, f"Best match in {b}", "Kind", "Shared words"), [(p.a, p.b, p.kind, f"{p.similarity:.0%}") for p in pairs])
    if a != b:
        common.say(
            f"\nShared APIs: {len(found.shared_apis):,}, of {found.a.apis:,} in {a} and {found.b.apis:,} in {b}."
        )
        show(("API", f"Calls in {a}", f"Calls in {b}", "Parameters"), [api.row(a, b) for api in found.shared_apis])
