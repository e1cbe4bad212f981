"""`apibank run`."""

from pathlib import Path
from typing import Annotated

import typer

from apibank.cli.common import (
    BaseUrlOption,
    ConcurrencyOption,
    DbOption,
    JsonOption,
    KeyOption,
    MaxTokensOption,
    ModelOption,
    RetriesOption,
    StatusOption,
    TemperatureOption,
    TimeoutOption,
    acting_user,
    print_json,
    progress_on_stderr,
    save,
    say,
    statuses,
    warn,
    workspace,
)
from apibank.cli.score import DatasetOption, ProtocolOption, print_score

commands = typer.Typer()


@commands.command()
def run(
    dataset: DatasetOption,
    model: ModelOption,
    base_url: BaseUrlOption,
    name: Annotated[str | None, typer.Option(metavar="RUN", help="The run's name. Default: the model's.")] = None,
    api_key_env: KeyOption = None,
    native: Annotated[bool, typer.Option("--native", help="Use function calling in place of text prompts.")] = False,
    agent: Annotated[bool, typer.Option("--agent", help="Let the model drive each level-3 task to its end.")] = False,
    replies: Annotated[bool, typer.Option("--replies", help="Ask for the replies after calls, too.")] = False,
    shots: Annotated[int, typer.Option(help="Examples in each prompt, from other dialogues.")] = 0,
    examples_from: Annotated[str | None, typer.Option(metavar="DATASET", help="Default: the run's own.")] = None,
    repeats: Annotated[int, typer.Option(help="How many times to ask each case.")] = 1,
    level: Annotated[int | None, typer.Option(min=1, max=3, help="Run only this level.")] = None,
    sample: Annotated[int | None, typer.Option(metavar="N", help="Run only N cases, drawn at random.")] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives every model the same sample.")] = 0,
    limit: Annotated[int | None, typer.Option(min=1, help="Stop at this many answers, as a trial.")] = None,
    temperature: TemperatureOption = 0,
    max_tokens: MaxTokensOption = 1024,
    concurrency: ConcurrencyOption = 4,
    retries: RetriesOption = 3,
    timeout: TimeoutOption = 300,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the raw outputs here, too.")] = None,
    protocol: ProtocolOption = "execution",
    status: StatusOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run a model on a dataset, and score it. The same command again asks only for what is missing."""
    from apibank.agent.endpoint import Endpoint, Pace, key_from_environment
    from apibank.core.errors import InputError
    from apibank.core.records import GOLD_STATUSES
    from apibank.formats.files import reading
    from apibank.judge.protocols import protocol_named
    from apibank.runs.runner import ask_model, prepare_run
    from apibank.runs.settings import RunSettings
    from apibank.runs.usage import outputs_jsonl, score_of, usage_of

    endpoint = Endpoint.checked(base_url, model, key_from_environment(base_url, api_key_env))
    judged_by = protocol_named(protocol)
    if agent and protocol != "execution":
        raise InputError("The paper has no protocol for agents.")
    if seed and sample is None:
        raise InputError("--seed chooses the cases of a sample. Give --sample too.")
    if output and not output.parent.is_dir():
        raise InputError(f"There is no folder {output.parent} to write {output.name} in.")
    with reading("The options"):
        pace = Pace(concurrency=concurrency, retries=retries, timeout=timeout)
        settings = RunSettings(
            model=endpoint.model,
            base_url=endpoint.base_url,
            calling="native" if native else "text",
            agent=agent,
            replies=replies,
            level=level,
            statuses=statuses(status, GOLD_STATUSES),
            sample=sample,
            seed=seed,
            shots=shots,
            examples_from=examples_from,
            repeats=repeats,
            temperature=temperature,
            max_tokens=max_tokens,
        )
    database = workspace(db)
    started = prepare_run(database, dataset, name, settings, user=acting_user(database))
    with progress_on_stderr() as progress:
        ask_model(database, started, key=endpoint.key, pace=pace, limit=limit, progress=progress)
        score = score_of(database, started, judged_by, progress)
    if output:
        save(output, outputs_jsonl(database, started), db)
    account = usage_of(database, started)
    for warning in account.warnings():
        warn(warning)
    if as_json:
        print_json(score.to_json() | vars(account) | {"settings": started.settings})
    else:
        print_score(score, as_json=False)
        if sample:
            say(f"These cases are a sample, with seed {seed}.")
        say(account.tokens_text())
