"""Training examples: what a run would ask, each with its gold answer."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from apibank.agent.conversation import answer_text
from apibank.core.errors import InputError
from apibank.core.phrases import plural
from apibank.core.progress import Progress, silent
from apibank.core.records import GOLD_STATUSES, Record, Status
from apibank.core.text.likeness import UserWords
from apibank.core.text.twins import find_twins
from apibank.formats.chat import Message, chat_message
from apibank.judge.checks.calls import malformed_call
from apibank.judge.checks.subject import Subject
from apibank.store.database import Database
from apibank.store.datasets import OFFICIAL_TRAIN, dataset_world, is_benchmark, list_datasets
from apibank.store.derived.findings import finding_counts
from apibank.store.dialogues import StoredDialogue, count_dialogues, iterate_dialogues, load_revision
from apibank.store.prompts import Prompter, choose_wording
from apibank.store.releases.catalogue import source_of
from apibank.store.run_settings import RunSettings, asked_turns
from apibank.store.runs import list_runs
from apibank.train.authors_form import AuthorsForm, call_by_call


class Selection(Record):
    datasets: tuple[str, ...]
    statuses: tuple[Status, ...] = GOLD_STATUSES
    checked: bool = False
    """Only dialogues in which the checks find no error."""
    audits: tuple[str, ...] = ()
    """Of a dataset that one of these audits, only the dialogues that it decided usable."""
    replies: bool = True
    prompts: Literal["own", "authors"] | None = None
    """By default, the authors' form for their own training sets."""


@dataclass(frozen=True)
class Example:
    dataset: str
    dialogue: str
    revision: int
    turn: str
    prompt: list[Message]
    answer: str

    def to_json(self) -> str:
        """A conversational prompt and completion, as TRL reads them."""
        completion = [chat_message("assistant", self.answer)]
        place = {"dataset": self.dataset, "dialogue": self.dialogue, "turn": self.turn}
        return json.dumps(place | {"prompt": self.prompt, "completion": completion}, ensure_ascii=False)


@dataclass
class Part:
    """What one dataset gives to the blend."""

    dataset: str
    prompts: str
    dialogues: int = 0
    calls: int = 0
    replies: int = 0
    dialogues_left_out: Counter[str] = field(default_factory=Counter)
    examples_left_out: Counter[str] = field(default_factory=Counter)

    def summary(self) -> str:
        lines = [
            f"{self.dataset}: {plural(self.calls + self.replies, 'example')} from {plural(self.dialogues, 'dialogue')}"
            f" (calls {self.calls:,}, replies {self.replies:,}), in {self.prompts}."
        ]
        for noun, counts in (("dialogue", self.dialogues_left_out), ("example", self.examples_left_out)):
            lines += [f"  Left out, {why}: {plural(count, noun)}." for why, count in counts.items()]
        return "\n".join(lines)


@dataclass
class Blend:
    parts: list[Part] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)

    def summary(self) -> str:
        return "\n".join(part.summary() for part in self.parts)

    def described(self) -> dict[str, Any]:
        digest = hashlib.sha256()
        for example in self.examples:
            digest.update(json.dumps([example.prompt, example.answer]).encode())
        parts = [vars(part) for part in self.parts]
        return {"datasets": parts, "examples": len(self.examples), "digest": digest.hexdigest()}


def build_blend(
    db: Database, selection: Selection, decisions: dict[str, dict[int, bool]], progress: Progress = silent
) -> Blend:
    """`decisions` are those of the selection's audits: by dataset, whether each decided revision is usable."""
    blend = Blend()
    for dataset in selection.datasets:
        part = Part(dataset, prompts="")
        blend.examples += _examples(db, part, selection, decisions.get(dataset), progress)
        blend.parts.append(part)
    if empty := [part for part in blend.parts if not part.calls + part.replies]:
        among = " or ".join(selection.statuses)
        raise InputError(f"{empty[0].dataset} has nothing to train on among its {among} dialogues.\n{blend.summary()}")
    return blend


def _examples(
    db: Database, part: Part, selection: Selection, usable: dict[int, bool] | None, progress: Progress
) -> Iterator[Example]:
    dataset, world = part.dataset, dataset_world(db, part.dataset)
    if world and world.problem:  # The prompts would list no APIs.
        raise InputError(world.problem)
    as_run = RunSettings(model="", base_url="", replies=selection.replies, statuses=selection.statuses)
    wording = choose_wording(db, dataset, as_run)
    prompter = Prompter(db, dataset, as_run, wording)
    authors = AuthorsForm(db) if _takes_authors_form(dataset, selection) else None
    part.prompts = "the authors' form" if authors else wording.source
    total = count_dialogues(db, dataset, selection.statuses)

    for stored in _chosen_dialogues(db, dataset, selection, usable, part.dialogues_left_out, progress):
        dialogue, before = call_by_call(stored.dialogue) if authors else stored.dialogue, part.calls + part.replies
        malformed = {finding.turn for finding in malformed_call(Subject(dialogue, world))}
        for index, kind in asked_turns(dialogue, as_run):
            turn, conversation = dialogue.turns[index], prompter.conversation(dialogue, world, index)
            if index in malformed:
                part.examples_left_out["malformed call"] += 1
            elif authors and turn.names_only:  # Only our prompt can say that none are wanted.
                part.examples_left_out["no arguments in the gold"] += 1
            elif authors and turn.expect:  # Theirs demands a call.
                part.examples_left_out["a reply in place of a call"] += 1
            elif turn.role == "assistant" and not turn.text.strip():
                part.examples_left_out["empty reply"] += 1
            else:
                if authors:
                    prompt = authors.messages(conversation, kind)
                else:
                    prompt = prompter.prompt(conversation, kind).messages
                part.replies += turn.role == "assistant"
                part.calls += turn.role == "api"
                yield Example(dataset, dialogue.id, stored.revision, turn.id, prompt, answer_text(turn))
        if part.calls + part.replies > before:
            part.dialogues += 1
        else:
            part.dialogues_left_out["no usable call"] += 1
        progress(f"Reading {dataset}", part.dialogues + part.dialogues_left_out.total(), total)


def _chosen_dialogues(
    db: Database,
    dataset: str,
    selection: Selection,
    usable: dict[int, bool] | None,
    left_out: Counter[str],
    progress: Progress,
) -> Iterator[StoredDialogue]:
    """Counts the others in `left_out`, by cause. A dialogue edited since its audit is one that nobody has rated."""
    counts = finding_counts(db, dataset, progress) if selection.checked else {}
    for stored in iterate_dialogues(db, dataset, selection.statuses):
        if usable is not None and not usable.get(stored.revision):
            left_out["found unusable" if stored.revision in usable else "not decided by the audit"] += 1
        elif counts.get(stored.key, (0, 0))[0]:
            left_out["failed the checks"] += 1
        else:
            yield stored


def _takes_authors_form(dataset: str, selection: Selection) -> bool:
    if is_benchmark(dataset):  # A run sends their very text.
        return False
    return selection.prompts == "authors" if selection.prompts else dataset.startswith(OFFICIAL_TRAIN)


def leak_warnings(db: Database, blend: Blend, progress: Progress = silent) -> list[str]:
    """One for each gold set that is trained on or overlapped: a dataset that executes in a world, or has a run."""
    scored = {run.dataset for run in list_runs(db)}
    revisions = dict.fromkeys(example.revision for example in blend.examples)
    training = [UserWords.of(load_revision(db, key)) for key in revisions]
    warnings = []
    datasets = [each.name for each in list_datasets(db, with_releases=True) if each.world or each.name in scored]
    # A dataset that is here stands for its releases.
    for name in (each for each in datasets if (source := source_of(db, each)) == each or source not in datasets):
        if any(name in (part.dataset, source_of(db, part.dataset)) for part in blend.parts):
            warnings.append(f"{name} is a gold set. A model that is trained on it cannot be fairly scored on it.")
            continue
        gold = [UserWords.of(stored.dialogue) for stored in iterate_dialogues(db, name)]
        forward, backward = find_twins(training, gold, progress) if gold else ([], [])
        if forward:
            warnings.append(
                f"The training data overlaps the gold set {name}: {len(backward):,} of its {len(gold):,} dialogues "
                f"and {len(forward):,} of the {len(training):,} for training are near-duplicates, such as "
                f"{forward[0].b} and {forward[0].a}. Scores on {name} may be too high. "
                "`apibank overlap` lists the pairs."
            )
    return warnings
