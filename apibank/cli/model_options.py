"""The options of every command that asks a model."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from apibank.llm.endpoint import Endpoint, Pace

ModelOption = Annotated[str, typer.Option("--model", help="The model's name, as its server knows it.")]
BaseUrlOption = Annotated[
    str, typer.Option("--base-url", metavar="URL", help="An OpenAI-compatible server: http://127.0.0.1:8000/v1.")
]
KeyOption = Annotated[
    str | None, typer.Option("--api-key-env", metavar="NAME", help="The environment variable that holds its key.")
]
TemperatureOption = Annotated[float, typer.Option("--temperature", help="For sampling; 0 is greedy.")]
MaxTokensOption = Annotated[int, typer.Option("--max-tokens", help="The longest answer, reasoning included.")]
ConcurrencyOption = Annotated[int, typer.Option("--concurrency", help="Requests at a time.")]
RetriesOption = Annotated[int, typer.Option("--retries", help="Further tries after a server fault.")]
TimeoutOption = Annotated[float, typer.Option("--timeout", metavar="SECONDS", help="How long to wait for an answer.")]


def server(
    base_url: str, model: str, api_key_env: str | None, concurrency: int, retries: int, timeout: float
) -> "tuple[Endpoint, Pace]":
    from apibank.formats.files import reading
    from apibank.llm.endpoint import Endpoint, Pace, key_from_environment

    endpoint = Endpoint.checked(base_url, model, key_from_environment(base_url, api_key_env))
    with reading("The options"):
        return endpoint, Pace(concurrency=concurrency, retries=retries, timeout=timeout)
