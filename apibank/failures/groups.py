"""Failures that go wrong in the same way, gathered under one title."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from operator import attrgetter
from typing import Any

from apibank.judge.patterns.titles import Patterns
from apibank.store.causes import Blame, blames_json
from apibank.store.database import Database
from apibank.store.derived.listing import find_cases
from apibank.store.derived.selection import UNTAGGED, GroupFilter, Selection
from apibank.store.failures import Failure, failures_of

_FEWEST = 2
_LEAST_SHARE = 0.02
"""Of a run's failures. So a run that fails thousands of cases still gets a list that one can read."""
_TIMES_ENOUGH = {"exact": 1.5, "general": 1, "loose": 1}
"""An exact title needs more, or it would split a general group into slivers."""


@dataclass(frozen=True)
class Group:
    key: str
    """The pattern that its failures share, which names it in a link."""
    title: str
    failures: Sequence[Failure]
    """In the order of the cases, and then of the runs."""

    @cached_property
    def by_run(self) -> Counter[int]:
        return Counter(map(attrgetter("run"), self.failures))

    @cached_property
    def by_blame(self) -> Counter[Blame | None]:
        return Counter(map(attrgetter("blame"), self.failures))

    def to_json(self) -> dict[str, Any]:
        cases = [each.case_id for each in self.failures]
        return {"title": self.title, "count": len(cases), "cases": cases, "blame": blames_json(self.by_blame)}

    def as_filter(self) -> GroupFilter:
        return GroupFilter(self.title, tuple(each.place for each in self.failures))

    def examples(self, most: int) -> list[Failure]:
        """From all over the group, since neighbours are often one dialogue."""
        count = min(most, len(self.failures))
        return [self.failures[at * len(self.failures) // count] for at in range(count)]


def find_groups(db: Database, selection: Selection) -> list[Group]:
    """Largest first. They are found among all the runs' failures, so a filter only takes failures out of them."""
    by_run = [failures_of(db, run) for run in selection.runs]
    names = _names(tuple(tuple(Counter(map(attrgetter("patterns"), failures)).items()) for failures in by_run))
    failures = sorted(chain(*by_run), key=attrgetter("place"))
    if selection.is_narrowed:
        places = set(find_cases(db, selection).places)
        failures = [each for each in failures if each.place in places and _fits(each, selection)]
    members = defaultdict(list)
    for each in failures:
        members[names[each.patterns]].append(each)
    groups = (Group(*named, found) for named, found in members.items())
    return sorted(groups, key=lambda group: (-len(group.failures), group.title))


def find_group(db: Database, selection: Selection, key: str) -> Group | None:
    """Also one that has become too small to be listed, as when all but one of its answers have been accepted."""
    groups = find_groups(db, selection)
    if found := next((each for each in groups if each.key == key), None):
        return found
    left = [
        each
        for group in groups
        for each in group.failures
        if key in (titles := Patterns.from_json(each.patterns).titles) and titles.index(key) < titles.index(group.key)
    ]
    return Group(key, key, sorted(left, key=attrgetter("place"))) if left else None


def _fits(failure: Failure, selection: Selection) -> bool:
    return selection.error in (None, failure.error) and selection.cause in (None, failure.cause or UNTAGGED)


@lru_cache(maxsize=16)
def _names(runs: tuple[tuple[tuple[str, int], ...], ...]) -> dict[str, tuple[str, str]]:
    """Each run is its stored patterns, with their counts. Returns the key and the title of each one's group."""
    counts = [Counter(dict(run)) for run in runs]
    patterns = {text: Patterns.from_json(text) for text in chain(*counts)}
    keys = _keys(patterns, counts)
    members, homes = defaultdict(list), defaultdict(set)
    for text, each in patterns.items():
        members[keys[text]].append(each)
        for title in each.titles:
            homes[title].add(keys[text])
    titles: dict[str, str] = {}
    for key, found in members.items():
        titles[key] = _title(key, found, homes, taken={*titles.values(), *map(_with_others, members.keys() - {key})})
    return {text: (key, titles[key]) for text, key in keys.items()}


def _keys(patterns: Mapping[str, Patterns], runs: Sequence[Counter[str]]) -> dict[str, str]:
    """The narrower titles choose first, and among those the commonest. The kinds take the rest."""
    enough = [max(_FEWEST, run.total() * _LEAST_SHARE) for run in runs]

    def weights(texts: Sequence[str]) -> list[float]:
        return [sum(run[text] for text in texts) / least for run, least in zip(runs, enough, strict=True)]

    keys: dict[str, str] = {}
    for tier, needed in _TIMES_ENOUGH.items():
        fitting = defaultdict(list)
        for text in (text for text in patterns if text not in keys):
            for title in getattr(patterns[text], tier):
                fitting[title].append(text)
        for title, texts in sorted(fitting.items(), key=lambda item: -sum(weights(item[1]))):
            free = [text for text in texts if text not in keys]
            if max(weights(free)) >= needed:  # In any one run, so that a run with many failures drowns no other.
                keys |= dict.fromkeys(free, title)
    return {text: keys.get(text, each.kind) for text, each in patterns.items()}


def _title(key: str, members: Sequence[Patterns], homes: Mapping[str, set[str]], taken: set[str]) -> str:
    """The narrowest that fits all its failures and no others. Failing that, it says that there are others."""
    shared = [title for title in members[0].titles if all(title in each.titles for each in members)]
    if own := next((title for title in shared if homes[title] == {key}), None):
        return own
    return key if key in members[0].exact else next(each for each in map(_with_others, shared) if each not in taken)


def _with_others(title: str) -> str:
    return f"{title} (other cases)"
