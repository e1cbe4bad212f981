"""Which of a browser's saves have been made, so that one sent again after a lost answer is not made twice."""

from datetime import timedelta

from apibank.store.database import Database

_KEPT = timedelta(days=30)


def is_first_delivery(db: Database, receipt: str) -> bool:
    """Call it in the `db.write()` that makes the save, so that a refused one leaves no receipt."""
    db.execute("DELETE FROM receipts WHERE received_at < ?", db.now(-_KEPT))
    return db.execute("INSERT OR IGNORE INTO receipts VALUES (?, ?)", receipt, db.now()).rowcount == 1
