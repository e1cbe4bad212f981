"""Is one run better than another? A paired test on the cases that both have answered."""

import sqlite3
from collections import Counter
from dataclasses import dataclass

from apibank.core.errors import InputError
from apibank.core.phrases import listed
from apibank.core.statistics import Cluster, Interval, paired_interval, sign_flip_p_value, sums
from apibank.store.database import Database
from apibank.store.derived.outcomes import TURNS
from apibank.store.derived.scores import Rate, Score
from apibank.store.runs import Run

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class PairedTest:
    first: Rate
    second: Rate
    """Both over the shared cases only."""
    only_first: int
    only_second: int
    """Cases where that run did better."""
    difference: float
    """The first's accuracy less the second's."""
    interval: Interval
    p_value: float
    conclusion: str
    caveat: str | None


def compare_runs(db: Database, first: Score, second: Score) -> PairedTest:
    """On the gold. A call that the authors count twice counts once."""
    if first.run.dataset != second.run.dataset:
        raise InputError("Only runs on the same dataset can be compared.")
    ours: Counter[Cluster] = Counter()
    theirs, differences, only_first, only_second = ours.copy(), ours.copy(), 0, 0
    for size, one, other, lead, wins, losses, dialogues in _shared_dialogues(db, first, second):
        ours[one, size] += dialogues
        theirs[other, size] += dialogues
        differences[lead, size] += dialogues
        only_first, only_second = only_first + wins * dialogues, only_second + losses * dialogues
    if not differences:
        raise InputError(f"{first.run.name} and {second.run.name} have no scored case in common.")
    lead, cases = sums(differences)
    difference = lead / cases
    p_value = sign_flip_p_value(total for total, _ in differences.elements())
    better, worse = (first, second) if difference > 0 else (second, first)
    return PairedTest(
        first=Rate.of(ours),
        second=Rate.of(theirs),
        only_first=only_first,
        only_second=only_second,
        difference=difference,
        interval=paired_interval(differences),
        p_value=p_value,
        conclusion=(
            f"{better.run.name} is better than {worse.run.name} on these cases."
            if p_value < SIGNIFICANCE
            else "These cases do not show that either run is better."
        ),
        caveat=prompts_caveat(first.run, second.run),
    )


def prompts_caveat(*runs: Run) -> str | None:
    """What to say when a difference between these runs may come from how they were asked."""
    if len(runs) < 2:
        return None
    if unknown := [run.name for run in runs if run.prompts is None]:
        return f"The prompts of {listed(unknown)} are unknown, so a difference may come from the prompts."
    if len({run.prompts for run in runs}) > 1:
        return "These runs had different prompts, so a difference may come from the prompts."
    return None


def _shared_dialogues(db: Database, first: Score, second: Score) -> list[sqlite3.Row]:
    """Dialogues with equal figures come as one row, with their number last."""
    levels = ", ".join(str(level or 0) for level in first.levels if level in second.levels)
    return db.rows(
        f"""SELECT *, count(*) FROM (
            SELECT count(*), sum(one), sum(other), sum(one - other), sum(one > other), sum(one < other) FROM (
                SELECT place, avg(error IS NULL) AS one, (
                    SELECT avg(error IS NULL) FROM scored_answers WHERE run = ? AND protocol = ? AND place = a.place
                ) AS other
                FROM scored_answers a WHERE run = ? AND protocol = ? AND coalesce(level, 0) IN ({levels}) GROUP BY place
                LIMIT -1 -- or SQLite would work `other` out once for each mention
            ) WHERE other IS NOT NULL GROUP BY place / {TURNS}
        ) GROUP BY 1, 2, 3, 4, 5, 6""",
        *(second.run.key, second.protocol, first.run.key, first.protocol),
    )
