"""A score as counts that add up over dialogues, so that one dialogue can be taken out and put back."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from enum import StrEnum
from statistics import fmean
from zlib import crc32

from apibank.store.derived.outcomes import CaseOutcome, DialogueOutcome


class Measure(StrEnum):
    # Cases, by their API. Each case is one of these four.
    SCORED = "scored"
    SET_ASIDE = "set aside"
    MISSING = "missing"
    STALE = "stale"
    # Other counts of cases.
    TOUCHED = "touched"
    SET_ASIDE_BY_REVIEW = "by review"
    AWAITING_REVIEW = "awaiting"
    UNJUDGED = "unjudged"  # By cause.
    SEQUENCE = "sequence"  # By their counts, as JSON.
    CHECKSUM = "checksum"  # Equal for equal sets of scored cases.
    # Dialogues, by (total, size): see statistics.Cluster.
    RIGHT = "right"
    RIGHT_BEFORE_REVIEW = "before review"
    RIGHT_BY_API = "by api"
    WHOLE = "whole"
    FAILING = "failing"  # By error type; only dialogues that have it.
    # Single answers.
    ERROR = "error"  # By type.
    REPEAT = "repeat"  # By its number; the total is 1 if it is right.
    REPLY = "reply"  # The total is its ROUGE-L.
    ANSWER = "answer"
    GOLD_REPLY = "gold reply"


Fact = tuple[Measure, str, float, int]
"""A measure, a name, a total and a size. Those that a measure does not use are "" and 0."""

Facts = dict[tuple[str, int], Counter[Fact]]
"""By status and level, which is 0 for none."""


def facts_of(added: Iterable[DialogueOutcome], removed: Iterable[DialogueOutcome] = ()) -> Facts:
    facts: Facts = defaultdict(Counter)
    for sign, dialogues in ((1, added), (-1, removed)):
        for dialogue in dialogues:
            counts = facts[dialogue.status, dialogue.level or 0]
            for fact in _standing(dialogue):
                counts[fact] += sign
            counts[Measure.GOLD_REPLY, "", 0, 0] += sign * dialogue.gold_replies
            counts[Measure.ANSWER, "", 0, 0] += sign * dialogue.answers
            if answered := [case for case in dialogue.cases if case.errors and not case.cannot_run]:
                scored = [case for case in answered if case.scored]
                for fact in (*_clusters(dialogue, answered, scored), *_answers(scored)):
                    counts[fact] += sign
                counts[Measure.CHECKSUM, "", 0, 0] += sign * sum(_checksum(case.place) for case in scored)
    return facts


def _standing(dialogue: DialogueOutcome) -> Iterable[Fact]:
    for case in dialogue.cases:
        if case.set_aside:
            yield Measure.SET_ASIDE, case.api, 0, 0
            if case.unanswerable and not case.cannot_run:
                yield Measure.SET_ASIDE_BY_REVIEW, "", 0, 0
            if case.unjudged and not case.errors:
                yield Measure.UNJUDGED, case.unjudged, 0, 0
        else:
            yield Measure.SCORED if case.errors else Measure.STALE if case.stale else Measure.MISSING, case.api, 0, 0
            if case.awaits_review:
                yield Measure.AWAITING_REVIEW, "", 0, 0
        if case.errors or case.stale or case.unjudged:
            yield Measure.TOUCHED, "", 0, 0
    for value in dialogue.replies:
        yield Measure.REPLY, "", value, 0


def _clusters(dialogue: DialogueOutcome, answered: list[CaseOutcome], scored: list[CaseOutcome]) -> Iterable[Fact]:
    yield Measure.RIGHT_BEFORE_REVIEW, "", *_cluster(answered)
    if not scored:
        return
    yield Measure.RIGHT, "", *_cluster(scored)
    by_api = defaultdict(list)
    for case in scored:
        by_api[case.api].append(case)
    for api, cases in by_api.items():
        yield Measure.RIGHT_BY_API, api, *_cluster(cases)
    for error in {error for case in scored for error in case.errors.values() if error}:
        yield Measure.FAILING, error, *_cluster(scored, error)
    if dialogue.level == 3 and not dialogue.partial:
        wanted = [case.errors for case in dialogue.cases if not case.set_aside]
        if repeats := set.intersection(*map(set, wanted)):
            yield Measure.WHOLE, "", fmean([all(case[repeat] is None for case in wanted) for repeat in repeats]), 1


def _answers(scored: list[CaseOutcome]) -> Iterable[Fact]:
    for case in scored:
        for repeat, error in case.errors.items():
            yield Measure.REPEAT, str(repeat), int(error is None), 0
            if error:
                yield Measure.ERROR, error, 0, 0
        if case.counts:
            yield Measure.SEQUENCE, json.dumps(case.counts, sort_keys=True), 0, 0


def _cluster(cases: list[CaseOutcome], error: str | None = None) -> tuple[float, int]:
    return sum([case.share(error) for case in cases]), len(cases)


def _checksum(place: int) -> int:
    return crc32(place.to_bytes(8)) ** 2 >> 32  # Squared, since sums of a linear code collide.
