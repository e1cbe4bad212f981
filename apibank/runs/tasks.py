"""Agent mode: the model drives a level-3 task to its end, seeing the results of its own calls."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from pydantic import TypeAdapter

from apibank.agent.answers import Completion, Usage
from apibank.agent.conversation import Conversation, request_line
from apibank.core.calls.parsing import parse_calls
from apibank.core.records import Dialogue, RecordedCall, Turn
from apibank.judge.cases import task_of
from apibank.judge.end_state import Episode
from apibank.store.database import Database
from apibank.store.datasets import dataset_world
from apibank.store.dialogues import load_revision
from apibank.store.runs import Run

MAX_STEPS = 20

_STEP = TypeAdapter(Completion)


@dataclass(frozen=True)
class Attempt:
    """Whose steps are meant."""

    run: int
    revision: int
    repeat: int


def drive(db: Database, attempt: Attempt, start: Conversation, ask: Callable[[Conversation], Completion]) -> Completion:
    """The calls that the model made, one to a line, with all its tokens. Steps that were saved are not asked again."""
    saved = _saved_steps(db, attempt)

    def step(number: int, conversation: Conversation) -> Completion:
        if number == len(saved):
            saved.append(ask(conversation))
            values = (*vars(attempt).values(), number, _STEP.dump_json(saved[-1]).decode())
            db.execute("INSERT OR IGNORE INTO agent_steps VALUES (?, ?, ?, ?, ?)", *values)
        return saved[number]

    played = _play(start, step)
    text = "\n".join(request_line(call) for _, call in played.calls())
    return Completion(text, (), sum((each.usage for each in saved), Usage()), any(each.cut_short for each in saved))


def played_dialogue(db: Database, run: Run, dialogue_id: str, repeat: int = 0) -> Dialogue | None:
    """The task as the agent played it, for people to read."""
    row = db.row(
        """SELECT p.revision, p.turn_id FROM predictions p JOIN dialogues d ON d.key = p.dialogue
        WHERE p.run = ? AND d.dataset = ? AND d.id = ? AND p.repeat = ?""",
        *(run.key, run.dataset, dialogue_id, repeat),
    )
    if row is None:
        return None
    dialogue, saved = load_revision(db, row["revision"]), _saved_steps(db, Attempt(run.key, row["revision"], repeat))
    start = [turn.id for turn in dialogue.turns].index(row["turn_id"])
    return _play(Conversation(dialogue, dataset_world(db, run.dataset), start), lambda at, _: saved[at], len(saved))


def _saved_steps(db: Database, attempt: Attempt) -> list[Completion]:
    sql = "SELECT completion FROM agent_steps WHERE run = ? AND revision = ? AND repeat = ? ORDER BY step"
    return [_STEP.validate_json(each) for each in db.column(sql, *vars(attempt).values())]


def _play(start: Conversation, step: Callable[[int, Conversation], Completion], steps: int = MAX_STEPS) -> Dialogue:
    assert start.world is not None
    gold, episode = start.dialogue, Episode(task_of(start.dialogue, start.world))
    turns = list(gold.turns[: start.stop])
    still_to_say = [turn for turn in gold.turns[start.stop :] if turn.role == "user"]
    for number in range(steps):
        conversation = replace(start, dialogue=gold.replace(turns=tuple(turns)), stop=len(turns))
        completion = step(number, conversation)
        # In text, a model often goes on to invent the result and the calls after it.
        calls = parse_calls(conversation.raw_output(completion))[: len(completion.tool_calls) or 1]
        if calls:
            named = [each.named(episode.environment.tool(each.name).inputs) for each in calls]
            ran = tuple(RecordedCall.of(each, episode.execute(each).result) for each in named)
            turns.append(Turn(id=f"step {number}", role="api", calls=ran))
            continue
        turns.append(Turn(id=f"step {number}", role="assistant", text=completion.text))
        if not still_to_say:
            break
        turns.append(still_to_say.pop(0))
    return gold.replace(turns=tuple(turns))
