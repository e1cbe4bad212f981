"""Comments on turns, and flags: comments that say the gold is wrong."""

from apibank.core.errors import InputError
from apibank.core.records import Status
from apibank.core.turns import index_of
from apibank.store.database import Database
from apibank.store.dialogues import StoredDialogue, load_dialogue
from apibank.store.entries import Comment, entries_of, record, remark_text
from apibank.store.people import Role, require


def add_comment(db: Database, stored: StoredDialogue, turn_id: str | None, text: str, *, user: str) -> None:
    """On a turn, or with None on the whole dialogue."""
    require(db, user, Role.ANNOTATOR)
    _add(db, stored, turn_id, text, user, flag=False)


def flag_for_review(db: Database, stored: StoredDialogue, turn_id: str | None, comment: str, *, user: str) -> None:
    """Puts the dialogue at the front of the Verify queue. Gold stays in scoring until a verifier decides."""
    require(db, user, Role.ANNOTATOR)
    with db.write():
        if load_dialogue(db, stored.key).status is Status.REJECTED:
            raise InputError("This dialogue has been rejected already, and is not scored.")
        _add(db, stored, turn_id, comment, user, flag=True)


def open_comments(db: Database, key: int) -> list[Comment]:
    return [comment for comment in entries_of(db, key, Comment) if comment.resolved_by is None]


def resolve_comment(db: Database, key: int, comment: int, *, user: str) -> None:
    """Marks a comment as dealt with. A flag stays until a verifier decides."""
    require(db, user, Role.ANNOTATOR)
    sql = "UPDATE comments SET resolved_by = ? WHERE dialogue = ? AND key = ? AND NOT flag AND resolved_by IS NULL"
    db.execute(sql, user, key, comment)


def resolve_all(db: Database, key: int, user: str) -> None:
    db.execute("UPDATE comments SET resolved_by = ? WHERE dialogue = ? AND resolved_by IS NULL", user, key)


def _add(db: Database, stored: StoredDialogue, turn_id: str | None, text: str, user: str, flag: bool) -> None:
    text = remark_text(text, "Say what is wrong." if flag else "Type the comment first.")
    if turn_id is not None:
        index_of(stored.dialogue, turn_id)
    with db.write():
        said = {(each.person, each.turn, each.text, each.flag) for each in open_comments(db, stored.key)}
        if (user, turn_id, text, flag) not in said:  # A double click says it once.
            record(db, stored, Comment, user, turn=turn_id, text=text, flag=flag)
