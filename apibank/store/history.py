"""A dialogue's whole review record as JSON, for exports, copies and releases."""

import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any

from apibank.core.errors import InputError
from apibank.core.records import Dialogue, Record
from apibank.formats.files import reading
from apibank.store.case_reviews import CaseReview, restore_case_reviews, reviews_for_copy, reviews_of
from apibank.store.database import Database
from apibank.store.dialogues import StoredDialogue
from apibank.store.reviews import (
    ActiveTime,
    Author,
    Brief,
    Comment,
    Correction,
    Guess,
    Review,
    Tag,
    Waiver,
    add_entry,
    delete_entries,
    entries_of,
)

_KINDS = (Author, Review, Comment, Waiver, Guess, Correction, ActiveTime, Brief, Tag)


class History(Record):
    authors: tuple[Author, ...] = ()
    reviews: tuple[Review, ...] = ()
    comments: tuple[Comment, ...] = ()
    waivers: tuple[Waiver, ...] = ()
    guesses: tuple[Guess, ...] = ()
    corrections: tuple[Correction, ...] = ()
    active_time: tuple[ActiveTime, ...] = ()
    briefs: tuple[Brief, ...] = ()
    case_reviews: tuple[CaseReview, ...] = ()
    tags: tuple[Tag, ...] = ()


def export_history(db: Database, key: int) -> dict[str, Any]:
    """JSON-able, and empty if nobody has worked on the dialogue. A `revision` in it is a revision's number."""
    found: dict[str, Sequence[Record]] = {kind.table: entries_of(db, key, kind) for kind in _KINDS}
    found["case_reviews"] = reviews_of(db, key)
    return _as_json(found)


def standing_history(db: Database, source: StoredDialogue, copy: Dialogue) -> dict[str, Any]:
    """For a copy, which has one revision: who wrote it, the decisions that still stand, and its tags. No remarks."""
    reviews = entries_of(db, source.key, Review)
    standing = (
        each.replace(revision=1, note="")
        for each in reviews
        if each.confirms or (each.voided_in is None and each is reviews[-1])
    )
    kept = {kind.table: entries_of(db, source.key, kind) for kind in (Author, Tag)}
    return _as_json({**kept, Review.table: list(standing), "case_reviews": reviews_for_copy(db, source, copy)})


def _as_json(found: Mapping[str, Sequence[Record]]) -> dict[str, Any]:
    return {
        table: [entry.model_dump(mode="json", exclude_defaults=True) for entry in rows]
        for table, rows in found.items()
        if rows
    }


def read_history(data: Any) -> History:
    with reading("The history cannot be read"):
        return History.model_validate(data)


def restore_history(db: Database, key: int, data: Any) -> None:
    """Replaces the dialogue's history with an exported one. Its revisions must be there already."""
    history = read_history(data)
    with db.write():
        restore_case_reviews(db, key, history.case_reviews)
        for kind in _KINDS:
            delete_entries(db, key, kind)
            for place, entry in enumerate(getattr(history, kind.table)):
                try:
                    add_entry(db, key, entry)
                except sqlite3.IntegrityError as error:
                    repeated = error.sqlite_errorcode != sqlite3.SQLITE_CONSTRAINT_FOREIGNKEY
                    cause = "repeats an earlier entry" if repeated else "names a revision that the dialogue lacks"
                    raise InputError(f"The history cannot be read: {kind.table}.{place} {cause}.") from None
