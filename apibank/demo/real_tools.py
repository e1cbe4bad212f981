"""A chat's calls to a team's real tools. The presenter allows each write, and types what no service can give."""

from collections.abc import Iterator
from secrets import token_hex

from apibank.agent.loop import Move
from apibank.core.calls.call import Call
from apibank.core.records import Dialogue, RecordedCall, Result
from apibank.env.environment import Execution, Fault
from apibank.env.services.answers import misfit
from apibank.env.services.live import call_live
from apibank.env.services.service import TOOLKIT
from apibank.env.world import World
from apibank.formats.typed_results import typed_call

_NOT_ALLOWED = Execution(
    Result(error="The presenter did not allow this call. It was not made."), fault=Fault.UNAVAILABLE
)


class RealTools:
    def __init__(self, world: World) -> None:
        self._world, self._tools = world, world.toolkit(TOOLKIT).tools
        self.typed = world.results_from == "writer"
        self.move: Move | None = None
        """The model's message, while its calls wait."""
        self._held = ""
        self._waiting: list[Call] = []
        self._answers: list[Execution | None] = []
        """To the first of those that wait. None lets one be sent."""
        self._not_results: list[Result] = []

    @property
    def question(self) -> Call | None:
        """The next call that waits for the presenter."""
        return next(iter(self._waiting[len(self._answers) :]), None)

    @property
    def asked(self) -> tuple[str, int]:
        """Tells the question from every other, also from one about an equal call."""
        return self._held, len(self._answers)

    def hold(self, move: Move) -> None:
        self.move, self._answers, self._held = move, [], token_hex(8)
        self._waiting = [call for call in self._named_calls() if self.typed or not self._tools[call.name].read_only]

    def allow(self, typed: str = "") -> None:
        if call := self.question:
            result = typed_call(self._tools, call, typed).result if self.typed else None
            self._answers.append(None if result is None else Execution(result))

    def refuse(self) -> None:
        if self.question:
            self._answers.append(_NOT_ALLOWED)

    def refuse_all(self) -> None:
        """Also what was allowed and is not yet sent, and the move's reads."""
        self._waiting = list(self._named_calls())
        self._answers = [_NOT_ALLOWED] * len(self._waiting)

    def execute(self, call: Call) -> Execution:
        """For each call of the held move in turn, once none waits."""
        execution = self._execution(call)
        if execution.fault not in (None, Fault.REFUSED):
            self._not_results.append(execution.result)
        return execution

    def as_gold(self, dialogue: Dialogue) -> Dialogue:
        """Typed results are marked. An outage or a call that was not made is no result, and is left to be run."""

        def marked(call: RecordedCall) -> RecordedCall:
            is_result = call.result not in self._not_results
            return call.replace(typed=self.typed) if is_result else call.replace(result=None, outdated=True)

        turns = (turn.replace(calls=tuple(map(marked, turn.calls))) for turn in dialogue.turns)
        return dialogue.replace(turns=tuple(turns))

    def _named_calls(self) -> Iterator[Call]:
        """Those of the held move that fit their tools."""
        for written in self.move.calls if self.move else ():
            if not misfit(self._tools, written.call):
                yield written.call.named(self._tools[written.call.name].inputs)

    def _execution(self, call: Call) -> Execution:
        if refused := misfit(self._tools, call):
            return refused
        if self._waiting[:1] != [call]:
            return call_live(self._world, call)
        self._waiting.pop(0)
        return self._answers.pop(0) or call_live(self._world, call, confirmed=True)
