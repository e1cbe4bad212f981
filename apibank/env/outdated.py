"""Where calls cannot be replayed, an edit only marks the results that it may have changed."""

from collections.abc import Mapping

from apibank.core.calls.call import Call
from apibank.core.records import Dialogue, RecordedCall, Result
from apibank.core.tools import Tool

_Writes = list[tuple[Call, Result | None]]


def with_outdated_marks(before: Dialogue, edited: Dialogue, tools: Mapping[str, Tool]) -> Dialogue:
    """`edited`, with a mark on each result that it kept although the call, or a write before the call, has changed.

    A mark goes when the call is recorded anew.
    """
    then, now = _with_earlier_writes(before, tools), _with_earlier_writes(edited, tools)

    def marked(place: tuple[str, int]) -> RecordedCall:
        call, writes = now[place]
        old, old_writes = then.get(place, (None, writes))
        kept = old is not None and call.result is not None and call.result == old.result
        return call.replace(outdated=True) if old and kept and (old.call, old_writes) != (call.call, writes) else call

    turns = (
        turn.replace(calls=tuple(marked((turn.id, position)) for position in range(len(turn.calls))))
        for turn in edited.turns
    )
    return edited.replace(turns=tuple(turns))


def _with_earlier_writes(
    dialogue: Dialogue, tools: Mapping[str, Tool]
) -> dict[tuple[str, int], tuple[RecordedCall, _Writes]]:
    """By turn and position."""
    found = {}
    writes: _Writes = []
    for turn in dialogue.turns:
        for position, call in enumerate(turn.calls):
            found[turn.id, position] = call, writes
            if not (call.name in tools and tools[call.name].read_only):
                writes = [*writes, (call.call, call.result)]
    return found
