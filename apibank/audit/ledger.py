"""An audit's items, and everything that people have said about them. Entries are added and never erased."""

import json
import sqlite3
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from apibank.audit.audits import Audit
from apibank.audit.rubric import Judgement
from apibank.store.database import Database

ITEM_COLUMNS = "i.key, i.number, i.id, i.revision, i.level, i.stratum, i.opening"


class Kind(StrEnum):
    RATING = "rating"
    SKIP = "skip"
    RULING = "ruling"
    """A lead's decision on a tied or skipped item."""
    SURPLUS = "surplus"
    """From a sheet, for an item that had all its raters. It is kept and reported, but does not count."""


@dataclass(frozen=True)
class Item:
    key: int
    number: int
    id: str
    revision: int
    level: int | None
    stratum: str
    opening: str


@dataclass(frozen=True)
class Remark:
    """An entry as it is published."""

    rater: str
    kind: Kind
    available: bool | None
    reasons: tuple[str, ...]
    note: str


@dataclass(frozen=True)
class Entry:
    key: int
    item: int
    rater: str
    kind: Kind
    usable: bool | None
    """None in a skip."""
    reasons: tuple[str, ...]
    note: str
    state: str
    """current, replaced or undone."""
    imported_by: str | None
    created_at: str

    @property
    def judgement(self) -> Judgement:
        return Judgement(usable=bool(self.usable), reasons=self.reasons, note=self.note)

    @property
    def remark(self) -> Remark:
        return Remark(self.rater, self.kind, self.usable, self.reasons, self.note)

    @property
    def word(self) -> str:
        return "Skipped" if self.kind is Kind.SKIP else self.judgement.word


def items_of(db: Database, audit: Audit) -> list[Item]:
    """The pilot's items during the pilot, and the sample's afterwards."""
    sql = f"SELECT {ITEM_COLUMNS} FROM audit_items i WHERE audit = ? AND pilot = ? ORDER BY number"
    return [Item(*row) for row in db.rows(sql, audit.key, audit.piloting)]


def sample_ids(db: Database, audit: Audit) -> list[str]:
    return db.column("SELECT id FROM audit_items WHERE audit = ? AND NOT pilot ORDER BY number", audit.key)


def get_item(db: Database, key: int) -> Item:
    return Item(*db.rows(f"SELECT {ITEM_COLUMNS} FROM audit_items i WHERE key = ?", key)[0])


def entries_of(db: Database, audit: Audit, condition: str = "1", *values: object) -> list[Entry]:
    """Oldest first. `condition` is SQL about the entry `r`."""
    sql = f"""SELECT r.* FROM audit_items i JOIN audit_ratings r ON r.item = i.key
        WHERE i.audit = ? AND i.pilot = ? AND {condition} ORDER BY r.key"""
    return list(map(_entry, db.rows(sql, audit.key, audit.piloting, *values)))


def entries_on(db: Database, item: Item) -> list[Entry]:
    return list(map(_entry, db.rows("SELECT * FROM audit_ratings WHERE item = ? ORDER BY key", item.key)))


def record(
    db: Database, item: Item, rater: str, kind: Kind, judgement: Judgement, imported_by: str | None = None
) -> None:
    """Replaces the item's ruling, or else this rater's own entry. Call it inside `db.write()`."""
    whose = "kind = 'ruling'" if kind is Kind.RULING else "kind != 'ruling' AND rater = ?"
    db.execute(
        f"UPDATE audit_ratings SET state = 'replaced' WHERE item = ? AND state = 'current' AND {whose}",
        *((item.key,) if kind is Kind.RULING else (item.key, rater)),
    )
    db.insert(
        "audit_ratings",
        item=item.key,
        rater=rater,
        kind=kind,
        usable=None if kind is Kind.SKIP else judgement.usable,
        reasons=json.dumps(judgement.reasons),
        note=judgement.note,
        state="current",
        imported_by=imported_by,
        created_at=db.now(),
    )
    db.execute("DELETE FROM audit_leases WHERE item = ? AND rater = ?", item.key, rater)


def _entry(row: sqlite3.Row) -> Entry:
    usable = None if row["usable"] is None else bool(row["usable"])
    read: dict[str, Any] = {"kind": Kind(row["kind"]), "usable": usable, "reasons": tuple(json.loads(row["reasons"]))}
    return Entry(**(dict(row) | read))
