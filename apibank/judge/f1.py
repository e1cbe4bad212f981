"""API-F1, Parameter-F1 and LCS-F1: the verdicts' counts, pooled over a run's scored cases."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import hypot
from typing import Any

from apibank.core.statistics import Cluster, Interval, clustered_interval


class Metric(StrEnum):
    API = "api_f1"
    PARAMETER = "parameter_f1"
    NORMALISED = "parameter_f1_normalised"
    LCS = "lcs_f1"

    @property
    def label(self) -> str:
        return _METRICS[self][0]


# Each with its keys in `Verdict.counts`: matched, predicted and gold.
_METRICS = {
    Metric.API: ("API-F1", "apis_matched", "apis_predicted", "apis_gold"),
    Metric.PARAMETER: ("Parameter-F1", "parameters_matched", "parameters_predicted", "parameters_gold"),
    Metric.NORMALISED: ("Parameter-F1, normalised", "normalised_matched", "parameters_predicted", "normalised_gold"),
    Metric.LCS: ("LCS-F1", "lcs_matched", "apis_predicted", "apis_gold"),
}


@dataclass(frozen=True)
class F1:
    value: float
    interval: Interval
    rows: int
    """The cases that it covers, which are its weight beside other datasets."""


@dataclass(frozen=True)
class SequenceScore:
    rows: int
    metrics: dict[Metric, F1]
    """Without those that have nothing to count, such as Parameter-F1 where the gold has only names."""
    near_synonyms: int
    """Right values under a parameter name that is near the gold's."""

    def to_json(self) -> dict[str, Any]:
        return {
            **{metric: self.metrics[metric].value if metric in self.metrics else None for metric in Metric},
            "f1_intervals": {metric: f1.interval for metric, f1 in self.metrics.items()},
            "near_synonyms": self.near_synonyms,
            "sequences": self.rows,
        }


def pool_counts(cases: Iterable[tuple[Mapping[str, int], int]]) -> SequenceScore | None:
    """Each item is a case's `Verdict.counts`, summed over its repeats, and how many cases have those counts."""
    groups = list(cases)
    if not groups:
        return None
    metrics = {}
    for metric, (_, matched, predicted, gold) in _METRICS.items():
        rows: list[Cluster] = []
        for counts, number in groups:
            if matched in counts:
                rows += [(2 * counts[matched], counts[predicted] + counts[gold])] * number
        if f1 := _pooled(rows):
            metrics[metric] = f1
    near_synonyms = sum(counts.get("near_synonyms", 0) * number for counts, number in groups)
    return SequenceScore(sum(number for _, number in groups), metrics, near_synonyms)


def weighted(scores: Collection[SequenceScore]) -> SequenceScore:
    """Each metric's mean over the datasets that have it, weighted by their rows."""
    found = {metric: [each.metrics[metric] for each in scores if metric in each.metrics] for metric in Metric}
    metrics = {metric: _weighted(parts) for metric, parts in found.items() if parts}
    return SequenceScore(sum(each.rows for each in scores), metrics, sum(each.near_synonyms for each in scores))


def _pooled(rows: Sequence[Cluster]) -> F1 | None:
    """F1 is 2 matches / (predicted + gold): a ratio of sums over rows, as accuracy is over dialogues."""
    counted = [row for row in rows if row[1]]
    if not counted:
        return None
    value = sum(matched for matched, _ in counted) / sum(size for _, size in counted)
    return F1(value, clustered_interval(counted), len(rows))


def _weighted(parts: Sequence[F1]) -> F1:
    """The datasets are independent, so their margins add in squares (Zou and Donner 2008)."""
    rows = sum(part.rows for part in parts)
    value = sum(part.value * part.rows for part in parts) / rows

    def margin(bounds: Iterable[float]) -> float:
        return hypot(*((bound - part.value) * part.rows / rows for bound, part in zip(bounds, parts, strict=True)))

    below, above = map(margin, zip(*(part.interval for part in parts), strict=True))
    return F1(value, (max(0.0, value - below), min(1.0, value + above)), rows)
