"""A pad holds what one person has typed about one dialogue and not yet added: texts, by the name of their field."""

import json

from apibank.core.errors import ConflictError
from apibank.store.database import Database
from apibank.store.people import Role, require

Pad = dict[str, str]


def load_pad(db: Database, key: int, user: str) -> Pad:
    pad: Pad = json.loads(db.value("SELECT content FROM pads WHERE dialogue = ? AND person = ?", key, user) or "{}")
    return pad


def save_pad(db: Database, key: int, seen: Pad, pad: Pad, *, user: str) -> None:
    """Replaces the pad that the user has `seen`, unless another tab has written to it since."""
    require(db, user, Role.ANNOTATOR)
    with db.write():
        if load_pad(db, key, user) not in (seen, pad):
            raise ConflictError("You typed in this dialogue in another tab meanwhile. Nothing was saved.")
        db.execute("INSERT OR REPLACE INTO pads VALUES (?, ?, ?)", key, user, json.dumps(pad))


def merged_pads(seen: Pad, mine: Pad, theirs: Pad) -> Pad:
    """The other tab's pad, with what this one typed since it last saved. Where both typed, both are kept."""
    pad = dict(theirs)
    for name, text in mine.items():
        base, other = seen.get(name, ""), pad.get(name, "")
        if text != base and text not in other:
            pad[name] = text if other == base or other in text else f"{other}\n{text}"
    return pad
