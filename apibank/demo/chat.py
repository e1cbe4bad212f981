"""A free chat with a live model, whose calls run in the viewer's own sandbox, or on a team's real tools."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from math import ceil
from threading import Lock
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from apibank.agent.adapting import PROMPT_CUT, Adapter
from apibank.agent.answers import Completion, OnText, ServerFaultError, ServerUnusableError
from apibank.agent.conversation import Conversation
from apibank.agent.endpoint import Calling, Endpoint, Pace, connect
from apibank.agent.loop import Loop, Move, WrittenCall, read_move, words_so_far
from apibank.agent.prompts import instruction_named, native_prompt, question_for, text_prompt
from apibank.core.calls.call import Call
from apibank.core.errors import InputError
from apibank.core.paths import DATA
from apibank.core.progress import CancelledError
from apibank.core.records import SEARCHER, Dialogue, Level, Record
from apibank.demo.cards import Said, Step, just_called
from apibank.demo.masking import Masker
from apibank.demo.plain_words import label
from apibank.demo.real_tools import RealTools
from apibank.env.environment import Execution, Fault
from apibank.env.replay import environment_for
from apibank.env.world import World
from apibank.render.elements import Note

if TYPE_CHECKING:
    from apibank.agent.client import Client

MAX_STEPS = 30
PACE = Pace(retries=1, timeout=120)
"""An audience is waiting, so a failure is reported soon."""

_MAX_TOKENS = 2048
_CUT_SHORT = Note("The model ran out of room and was cut short.", "warning")
_MAX_LOGINS = 12


class ChatSettings(Record):
    toolkit: str
    level: Level = 3
    calling: Calling = "native"
    apis: tuple[str, ...] = ()
    """What level 1 offers. With none named, the whole toolkit."""
    step_limit: Annotated[int, Field(ge=1, le=MAX_STEPS)] = 10
    """How often the model is asked for one message of the user's."""
    system_prompt: str = ""
    """A dataset's. It opens the dialogue, and the audience does not see it."""


@dataclass(frozen=True)
class Arriving:
    """A reply so far."""

    words: str
    """Masked."""
    calling: bool
    waiting: str = ""
    """Why the model is not being asked just now."""


class Chat:
    def __init__(self, world: World, endpoint: Endpoint, settings: ChatSettings) -> None:
        self.world, self.endpoint, self.settings = world, endpoint, settings
        self._adapter = Adapter()
        self._client: Client | None = None
        """That of the latest step, which may still be going on in another thread."""
        self._running = Lock()
        """Held while a move's calls run. A service may be slow, and each click starts another thread."""
        self.reset()

    def reset(self) -> None:
        self._break_off()
        with self._running:
            self._start()

    def _start(self) -> None:
        settings = self.settings
        apis = self.world.toolkit(settings.toolkit).tools
        if settings.level > 1 and SEARCHER not in apis:
            raise InputError(f"The tool set {settings.toolkit} has no {SEARCHER}, so it works at level 1 only.")
        offered = (settings.apis or tuple(name for name in apis if name != SEARCHER)) if settings.level == 1 else ()
        dialogue = Dialogue(
            id="chat", level=settings.level, toolkit=settings.toolkit, distractors=offered, model_written=True
        )
        self.real_tools = None if self.world.results_from == "sandbox" else RealTools(self.world)
        box, execute = environment_for(dialogue, self.world), self.real_tools.execute if self.real_tools else None
        self._loop = Loop(dialogue, box, execute=execute, keep=self._show_call, announces=True)
        if settings.system_prompt:
            self._loop.say("system", settings.system_prompt)
        self.masker = Masker(self.world, self.dialogue)
        self.steps: list[Step] = []
        self.halt: Note | None = None
        """Why the model stopped before it had answered."""

    @property
    def dialogue(self) -> Dialogue:
        return self._loop.dialogue

    @property
    def has_levels(self) -> bool:
        """Levels differ in how tools are found, so a toolkit that cannot be searched has none."""
        return SEARCHER in self.world.toolkit(self.settings.toolkit).tools

    @property
    def warning(self) -> Note | None:
        words = self._adapter.notes.get(PROMPT_CUT)
        return Note(words, "warning") if words else None

    @property
    def steps_left(self) -> int:
        return self._loop.steps_left

    @property
    def question(self) -> Call | None:
        """A call that waits for the presenter. Once `real_tools` has their answer, the next step goes on with it."""
        return self.real_tools.question if self.real_tools else None

    def say(self, text: str) -> None:
        if text := text.strip():
            self._finish_move(refusing=True)
            self._loop.say("user", text)
            self.masker.learn_dialogue(self.dialogue.replace(turns=self.dialogue.turns[-2:]))
            self.steps.append(Said("user", text))
            self.resume()

    def resume(self) -> None:
        self._loop.steps_left, self.halt = self.settings.step_limit, None

    def stop(self) -> None:
        """No further request is sent, and an answer that is on its way is dropped."""
        self._break_off()
        self._finish_move(refusing=True)
        if self.steps_left:
            self._halt(Note("The model had not finished.", "neutral", "Stopped."))

    def take_step(self, show: Callable[[Arriving], None]) -> None:
        """Asks the model once, and runs what it calls. If `show` raises, the chat stays as it was."""
        if self._finish_move() or not self.steps_left:
            return
        try:
            move = self._ask(show, self.dialogue)
        except CancelledError:
            return
        except (ServerFaultError, ServerUnusableError) as error:
            show(Arriving("", calling=False))
            if self.steps_left:
                self._halt(Note(self.masker.text(str(error)), "bad", "The model did not answer."))
            return
        if self.real_tools:
            self.real_tools.hold(move)
            self._finish_move()
        else:
            self._play(move)

    def _finish_move(self, refusing: bool = False) -> bool:
        """Plays a move that was held, unless a call of it still waits. Says whether there was one."""
        with self._running:
            real = self.real_tools
            if real is None or (move := real.move) is None:
                return False
            if refusing:
                real.refuse_all()
            if real.question:
                self.masker.learn_call(real.question)
            else:
                real.move = None
                self._play(move)
            return True

    def _play(self, move: Move) -> None:
        before = len(self.dialogue.turns)
        self._loop.step(lambda _: move)
        self.masker.learn_dialogue(self.dialogue.replace(turns=self.dialogue.turns[before:]))
        if move.calls and not self.steps_left:
            limit = f"The model reached its step limit of {self.settings.step_limit} without answering."
            self._halt(Note(limit, "warning", "Stopped."))

    def _ask(self, show: Callable[[Arriving], None], dialogue: Dialogue) -> Move:
        def on_text(text: str) -> None:
            words, calling = words_so_far(text)
            show(Arriving(self.masker.arriving(words), calling))
            if client.stopped.is_set():
                raise CancelledError

        def on_wait(reason: str, seconds: float) -> None:
            waiting = f"{self.masker.text(reason)} Trying again in {ceil(seconds)} s." if seconds else ""
            show(Arriving("", calling=False, waiting=waiting))

        self._break_off()
        conversation = Conversation.whole(dialogue, self.world, self._loop.made)
        with connect(self.endpoint, PACE, self._adapter, on_wait) as client:
            self._client = client
            if not self.steps_left:  # Stopped while the client was being made.
                raise CancelledError
            completion = ask(client, conversation, self.settings.calling, on_text)
            on_text(completion.text)
        move = read_move(conversation, completion)
        if move.words:
            self.steps.append(
                Said("assistant", move.words, _CUT_SHORT if completion.cut_short and not move.calls else None)
            )
        elif not move.calls:
            raise ServerFaultError("Its reply was empty.")
        return move

    def _show_call(self, written: WrittenCall, execution: Execution) -> bool:
        self.masker.learn_words(written.text)
        self.masker.learn_fields([change.after for change in execution.changes])
        step = just_called(self._loop.environment, written.call, written.text, execution)
        if self.real_tools and execution.fault in (None, Fault.REFUSED):
            step = replace(step, live=not self.real_tools.typed, typed=self.real_tools.typed)
        self.steps.append(step)
        return True

    def _break_off(self) -> None:
        if self._client:
            self._client.stopped.set()

    def _halt(self, why: Note) -> None:
        self._loop.steps_left, self.halt = 0, why


def ask(client: "Client", conversation: Conversation, calling: Calling, on_text: OnText) -> Completion:
    """In the words of an agent's run, and told that there is a person to talk to."""
    files = ["chat", "plan"] if conversation.dialogue.level == 3 else ["chat"]
    added = ((DATA / "demo" / f"{name}.txt").read_text("utf-8").strip() for name in files)
    instruction = "\n\n".join([instruction_named("native" if calling == "native" else "agent"), *added])
    if calling == "native":
        prompt = native_prompt(instruction, conversation)
    else:
        prompt = text_prompt(instruction, question_for(conversation, "chat"))
    return client.complete(prompt.messages, temperature=0, max_tokens=_MAX_TOKENS, tools=prompt.tools, on_text=on_text)


@lru_cache(maxsize=8)
def logins(world: World, toolkit: str) -> dict[str, str]:
    """By account, a message that gives its password. Accounts are the rows that fill all of a sign-in's parameters."""
    messages: dict[str, str] = {}
    for api in world.toolkit(toolkit):
        secret = [name for name, each in api.inputs.items() if each.role == "password"]
        public = [name for name, each in api.inputs.items() if each.role is None]
        if not (api.read_only and secret and public):
            continue
        for row in (row for table in world.table_names for row in world.plain_rows(table)):
            if api.inputs.keys() <= row.keys():
                given = " and my ".join(f"{label(name).lower()} is {row[name]}" for name in (*public, *secret))
                messages.setdefault(str(row[public[0]]), f"My {given}")
    return dict(list(messages.items())[:_MAX_LOGINS])
