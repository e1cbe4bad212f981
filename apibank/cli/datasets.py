"""`apibank datasets`, `apibank verify` and `apibank overlap`."""

from pathlib import Path
from typing import Annotated

import typer

from apibank.cli import common, curating
from apibank.cli.common import (
    DbOption,
    JsonOption,
    StatusOption,
    acting_user,
    pass_options_on,
    print_json,
    print_table,
    progress_on_stderr,
    say,
    statuses,
    workspace,
)
from apibank.core.phrases import to_the_minute

commands = typer.Typer()
datasets = typer.Typer()
commands.add_typer(datasets, name="datasets")

NameArgument = Annotated[str, typer.Argument(help="The dataset's name.")]
SystemOption = Annotated[Path | None, typer.Option("--system", metavar="FILE", help="A file with the system prompt.")]
_TOOLS_HELP = "Show a model all tools of a dialogue's tool set, or only those that the gold calls."


@datasets.callback(invoke_without_command=True)
def list_all(
    context: typer.Context,
    with_archived: Annotated[bool, typer.Option("--all", help="List archived datasets too.")] = False,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the datasets, or manage one."""
    if context.invoked_subcommand:
        pass_options_on(context, db, as_json)
        return

    from apibank.store.datasets import dataset_sizes, list_datasets

    database = workspace(db)
    listed, sizes = list_datasets(database, with_archived=with_archived, with_releases=True), dataset_sizes(database)
    if as_json:
        print_json([{**each.model_dump(), **vars(sizes[each.name])} for each in listed])
        return
    rows = (
        (each.name + " (archived)" * each.archived, size.dialogues, size.calls, each.world, each.description)
        for each, size in ((each, sizes[each.name]) for each in listed)
    )
    print_table(("Name", "Dialogues", "Calls", "Environment", "Description"), rows)


@datasets.command()
def create(
    name: NameArgument,
    world: Annotated[str | None, typer.Option(help="The environment in which its calls run.")] = None,
    approvals: Annotated[int, typer.Option(help="How many approvals a dialogue needs.")] = 1,
    description: Annotated[str, typer.Option(help="A one-line description.")] = "",
    system: SystemOption = None,
    all_tools: Annotated[bool, typer.Option("--all-tools/--gold-tools", help=_TOOLS_HELP)] = False,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make an empty dataset."""
    from apibank.core.briefing import Briefing
    from apibank.formats.prompt_files import read_prompt
    from apibank.store.datasets import set_up_dataset

    briefing = Briefing(system_prompt=read_prompt(system) if system else "", offers_all_tools=all_tools)
    database = workspace(db)
    made = set_up_dataset(
        database,
        name,
        world=world,
        description=description,
        approvals_needed=approvals,
        briefing=briefing,
        user=acting_user(database),
    )
    if as_json:
        print_json(made.model_dump())
    else:
        say(
            f"Made {made.name}, "
            + (f"in the environment {world}." if world else "without an environment: it will not execute.")
        )


@datasets.command()
def prompt(
    name: NameArgument,
    system: SystemOption = None,
    no_system: Annotated[bool, typer.Option("--no-system", help="Take the system prompt away.")] = False,
    all_tools: Annotated[bool | None, typer.Option("--all-tools/--gold-tools", help=_TOOLS_HELP)] = None,
    back_to: Annotated[
        int | None, typer.Option(metavar="N", help="Go back to the earlier version with this number.")
    ] = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show or change a dataset's system prompt and tools. With no option, it also lists the earlier versions."""
    from apibank.core.errors import InputError
    from apibank.formats.prompt_files import read_prompt
    from apibank.store.datasets import earlier_briefings, get_dataset, set_briefing

    if bool(system) + no_system + (back_to is not None) > 1:
        raise InputError("Give only one of --system, --no-system and --back-to.")
    database = workspace(db)
    wanted = before = get_dataset(database, name).briefing
    if back_to is not None:
        versions = {each.key: each.briefing for each in earlier_briefings(database, name)}
        if back_to not in versions:
            raise InputError(f"{name} has no earlier version {back_to}. Leave --back-to out to list them.")
        wanted = versions[back_to]
    if system or no_system:
        wanted = wanted.replace(system_prompt=read_prompt(system) if system else "")
    if all_tools is not None:
        wanted = wanted.replace(offers_all_tools=all_tools)
    if wanted != before:
        set_briefing(database, name, wanted, user=acting_user(database))
    earlier = earlier_briefings(database, name)
    if as_json:
        listed = [
            {
                "number": each.key,
                **dict(each.briefing),
                "replaced_by": each.replaced_by,
                "replaced_at": each.replaced_at,
            }
            for each in earlier
        ]
        print_json({"name": name, **dict(wanted), "earlier": listed})
    elif wanted != before:
        say(f"{name}: {wanted.summary()} Runs that exist keep theirs. To undo this, give --back-to {earlier[0].key}.")
    else:
        say("\n\n".join(filter(None, [f"{name}: {wanted.summary()}", wanted.system_prompt])))
        if rows := [
            (each.key, each.briefing.summary(), each.replaced_by, to_the_minute(each.replaced_at)) for each in earlier
        ]:
            print_table(("Earlier version", "Was", "Replaced by", "At (UTC)"), rows)


datasets.command()(curating.search)
datasets.command()(curating.copy)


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
    live: Annotated[bool, typer.Option("--live", help="Also repeat the read-only calls on the live service.")] = False,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check a dataset's dialogues, and replay their calls.

    It leaves out drafts and rejected dialogues, and exits with 1 if it finds an error.
    """
    from apibank.connect.drift import verify_live
    from apibank.store.datasets import dataset_world
    from apibank.store.derived.findings import verify_dataset
    from apibank.store.indexes import COUNTED

    chosen = statuses(status, default=COUNTED)
    with progress_on_stderr() as progress:
        database = workspace(db)
        drift = verify_live(database, dataset, chosen, user=acting_user(database), progress=progress) if live else None
        outcome = verify_dataset(database, dataset, chosen, progress)
    world = dataset_world(database, dataset)
    for note in world.notes if world else ():
        common.warn(note)
    outcome.findings.extend(drift.findings if drift else ())
    if as_json:
        findings = [{"dialogue": dialogue, **finding.model_dump()} for dialogue, finding in outcome.findings]
        print_json({**vars(outcome), "findings": findings, **({"live": drift.to_json()} if drift else {})})
    else:
        for dialogue, finding in outcome.findings:
            place = dialogue if finding.turn is None else f"{dialogue}, turn {finding.turn + 1}"
            say(f"{place}: {finding.severity}: {finding.message} [{finding.check}]")
        say(
            f"{outcome.dialogues:,} dialogues, {outcome.calls:,} calls, {outcome.reproduced:,} reproduced; "
            f"{outcome.errors:,} errors, {len(outcome.findings) - outcome.errors:,} warnings."
        )
        for line in drift.lines() if drift else ():
            say(line)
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
    """Find the dialogues and APIs that two datasets share.

    It lists near-duplicates too, and leaves out drafts and rejected dialogues.
    """
    from dataclasses import asdict

    from apibank.store.indexes import COUNTED
    from apibank.store.overlap import SharedApi, find_overlap

    with common.progress_on_stderr() as progress:
        found = find_overlap(common.workspace(db), a, b, common.statuses(status, default=COUNTED), progress)
    if as_json:
        common.print_json(asdict(found))
        return

    def show(headers: tuple[str, ...], rows: list[tuple[object, ...]]) -> None:
        if rows and limit:
            common.print_table(headers, rows[:limit])
            common.say_if_cut(len(rows), limit)

    common.say(found.summary())
    pairs = found.pairs
    show((a, f"Best match in {b}", "Kind", "Shared words"), [(p.a, p.b, p.kind, f"{p.similarity:.0%}") for p in pairs])
    if a != b:
        common.say(
            f"\nShared APIs: {len(found.shared_apis):,}, of {found.a.apis:,} in {a} and {found.b.apis:,} in {b}."
        )
        show(SharedApi.headers(a, b), [api.row(a, b) for api in found.shared_apis])
