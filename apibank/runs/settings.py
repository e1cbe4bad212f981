"""What a run asks, and how. A run keeps its settings to the end."""

from typing import Annotated, Literal

from pydantic import Field

from apibank.core.records import GOLD_STATUSES, Level, Record, Status
from apibank.store.runs import MAX_NAME, Run


class RunSettings(Record):
    model: str
    base_url: str
    calling: Literal["text", "native"] = "text"
    agent: bool = False
    replies: bool = False
    level: Level | None = None
    statuses: tuple[Status, ...] = GOLD_STATUSES
    sample: Annotated[int, Field(ge=1)] | None = None
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    """With `sample`, it decides which cases are asked."""
    shots: Annotated[int, Field(ge=0, le=20)] = 0
    examples_from: str | None = None
    """The dataset that the examples come from, if not the run's own."""
    repeats: Annotated[int, Field(ge=1, le=100)] = 1
    temperature: Annotated[float, Field(ge=0, le=2)] = 0.0
    max_tokens: Annotated[int, Field(ge=1, le=1_000_000)] = 1024

    def default_name(self) -> str:
        traits = (
            f"{self.shots}-shot" * bool(self.shots),
            "native" * (self.calling == "native"),
            "agent" * self.agent,
            f"level {self.level}" * bool(self.level),
            f"sample {self.sample}" * bool(self.sample),
            f"seed {self.seed}" * bool(self.seed),
        )
        ending = "".join(f" {trait}" for trait in traits if trait)
        return self.model.rstrip("/").rpartition("/")[2][: MAX_NAME - max(30, len(ending))] + ending

    def described(self) -> dict[str, str]:
        asked = "Whole tasks, as an agent" if self.agent else "Calls and replies" if self.replies else "Calls"
        examples = f"{self.shots}, from {self.examples_from or 'other dialogues'}" if self.shots else "None"
        return {
            "Model": self.model,
            "Server": self.base_url,
            "Asked for": asked + (f", at level {self.level}" if self.level else ""),
            "Dialogues": ", ".join(self.statuses).capitalize(),
            "Cases": f"A sample of {self.sample:,}, with seed {self.seed}" if self.sample else "All",
            "Calling": "Native function calling" if self.calling == "native" else "Text prompts",
            "Examples": examples,
            "Sampling": f"Temperature {self.temperature:g}, at most {self.max_tokens:,} tokens",
            "Repeats": str(self.repeats),
        }

    def differences(self, other: "RunSettings") -> list[str]:
        ours, theirs = self.model_dump(mode="json"), other.model_dump(mode="json")
        return [
            f"{name.replace('_', ' ')} was {value}, not {theirs[name]}"
            for name, value in ours.items()
            if value != theirs[name]
        ]


def settings_of(run: Run) -> RunSettings | None:
    """None for a run that was imported from a file."""
    if "base_url" not in run.settings:
        return None
    return RunSettings(**{name: run.settings[name] for name in RunSettings.model_fields if name in run.settings})
