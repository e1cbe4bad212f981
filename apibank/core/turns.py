"""Changing a dialogue's turns, and telling what changed. Nothing here is stored."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from secrets import token_hex
from typing import Literal

from apibank.core.errors import InputError
from apibank.core.records import Dialogue, RecordedCall, Turn

MANY_TURNS = 60
"""Checking a longer dialogue can take seconds, and so can drawing it."""


def new_turn_id() -> str:
    """Random, so that a deleted turn's comments and predictions never pass to a later one."""
    return f"t{token_hex(4)}"


def index_of(dialogue: Dialogue, turn_id: str | None) -> int:
    """None stands for the end."""
    ids = [*(turn.id for turn in dialogue.turns), None]
    if turn_id not in ids:
        raise InputError("That turn is no longer in the dialogue.")
    return ids.index(turn_id)


def call_at(dialogue: Dialogue, turn_id: str, position: int) -> RecordedCall:
    calls = dialogue.turns[index_of(dialogue, turn_id)].calls
    if not 0 <= position < len(calls):
        raise InputError("That call is no longer in the dialogue.")
    return calls[position]


def written_text(turn: Turn) -> str:
    """What a turn says, or its calls as they were written."""
    return "\n".join(call.text for call in turn.calls) or turn.text


def spliced(dialogue: Dialogue, start: int, stop: int, *turns: Turn) -> Dialogue:
    """With these turns in place of those from `start` up to `stop`."""
    return dialogue.replace(turns=(*dialogue.turns[:start], *turns, *dialogue.turns[stop:]))


def with_call(dialogue: Dialogue, turn_id: str, position: int, call: RecordedCall) -> Dialogue:
    at = index_of(dialogue, turn_id)
    turn = dialogue.turns[at]
    return spliced(
        dialogue, at, at + 1, turn.replace(calls=(*turn.calls[:position], call, *turn.calls[position + 1 :]))
    )


@dataclass(frozen=True)
class TurnChange:
    kind: Literal["added", "deleted", "moved", "edited"]
    index: int
    """In the later revision; for a deleted turn, in the earlier one."""
    before: Turn | None
    after: Turn | None


def turn_changes(before: Dialogue, after: Dialogue) -> list[TurnChange]:
    old, new = ({turn.id: turn for turn in each.turns} for each in (before, after))
    blocks = SequenceMatcher(None, list(old), list(new), autojunk=False).get_matching_blocks()
    in_order = {at for block in blocks for at in range(block.b, block.b + block.size)}
    changes = [TurnChange("deleted", at, turn, None) for at, turn in enumerate(before.turns) if turn.id not in new]
    for at, turn in enumerate(after.turns):
        if turn.id not in old:
            changes.append(TurnChange("added", at, None, turn))
            continue
        if at not in in_order:
            changes.append(TurnChange("moved", at, old[turn.id], turn))
        if turn != old[turn.id]:
            changes.append(TurnChange("edited", at, old[turn.id], turn))
    return sorted(changes, key=lambda change: change.index)


def setting_changes(before: Dialogue, after: Dialogue) -> dict[str, tuple[object, object]]:
    names = ("level", "toolkit", "distractors", "starting_rows")
    pairs = {name: (getattr(before, name), getattr(after, name)) for name in names}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}
