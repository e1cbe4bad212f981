"""Active time: the gaps between one person's actions on one dialogue, less their breaks."""

from datetime import datetime, timedelta

from apibank.annotate.approvals import LEASE
from apibank.store.database import Database
from apibank.store.people import Role, require
from apibank.store.reviews import Work

IDLE = timedelta(minutes=5)
"""A longer gap is a break, and none of it counts."""


def note_activity(db: Database, key: int, work: Work, *, user: str) -> None:
    """The user opened the dialogue, or did something to it. A second tab does not make the time count twice."""
    require(db, user, Role.ANNOTATOR)
    with db.write():
        now = db.now()
        sql = """SELECT dialogue, last_at FROM active_time WHERE person = ?
            ORDER BY last_at DESC, dialogue = ? DESC LIMIT 1"""
        last = db.row(sql, user, key)
        gap = datetime.fromisoformat(now) - datetime.fromisoformat(last["last_at"]) if last else timedelta()
        counts = last and last["dialogue"] == key and timedelta() <= gap <= IDLE
        db.execute(
            """INSERT INTO active_time VALUES (?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET seconds = seconds + excluded.seconds, last_at = excluded.last_at""",
            *(key, user, work, gap.total_seconds() if counts else 0, now),
        )
        db.execute("UPDATE claims SET until = ? WHERE dialogue = ? AND person = ?", db.now(LEASE), key, user)
