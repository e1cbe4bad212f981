"""A run's score on the cases that it was asked, where a page or a command names no level or status."""

from collections.abc import Sequence

from apibank.core.progress import Progress, silent
from apibank.core.records import GOLD_STATUSES, Status
from apibank.judge.verdicts import Protocol
from apibank.store.database import Database
from apibank.store.derived.scores import MOST_AT_ONCE, Score, dialogues_to_judge, score_run
from apibank.store.run_settings import settings_of
from apibank.store.runs import Run


def score_of(db: Database, run: Run, protocol: Protocol = Protocol.EXECUTION, progress: Progress = silent) -> Score:
    """Of the cases that the run was asked."""
    settings = settings_of(run)
    level = settings.level if settings else None
    return score_run(db, run, protocol, level=level, statuses=statuses_of(run), progress=progress)


def scores_at_hand(db: Database, runs: Sequence[Run]) -> dict[int, Score]:
    """By run key, as many as can be had without making a visitor wait for them to be judged."""
    scores, allowance = {}, MOST_AT_ONCE
    for run in runs:
        if (waiting := dialogues_to_judge(db, [run], [Protocol.EXECUTION], statuses_of(run))) <= allowance:
            scores[run.key], allowance = score_of(db, run), allowance - waiting
    return scores


def statuses_of(run: Run) -> tuple[Status, ...]:
    return settings.statuses if (settings := settings_of(run)) else GOLD_STATUSES
