"""What a lead wants to know of a dataset or a batch: coverage, progress, throughput, rejections and time."""

import json
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta
from typing import TYPE_CHECKING

from apibank.core.records import ReplyKind, Status
from apibank.store.database import Database, marks
from apibank.store.reviews import Action

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Scope:
    """A dataset, or those of its dialogues that belong to one batch."""

    dataset: str
    batch: str | None = None

    @property
    def sql(self) -> str:
        """A condition on `dialogues d`, which takes `values`."""
        if not self.batch:
            return "d.dataset = ?"
        return "+d.dataset = ? AND d.key IN (SELECT dialogue FROM briefs WHERE batch = ?)"  # Not through the dataset.

    @property
    def values(self) -> tuple[str, ...]:
        return (self.dataset, self.batch) if self.batch else (self.dataset,)

    def counts(self, db: Database) -> Counter[Status]:
        rows = db.rows(f"SELECT status, count(*) FROM dialogues d WHERE {self.sql} GROUP BY status", *self.values)
        return Counter({Status(status): count for status, count in rows})


@dataclass(frozen=True)
class Coverage:
    cells: Counter[tuple[str, int | None]]
    """Dialogues by `toolkit/Name` and level. A dialogue counts once for an API, however often it calls it."""
    levels: Counter[int | None]

    def calling(self, api: str) -> int:
        return sum(self.cells[api, level] for level in self.levels)


@dataclass(frozen=True)
class WorkReport:
    counts: Counter[Status]
    own_approvals: int
    rejections: Counter[str]
    """Dialogues that stand rejected, by reason. Discarded drafts are not among them."""
    active_seconds: float

    def cost_per_dialogue(self, hourly_rate: float) -> float | None:
        """All active time, that of rejected and unfinished work included, over the approved dialogues."""
        approved = self.counts[Status.APPROVED]
        return self.active_seconds / 3600 * hourly_rate / approved if approved else None


def has_worked(db: Database, person: str) -> bool:
    """Whether they have written or verified a dialogue, given a failure a cause, or added tools, data or a run."""
    sql = """SELECT 1 FROM authors WHERE person = ?1
        UNION ALL SELECT 1 FROM datasets WHERE created_by = ?1 UNION ALL SELECT 1 FROM worlds WHERE saved_by = ?1
        UNION ALL SELECT 1 FROM runs WHERE created_by = ?1 UNION ALL SELECT 1 FROM reviews WHERE person = ?1
        UNION ALL SELECT 1 FROM failure_tags WHERE cause_by = ?1 LIMIT 1"""
    return bool(db.value(sql, person))


def coverage_of(db: Database, scope: Scope, statuses: Collection[Status]) -> Coverage:
    chosen = f"{scope.sql} AND d.status IN ({marks(statuses)})"
    alike = db.rows(
        f"""SELECT apis, level, count(*) FROM dialogues d JOIN called_apis ON dialogue = d.key
        WHERE {chosen} GROUP BY apis, level""",
        *(*scope.values, *statuses),
    )
    coverage = Coverage(Counter(), Counter())
    for apis, level, count in alike:
        coverage.levels[level] += count
        for api in filter(None, json.loads(apis)):
            coverage.cells[api, level] += count
    return coverage


def marked_replies(db: Database, scope: Scope, statuses: Collection[Status]) -> Counter[ReplyKind]:
    """How many dialogues test whether a model asks, declines or answers."""
    rows = db.rows(
        f"""SELECT json_extract(turn.value, '$.expect') AS kind, count(DISTINCT d.key)
        FROM revisions r INDEXED BY revisions_with_marked_replies
        CROSS JOIN dialogues d ON d.key = r.dialogue AND +d.revision = r.key, json_each(r.content, '$.turns') turn
        WHERE instr(r.content, '"expect":') AND kind IS NOT NULL AND {scope.sql} AND d.status IN ({marks(statuses)})
        GROUP BY kind""",
        *(*scope.values, *statuses),
    )
    return Counter(dict(map(tuple, rows)))


def briefs_of(db: Database, scope: Scope, statuses: Collection[Status]) -> list[tuple[str, int | None]]:
    """The `toolkit/Name` and the level that each of these dialogues was asked for."""
    sql = f"""SELECT b.toolkit || '/' || b.api, b.level FROM briefs b JOIN dialogues d ON d.key = b.dialogue
        WHERE {scope.sql} AND d.status IN ({marks(statuses)})"""
    return [(api, level) for api, level in db.rows(sql, *scope.values, *statuses)]


def approval_pace(db: Database, scope: Scope, window: timedelta) -> tuple[int, int, str]:
    """How many dialogues stand approved, how many of them within the last `window`, and when the latest was."""
    [(approved, recent, latest)] = db.rows(
        f"""WITH approved AS MATERIALIZED (
            SELECT {_step_time(Action.APPROVED, "DESC")} AS at FROM dialogues d WHERE {scope.sql} AND d.status = ?)
        SELECT count(at), total(at >= ?), coalesce(max(at), '') FROM approved""",
        *(*scope.values, Status.APPROVED, db.now(-window)),
    )
    return approved, int(recent), latest


def work_report(db: Database, scope: Scope) -> WorkReport:
    with db.snapshot():
        own = f"""SELECT count(DISTINCT d.key) FROM reviews CROSS JOIN dialogues d ON d.key = dialogue
            WHERE own AND voided_in IS NULL AND {scope.sql} AND d.status = ?"""
        latest = f"""SELECT action, reason, max(key) FROM reviews
            WHERE dialogue IN (SELECT d.key FROM dialogues d WHERE {scope.sql} AND d.status = ?) GROUP BY dialogue"""
        steps = db.rows(latest, *scope.values, Status.REJECTED)
        by_status = db.rows(
            f"""SELECT status, count(*) AS dialogues,
                total((SELECT total(seconds) FROM active_time WHERE dialogue = d.key)) AS seconds
            FROM dialogues d WHERE {scope.sql} GROUP BY status""",
            *scope.values,
        )
        return WorkReport(
            counts=Counter({Status(row["status"]): row["dialogues"] for row in by_status}),
            own_approvals=db.value(own, *scope.values, Status.APPROVED),
            rejections=Counter(reason for action, reason, _ in steps if action == Action.REJECTED),
            active_seconds=sum(row["seconds"] for row in by_status),
        )


def daily_work(db: Database, scope: Scope) -> dict[str, Counter[date]]:
    """By day in UTC: how many dialogues were first `submitted`, and how many `approved`."""
    # One pass, in the order of an index. Grouping by day here would sort every dialogue first.
    [days] = db.rows(
        f"""SELECT json_group_array(substr({_step_time(Action.SUBMITTED, "ASC")}, 1, 10)) AS submitted,
            json_group_array(substr({_step_time(Action.APPROVED, "DESC")}, 1, 10)) FILTER (WHERE status = ?) AS approved
        FROM dialogues d WHERE {scope.sql}""",
        *(Status.APPROVED, *scope.values),
    )
    return {step: Counter(map(date.fromisoformat, filter(None, json.loads(each)))) for step, each in dict(days).items()}


def contributions(db: Database, scope: Scope) -> "DataFrame":
    """A row for each person who has worked here. `approved` and `returned` are of what they wrote or fixed."""
    import pandas as pd

    def by_person(table: str, **amounts: str) -> "DataFrame":
        sql = f"""SELECT x.person, {", ".join(amounts.values())} FROM dialogues d
            CROSS JOIN {table} x ON x.dialogue = d.key WHERE {scope.sql} GROUP BY x.person"""
        return pd.DataFrame(map(tuple, db.rows(sql, *scope.values)), columns=["person", *amounts]).set_index("person")

    sent_back = f"x.dialogue IN (SELECT dialogue FROM reviews WHERE action = '{Action.CHANGES_REQUESTED}')"
    decided = tuple(
        map(str, (Action.APPROVED, Action.CHANGES_REQUESTED, Action.REJECTED, Action.KEPT, Action.REVERTED))
    )
    submitted = f"count(DISTINCT iif(x.action = '{Action.SUBMITTED}', x.dialogue, NULL))"
    seconds = {f"{work}_seconds": f"sum(seconds * (work = '{work}'))" for work in ("writing", "verifying")}
    parts = [
        by_person("reviews", submitted=submitted, decisions=f"sum(x.action IN {decided})"),
        by_person("authors", approved=f"sum(d.status = '{Status.APPROVED}')", returned=f"sum({sent_back})"),
        by_person("active_time", **seconds),
    ]
    people = pd.concat(parts, axis="columns").astype(float).fillna(0)
    return people.loc[sorted(people.index[people.any(axis="columns")], key=str.casefold)].round().astype(int)


def _step_time(action: Action, order: str) -> str:
    """SQL for when the dialogue `d` took this step: first with ASC, last with DESC. It is quicker than min or max."""
    steps = f"FROM reviews WHERE dialogue = d.key AND action = '{action}'"
    return f"(SELECT created_at {steps} ORDER BY created_at {order} LIMIT 1)"
