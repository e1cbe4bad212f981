"""Choosing the words of a run: the authors' text on `official` and ours elsewhere, and examples from the gold."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable

from apibank.agent.conversation import Conversation, answer_text, transcript
from apibank.agent.prompts import (
    Example,
    Prompt,
    Wording,
    instruction_named,
    native_prompt,
    question_for,
    quoting,
    text_prompt,
)
from apibank.core.errors import InputError
from apibank.core.records import Dialogue, Turn
from apibank.judge.cases import is_stale
from apibank.store.authors_prompts import authors_prompt
from apibank.store.database import Database
from apibank.store.datasets import OFFICIAL, dataset_world
from apibank.store.dialogues import StoredDialogue, iterate_dialogues, load_revision, revision_key
from apibank.store.run_settings import RunSettings, asked_turns
from apibank.store.runs import PredictionKind


def choose_wording(db: Database, dataset: str, settings: RunSettings) -> Wording:
    native = settings.calling == "native"
    dialogues = iterate_dialogues(db, dataset, settings.statuses)
    # One instruction serves the whole dataset, or it would give away how many calls a case needs.
    needed = {_instruction_for(turn) for each in dialogues for turn in each.dialogue.turns if turn.role == "api"}
    files = {PredictionKind.CALL: needed.pop() if len(needed) == 1 else "calls", PredictionKind.REPLY: "reply"}
    if settings.agent:
        files = {PredictionKind.TASK: "agent"}
    if native:
        files = {kind: "native-sequence" if name == "sequence" else "native" for kind, name in files.items()}
    instructions = {kind.value: instruction_named(name) for kind, name in files.items()}
    source = "native tools" if native else "the authors' text" if _has_authors_text(dataset, settings) else "our text"
    return Wording(source=source, instructions=instructions, examples=_choose_examples(db, dataset, settings))


class Prompter:
    def __init__(self, db: Database, dataset: str, settings: RunSettings, wording: Wording) -> None:
        self._db, self._dataset, self._settings, self._wording = db, dataset, settings, wording

    def prompt(self, conversation: Conversation, kind: PredictionKind) -> Prompt:
        dialogue, instruction = conversation.dialogue, self._wording.instructions[kind]
        pool = self._wording.examples.get(_group(kind, dialogue), [])
        examples = [each for each in pool if each.dialogue != dialogue.id][: self._settings.shots]
        if self._settings.calling == "native":
            return native_prompt(instruction, conversation, examples)
        authors = _authors_text(self._db, self._dataset, self._settings, conversation, kind)
        instruction, question = authors or (instruction, question_for(conversation, kind))
        if self._settings.agent:
            instruction, examples = quoting(instruction, examples), []
        return text_prompt(instruction, question, examples)


def _instruction_for(turn: Turn) -> str:
    return "sequence" if turn.sequence else "call" if len(turn.calls) == 1 else "calls"


def _group(kind: PredictionKind, dialogue: Dialogue) -> str:
    return f"{kind} {dialogue.level or 'any'}"


def _has_authors_text(dataset: str, settings: RunSettings) -> bool:
    return dataset == OFFICIAL and settings.calling == "text" and not settings.agent


def _authors_text(
    db: Database, dataset: str, settings: RunSettings, conversation: Conversation, kind: PredictionKind
) -> tuple[str, str] | None:
    """None if they have no prompt for this turn, or if its context has been corrected since."""
    if not _has_authors_text(dataset, settings):
        return None
    dialogue = conversation.dialogue
    turn_id = dialogue.turns[conversation.stop].id
    imported = load_revision(db, revision_key(db, dataset, dialogue.id, first=True))
    if is_stale(imported, dialogue, turn_id):
        return None
    index = [turn.id for turn in imported.turns].index(turn_id)
    calls_before = sum(at < index for at, _ in imported.calls())
    return authors_prompt(db, dialogue.id, calls_before - (kind is PredictionKind.REPLY), kind)


def _choose_examples(db: Database, dataset: str, settings: RunSettings) -> dict[str, list[Example]]:
    """One case each from a few dialogues of the same level. Hashes pick them, so every model gets the same."""
    if not settings.shots:
        return {}
    source = settings.examples_from or dataset
    world, wanted = dataset_world(db, source), _candidates(iterate_dialogues(db, dataset, settings.statuses), settings)
    offered = _candidates(iterate_dialogues(db, source), settings)
    examples = {}
    for group in wanted:
        needed = settings.shots + (source == dataset)
        if len(offered[group]) < needed:
            kind, level = group.split()
            kind = "task" if settings.agent else kind
            raise InputError(
                f"{settings.shots} examples need {needed} dialogues with a {kind} at level {level}, "
                f"and {source} has {len(offered[group])}. Ask for fewer, or take them from another dataset."
            )
        examples[group] = [
            _example(db, source, settings, Conversation(load_revision(db, revision), world, index), kind)
            for _, revision, index, kind in sorted(offered[group])[: settings.shots + 1]
        ]
    return examples


def _candidates(
    dialogues: Iterable[StoredDialogue], settings: RunSettings
) -> dict[str, list[tuple[str, int, int, PredictionKind]]]:
    """By kind and level, one turn of each dialogue: its dialogue's hash, the revision, its index and its kind."""
    groups = defaultdict(list)
    for stored in dialogues:
        digest = hashlib.sha256(stored.dialogue.id.encode()).hexdigest()
        asked = asked_turns(stored.dialogue, settings)
        for kind in PredictionKind:
            if indices := [index for index, each in asked if each is kind]:
                index = indices[int(digest, 16) % len(indices)]
                groups[_group(kind, stored.dialogue)].append((digest, stored.revision, index, kind))
    return groups


def _example(
    db: Database, dataset: str, settings: RunSettings, conversation: Conversation, kind: PredictionKind
) -> Example:
    dialogue, index = conversation.dialogue, conversation.stop
    if settings.calling == "native" or settings.agent:
        answer = dialogue.turns[index:] if settings.agent else dialogue.turns[index : index + 1]
        return Example(dialogue=dialogue.id, question=transcript(dialogue.turns[:index]), answer=transcript(answer))
    authors, turn = _authors_text(db, dataset, settings, conversation, kind), dialogue.turns[index]
    return Example(
        dialogue=dialogue.id,
        question=authors[1] if authors else question_for(conversation, kind),
        answer=answer_text(turn),
    )
