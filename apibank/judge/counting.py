"""One row's share of the F1 scores. As in API-BLEND, a match need not be in the call that it is aligned with."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from apibank.core.calls.call import Call
from apibank.judge.arguments import find_partners
from apibank.judge.gold_calls import GoldCall


def count_apis(gold: Sequence[str], predicted: Sequence[str], *, ordered: bool) -> dict[str, int]:
    """Parallel calls are right in any order, so each one that matches is in the longest common subsequence."""
    matched = (Counter(gold) & Counter(predicted)).total()
    in_order = len(common_subsequence(gold, predicted)) if ordered else matched
    return {"apis_gold": len(gold), "apis_predicted": len(predicted), "apis_matched": matched, "lcs_matched": in_order}


def count_parameters(expected: Sequence[GoldCall], calls: Sequence[Call]) -> dict[str, int]:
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
