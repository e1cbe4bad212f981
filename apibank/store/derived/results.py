"""How a run does on each case of the gold, for comparisons that name the cases."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from sqlite3 import Row

from apibank.core.progress import Progress, silent
from apibank.core.records import GOLD_STATUSES, Status
from apibank.env.world import World
from apibank.judge.verdicts import Protocol
from apibank.store.case_reviews import WHOLE_TASK, reviews_of
from apibank.store.database import Database, marks
from apibank.store.derived.scores import Rate
from apibank.store.derived.tallies import catch_up
from apibank.store.derived.verdicts import TURNS, Gold
from apibank.store.runs import Run


@dataclass
class CaseResult:
    dialogue: str
    level: int | None
    set_aside: bool
    """For every run: its gold cannot run, or a reviewer found it unanswerable."""
    failures: dict[int, str | None] = field(default_factory=dict)
    """By repeat, why the answer is wrong, or None if it is right. Missing, stale and unjudged ones are absent."""

    @property
    def right(self) -> int:
        return list(self.failures.values()).count(None)

    @property
    def share(self) -> float | None:
        """Of its answers, those that are right. None if it is not scored."""
        return self.right / len(self.failures) if self.failures and not self.set_aside else None


def case_results(
    db: Database,
    run: Run,
    protocol: Protocol = Protocol.EXECUTION,
    statuses: Collection[Status] = GOLD_STATUSES,
    progress: Progress = silent,
) -> dict[str, CaseResult]:
    """By case id, in the dataset's order, answered or not. A call that the authors count twice comes once."""
    tally, results = catch_up(db, run, protocol, statuses, progress), dict[str, CaseResult]()
    for row in db.rows(
        f"""SELECT c.id, c.level, c.cannot_run IS NOT NULL OR c.unanswerable IS 1 AS set_aside,
            v.repeat, v.error, v.reason
        FROM reviewed_cases c LEFT JOIN verdicts v
            ON v.tally = ? AND v.place = c.dialogue * {TURNS} + c.turn_index AND v.outcome = 'judged'
        WHERE c.dataset = ? AND c.status IN ({marks(statuses)}) AND (c.turn_id = '{WHOLE_TASK}') = ?
        ORDER BY c.dialogue, c.turn_index, v.prediction""",
        *(tally and tally.key, run.dataset, *statuses, run.agent),
    ):
        set_aside = bool(row["set_aside"]) and protocol is not Protocol.PAPER
        result = results.setdefault(row["id"], CaseResult(row["id"].rpartition("#")[0], row["level"], set_aside))
        if row["repeat"] is not None:
            result.failures.setdefault(row["repeat"], row["reason"] if row["error"] else None)
    return results


def results_elsewhere(
    db: Database, run: Run, answers: Sequence[Row], dialogue: int, world: World | None
) -> Iterator[tuple[str, CaseResult]]:
    """What a run's answers to one dialogue would get on its namesake in another dataset. It stores nothing."""
    gold = Gold(db, dialogue, world)
    unanswerable = {(each.turn_id, each.digest) for each in reviews_of(db, dialogue) if each.unanswerable}
    verdicts = [each for each in gold.verdict_rows(answers, run, Protocol.EXECUTION) if each.outcome == "judged"]
    for case in gold.case_rows(stamp=""):
        if (case.turn_id == WHOLE_TASK) == run.agent:
            set_aside = bool(case.cannot_run) or (case.turn_id, case.digest) in unanswerable
            own = (each for each in reversed(verdicts) if each.turn_id == case.turn_id)
            failures = {each.repeat: each.reason if each.error else None for each in own}
            yield case.id, CaseResult(case.id.rpartition("#")[0], case.level, set_aside, failures)


def rate_of(results: Iterable[CaseResult]) -> Rate:
    shares = defaultdict(list)
    for each in results:
        if each.share is not None:
            shares[each.dialogue].append(each.share)
    return Rate.of(Counter((sum(each), len(each)) for each in shares.values()))
