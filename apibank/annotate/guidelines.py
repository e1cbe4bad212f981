"""The team's guidelines for writers and verifiers. Every saved version is kept."""

from dataclasses import dataclass
from pathlib import Path

from apibank.core.errors import ConflictError, InputError
from apibank.store.database import Database
from apibank.store.old_versions import Kind, keep_replaced
from apibank.store.people import Role, require

MAX_GUIDELINES = 50_000


@dataclass(frozen=True)
class Guidelines:
    version: int
    text: str
    saved_by: str | None = None
    """None for those that the workbench comes with."""
    saved_at: str | None = None


def current_guidelines(db: Database) -> Guidelines:
    row = db.row("SELECT key, text, saved_by, saved_at FROM guidelines ORDER BY key DESC LIMIT 1")
    return Guidelines(*row) if row else Guidelines(0, Path(__file__).with_name("guidelines.txt").read_text("utf-8"))


def save_guidelines(db: Database, seen_version: int, text: str, *, user: str) -> Guidelines:
    require(db, user, Role.LEAD)
    if not 0 < len(text.strip()) <= MAX_GUIDELINES:
        raise InputError(f"Guidelines hold from 1 to {MAX_GUIDELINES:,} characters.")
    with db.write():
        current = current_guidelines(db)
        if current.version != seen_version:
            raise ConflictError(f"{current.saved_by} changed the guidelines meanwhile. Save again to replace theirs.")
        keep_replaced(db, Kind.GUIDELINES, "", {"text": current.text.strip()}, {"text": text.strip()}, user)
        db.insert("guidelines", text=text.strip(), saved_by=user, saved_at=db.now())
        return current_guidelines(db)
