"""The words in which a model is asked: the authors' on `official`, and otherwise those of data/prompts/running/."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from apibank.agent.answers import Message
from apibank.agent.conversation import QUERY, Conversation, answer_text, transcript
from apibank.core.errors import InputError
from apibank.core.paths import DATA
from apibank.core.records import Dialogue, Record, Turn
from apibank.judge.cases import case_turns, is_stale, is_task, reply_after
from apibank.runs.settings import RunSettings
from apibank.store.authors_prompts import authors_prompt
from apibank.store.database import Database
from apibank.store.datasets import OFFICIAL, dataset_world
from apibank.store.dialogues import StoredDialogue, iterate_dialogues, load_revision, revision_key
from apibank.store.runs import PredictionKind

_CUES = {
    PredictionKind.CALL: "Write the next API request.",
    PredictionKind.REPLY: "Write your next message.",
    PredictionKind.TASK: "Write the next API request, or your answer if all is done.",
}
_SEQUENCE_CUE = "Write all of its API requests."
_NAMES_CUE = "Only the APIs' names are wanted: give no parameters."


class Example(Record):
    dialogue: str
    question: str
    answer: str


class Wording(Record):
    """All that a run's prompts hold besides the cases. It is fixed when the run starts, and stored with it."""

    source: str
    instructions: dict[PredictionKind, str]
    examples: dict[str, list[Example]]
    """By kind and level. One more than is shown, to stand in for a case's own dialogue."""

    def identity(self, shots: int) -> str:
        digest = hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:8]
        return f"{self.source}, {shots}-shot ({digest})"


@dataclass(frozen=True)
class Prompt:
    messages: list[Message]
    tools: list[dict[str, Any]]


def asked_turns(dialogue: Dialogue, settings: RunSettings) -> list[tuple[int, PredictionKind]]:
    """The index of each turn that a run has to predict. An agent's answer is filed under the first call."""
    calls = list(case_turns(dialogue).values())
    if settings.level not in (None, dialogue.level):
        return []
    if settings.agent:
        return [(index, PredictionKind.TASK) for index in calls[:1] if is_task(dialogue)]
    replies = filter(None, (reply_after(dialogue, index) for index in calls)) if settings.replies else ()
    return sorted([*((at, PredictionKind.CALL) for at in calls), *((at, PredictionKind.REPLY) for at in replies)])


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
    folder = DATA / "prompts" / "running"
    instructions = {kind: (folder / f"{name}.txt").read_text("utf-8").strip() for kind, name in files.items()}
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
            # As earlier messages, the examples' logins and results would pass for this conversation's.
            parts = [instruction, *_quoted(examples), conversation.clock(), *conversation.system_text()]
            system = {"role": "system", "content": "\n\n".join(filter(None, parts))}
            return Prompt([system, *conversation.as_messages()], conversation.tools())
        authors = _authors_text(self._db, self._dataset, self._settings, conversation, kind)
        instruction, question = authors or (instruction, _question(conversation, kind))
        if self._settings.agent:
            instruction, examples = "\n\n".join([instruction, *_quoted(examples)]), []
        *asked, question = _listing_apis_once([*(each.question for each in examples), question])
        shown = [
            pair
            for text, each in zip(asked, examples, strict=True)
            for pair in (("user", text), ("assistant", each.answer))
        ]
        said = [("system", instruction), *shown, ("user", question)]
        return Prompt([{"role": role, "content": content} for role, content in said], [])


def _instruction_for(turn: Turn) -> str:
    return "sequence" if turn.sequence else "call" if len(turn.calls) == 1 else "calls"


def _listing_apis_once(questions: list[str]) -> list[str]:
    """Where the examples have the same possible APIs as the case, as in API-BLEND, only the first lists them."""
    listed, found, _ = questions[0].partition(QUERY)
    if not (found and all(each.startswith(listed + found) for each in questions)):
        return questions
    return [questions[0], *(each.removeprefix(listed).lstrip() for each in questions[1:])]


def _question(conversation: Conversation, kind: PredictionKind) -> str:
    if turn := conversation.sequence:
        return f"{conversation.as_query()}\n\n{_SEQUENCE_CUE}" + f" {_NAMES_CUE}" * turn.names_only
    return f"{conversation.as_text()}\n\n{_CUES[kind]}"


def _quoted(examples: Iterable[Example]) -> list[str]:
    return [f"An example, from another conversation:\n{each.question}\n{each.answer}" for each in examples]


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
        question=authors[1] if authors else _question(conversation, kind),
        answer=answer_text(turn),
    )
