"""What a run asks, and how: its settings, which it keeps to the end, and the turns that they choose."""

import hashlib
from collections.abc import Collection
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from apibank.agent.adapting import NO_TEMPERATURE
from apibank.agent.endpoint import Calling, extra_body_text
from apibank.core.briefing import prompt_hash
from apibank.core.names import one_line
from apibank.core.records import GOLD_STATUSES, Dialogue, Level, Record, Status, level_name
from apibank.judge.cases import case_turns, is_task, reply_after
from apibank.store.database import Database
from apibank.store.dialogues import iterate_dialogues
from apibank.store.runs import MAX_NAME, PredictionKind, Run

UNNAMED_PROMPT = "prompt"
CALLING_LABELS: dict[str, str] = {"text": "Text prompts", "native": "Native function calling"}


class RunSettings(Record):
    model: str
    base_url: str
    calling: Calling = "text"
    system: str | None = None
    """A team's own system prompt, which is sent in place of all our words."""
    system_name: str = UNNAMED_PROMPT
    """What to call it: its file's name."""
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
    extra_body: dict[str, Any] = Field(default_factory=dict)
    """Fields to add to every request."""

    @model_validator(mode="after")
    def _own_prompt_goes_alone(self) -> Self:
        if self.system is not None and (self.shots or self.calling != "native"):
            raise ValueError("your own system prompt is sent as it is, with native tools and with no examples added")
        return self

    @property
    def system_label(self) -> str:
        """With a hash, so that two versions of one file are told apart. Empty without a prompt of the team's."""
        if self.system is None:
            return ""
        return f"{self.system_name[:24]} {prompt_hash(self.system)}"

    def run_name(self, given: str | None) -> str:
        return one_line(given or "") or one_line(self.default_name())

    def default_name(self) -> str:
        traits = (
            f"{self.shots}-shot" * bool(self.shots),
            self.system_label or "native" * (self.calling == "native"),
            "agent" * self.agent,
            f"level {self.level}" * bool(self.level),
            f"sample {self.sample}" * bool(self.sample),
            f"seed {self.seed}" * bool(self.seed),
        )
        ending = "".join(f" {trait}" for trait in traits if trait)
        return self.model.rstrip("/").rpartition("/")[2][: MAX_NAME - max(30, len(ending))] + ending

    def described(self, adaptations: Collection[str] = ()) -> dict[str, str]:
        temperature = (
            "The server's temperature" if NO_TEMPERATURE in adaptations else f"Temperature {self.temperature:g}"
        )
        asked = "Whole tasks, as an agent" if self.agent else "Calls and replies" if self.replies else "Every case"
        examples = f"{self.shots}, from {self.examples_from or 'other dialogues'}" if self.shots else "None"
        return {
            "Model": self.model,
            "Server": self.base_url,
            "Asked for": asked + (f" ({level_name(self.level)})" if self.level else ""),
            "Dialogues": ", ".join(self.statuses).capitalize(),
            "Cases": f"A sample of {self.sample:,}, with seed {self.seed}" if self.sample else "All",
            "Calling": CALLING_LABELS[self.calling],
            **({"System prompt": f"Your own: {self.system_label}"} if self.system else {}),
            "Examples": examples,
            "Sampling": f"{temperature}, at most {self.max_tokens:,} tokens",
            **({"Extra body": extra_body_text(self.extra_body)} if self.extra_body else {}),
            "Repeats": str(self.repeats),
        }

    def differences(self, other: "RunSettings") -> list[str]:
        ours, theirs = self.model_dump(mode="json"), other.model_dump(mode="json")
        return [
            "its system prompt was another"
            if name == "system"
            else f"{name.replace('_', ' ')} was {value}, not {theirs[name]}"
            for name, value in ours.items()
            if value != theirs[name]
        ]


def settings_of(run: Run) -> RunSettings | None:
    """None for a run that was imported from a file."""
    if "base_url" not in run.settings:
        return None
    return RunSettings(**{name: run.settings[name] for name in RunSettings.model_fields if name in run.settings})


def draw_sample(db: Database, dataset: str, settings: RunSettings) -> list[str] | None:
    """Case ids. Hashes pick them, so every model and database gets the same, and a larger sample holds a smaller."""
    if settings.sample is None:
        return None
    cases = []
    for stored in iterate_dialogues(db, dataset, settings.statuses):
        asked = {index for index, _ in asked_turns(stored.dialogue, settings)}
        cases += [case for case, index in case_turns(stored.dialogue).items() if index in asked]
    cases.sort(key=lambda case: hashlib.sha256(f"{settings.seed} {case}".encode()).digest())
    return sorted(cases[: settings.sample])


def sampled_turns(
    dialogue: Dialogue, settings: RunSettings, sample: Collection[str] | None
) -> list[tuple[int, PredictionKind]]:
    """The turns that a run asks for. A reply goes with the call before it."""
    asked = asked_turns(dialogue, settings)
    if sample is None:
        return asked
    drawn = {index for case, index in case_turns(dialogue).items() if case in sample}
    return [(index, kind) for index, kind in asked if index - (kind is PredictionKind.REPLY) in drawn]


def asked_turns(dialogue: Dialogue, settings: RunSettings) -> list[tuple[int, PredictionKind]]:
    """The index of each turn that a run has to predict. An agent's answer is filed under the first call."""
    cases = list(case_turns(dialogue).values())
    calls = [index for index in cases if dialogue.turns[index].role == "api"]
    if settings.level not in (None, dialogue.level):
        return []
    if settings.agent:
        return [(index, PredictionKind.TASK) for index in calls[:1] if is_task(dialogue)]
    replies = filter(None, (reply_after(dialogue, index) for index in calls)) if settings.replies else ()
    return sorted([*((at, PredictionKind.CALL) for at in cases), *((at, PredictionKind.REPLY) for at in replies)])
