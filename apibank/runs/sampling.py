"""A run on a seeded sample of a dataset's cases."""

import hashlib
from collections.abc import Collection

from apibank.core.records import Dialogue
from apibank.judge.cases import case_turns
from apibank.runs.prompts import asked_turns
from apibank.runs.settings import RunSettings
from apibank.store.database import Database
from apibank.store.dialogues import iterate_dialogues
from apibank.store.runs import PredictionKind, Run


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


def sample_of(run: Run) -> set[str] | None:
    """None for a run on every case."""
    return set(run.settings.get("sampled") or ()) or None


def sampled_turns(
    dialogue: Dialogue, settings: RunSettings, sample: Collection[str] | None
) -> list[tuple[int, PredictionKind]]:
    """The turns that a run asks for. A reply goes with the call before it."""
    asked = asked_turns(dialogue, settings)
    if sample is None:
        return asked
    drawn = {index for case, index in case_turns(dialogue).items() if case in sample}
    return [(index, kind) for index, kind in asked if index - (kind is PredictionKind.REPLY) in drawn]
