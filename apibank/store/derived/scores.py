"""A run's score, with its denominator accounted for: every case is scored, set aside, missing or stale."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean, stdev
from typing import Any, Self

from apibank.core.progress import Progress, silent
from apibank.core.records import GOLD_STATUSES, Status
from apibank.core.statistics import Cluster, Interval, clustered_interval, sums
from apibank.judge.f1 import SequenceScore, pool_counts
from apibank.judge.verdicts import EVALUATOR_VERSION, ErrorType, Protocol
from apibank.store.database import Database
from apibank.store.derived.facts import Fact, Measure, facts_of
from apibank.store.derived.outcomes import DialogueOutcome
from apibank.store.derived.tallies import find_tally, position, read_facts
from apibank.store.derived.verdicts import refresh_verdicts
from apibank.store.runs import Run

_STANDINGS = (Measure.SCORED, Measure.SET_ASIDE, Measure.MISSING, Measure.STALE)


@dataclass(frozen=True)
class Rate:
    correct: float
    """Fractional only where repeats disagree."""
    scored: int
    interval: Interval | None

    @classmethod
    def of(cls, clusters: Counter[Cluster]) -> "Rate":
        total, scored = sums(clusters)
        correct = round(total, 9)
        interval = clustered_interval(clusters) if clusters else None
        return cls(int(correct) if correct == int(correct) else correct, scored, interval)

    @property
    def accuracy(self) -> float | None:
        return self.correct / self.scored if self.scored else None

    def to_json(self) -> dict[str, Any]:
        return {"accuracy": self.accuracy, "interval": self.interval, "correct": self.correct, "scored": self.scored}


@dataclass(frozen=True)
class Score:
    run: Run
    protocol: Protocol
    facts: Mapping[int | None, Counter[Fact]] = field(repr=False)
    """By level, for those that the run touches."""
    replies: dict[int | None, list[float]] = field(repr=False)
    """By level, the ROUGE-L of each reply."""

    @classmethod
    def of(cls, run: Run, dialogues: Iterable[DialogueOutcome]) -> Self:
        """For outcomes that are not stored, as an agent's are not."""
        facts: dict[int | None, Counter[Fact]] = defaultdict(Counter)
        for (_, level), counts in facts_of(dialogues).items():
            facts[level or None] += counts
        return cls(run, Protocol.EXECUTION, dict(facts), {})

    def named(self, measure: Measure) -> Counter[str]:
        """Its counts by name. Equal ones are in alphabetical order."""
        counts: Counter[str] = Counter()
        for _, name, _, count in self._measured[measure]:
            counts[name] += count
        return Counter(dict(sorted(counts.items())))

    def count(self, *measures: Measure) -> int:
        return sum(count for measure in measures for *_, count in self._measured[measure])

    def clusters(self, measure: Measure) -> defaultdict[str, Counter[Cluster]]:
        """By name."""
        clusters: defaultdict[str, Counter[Cluster]] = defaultdict(Counter)
        for _, name, cluster, count in self._measured[measure]:
            clusters[name][cluster] += count
        return clusters

    @cached_property
    def cases(self) -> int:
        """Under `paper`, some count twice, as the authors count."""
        return self.count(*_STANDINGS)

    @cached_property
    def rate(self) -> Rate:
        return Rate.of(self.clusters(Measure.RIGHT)[""])

    @cached_property
    def levels(self) -> list[int | None]:
        found = {level for measure in _STANDINGS for level, *_ in self._measured[measure]}
        return sorted(found, key=lambda level: level or 4)

    @cached_property
    def sequences(self) -> SequenceScore | None:
        return pool_counts((json.loads(counts), cases) for counts, cases in self.named(Measure.SEQUENCE).items())

    def at_level(self, level: int | None) -> Rate:
        return Rate.of(Counter({each: count for at, _, each, count in self._measured[Measure.RIGHT] if at == level}))

    def whole_dialogues(self) -> Rate:
        """Level-3 dialogues with every call right, of those with every call answered."""
        return Rate.of(self.clusters(Measure.WHOLE)[""])

    def errors(self) -> Counter[ErrorType]:
        """Over all repeats."""
        return Counter({ErrorType(error): count for error, count in self.named(Measure.ERROR).items()})

    def unjudged(self) -> Counter[str]:
        """By cause, the cases that this machine could not judge."""
        return self.named(Measure.UNJUDGED)

    def accuracy_by_repeat(self) -> list[float]:
        answers = self.clusters(Measure.REPEAT)
        return [answers[repeat][1, 0] / answers[repeat].total() for repeat in sorted(answers, key=int)]

    def to_json(self) -> dict[str, Any]:
        rate, repeats = self.rate, self.accuracy_by_repeat()
        answerable = self.cases - self.count(Measure.SET_ASIDE)
        rouge = [value for values in self.replies.values() for value in values]
        return {
            **rate.to_json(),
            "set_aside": self.count(Measure.SET_ASIDE),
            "missing": self.count(Measure.MISSING),
            "unmatched": self.run.settings.get("unmatched", 0),
            "errors": dict(self.errors().most_common()),
            "duplicates": self.run.settings.get("duplicates", 0),
            "stale": self.count(Measure.STALE),
            "cases": self.cases,
            "accuracy_over_all": rate.correct / answerable if answerable else None,
            "accuracy_before_review": Rate.of(self.clusters(Measure.RIGHT_BEFORE_REVIEW)[""]).accuracy,
            "set_aside_by_review": self.count(Measure.SET_ASIDE_BY_REVIEW),
            "awaiting_review": self.count(Measure.AWAITING_REVIEW),
            "unjudged": dict(self.unjudged()),
            "missing_by_api": dict(self.named(Measure.MISSING).most_common()),
            "levels": {str(level or "none"): self.at_level(level).to_json() for level in self.levels},
            "whole_dialogues": self.whole_dialogues().to_json() if 3 in self.levels else None,
            "repeats": {"accuracies": repeats, "deviation": stdev(repeats)} if len(repeats) > 1 else None,
            "replies": len(rouge),
            "rouge_l": fmean(rouge) if rouge else None,
            "rouge_l_by_level": {str(level or "none"): fmean(values) for level, values in self.replies.items()},
            "run": self.run.name,
            "model": self.run.model,
            "prompts": self.run.prompts,
            "protocol": self.protocol,
            "evaluator_version": EVALUATOR_VERSION,
            **(self.sequences.to_json() if self.sequences else {}),
        }

    @cached_property
    def _measured(self) -> Mapping[Measure, list[tuple[int | None, str, Cluster, int]]]:
        """By measure: the level, name, cluster and count of each fact."""
        measured = defaultdict(list)
        for level, counts in self.facts.items():
            for (measure, name, total, size), count in counts.items():
                measured[measure].append((level, name, (total, size), count))
        return measured


def score_run(
    db: Database,
    run: Run,
    protocol: Protocol = Protocol.EXECUTION,
    *,
    level: int | None = None,
    statuses: Collection[Status] = GOLD_STATUSES,
    progress: Progress = silent,
) -> Score:
    """Judges whatever needs it, and sums up."""
    facts = None
    while facts is None:
        refresh_verdicts(db, run, protocol, progress, statuses)
        with db.snapshot():
            facts = _stored_facts(db, run, protocol, statuses)
    touched = {at for at, counts in facts.items() if counts[Measure.TOUCHED, "", 0, 0]}
    touched.update(run.settings.get("levels", ()))  # A model that was run here was asked these.
    counted = {at: counts for at, counts in facts.items() if at in ({level} if level else touched)}
    replies = {at: list(_replies(counts)) for at, counts in facts.items() if level in (None, at)}
    return Score(run, protocol, counted, {at: values for at, values in replies.items() if values})


def _stored_facts(
    db: Database, run: Run, protocol: Protocol, statuses: Collection[Status]
) -> dict[int | None, Counter[Fact]] | None:
    """None if a dialogue has just changed: the two tallies add up only if both have seen the same dialogues."""
    own, gold = (find_tally(db, run.dataset, key, protocol) for key in (run.key, None))
    if own is None and not db.value("SELECT 1 FROM runs WHERE key = ?", run.key):
        return {}
    now = position(db, run.dataset)
    if not (own and gold and own.follows_dialogues(now, statuses) and gold.follows_dialogues(now, statuses)):
        return None
    return read_facts(db, [own] if run.settings.get("sampled") else [gold, own], statuses)


def _replies(facts: Counter[Fact]) -> Iterator[float]:
    return (value for (measure, _, value, _), count in facts.items() if measure is Measure.REPLY for _ in range(count))
