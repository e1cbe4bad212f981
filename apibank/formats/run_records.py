"""A run, as a line of a native export."""

from typing import Annotated, Any, Literal

from pydantic import Field

from apibank.core.records import Record

_Count = Annotated[int, Field(ge=0, lt=2**31)]


class CarriedAnswer(Record):
    dialogue: str
    revision: Annotated[int, Field(ge=1)]
    """The one that the model was shown, counted in its dialogue's line."""
    turn: str
    text: str
    kind: Literal["call", "reply"] = "call"
    repeat: _Count = 0
    echo: bool = False
    prompt_tokens: _Count | None = None
    completion_tokens: _Count | None = None
    cut_short: bool = False


class CarriedRun(Record):
    run: Annotated[str, Field(pattern=r"\S")]
    model: str | None = None
    prompts: str | None = None
    settings: dict[str, Any]
    answers: tuple[CarriedAnswer, ...]
