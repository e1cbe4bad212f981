"""What a lead wants to know: progress, throughput, rejections, time and cost."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import product
from math import isfinite
from sqlite3 import Row
from typing import Any

from apibank.annotate.batches import Batch, Scope
from apibank.core.errors import InputError
from apibank.core.records import Status
from apibank.store.database import Database
from apibank.store.people import Role, require
from apibank.store.reviews import Action

PAPER_HOURLY_RATE = 15.0
PAPER_COST = 8.0
PAPER_DISCARDED = 0.215

_PACE_WINDOW = timedelta(days=14)
_FURTHEST = timedelta(days=3650)


@dataclass(frozen=True)
class Contribution:
    person: str
    submitted: int
    approved: int
    """Of the dialogues that they wrote or fixed."""
    returned: int
    decisions: int
    writing_seconds: float
    verifying_seconds: float


@dataclass(frozen=True)
class WorkReport:
    counts: Counter[Status]
    own_approvals: int
    rejections: Counter[str]
    """Dialogues that stand rejected, by reason. Discarded drafts are not among them."""
    daily: dict[date, Counter[str]]
    """By day in UTC, how many dialogues were first submitted, and how many became approved."""
    active_seconds: float

    def cost_per_dialogue(self, hourly_rate: float) -> float | None:
        """All active time, that of rejected and unfinished work included, over the approved dialogues."""
        approved = self.counts[Status.APPROVED]
        return self.active_seconds / 3600 * hourly_rate / approved if approved else None


def report(db: Database, scope: Scope) -> WorkReport:
    with db.snapshot():
        own = f"""SELECT count(DISTINCT d.key) FROM reviews CROSS JOIN dialogues d ON d.key = dialogue
            WHERE own AND voided_in IS NULL AND {scope.sql} AND d.status = ?"""
        latest = f"""SELECT action, reason, max(key) FROM reviews
            WHERE dialogue IN (SELECT d.key FROM dialogues d WHERE {scope.sql} AND d.status = ?) GROUP BY dialogue"""
        steps = db.rows(latest, *scope.values, Status.REJECTED)
        # One pass, in the order of an index. Grouping by day here would sort every dialogue first.
        by_status = db.rows(
            f"""SELECT status, count(*) AS dialogues,
                total((SELECT total(seconds) FROM active_time WHERE dialogue = d.key)) AS seconds,
                json_group_array(substr({_step_time(Action.SUBMITTED, "ASC")}, 1, 10)) AS {Action.SUBMITTED},
                json_group_array(substr({_step_time(Action.APPROVED, "DESC")}, 1, 10))
                    FILTER (WHERE status = ?) AS {Action.APPROVED}
            FROM dialogues d WHERE {scope.sql} GROUP BY status""",
            *(Status.APPROVED, *scope.values),
        )
        return WorkReport(
            counts=Counter({Status(row["status"]): row["dialogues"] for row in by_status}),
            own_approvals=db.value(own, *scope.values, Status.APPROVED),
            rejections=Counter(reason for action, reason, _ in steps if action == Action.REJECTED),
            daily=_daily(by_status),
            active_seconds=sum(row["seconds"] for row in by_status),
        )


def contributions(db: Database, scope: Scope) -> list[Contribution]:
    def by_person(table: str, *amounts: str) -> defaultdict[str, tuple[Any, ...]]:
        sql = f"""SELECT x.person, {", ".join(amounts)} FROM dialogues d CROSS JOIN {table} x ON x.dialogue = d.key
            WHERE {scope.sql} GROUP BY x.person"""
        found = {person: tuple(own) for person, *own in db.rows(sql, *scope.values) if any(own)}
        return defaultdict(lambda: (0,) * len(amounts), found)

    sent_back = f"x.dialogue IN (SELECT dialogue FROM reviews WHERE action = '{Action.CHANGES_REQUESTED}')"
    decided = tuple(map(str, (Action.APPROVED, Action.CHANGES_REQUESTED, Action.REJECTED, Action.KEPT)))
    submitted = f"count(DISTINCT iif(x.action = '{Action.SUBMITTED}', x.dialogue, NULL))"
    steps = by_person("reviews", submitted, f"sum(x.action IN {decided})")
    written = by_person("authors", f"sum(d.status = '{Status.APPROVED}')", f"sum({sent_back})")
    seconds = by_person("active_time", "sum(seconds * (work = 'writing'))", "sum(seconds * (work = 'verifying'))")
    people = []
    for person in sorted({*steps, *written, *seconds}, key=str.casefold):
        (handed_in, decisions), (approved, returned) = steps[person], written[person]
        people.append(Contribution(person, handed_in, approved, returned, decisions, *seconds[person]))
    return people


def projected_finish(db: Database, batch: Batch) -> date | None:
    """At the pace of the last 14 days, or of the batch's life (at least a day). None if there is no pace."""
    now = db.clock()
    window = max(timedelta(days=1), min(_PACE_WINDOW, now - datetime.fromisoformat(batch.created_at)))
    [(approved, recent, last)] = db.rows(
        f"""WITH approved AS MATERIALIZED (
            SELECT {_step_time(Action.APPROVED, "DESC")} AS at
            FROM dialogues d WHERE {batch.scope.sql} AND d.status = ?)
        SELECT count(at), total(at >= ?), max(at) FROM approved""",
        *(*batch.scope.values, Status.APPROVED, db.now(-window)),
    )
    left = batch.plan.target - approved
    if left <= 0:
        return datetime.fromisoformat(last).date()
    return (now + min(_FURTHEST, window / int(recent) * left)).date() if recent else None


def hourly_rate(db: Database, user: str) -> float:
    rate = db.value("SELECT rate FROM hourly_rates WHERE person = ?", user)
    return PAPER_HOURLY_RATE if rate is None else float(rate)


def set_hourly_rate(db: Database, rate: float, *, user: str) -> None:
    require(db, user, Role.LEAD)
    if not isfinite(rate) or rate < 0:
        raise InputError("An hourly rate is a number, 0 or more.")
    db.execute("INSERT OR REPLACE INTO hourly_rates VALUES (?, ?)", user, rate)


def _step_time(action: Action, order: str) -> str:
    """SQL for when the dialogue `d` took this step: first with ASC, last with DESC. It is quicker than min or max."""
    steps = f"FROM reviews WHERE dialogue = d.key AND action = '{action}'"
    return f"(SELECT created_at {steps} ORDER BY created_at {order} LIMIT 1)"


def _daily(by_status: Sequence[Row]) -> dict[date, Counter[str]]:
    days: defaultdict[date, Counter[str]] = defaultdict(Counter)
    for row, action in product(by_status, (Action.SUBMITTED, Action.APPROVED)):
        for day, count in Counter(filter(None, json.loads(row[action]))).items():
            days[date.fromisoformat(day)][action] += count
    return dict(sorted(days.items()))
