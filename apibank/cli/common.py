"""The options and the output that commands share."""

import json
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from apibank.core.paths import default_database
from apibank.core.progress import Progress

if TYPE_CHECKING:
    from apibank.agent.endpoint import Endpoint, Pace
    from apibank.core.records import Status
    from apibank.core.stand_ins import StandIns
    from apibank.store.database import Database

DbOption = Annotated[
    Path | None, typer.Option("--db", metavar="PATH", help="The database. Default: $APIBANK_DB, or ./annotations.db.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON value, and nothing else, on stdout.")]
StatusOption = Annotated[
    list[str] | None,
    typer.Option("--status", help="Take dialogues of this status, such as submitted, or 'all'. May be repeated."),
]
GoldStatusOption = Annotated[
    list[str] | None,
    typer.Option("--status", help="Take this status, or 'all'. May be repeated. Default: approved and imported."),
]
StandInsOption = Annotated[
    bool, typer.Option("--stand-ins", help="Replace email addresses, phone and card numbers with made-up ones.")
]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_SECONDS_BETWEEN_LINES = 5
ModelOption = Annotated[str, typer.Option("--model", help="The model's name, as its server knows it.")]
BaseUrlOption = Annotated[
    str, typer.Option("--base-url", metavar="URL", help="An OpenAI-compatible server: http://127.0.0.1:8000/v1.")
]
KeyOption = Annotated[
    str | None,
    typer.Option("--api-key-env", metavar="NAME", help="The environment variable that holds the server's key."),
]
TemperatureOption = Annotated[
    float, typer.Option("--temperature", help="How much answers vary. With 0 they vary least.")
]
MaxTokensOption = Annotated[int, typer.Option("--max-tokens", help="The most tokens in an answer, reasoning included.")]
ExtraBodyOption = Annotated[
    str, typer.Option("--extra-body", metavar="JSON", help="""Fields to add to every request: '{"top_p": 0.9}'.""")
]
ConcurrencyOption = Annotated[int, typer.Option("--concurrency", help="Requests at a time.")]
RetriesOption = Annotated[int, typer.Option("--retries", help="Further tries after a server fault.")]
TimeoutOption = Annotated[float, typer.Option("--timeout", metavar="SECONDS", help="How long to wait for an answer.")]


def workspace(path: Path | None) -> "Database":
    from apibank.workspace import open_workspace

    return open_workspace(path)


def acting_user(db: "Database") -> str:
    from apibank.store.people import command_line_user

    return command_line_user(db)


def statuses(given: Sequence[str] | None, default: "Iterable[Status]") -> "tuple[Status, ...]":
    """Each once and in one order, so that a command that names them otherwise still resumes its work."""
    from apibank.core.errors import unknown
    from apibank.core.records import Status

    names = [re.sub("[-_]", " ", name.strip().lower()) for each in given or () for name in each.split(",")]
    if "all" in names:
        return tuple(Status)
    for name in names:
        if name not in tuple(Status):
            raise unknown("status", name, [*Status, "all"])
    return tuple(status for status in Status if status in names) or tuple(default)


def gold_statuses(given: Sequence[str] | None) -> "tuple[Status, ...]":
    """For scoring and training, which never take a candidate: not even with `--status all`."""
    from apibank.core.errors import InputError
    from apibank.core.records import GOLD_STATUSES, Status

    chosen = statuses(given, GOLD_STATUSES)
    if Status.CANDIDATE in chosen and chosen != tuple(Status):
        raise InputError("A candidate is neither scored nor trained on until a person has approved it in Verify.")
    return tuple(status for status in chosen if status is not Status.CANDIDATE)


def report_stand_ins(stand_ins: "StandIns | None", as_json: bool) -> dict[str, Any]:
    """Says what was replaced, and returns what `--json` adds."""
    if stand_ins is None:
        return {}
    for line in stand_ins.replaced.lines():
        (warn if as_json else say)(line)
    return {"replaced": stand_ins.replaced.to_json()}


def save(output: Path, content: str | bytes, db: Path | None) -> None:
    """Writes the file whole or not at all, and never over a database or someone's ratings."""
    from apibank.store.outputs import write_output

    spare_ratings(output, db)
    write_output(output, content, (db or default_database()).expanduser())


def spare_ratings(output: Path, db: Path | None) -> None:
    """Refuses an output that is a sheet with ratings that are not imported."""
    from apibank.audit.filled_sheets import has_ratings, is_imported
    from apibank.core.errors import InputError
    from apibank.formats.files import InputFile
    from apibank.store.outputs import explained_writing

    output = output.expanduser()
    if output.suffix.lower() not in (".csv", ".tsv", ".xlsx") or not output.is_file():
        return
    with explained_writing(output):
        sheet = InputFile(output.name, output.read_bytes())
    if has_ratings(sheet) and not is_imported(workspace(db), sheet):
        raise InputError(
            f"{output} holds ratings that are not imported. "
            "Import them with `apibank audit import`, or choose another name."
        )


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def say(text: str) -> None:
    """Prints text that may be a model's, without letting it control the terminal."""
    print(_CONTROL.sub("\ufffd", text))


def say_if_cut(total: int, limit: int, lead_in: str = "") -> None:
    if total > limit:
        say(f"{lead_in}And {total - limit:,} more: raise --limit, or use --json.")


def warn(text: str) -> None:
    print(_CONTROL.sub("\ufffd", text), file=sys.stderr)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(box=None, pad_edge=False)
    for header in headers:
        table.add_column(header, overflow="fold")
    for row in rows:
        table.add_row(*(_CONTROL.sub("\ufffd", "" if cell is None else str(cell)) for cell in row))
    width = None if sys.stdout.isatty() else 240
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)


@contextmanager
def progress_on_stderr() -> Iterator[Progress]:
    """A bar on a terminal; in a log, a line now and then."""
    if not sys.stderr.isatty():
        last_stage, last_time = "", 0.0

        def log(stage: str, done: int, total: int) -> None:
            nonlocal last_stage, last_time
            if stage != last_stage or done == total or time.monotonic() - last_time > _SECONDS_BETWEEN_LINES:
                last_stage, last_time = stage, time.monotonic()
                warn(f"{stage}: {done:,}" + f" of {total:,}" * bool(total))

        yield log
        return

    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda stage, done, total: bar.update(task, description=stage, completed=done, total=total or None)


def server(
    base_url: str,
    model: str,
    api_key_env: str | None,
    concurrency: int,
    retries: int,
    timeout: float,
    extra_body: str = "",
) -> "tuple[Endpoint, Pace]":
    from apibank.agent.endpoint import Endpoint, Pace, key_from_environment
    from apibank.formats.files import reading

    endpoint = Endpoint.checked(base_url, model, key_from_environment(base_url, api_key_env), extra_body)
    with reading("The options"):
        return endpoint, Pace(concurrency=concurrency, retries=retries, timeout=timeout)


def pass_options_on(context: typer.Context, db: Path | None, as_json: bool) -> None:
    """`--db` and `--json` may stand before a subcommand, too."""
    context.default_map = {context.invoked_subcommand or "": {"as_json": as_json, **({"db": db} if db else {})}}
