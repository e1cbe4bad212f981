"""The loop of model, tools and user, and the reading of a completion into words and calls."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from apibank.agent.answers import Completion
from apibank.agent.conversation import Conversation
from apibank.core.calls.call import Call
from apibank.core.calls.parsing import STARTS_A_CALL, parse_calls, tries_to_call, without_reasoning
from apibank.core.records import Dialogue, RecordedCall, Result
from apibank.env.environment import Environment, Execution, Fault
from apibank.formats.chat import TurnBuilder

MOST_CALLS = 20
"""Of one message. The model sees which of them ran, and may ask for the others again."""

_UNREADABLE = Execution(
    Result(error="That request cannot be read. Write it again in full, in the required form."), fault=Fault.UNKNOWN_API
)
_MAY_BE_A_CALL = re.compile(rf"API-Request|{STARTS_A_CALL}|\b[A-Za-z_][\w.]{{0,99}}\(|```|[{{\[<]|Action:")
_SPEAKER = re.compile(r"\A(?:AI|Assistant):\s*")
_INVENTED_TURN = re.compile(r"\n\s*User:")


@dataclass(frozen=True)
class WrittenCall:
    call: Call
    """Without a name if it cannot be read."""
    text: str = ""


@dataclass(frozen=True)
class Move:
    """One message of a model's. Without calls, it is for the user to answer."""

    words: str = ""
    calls: tuple[WrittenCall, ...] = ()
    native: Completion | None = None
    """What the server sent, if the calls came by its function calling."""


def read_move(conversation: Conversation, completion: Completion) -> Move:
    text = _spoken(completion.text)
    if completion.tool_calls:
        alone = (replace(completion, text="", tool_calls=(each,)) for each in completion.tool_calls[:MOST_CALLS])
        lines = map(conversation.raw_output, alone)
        return Move(text.strip(), tuple(WrittenCall(_first(parse_calls(line)), line) for line in lines), completion)
    known = {tool.name for tool in conversation.schemas()}
    calls = parse_calls(text, known=known)
    if not calls and not tries_to_call(text, known):
        return Move(text.strip())
    # In text, a model often goes on to invent the result and the calls after it.
    words, _ = words_so_far(text)
    return Move(words.strip(), (WrittenCall(_first(calls), text[len(words) :].strip()),))


def words_so_far(text: str) -> tuple[str, bool]:
    """What comes before anything that may be a call, and whether there is such a thing."""
    words, *rest = _MAY_BE_A_CALL.split(_spoken(text), maxsplit=1)
    return words, bool(rest)


def _spoken(text: str) -> str:
    return _INVENTED_TURN.split(_SPEAKER.sub("", without_reasoning(text).lstrip()), maxsplit=1)[0]


def _first(calls: list[Call]) -> Call:
    return calls[0] if calls else Call("")


@dataclass
class Loop:
    """Asks a model and runs its calls, until it speaks to a user who has no more to say, or its steps run out.

    A call that cannot be read gets an error result, like any other that fails, and the model is asked again.
    """

    dialogue: Dialogue
    """So far."""
    environment: Environment
    steps_left: int = 0
    """More than none while it is the model's turn."""
    user: Iterator[str] = field(default_factory=lambda: iter(()))
    """What the user says each time that the model has spoken."""
    execute: Callable[[Call], Execution] | None = None
    """If calls are to reach the environment through something else."""
    keep: Callable[[WrittenCall, Execution], bool] = lambda written, execution: True
    """Is told of each call as soon as it has run, and says whether it goes into the dialogue."""
    announces: bool = False
    """Whether words that come with a call go into the dialogue."""

    def __post_init__(self) -> None:
        self.made: dict[int, Completion] = {}
        """For `Conversation.made`."""
        self._written = TurnBuilder()
        self._written.turns = [turn.replace(id=f"t{number}") for number, turn in enumerate(self.dialogue.turns, 1)]

    def play(self, ask: Callable[[Dialogue], Move]) -> Dialogue:
        while self.steps_left:
            self.step(ask)
        return self.dialogue

    def step(self, ask: Callable[[Dialogue], Move]) -> Move:
        """If `ask` raises, nothing has changed."""
        move = ask(self.dialogue)
        self.steps_left -= 1
        if not move.calls or (move.words and self.announces):
            self.say("assistant", move.words)
        if move.calls:
            kept = list(filter(None, map(self._run, move.calls)))
            if move.native and len(kept) == len(move.calls):
                self.made[len(self.dialogue.turns)] = move.native
            self.record(*kept)
        elif (answer := next(self.user, None)) is not None:
            self.say("user", answer)
        else:
            self.steps_left = 0
        return move

    def say(self, role: str, text: str) -> None:
        self._written.say(role, text)
        self.dialogue = self.dialogue.replace(turns=tuple(self._written.turns))

    def record(self, *calls: RecordedCall) -> None:
        """As one turn."""
        if calls:
            self._written.call(*calls)
            self.dialogue = self.dialogue.replace(turns=tuple(self._written.turns))

    def _run(self, written: WrittenCall) -> RecordedCall | None:
        call = written.call.named(self.environment.tool(written.call.name).inputs)
        execution = (self.execute or self.environment.execute)(call) if call.name else _UNREADABLE
        if not self.keep(replace(written, call=call), execution):
            return None
        recorded = RecordedCall.of(call, execution.result)
        return recorded if call.name else recorded.replace(text=written.text.removeprefix("API-Request:").strip())
