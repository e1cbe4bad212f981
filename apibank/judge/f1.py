"""API-F1, Parameter-F1 and LCS-F1: each verdict's counts, and their sums over a run's scored cases."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import hypot
from typing import Any

from apibank.core.calls.call import Call
from apibank.core.statistics import Cluster, Interval, clustered_interval
from apibank.judge.arguments import find_partners
from apibank.judge.gold_calls import GoldCall


def count_apis(gold: Sequence[str], predicted: Sequence[str], *, ordered: bool) -> dict[str, int]:
    """Parallel calls are right in any order, so each one that matches is in the longest common subsequence."""
    matched = (Counter(gold) & Counter(predicted)).total()
    in_order = len(common_subsequence(gold, predicted)) if ordered else matched
    return {"apis_gold": len(gold), "apis_predicted": len(predicted), "apis_matched": matched, "lcs_matched": in_order}


def count_parameters(expected: Sequence[GoldCall], calls: Sequence[Call]) -> dict[str, int]:
    """As in API-BLEND, a match need not be in the call that it is aligned with."""
    given = defaultdict(list)
    for call in calls:
        for name, value in call.arguments.items():
            given[call.name, name].append(value)
    wanted = defaultdict(list)
    for gold in expected:
        for name in gold.parameters:
            wanted[gold.name, name].append(gold)

    counts = Counter(parameters_predicted=sum(map(len, given.values())))
    for prefix, fits in (("parameters", GoldCall.is_exact), ("normalised", GoldCall.is_near)):
        found = [_triples(name, rivals, given[api, name], fits) for (api, name), rivals in wanted.items()]
        counts[f"{prefix}_matched"] = sum(matched for matched, _ in found)
        counts[f"{prefix}_gold"] = sum(gold for _, gold in found)
    return dict(counts)


def common_subsequence(these: Sequence[Hashable], those: Sequence[Hashable]) -> tuple[Hashable, ...]:
    """A longest one."""
    best: list[tuple[Hashable, ...]] = [()] * (len(those) + 1)
    for this in these:
        above, best = best, [()]
        for at, that in enumerate(those):
            best.append((*above[at], this) if this == that else max(above[at + 1], best[at], key=len))
    return best[-1]


def _triples(
    name: str, rivals: Sequence[GoldCall], values: Sequence[Any], fits: Callable[[GoldCall, str, Any], bool]
) -> tuple[int, int]:
    """For one parameter of one API: the matches, and the gold's count. An optional value is gold only if it is met."""
    rivals = sorted(rivals, key=lambda each: each.is_optional(name))
    met = list(find_partners(rivals, values, lambda each, value: fits(each, name, value)))
    return sum(met), sum(found or not each.is_optional(name) for each, found in zip(rivals, met, strict=True))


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
