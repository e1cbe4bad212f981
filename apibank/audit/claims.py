"""A rate with its intervals, a claim about it, and the verdict on that claim."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, Self

from pydantic import model_validator

from apibank.core.records import Record
from apibank.core.statistics import (
    Draw,
    Interval,
    difference_of,
    population_interval,
    post_stratified_rate,
    screened_interval,
    weighted_rate,
    wilson_interval,
)

_EVEN_WITHIN = 0.01
"""Strata are even if under this share of the sample would have to move to match the population: mere rounding."""
_LEAST_PER_LABEL = 5
"""A model's labels split a stratum only if each has this many decided items there."""
Counted = Literal["usable", "unusable"]

PAPER_CLAIMS: dict[Counted, float] = {"usable": 0.94, "unusable": 0.78}
"""Of the generator's output 94% was usable; of its tester's rejects, 78% deserved rejection."""
PAPER_SAMPLE = (94, 100)
PAPER_RATE, PAPER_INTERVAL = PAPER_SAMPLE[0] / PAPER_SAMPLE[1], wilson_interval(*PAPER_SAMPLE)
PAPER_OUTPUT = 1888
MARGIN = 0.05
MAX_SIZE = 20_000


@dataclass(frozen=True)
class Share:
    """A plain count with its Wilson interval."""

    count: int
    of: int
    rate: float | None
    interval: Interval | None

    @classmethod
    def among(cls, outcomes: Iterable[bool]) -> "Share":
        counted = Counter(outcomes)
        return cls.counting(counted[True], counted.total())

    @classmethod
    def counting(cls, count: int, total: int) -> "Share":
        return cls(count, total, count / total, wilson_interval(count, total)) if total else cls(0, 0, None, None)


@dataclass(frozen=True)
class Difference:
    """One rate less another, independent one."""

    difference: float
    interval: Interval

    @classmethod
    def of(cls, rate: float, interval: Interval, other: float, other_interval: Interval) -> "Difference":
        return cls(rate - other, difference_of(rate, interval, other, other_interval))


@dataclass(frozen=True)
class Estimate:
    rate: float
    interval: Interval
    effective_size: float
    weighted: bool
    draws: list[Draw]
    """By stratum if weighted; otherwise the whole sample as one. The program's rejects are one more, a census."""
    by_label: bool = False
    """Whether a model's labels went into it. The sample is then one draw of its effective size, and so not exact."""

    @property
    def population_interval(self) -> Interval:
        return population_interval(self.draws)


def estimate(outcomes: Iterable[tuple[str, bool]], strata: Mapping[str, int]) -> Estimate | None:
    """From each decided item's stratum and whether it counts. None until every stratum has a decided item."""
    counts = Counter(outcomes)
    draws = [Draw(counts[name, True], counts[name, True] + counts[name, False], size) for name, size in strata.items()]
    if not all(draw.trials for draw in draws):
        return None
    pooled = _pooled(draws)
    misplaced = sum(abs(draw.trials / pooled.trials - draw.population / pooled.population) for draw in draws) / 2
    weighted = misplaced >= _EVEN_WITHIN
    rate, size = weighted_rate(draws) if weighted else (pooled.successes / pooled.trials, pooled.trials)
    return Estimate(rate, wilson_interval(rate * size, size), size, weighted, draws if weighted else [pooled])


def post_stratified(
    outcomes: Iterable[tuple[tuple[str, bool], bool]], cells: Mapping[tuple[str, bool], int]
) -> Estimate | None:
    """As `estimate`, where a cell is a stratum and a model's label. None if too few items let no stratum be split."""
    counts, strata = Counter(outcomes), defaultdict(list)
    for cell, size in cells.items():
        strata[cell[0]].append(Draw(counts[cell, True], counts[cell, True] + counts[cell, False], size))
    draws: list[Draw] = []
    for halves in strata.values():
        draws += halves if all(half.trials >= _LEAST_PER_LABEL for half in halves) else [_pooled(halves)]
    if len(draws) == len(strata):
        return None
    rate, worth = post_stratified_rate(draws)
    as_simple = Draw(round(rate * int(worth)), int(worth), sum(cells.values()))
    return Estimate(rate, wilson_interval(rate * worth, worth), worth, False, [as_simple], by_label=True)


def with_rejects(rest: Estimate | None, passed: int, population: int, counted: Counted) -> Estimate:
    """For a whole population, from the estimate for those that the program passed. That is None if it passed none."""
    rest, rejected = rest or Estimate(0.0, (0.0, 1.0), 0, False, []), population - passed
    if not rejected:
        return rest
    rate, interval = screened_rate(rest.rate, rest.effective_size, passed, population, counted)
    census = Draw(rejected if counted == "unusable" else 0, rejected, rejected)
    size = plain_size(rate, interval, population)
    return Estimate(rate, interval, size, rest.weighted, [*rest.draws, census], rest.by_label)


def screened_rate(
    share: float, trials: float, passed: int, population: int, counted: Counted
) -> tuple[float, Interval]:
    """The rate and its interval, where `share` is the counted share of a sample of those that the program passed."""
    if counted == "usable":
        return share * passed / population, screened_interval(share, trials, passed, population)
    usable, (low, high) = screened_rate(1 - share, trials, passed, population, "usable")
    return 1 - usable, (1 - high, 1 - low)


def plain_size(rate: float, interval: Interval, population: int) -> int:
    """How many ratings a plain audit needs for an interval that is as narrow."""

    def is_enough(size: int) -> bool:
        low, high = wilson_interval(rate * size, size)
        return round(high - low, 9) <= round(interval[1] - interval[0], 9)

    return bisect_left(range(population), True, lo=1, key=is_enough)


def _pooled(draws: Iterable[Draw]) -> Draw:
    return Draw(*map(sum, zip(*draws, strict=True)))


class ClaimVerdict(StrEnum):
    SUPPORTED = "supported"
    SLIGHTLY_LOWER = "slightly_lower"
    REFUTED = "refuted"
    INCONCLUSIVE = "inconclusive"
    INCOMPLETE = "incomplete"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()


class Claim(Record):
    rate: float = PAPER_CLAIMS["usable"]
    margin: float = MARGIN
    """How far below the claim the truth may be without mattering."""
    counted: Counted = "usable"
    """Which dialogues the rate counts. Among a tester's rejects it is the unusable ones."""

    @model_validator(mode="after")
    def _fractions(self) -> Self:
        if not 0 < self.rate < 1:
            raise ValueError("the claim is a fraction between 0 and 1, such as 0.94")
        if not 0 <= self.margin < self.rate:
            raise ValueError("the margin is a fraction from 0 to below the claim, such as 0.05")
        return self

    @property
    def floor(self) -> float:
        return round(self.rate - self.margin, 12)

    def answers(self, interval: Interval) -> tuple[bool, bool]:
        """Is the interval wholly below the claim? Is it wholly above the claim less the margin?"""
        return interval[1] < self.rate, interval[0] > self.floor

    def verdict(self, interval: Interval) -> ClaimVerdict:
        below, above = self.answers(interval)
        if below:
            return ClaimVerdict.SLIGHTLY_LOWER if above else ClaimVerdict.REFUTED
        return ClaimVerdict.SUPPORTED if above else ClaimVerdict.INCONCLUSIVE
