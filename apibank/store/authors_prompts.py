"""The prompts that the authors gave their models, kept word for word so that runs compare with the paper's."""

from collections.abc import Mapping
from typing import Any

from apibank.formats.files import InputFile
from apibank.store.database import Database
from apibank.store.datasets import OFFICIAL

_KINDS = {
    "test-data/level-1-api.json": "call",
    "test-data/level-2-api.json": "call",
    "test-data/level-3-batch-inf.json": "call",
    "test-data/level-1-response.json": "reply",
    "test-data/level-2-response.json": "reply",
    "test-data/level-3-batch-inf-response.json": "reply",
}


def store_prompts(db: Database, files: Mapping[str, InputFile]) -> None:
    rows = [(kind, row.value) for path, kind in _KINDS.items() if path in files for row in files[path].json_rows()]
    with db.write():
        for kind, row in rows:
            if place := _place(row, kind):
                sql = "INSERT OR IGNORE INTO authors_prompts VALUES (?, ?, ?, ?, ?)"
                db.execute(sql, *place, kind, row["instruction"], row["input"])


def authors_prompt(db: Database, dialogue: str, call: int, kind: str) -> tuple[str, str] | None:
    """The instruction and the input that ask for a call, or for the reply after it."""
    sql = "SELECT instruction, input FROM authors_prompts WHERE dialogue = ? AND call = ? AND kind = ?"
    row = db.row(sql, dialogue, call, kind)
    return (row[0], row[1]) if row else None


def authors_instructions(db: Database) -> dict[tuple[str, bool], str]:
    """One instruction for each kind of prompt, and for whether it is at level 3."""
    sql = """SELECT p.kind, d.level = 3, min(p.instruction) FROM authors_prompts p
        JOIN dialogues d ON d.dataset = ? AND d.id = p.dialogue GROUP BY 1, 2"""
    return {(kind, bool(plans)): text for kind, plans, text in db.rows(sql, OFFICIAL)}


def _place(row: dict[str, Any], kind: str) -> tuple[str, int] | None:
    if "sample_id" in row:
        return f"plan-{row['sample_id']}", row["api_id"]
    call, is_the_turn_after = divmod(row["id"], 2)
    if kind == "call" and is_the_turn_after:  # A call that follows a call is listed twice.
        return None
    return row["file"].removesuffix(".jsonl"), call
