"""Telling cheaply whether something worked out from verdicts still holds."""

from collections.abc import Hashable, Sequence

from apibank.core.progress import Progress
from apibank.judge.verdicts import Protocol
from apibank.store.database import Database
from apibank.store.derived.tallies import find_tally, position
from apibank.store.derived.verdicts import refresh_verdicts
from apibank.store.runs import Run


def refreshed_state(db: Database, runs: Sequence[Run], protocols: Sequence[Protocol], progress: Progress) -> Hashable:
    """Judges what needs it. The result is equal for as long as these runs' scored answers are."""
    tallies = []
    for run in runs:
        for protocol in protocols:
            refresh_verdicts(db, run, protocol, progress)
            tallies.append(find_tally(db, run.dataset, run.key, protocol))
    return tuple(tally and (tally.key, tally.version) for tally in tallies)


def gold_state(db: Database, dataset: str) -> Hashable:
    """Equal for as long as the dataset's gold cases and their reviews are. Read it before refreshing."""
    now = position(db, dataset)
    return now.basis, now.last_gold_change
