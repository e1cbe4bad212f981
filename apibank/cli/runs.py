"""`apibank run`, `apibank score` and `apibank compare`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from apibank.cli.common import (
    BaseUrlOption,
    ConcurrencyOption,
    DbOption,
    ExtraBodyOption,
    GoldStatusOption,
    JsonOption,
    KeyOption,
    MaxTokensOption,
    ModelOption,
    RetriesOption,
    TemperatureOption,
    TimeoutOption,
    acting_user,
    gold_statuses,
    print_json,
    progress_on_stderr,
    save,
    say,
    server,
    warn,
    workspace,
)

if TYPE_CHECKING:
    from apibank.runs.gate import Gate
    from apibank.store.database import Database
    from apibank.store.derived.scores import Score

commands = typer.Typer()

DatasetOption = Annotated[str, typer.Option("--dataset", help="The dataset that holds the gold.")]
LevelOption = Annotated[int | None, typer.Option("--level", min=1, max=3, help="Count only this level.")]
ProtocolOption = Annotated[
    str,
    typer.Option(
        "--protocol", metavar="execution|paper", help="Judge by running the calls, or by the API-Bank paper's rules."
    ),
]

FailUnderOption = Annotated[
    str | None,
    typer.Option(
        "--fail-under",
        metavar="RATE",
        help="Exit with 1 below this rate, such as 0.9 or 90%. Missing answers count as wrong.",
    ),
]
BaselineOption = Annotated[
    str | None,
    typer.Option("--baseline", metavar="RUN", help="Exit with 1 if worse than this run, or file of predictions."),
]

_EXAMPLES = 5


@commands.command()
def run(
    dataset: DatasetOption,
    model: ModelOption,
    base_url: BaseUrlOption,
    name: Annotated[str | None, typer.Option(metavar="RUN", help="The run's name. Default: the model's.")] = None,
    api_key_env: KeyOption = None,
    native: Annotated[bool, typer.Option("--native", help="Use function calling in place of text prompts.")] = False,
    system: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Send this system prompt as it is, with native tools.")
    ] = None,
    agent: Annotated[bool, typer.Option("--agent", help="Let the model drive each level-3 task to its end.")] = False,
    replies: Annotated[
        bool, typer.Option("--replies", help="Also ask for the reply after each call, to score by ROUGE-L.")
    ] = False,
    shots: Annotated[int, typer.Option(help="Examples in each prompt, from other dialogues.")] = 0,
    examples_from: Annotated[
        str | None, typer.Option(metavar="DATASET", help="Where --shots takes its examples. Default: the same dataset.")
    ] = None,
    repeats: Annotated[int, typer.Option(help="How many times to ask each case.")] = 1,
    level: Annotated[int | None, typer.Option(min=1, max=3, help="Run only this level.")] = None,
    sample: Annotated[int | None, typer.Option(metavar="N", help="Run only N cases, drawn at random.")] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives every model the same sample.")] = 0,
    limit: Annotated[int | None, typer.Option(min=1, help="Stop at this many answers, as a trial.")] = None,
    temperature: TemperatureOption = 0,
    max_tokens: MaxTokensOption = 1024,
    extra_body: ExtraBodyOption = "",
    concurrency: ConcurrencyOption = 4,
    retries: RetriesOption = 3,
    timeout: TimeoutOption = 300,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the raw answers to this file of predictions.")
    ] = None,
    fail_under: FailUnderOption = None,
    baseline: BaselineOption = None,
    protocol: ProtocolOption = "execution",
    status: GoldStatusOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run a model on a dataset, and score it. The same command again asks only for what is missing."""
    from apibank.core.errors import InputError
    from apibank.formats.files import reading
    from apibank.formats.prompt_files import read_prompt
    from apibank.judge.judging import protocol_named
    from apibank.runs.gate import check_comparable, check_gate, find_baseline, read_rate
    from apibank.runs.outputs import outputs_jsonl
    from apibank.runs.own_scores import score_of
    from apibank.runs.runner import ask_model, prepare_run
    from apibank.runs.usage import usage_of
    from apibank.store.run_settings import UNNAMED_PROMPT, RunSettings

    endpoint, pace = server(base_url, model, api_key_env, concurrency, retries, timeout, extra_body)
    judged_by = protocol_named(protocol)
    if agent and protocol != "execution":
        raise InputError("The paper has no protocol for agents.")
    if seed and sample is None:
        raise InputError("--seed chooses the cases of a sample. Give --sample too.")
    if output and not output.parent.is_dir():
        raise InputError(f"There is no folder {output.parent} to write {output.name} in.")
    with reading("The options"):
        settings = RunSettings(
            model=endpoint.model,
            base_url=endpoint.base_url,
            calling="native" if native or system else "text",
            system=read_prompt(system) if system else None,
            system_name=system.stem if system else UNNAMED_PROMPT,
            agent=agent,
            replies=replies,
            level=level,
            statuses=gold_statuses(status),
            sample=sample,
            seed=seed,
            shots=shots,
            examples_from=examples_from,
            repeats=repeats,
            temperature=temperature,
            max_tokens=max_tokens,
            extra_body=endpoint.extra_body,
        )
    least, database = None if fail_under is None else read_rate(fail_under), workspace(db)
    user = acting_user(database)
    against = None if baseline is None else find_baseline(database, dataset, baseline, user=user)
    if against and against.name == settings.run_name(name):
        raise InputError(f"This run would be its own baseline, {against.name!r}. Give it another --name.")
    started = prepare_run(database, dataset, name, settings, user=user)
    if against:  # Before the model is asked, which costs time and money.
        check_comparable(started, against)
    if (least is not None or against) and (earlier := usage_of(database, started).answers):
        warn(f"{started.name} has {earlier:,} answers already, which the gate uses. To ask anew, give another --name.")
    with progress_on_stderr() as progress:
        ask_model(database, started, key=endpoint.key, pace=pace, limit=limit, progress=progress)
        score = score_of(database, started, judged_by, progress)
        gate = check_gate(
            database, started, judged_by, fail_under=least, baseline=against, level=level, statuses=settings.statuses
        )
    if output:
        save(output, outputs_jsonl(database, started), db)
    account = usage_of(database, started)
    for warning in account.warnings():
        warn(warning)
    if as_json:
        print_json(score.to_json() | vars(account) | {"settings": started.settings} | _gate_json(gate))
    else:
        _print_score(database, score, gate, as_json=False)
        if sample:
            say(f"These cases are a sample, with seed {seed}.")
        say(account.tokens_text())
    _close(gate, as_json)


@commands.command()
def score(
    paths: Annotated[list[Path], typer.Argument(metavar="FILE...", help="One model's predictions.")],
    dataset: DatasetOption,
    name: Annotated[str | None, typer.Option(metavar="RUN", help="The run's name. Default: the file's.")] = None,
    model: Annotated[str | None, typer.Option(help="The model that made them, for the record.")] = None,
    level: LevelOption = None,
    replies: Annotated[bool, typer.Option("--replies", help="The rows hold replies, to score by ROUGE-L.")] = False,
    fail_under: FailUnderOption = None,
    baseline: BaselineOption = None,
    protocol: ProtocolOption = "execution",
    status: GoldStatusOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Store a model's predictions as a run, and score it."""
    from apibank.formats.files import read_paths
    from apibank.judge.judging import protocol_named
    from apibank.runs.importing import match_predictions, store_run
    from apibank.store.derived.scores import score_run

    if gated := fail_under is not None or baseline is not None:
        from apibank.runs.gate import check_gate, find_baseline, read_rate

    least = None if fail_under is None else read_rate(fail_under)
    database, files = workspace(db), read_paths(paths)
    judged_by, chosen = protocol_named(protocol), gold_statuses(status)
    matched = match_predictions(database, dataset, files, replies=replies)
    for kind, messages in (("Unmatched", matched.unmatched), ("Duplicate", matched.duplicates)):
        for message in messages[:_EXAMPLES]:
            warn(f"{kind}: {message}.")
    wanted, user = name or files[0].stem, acting_user(database)
    against = None if baseline is None else find_baseline(database, dataset, baseline, user=user)
    run = store_run(database, matched, wanted, model=model, user=user)
    if run.name != wanted:
        warn(f"These predictions are stored as the run {run.name!r}.")
    with progress_on_stderr() as progress:
        result = score_run(database, run, judged_by, level=level, statuses=chosen, progress=progress)
        gate = (
            check_gate(database, run, judged_by, fail_under=least, baseline=against, level=level, statuses=chosen)
            if gated
            else None
        )
    _print_score(database, result, gate, as_json)
    _close(gate, as_json)


@commands.command()
def compare(
    first: Annotated[str, typer.Argument(metavar="RUN", help="A run's name.")],
    second: Annotated[str, typer.Argument(metavar="OTHER_RUN", help="The run to compare it with.")],
    dataset: DatasetOption,
    level: LevelOption = None,
    protocol: ProtocolOption = "execution",
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Test whether one run is better than another. It compares the cases that both have scored."""
    from apibank.judge.judging import protocol_named
    from apibank.runs.comparison import changes_caveat, compare_runs
    from apibank.runs.score_text import paired_test_lines, partial_lines, provenance
    from apibank.store.derived.scores import score_run
    from apibank.store.releases.runs import run_on

    database = workspace(db)
    runs = [run_on(database, dataset, name, user=acting_user(database)) for name in (first, second)]
    with progress_on_stderr() as progress:
        one, other = (
            score_run(database, run, protocol_named(protocol), level=level, progress=progress) for run in runs
        )
    test = compare_runs(database, one, other)
    if as_json:
        rates: dict[str, Any] = {"first": test.first.to_json(), "second": test.second.to_json()}
        judged = {key: value for key, value in one.to_json().items() if key in ("release", "evaluator_version")}
        print_json({"partial": bool(partial_lines(one, other))} | asdict(test) | rates | judged)
    else:
        lines = [*partial_lines(one, other), test.conclusion, *paired_test_lines(test, first, second), test.caveat]
        say("\n".join(filter(None, [*lines, changes_caveat(database, runs), provenance(one)])))


def _print_score(db: "Database", result: "Score", gate: "Gate | None", as_json: bool) -> None:
    from apibank.core.phrases import plural
    from apibank.core.records import Status
    from apibank.runs.score_text import score_lines, unjudged_lines
    from apibank.store.dialogues import count_dialogues
    from apibank.store.errata import errata_counts, errata_line, list_errata

    if candidates := count_dialogues(db, result.run.dataset, [Status.CANDIDATE]):
        warn(f"Not scored until a person has approved them in Verify: {plural(candidates, 'candidate')}.")
    errata = list_errata(db, result.run.dataset)
    if as_json:
        for line in unjudged_lines(result):
            warn(line)
        print_json(result.to_json() | ({"errata": errata_counts(errata)} if errata else {}) | _gate_json(gate))
    else:
        say("\n".join([*score_lines(result), *[errata_line(errata)] * bool(errata)]))


def _gate_json(gate: "Gate | None") -> dict[str, Any]:
    return {"gate": gate.to_json()} if gate else {}


def _close(gate: "Gate | None", as_json: bool) -> None:
    """Says what the gate found, after all else. Beside JSON that goes to stderr, for whoever reads the log."""
    if gate:
        (warn if as_json else say)("\n".join(["", *gate.lines()]))
        raise typer.Exit(0 if gate.passed else 1)
