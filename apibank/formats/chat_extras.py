"""What the chat formats cannot say about calls. It travels under our own key, so that an import can put it back."""

from typing import Any

from pydantic import Field

from apibank.calls.call import Call
from apibank.formats.derived_schemas import place_name
from apibank.formats.toolkits import usable_schemas
from apibank.records import Dialogue, Record, RecordedCall, Turn
from apibank.sandbox.declaring import Toolkit


class _Sequence(Record):
    parallel: bool = False
    names_only: bool = False


class CallExtras(Record):
    sequence: _Sequence | None = None
    """If the last turn is one."""
    positional: dict[int, list[str]] = Field(default_factory=dict)
    """By the call's number from 0, the names that were given to values which had none."""
    allowed: dict[int, dict[str, list[Any]]] = Field(default_factory=dict)

    def restored(self, turns: list[Turn]) -> list[Turn]:
        numbers = iter(range(sum(len(turn.calls) for turn in turns)))
        turns = [turn.replace(calls=tuple(self._call(next(numbers), call) for call in turn.calls)) for turn in turns]
        if self.sequence is None:
            return turns
        last = turns.pop() if turns and turns[-1].role == "api" else Turn(id=f"t{len(turns) + 1}", role="api")
        return [*turns, last.replace(sequence=True, **self.sequence.model_dump())]

    def _call(self, number: int, call: RecordedCall) -> RecordedCall:
        names = self.positional.get(number, [])
        if names and set(names) <= call.arguments.keys():
            named = {name: value for name, value in call.arguments.items() if name not in names}
            call = RecordedCall.of(Call(call.name, named, tuple(call.arguments[name] for name in names)), call.result)
        return call.replace(allowed=self.allowed[number]) if number in self.allowed else call


def for_chat(dialogue: Dialogue, toolkit: Toolkit | None) -> tuple[Dialogue, CallExtras]:
    """With a name for every value, which is its API's parameter in that place; and what else there is to know."""
    calls = [call for _, call in dialogue.calls()]
    schemas = usable_schemas(dialogue, toolkit) if any(call.positional for call in calls) else []
    declared = {schema.name: schema.properties for schema in schemas}

    def names(call: RecordedCall) -> list[str]:
        spare = map(place_name, range(len(call.positional) + len(call.arguments)))
        candidates = dict.fromkeys([*(declared.get(call.name) or ()), *spare])
        return [name for name in candidates if name not in call.arguments][: len(call.positional)]

    def named(call: RecordedCall) -> RecordedCall:
        arguments = dict(zip(names(call), call.positional, strict=True)) | call.arguments
        return call.replace(arguments=arguments, positional=())

    last = dialogue.turns[-1] if dialogue.turns else None
    extras = CallExtras(
        sequence=_Sequence(parallel=last.parallel, names_only=last.names_only) if last and last.sequence else None,
        positional={number: names(call) for number, call in enumerate(calls) if call.positional},
        allowed={number: call.allowed for number, call in enumerate(calls) if call.allowed},
    )
    if extras.positional:
        turns = (turn.replace(calls=tuple(map(named, turn.calls))) for turn in dialogue.turns)
        dialogue = dialogue.replace(turns=tuple(turns))
    return dialogue, extras
