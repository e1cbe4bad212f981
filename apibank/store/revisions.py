"""A dialogue's revisions, and what differs between two of them."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from apibank.core.errors import InputError
from apibank.core.records import Dialogue, Record, Turn
from apibank.store.database import Database


class Revision(Record):
    number: int
    author: str
    created_at: str
    note: str


@dataclass(frozen=True)
class TurnChange:
    kind: Literal["added", "deleted", "moved", "edited"]
    index: int
    """In the later revision; for a deleted turn, in the earlier one."""
    before: Turn | None
    after: Turn | None


def revisions_of(db: Database, key: int) -> list[Revision]:
    rows = db.rows("SELECT number, author, created_at, note FROM revisions WHERE dialogue = ? ORDER BY number", key)
    return [Revision(**row) for row in rows]


def as_of(db: Database, key: int, number: int) -> Dialogue:
    content = db.value("SELECT content FROM revisions WHERE dialogue = ? AND number = ?", key, number)
    if content is None:
        raise InputError(f"This dialogue has no revision {number}.")
    return Dialogue.model_validate_json(content)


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
    pairs = {name: (getattr(before, name), getattr(after, name)) for name in ("level", "toolkit", "distractors")}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}
