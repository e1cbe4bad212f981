"""A score as counts that add up over dialogues, so that one dialogue can be taken out and put back."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from statistics import fmean
from zlib import crc32

from apibank.env.workers import OVERRAN
from apibank.judge.decisions import NEEDLESS_AT
from apibank.store.derived.verdicts import TURNS, CaseRow, VerdictRow


class Measure(IntEnum):
    # Cases, by their API. Each case is one of these four.
    SCORED = auto()
    SET_ASIDE = auto()
    MISSING = auto()
    STALE = auto()
    # Other counts of cases.
    TOUCHED = auto()
    SET_ASIDE_BY_REVIEW = auto()
    AWAITING_REVIEW = auto()
    GOLD_REPLY = auto()
    UNJUDGED = auto()  # By cause.
    STOPPED = auto()  # By case, where a call ran past its time limit.
    SEQUENCE = auto()  # By their counts, as JSON.
    TRIALS = auto()  # Cases with several repeats: the total is how many are right, and the size how many there are.
    CHECKSUM = auto()  # Equal for equal sets of scored cases.
    # Dialogues, by (total, size): see statistics.Cluster.
    RIGHT = auto()
    RIGHT_BEFORE_REVIEW = auto()
    RIGHT_BY_API = auto()
    RIGHT_BY_DECISION = auto()
    NEEDLESS = auto()  # Calls or questions, over the cases where one would be.
    WHOLE = auto()
    FAILING = auto()  # By error type; only dialogues that have it.
    # Single answers.
    ERROR = auto()  # By type.
    REPEAT = auto()  # By its number; the total is 1 if it is right.
    REPLY = auto()  # The total is its ROUGE-L.
    ANSWER = auto()  # Calls and replies of every repeat, without the stale ones.


STANDINGS = (Measure.SCORED, Measure.SET_ASIDE, Measure.MISSING, Measure.STALE)

Fact = tuple[Measure, str, float, int]
"""A measure, a name, a total and a size. Those that a measure does not use are "" and 0."""


@dataclass
class Outcome:
    """How a run did on one case."""

    case: CaseRow
    cannot_run: bool
    unanswerable: bool
    awaits_review: bool
    answers: Sequence[VerdictRow]
    """Of two judged answers for one repeat, the later one counts."""

    def __post_init__(self) -> None:
        self.judged = {each.repeat: each for each in self.answers if each.outcome == "judged"}
        unjudged = [each.reason for each in self.answers if each.outcome == "unjudged"]
        self.obstacle = unjudged[-1] if unjudged and not self.judged else None
        self.set_aside = self.cannot_run or self.unanswerable or self.obstacle is not None
        self.scored = bool(self.judged) and not self.set_aside

    def share(self, error: str | None) -> float:
        """Of its repeats, those with this error. With None, that is its score."""
        return [each.error for each in self.judged.values()].count(error) / len(self.judged)

    def needless_share(self, move: str) -> float:
        return [each.needless for each in self.judged.values()].count(move) / len(self.judged)


def facts_of(cases: Sequence[Outcome], verdicts: Sequence[VerdictRow], *, whole: bool) -> Counter[Fact]:
    """Of one dialogue. With `whole`, it also counts as a whole dialogue if each of its cases is answered."""
    facts = Counter(_standings(cases))
    if answered := [case for case in cases if case.judged and not case.cannot_run]:
        scored = [case for case in answered if case.scored]
        facts.update([(Measure.RIGHT_BEFORE_REVIEW, "", *_cluster(answered)), *_clusters(scored), *_answers(scored)])
        facts[Measure.CHECKSUM, "", 0, 0] = sum(_checksum(each.case) for each in scored)
        wanted = [case.judged for case in cases if not case.set_aside]
        if whole and scored and (repeats := set.intersection(*map(set, wanted))):
            right = fmean([all(case[repeat].error is None for case in wanted) for repeat in repeats])
            facts[Measure.WHOLE, "", right, 1] = 1
    for each in verdicts:
        facts[Measure.ANSWER, "", 0, 0] += each.outcome != "stale"
        if each.rouge_l is not None:
            facts[Measure.REPLY, "", each.rouge_l, 0] += 1
    return facts


def _standings(cases: Sequence[Outcome]) -> Iterator[Fact]:
    for each in cases:
        if each.set_aside:
            yield Measure.SET_ASIDE, each.case.api, 0, 0
            if each.unanswerable and not each.cannot_run:
                yield Measure.SET_ASIDE_BY_REVIEW, "", 0, 0
            if each.obstacle:
                yield Measure.UNJUDGED, each.obstacle, 0, 0
        else:
            standing = Measure.SCORED if each.judged else Measure.STALE if each.answers else Measure.MISSING
            yield standing, each.case.api, 0, 0
            if each.awaits_review:
                yield Measure.AWAITING_REVIEW, "", 0, 0
        if any(OVERRAN in reason for reason in (each.case.cannot_run or "", *(one.reason for one in each.answers))):
            yield Measure.STOPPED, each.case.id, 0, 0
        if each.answers:
            yield Measure.TOUCHED, "", 0, 0
        if each.case.replied:
            yield Measure.GOLD_REPLY, "", 0, 0


def _clusters(scored: list[Outcome]) -> Iterator[Fact]:
    if scored:
        yield Measure.RIGHT, "", *_cluster(scored)
    groups = defaultdict(list)
    for each in scored:
        groups[Measure.RIGHT_BY_API, each.case.api].append(each)
        groups[Measure.RIGHT_BY_DECISION, each.case.decision].append(each)
    for (measure, name), cases in groups.items():
        yield measure, name, *_cluster(cases)
    for move, decisions in NEEDLESS_AT.items():
        if cases := [each for each in scored if each.case.decision in decisions]:
            yield Measure.NEEDLESS, move, sum([each.needless_share(move) for each in cases]), len(cases)
    for error in {answer.error for case in scored for answer in case.judged.values() if answer.error}:
        yield Measure.FAILING, error, *_cluster(scored, error)


def _answers(scored: list[Outcome]) -> Iterator[Fact]:
    for case in scored:
        counts: Counter[str] = Counter()
        for repeat, answer in case.judged.items():
            yield Measure.REPEAT, str(repeat), int(answer.error is None), 0
            if answer.error:
                yield Measure.ERROR, answer.error, 0, 0
            if answer.counts:
                counts.update(json.loads(answer.counts))
        if len(case.judged) > 1:
            yield Measure.TRIALS, "", sum(each.error is None for each in case.judged.values()), len(case.judged)
        if counts:
            yield Measure.SEQUENCE, json.dumps(counts, sort_keys=True), 0, 0


def _cluster(cases: list[Outcome], error: str | None = None) -> tuple[float, int]:
    return sum([case.share(error) for case in cases]), len(cases)


def _checksum(case: CaseRow) -> int:
    place = case.dialogue * TURNS + case.turn_index
    return crc32(place.to_bytes(8)) ** 2 >> 32  # Squared, since sums of a linear code collide.
