"""The items that wait in a person's browser, behind the one that they have open.

An earmark is weaker than a lease. Others pass over the item while there is other work, and take it when there is none.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import timedelta

from apibank.store.database import Database

Waiting = Callable[[int], Sequence[Sequence[int]]]
"""Gives the first so many items of a person's queue: each one's key, and how many more people it can take."""


def first_choice(db: Database, queue: str, person: str, waiting: Waiting) -> int | None:
    """The first item that others do not count on, or else, taken from them, the one that they would reach last."""
    items, clear = _look(db, queue, person, waiting, 1)
    if clear or not items:
        return next(iter(clear), None)
    db.execute("DELETE FROM earmarks WHERE (queue, item) = (?, ?)", queue, items[-1])
    return items[-1]


def earmark(db: Database, queue: str, person: str, waiting: Waiting, count: int, lasting: timedelta) -> list[int]:
    """Up to `count` items that others do not count on, in place of the person's earlier ones."""
    with db.write():
        _, clear = _look(db, queue, person, waiting, count)
        db.execute("DELETE FROM earmarks WHERE (queue, person) = (?, ?) OR until <= ?", queue, person, db.now())
        db.insert_all("INSERT INTO earmarks VALUES {rows}", ((queue, person, key, db.now(lasting)) for key in clear))
    return clear


def _look(db: Database, queue: str, person: str, waiting: Waiting, count: int) -> tuple[list[int], list[int]]:
    sql = "SELECT item FROM earmarks WHERE queue = ? AND person != ? AND until > ?"
    marked = Counter(db.column(sql, queue, person, db.now()))
    items = waiting(len(marked) + count)
    return [key for key, _ in items], [key for key, seats in items if seats > marked[key]][:count]
