"""`apibank score` and `apibank compare`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from apibank.cli.common import (
    DbOption,
    JsonOption,
    StatusOption,
    acting_user,
    print_json,
    progress_on_stderr,
    say,
    statuses,
    warn,
    workspace,
)

if TYPE_CHECKING:
    from apibank.store.derived.scores import Score

commands = typer.Typer()

DatasetOption = Annotated[str, typer.Option("--dataset", help="The dataset that holds the gold.")]
LevelOption = Annotated[int | None, typer.Option("--level", min=1, max=3, help="Count only this level.")]
ProtocolOption = Annotated[str, typer.Option("--protocol", metavar="execution|paper", help="How to judge.")]

_EXAMPLES = 5


@commands.command()
def score(
    paths: Annotated[list[Path], typer.Argument(metavar="FILE...", help="One model's predictions.")],
    dataset: DatasetOption,
    name: Annotated[str | None, typer.Option(metavar="RUN", help="The run's name. Default: the file's.")] = None,
    model: Annotated[str | None, typer.Option(help="The model that made them, for the record.")] = None,
    level: LevelOption = None,
    replies: Annotated[bool, typer.Option("--replies", help="The rows hold replies, to score by ROUGE-L.")] = False,
    protocol: ProtocolOption = "execution",
    status: StatusOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Store a model's predictions as a run, and score it."""
    from apibank.core.records import GOLD_STATUSES
    from apibank.formats.files import read_paths
    from apibank.judge.protocols import protocol_named
    from apibank.runs.importing import match_predictions, store_run
    from apibank.store.derived.scores import score_run

    database, files = workspace(db), read_paths(paths)
    judged_by, chosen = protocol_named(protocol), statuses(status, GOLD_STATUSES)
    matched = match_predictions(database, dataset, files, replies=replies)
    for kind, messages in (("Unmatched", matched.unmatched), ("Duplicate", matched.duplicates)):
        for message in messages[:_EXAMPLES]:
            warn(f"{kind}: {message}.")
    wanted = name or files[0].stem
    run = store_run(database, matched, wanted, model=model, user=acting_user(database))
    if run.name != wanted:
        warn(f"These predictions are stored as the run {run.name!r}.")
    with progress_on_stderr() as progress:
        print_score(score_run(database, run, judged_by, level=level, statuses=chosen, progress=progress), as_json)


@commands.command()
def compare(
    first: Annotated[str, typer.Argument(metavar="RUN")],
    second: Annotated[str, typer.Argument(metavar="OTHER_RUN")],
    dataset: DatasetOption,
    level: LevelOption = None,
    protocol: ProtocolOption = "execution",
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Test whether one run is better than another, on the cases that they share."""
    from apibank.judge.protocols import protocol_named
    from apibank.runs.comparison import compare_runs
    from apibank.runs.score_text import paired_test_lines
    from apibank.store.derived.scores import score_run
    from apibank.store.runs import get_run

    database = workspace(db)
    runs = [get_run(database, dataset, name) for name in (first, second)]
    with progress_on_stderr() as progress:
        one, other = (
            score_run(database, run, protocol_named(protocol), level=level, progress=progress) for run in runs
        )
    test = compare_runs(database, one, other)
    if as_json:
        rates: dict[str, Any] = {"first": test.first.to_json(), "second": test.second.to_json()}
        print_json(asdict(test) | rates)
    else:
        say("\n".join([test.conclusion, *paired_test_lines(test, first, second), *filter(None, [test.caveat])]))


def print_score(result: "Score", as_json: bool) -> None:
    from apibank.runs.score_text import score_lines, unjudged_lines

    if as_json:
        for line in unjudged_lines(result):
            warn(line)
        print_json(result.to_json())
    else:
        say("\n".join(score_lines(result)))
