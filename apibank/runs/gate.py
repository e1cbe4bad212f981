"""A gate for CI: a run must reach a rate, or be no worse than a baseline. A missing answer is a wrong one."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from apibank.core.errors import InputError
from apibank.core.names import one_line
from apibank.core.phrases import clipped, plural
from apibank.core.records import Status, level_name
from apibank.formats.files import read_paths
from apibank.judge.verdicts import Protocol
from apibank.runs.comparison import SIGNIFICANCE, PairedTest, agents_caveat, changes_caveat, paired_test
from apibank.runs.importing import match_predictions, store_run
from apibank.runs.score_text import paired_test_lines
from apibank.store.database import Database
from apibank.store.datasets import get_dataset
from apibank.store.derived.results import CaseResult, case_results
from apibank.store.derived.scores import Score, score_run
from apibank.store.people import Role, require
from apibank.store.releases.runs import find_run_on
from apibank.store.runs import Run, has_predictions, is_sampled, list_runs, sample_of

_RATE = re.compile(r"(\d{1,3}(?:\.\d{0,20})?|\.\d{1,20}) ?(%?)", re.ASCII)
_REASON = 200
_FEWEST_WORSE = 6
"""With five dialogues, the two-sided test cannot give less than p = 2 / 2**5."""


def read_rate(text: str) -> Fraction:
    """Exact, so that 9 of 10 reaches 0.9."""
    found = _RATE.fullmatch(text.strip())
    if not found or (rate := Fraction(found[1]) / (100 if found[2] else 1)) > 1:
        raise InputError(
            f"--fail-under takes a rate from 0 to 1, such as 0.9, or 90% with its sign. Not {text[:40]!r}."
        )
    return rate


def find_baseline(db: Database, dataset: str, given: str, *, user: str) -> Run:
    """The run of this name, or else the file of predictions at this path, which is stored as a run."""
    require(db, user, Role.LEAD)
    get_dataset(db, dataset)
    if run := find_run_on(db, dataset, given, user=user):
        if not has_predictions(db, run):
            raise InputError(f"The baseline {run.name!r} has no answers on {dataset}.")
        return run
    if not given.strip() or not Path(given).expanduser().exists():
        known = ", ".join(run.name for run in list_runs(db, dataset)) or "none"
        raise InputError(f"The baseline {given!r} is neither a file nor a run. The runs of {dataset}: {known}.")
    files = read_paths([Path(given).expanduser()])
    return store_run(db, match_predictions(db, dataset, files), files[0].stem, user=user)


def check_comparable(run: Run, baseline: Run) -> None:
    if caveat := agents_caveat(run, baseline):
        raise InputError(caveat)


@dataclass(frozen=True)
class Threshold:
    least: Fraction
    right: Fraction
    cases: int
    unanswered: Fraction
    untouched: list[int | None]
    """Levels that the run has no answer at, and that its accuracy therefore leaves out."""

    @property
    def passed(self) -> bool:
        return bool(self.cases) and self.right >= self.least * self.cases

    def lines(self) -> Iterator[str]:
        if not self.cases:
            yield "There is no case to count."
            return
        accuracy, least = _told_apart(self.right / self.cases, self.least)
        verb = "reaches" if self.passed else "is below"
        missing = f" Counted as wrong, with no answer that could be judged: {_count(self.unanswered):,}."
        yield f"{accuracy} ({_count(self.right):,} of {self.cases:,}) {verb} {least}.{missing * bool(self.unanswered)}"
        if self.untouched:
            levels = "; ".join(map(level_name, self.untouched))
            yield f"That includes all of: {levels}. To gate one level, give --level."

    def to_json(self) -> dict[str, Any]:
        return {
            "passed": self.passed,
            "rate": float(self.least),
            "accuracy": float(self.right / self.cases) if self.cases else None,
            "correct": _count(self.right),
            "cases": self.cases,
            "unanswered": _count(self.unanswered),
        }


class Regression(NamedTuple):
    case: str
    reason: str


@dataclass(frozen=True)
class Contest:
    """The run is the test's first, and the baseline its second."""

    run: str
    baseline: str
    test: PairedTest
    newly_failing: list[Regression]
    newly_passing: list[str]
    dialogues: int
    worse: int
    """Of those dialogues."""
    uncovered: int
    """Cases that the baseline has no answer to."""
    caveat: str | None

    @property
    def passed(self) -> bool:
        return not (self.test.difference < 0 and self.test.p_value < SIGNIFICANCE)

    def lines(self) -> Iterator[str]:
        finds = "does not find" if self.passed else "finds"
        yield f"The paired test {finds} {self.run} worse than the baseline {self.baseline}."
        yield from paired_test_lines(self.test, self.run, self.baseline)
        if self.passed and (self.newly_failing or self.dialogues < _FEWEST_WORSE):
            yield (
                f"The test is that of `apibank compare`, and counts whole dialogues: {self.worse:,} of "
                f"{self.dialogues:,} got worse. It takes at least {_FEWEST_WORSE} to fail, or 4 with repeats, and more "
                "if others got better. To fail on fewer, use --fail-under."
            )
        if self.uncovered:
            yield f"Not compared, since the baseline has no answer: {plural(self.uncovered, 'case')}."
        if self.caveat:
            yield self.caveat
        yield f"Newly failing: {len(self.newly_failing):,}."
        yield from (f"  {case}: {clipped(one_line(reason), _REASON)}" for case, reason in self.newly_failing)

    def to_json(self) -> dict[str, Any]:
        return {
            "passed": self.passed,
            "run": self.baseline,
            "accuracy": self.test.second.accuracy,
            "cases": self.test.second.scored,
            "difference": self.test.difference,
            "interval": self.test.interval,
            "p_value": self.test.p_value,
            "newly_failing": [each._asdict() for each in self.newly_failing],
            "newly_passing": self.newly_passing,
            "dialogues": self.dialogues,
            "dialogues_worse": self.worse,
            "uncovered": self.uncovered,
        }


@dataclass(frozen=True)
class Gate:
    threshold: Threshold | None
    contest: Contest | None

    @property
    def passed(self) -> bool:
        return all(each.passed for each in (self.threshold, self.contest) if each)

    def lines(self) -> list[str]:
        said = [line for each in (self.threshold, self.contest) if each for line in each.lines()]
        return [*said, "The gate is passed." if self.passed else "The gate is failed."]

    def to_json(self) -> dict[str, Any]:
        parts = {"fail_under": self.threshold, "baseline": self.contest}
        return {"passed": self.passed} | {name: each and each.to_json() for name, each in parts.items()}


def check_gate(
    db: Database,
    run: Run,
    protocol: Protocol,
    *,
    fail_under: Fraction | None,
    baseline: Run | None,
    level: int | None,
    statuses: Collection[Status],
) -> Gate | None:
    """On every case, unless `level` or the run's own sample narrows them. None if nothing is asked of the run."""
    if fail_under is None and baseline is None:
        return None
    score = score_run(db, run, protocol, level=level, statuses=statuses, every_level=True)
    right, judged = score.answers_judged()
    repeats, threshold = run.settings.get("repeats") or max(1, len(score.accuracy_by_repeat())), None
    if fail_under is not None:
        cases, touched = score.answerable, score_run(db, run, protocol, level=level, statuses=statuses).levels
        untouched = [each for each in score.levels if each not in touched]
        threshold = Threshold(fail_under, Fraction(right, repeats), cases, cases - Fraction(judged, repeats), untouched)
    return Gate(threshold, _contest(db, score, baseline, level, statuses, repeats) if baseline else None)


def _contest(
    db: Database, score: Score, baseline: Run, level: int | None, statuses: Collection[Status], repeats: int
) -> Contest:
    """On the cases that the baseline has answered. Counting its gaps as wrong too would hide as many regressions."""
    run, protocol = score.run, score.protocol
    check_comparable(run, baseline)
    ours, theirs = (case_results(db, each, protocol, statuses) for each in (run, baseline))
    sample = sample_of(run)
    asked = [
        case
        for case, result in ours.items()
        if not result.set_aside and level in (None, result.level) and is_sampled(run, sample, case)
    ]
    pairs = {case: (ours[case].right / repeats, was) for case in asked if (was := theirs[case].share) is not None}
    if not pairs:
        raise InputError(f"The baseline {baseline.name!r} has answered none of these cases.")
    dialogues = defaultdict(list)
    for case, pair in pairs.items():
        dialogues[ours[case].dialogue].append(pair)
    shared = [(*figures, count) for figures, count in Counter(map(_figures, dialogues.values())).items()]
    test = paired_test(score, score_run(db, baseline, protocol, level=level, statuses=statuses), shared)
    return Contest(
        run.name,
        baseline.name,
        test,
        newly_failing=[Regression(case, _why_wrong(ours[case])) for case, (now, was) in pairs.items() if now < was],
        newly_passing=[case for case, (now, was) in pairs.items() if now > was],
        dialogues=len(dialogues),
        worse=sum(count for _, _, _, lead, _, _, count in shared if lead < 0),
        uncovered=len(asked) - len(pairs),
        caveat=changes_caveat(db, [baseline]),
    )


def _figures(pairs: list[tuple[float, float]]) -> tuple[int, float, float, float, int, int]:
    """Of one dialogue, as `shared_dialogues` gives them."""
    now, was = (sum(each) for each in zip(*pairs, strict=True))
    wins, losses = sum(one > other for one, other in pairs), sum(one < other for one, other in pairs)
    return len(pairs), now, was, round(now - was, 9), wins, losses


def _why_wrong(result: CaseResult) -> str:
    return next(filter(None, result.failures.values()), "There is no answer that could be judged.")


def _count(cases: Fraction) -> float:
    """Fractional only with repeats."""
    return int(cases) if cases.denominator == 1 else round(float(cases), 3)


def _told_apart(one: Fraction, other: Fraction) -> tuple[str, str]:
    """As percentages, with as many decimals as it takes: "90.0% is below 90.0%" would puzzle."""
    written = ((f"{float(one):.{places}%}", f"{float(other):.{places}%}") for places in range(1, 12))
    return next((pair for pair in written if pair[0] != pair[1]), (f"{float(one):.1%}",) * 2)
