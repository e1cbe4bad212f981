"""Scores for the Overview page, and their breakdowns by error type and by API."""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from functools import lru_cache
from statistics import fmean

from apibank.core.progress import Progress, silent
from apibank.core.statistics import Cluster
from apibank.judge.verdicts import ErrorType, Protocol
from apibank.store.database import Database, marks
from apibank.store.derived.facts import Measure
from apibank.store.derived.freshness import gold_state, refreshed_state
from apibank.store.derived.scores import Rate, Score, score_run
from apibank.store.runs import PredictionKind, Run, get_run, list_runs


def runs_with(db: Database, kinds: Collection[PredictionKind]) -> list[Run]:
    """Oldest first. Those of archived datasets are left out."""
    sql = f"""SELECT r.key FROM runs r JOIN datasets d ON d.name = r.dataset
        WHERE NOT d.archived AND EXISTS (SELECT 1 FROM predictions WHERE run = r.key AND kind IN ({marks(kinds)}))"""
    keys = set(db.column(sql, *kinds))
    return [run for run in list_runs(db) if run.key in keys]


def current_score(db: Database, run: Run, protocol: Protocol, progress: Progress = silent) -> Score:
    """`score_run`, remembered until a prediction, the gold or a review changes."""
    state = gold_state(db, run.dataset), refreshed_state(db, [run], [protocol], progress)
    return _score(db, run.dataset, run.name, protocol, (state, repr(run)))


def error_rates(score: Score) -> dict[ErrorType, Rate]:
    """The share of the scored cases that fail in each way. With the accuracy, they sum to one."""
    sizes: Counter[Cluster] = Counter()
    for (_, size), count in score.clusters(Measure.RIGHT)[""].items():
        sizes[0, size] += count
    failing = score.clusters(Measure.FAILING)

    def with_the_rest(dialogues: Counter[Cluster]) -> Counter[Cluster]:
        rest = sizes.copy()
        for (_, size), count in dialogues.items():
            rest[0, size] -= count
        return dialogues + rest

    return {error: Rate.of(with_the_rest(failing[error])) for error in ErrorType}


def api_rates(scores: Sequence[Score]) -> dict[str, list[Rate]]:
    """Each score's accuracy on each gold API, the hardest API first."""
    columns = [score.clusters(Measure.RIGHT_BY_API) for score in scores]
    apis = {api for column in columns for api in column}
    rates = {api: [Rate.of(column[api]) for column in columns] for api in apis}
    mean = {api: fmean(rate.correct / rate.scored for rate in row if rate.scored) for api, row in rates.items()}
    return {api: rates[api] for api in sorted(rates, key=lambda api: (mean[api], api))}


def awaiting_review(scores: Sequence[Score]) -> int:
    """The flagged cases at the levels that any of these runs touches."""
    most: Counter[int | None] = Counter()
    for score in scores:
        most |= Counter({level: facts[Measure.AWAITING_REVIEW, "", 0, 0] for level, facts in score.facts.items()})
    return most.total()


def cases_caveat(scores: Sequence[Score]) -> str | None:
    if len({(score.rate.scored, score.count(Measure.CHECKSUM)) for score in scores if score.rate.scored}) > 1:
        return "These runs were scored on different cases. The paired test uses only those that two runs share."
    return None


def notation_caveat(score: Score) -> str | None:
    """A low score by the paper's protocol may say only that the model was asked for another notation."""
    errors = score.errors()
    if score.protocol is Protocol.PAPER and errors[ErrorType.MALFORMED_CALL] * 2 > max(
        errors.total(), score.rate.scored
    ):
        return f"The paper's parser reads only [Name(...)], and most of {score.run.name}'s calls are written otherwise."
    return None


@lru_cache(maxsize=32)
def _score(db: Database, dataset: str, name: str, protocol: Protocol, state: Hashable) -> Score:
    return score_run(db, get_run(db, dataset, name), protocol)
