"""`apibank datasets search` and `apibank datasets copy`, which share the filters of the Data page."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from apibank.cli import common
from apibank.cli.common import DbOption, JsonOption, StandInsOption, StatusOption
from apibank.core.names import one_line

if TYPE_CHECKING:
    from apibank.core.records import Status
    from apibank.store.database import Database
    from apibank.store.search import Query

Words = Annotated[list[str] | None, typer.Argument(help="Words that must all be in the id, the turns or the calls.")]
LevelOption = Annotated[int | None, typer.Option("--level", min=1, max=3, help="Only dialogues of this level.")]
ToolOption = Annotated[
    list[str] | None, typer.Option("--tool", help="Only dialogues that call this tool. May be repeated.")
]
TagOption = Annotated[list[str] | None, typer.Option("--tag", help="Only dialogues with this tag. May be repeated.")]
FieldOption = Annotated[
    list[str] | None,
    typer.Option(
        "--field", metavar="TEST", help="Test a log's own field, as in feedback=down or 'score<3'. May be repeated."
    ),
]
FindingsOption = Annotated[
    str | None, typer.Option("--findings", help="Run the checks, and filter by: errors, any, none, or a check's name.")
]


def search(
    name: Annotated[str, typer.Argument(help="The dataset's name.")],
    words: Words = None,
    level: LevelOption = None,
    status: StatusOption = None,
    tool: ToolOption = None,
    tag: TagOption = None,
    field: FieldOption = None,
    findings: FindingsOption = None,
    limit: Annotated[int, typer.Option(min=1, max=10**9, help="The most to list.")] = 50,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find a dataset's dialogues by words or filters."""
    from apibank.store.search import count_matches, search_dialogues

    database = common.workspace(db)
    query = _query(database, name, words, level, common.statuses(status, default=()), tool, tag, field, findings)
    hits, total = search_dialogues(database, name, query, limit=limit), count_matches(database, name, query)
    if as_json:
        common.print_json({"total": total, "dialogues": [vars(hit) for hit in hits]})
    else:
        rows = ((hit.id, hit.level, hit.status, hit.calls, one_line(hit.opening)[:100]) for hit in hits)
        common.print_table(("Id", "Level", "Status", "Calls", "Opening"), rows)
        common.say(f"{len(hits):,} of {total:,}.")


def copy(
    source: Annotated[str, typer.Argument(help="The dataset or release to copy from.")],
    new: Annotated[str, typer.Argument(help="The new dataset's name.")],
    words: Words = None,
    phrases: Annotated[
        list[str] | None, typer.Option("--search", metavar="TEXT", help="Another way to give such a word.")
    ] = None,
    level: LevelOption = None,
    status: StatusOption = None,
    tool: ToolOption = None,
    tag: TagOption = None,
    field: FieldOption = None,
    findings: FindingsOption = None,
    with_stand_ins: StandInsOption = False,
    add: Annotated[bool, typer.Option("--add", help="Add to NEW if it exists.")] = False,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Copy the dialogues that pass filters to a new dataset.

    Drafts and rejected dialogues are left out, unless --status names them.
    """
    from apibank.core.errors import InputError
    from apibank.core.phrases import plural
    from apibank.store.exchange.copying import check_target, copy_dialogues
    from apibank.store.indexes import COUNTED
    from apibank.store.search import Query, count_matches, matching_keys
    from apibank.store.stand_in_key import stand_ins_of

    database, said = common.workspace(db), [*(words or ()), *(phrases or ())]
    check_target(database, source, new, may_exist=add)
    query = _query(database, source, said, level, common.statuses(status, COUNTED), tool, tag, field, findings)
    if not (keys := matching_keys(database, source, query)):
        raise InputError(f"No dialogue of {source} passes these filters, so nothing was copied.")
    stand_ins, user = stand_ins_of(database) if with_stand_ins else None, common.acting_user(database)
    with common.progress_on_stderr() as progress:
        done = copy_dialogues(
            database, source, new, keys, stand_ins=stand_ins, may_exist=add, user=user, progress=progress
        )
    copied, size = len(done.keys), count_matches(database, source, Query())
    for warning in done.warnings:
        common.warn(warning)
    replaced = common.report_stand_ins(stand_ins, as_json)
    if as_json:
        common.print_json({"copied": copied, "left_out": size - copied, **replaced})
    else:
        common.say(f"Copied {plural(copied, 'dialogue')} to {done.dataset}, and left out {size - copied:,}.")


def _query(
    db: "Database",
    dataset: str,
    words: list[str] | None,
    level: int | None,
    statuses: "tuple[Status, ...]",
    tools: list[str] | None,
    tags: list[str] | None,
    fields: list[str] | None,
    findings: str | None,
) -> "Query":
    """Refuses a name that the dataset lacks, since a slip of the hand would choose other dialogues."""
    from apibank.store.datasets import get_dataset
    from apibank.store.derived.findings import check_changed
    from apibank.store.facets import check_fields, facets_of
    from apibank.store.search import HAVING, Query, failing_checks
    from apibank.store.tags import tags_in

    get_dataset(db, dataset)
    check_fields(db, dataset, fields or ())
    if tools:
        _check_known("called tool", tools, facets_of(db, dataset).tools)
    if tags:
        _check_known("tag", tags, tags_in(db, dataset))
    if findings:
        with common.progress_on_stderr() as progress:
            check_changed(db, dataset, progress)
        _check_known("kind of finding", [findings], [*HAVING, *failing_checks(db, dataset)])
    text = " ".join(each if '"' in each else f'"{each}"' for each in words or ())
    return Query(text, statuses, level, findings, tools or (), tags or (), fields or ())


def _check_known(kind: str, names: Iterable[str], known: list[str]) -> None:
    from apibank.core.errors import unknown

    if strange := [name for name in names if name not in known]:
        raise unknown(kind, strange[0], known)
