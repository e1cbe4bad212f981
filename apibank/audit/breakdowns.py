"""What lies behind an audit's rate: other definitions, reasons, raters, and machines set against people."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from apibank.audit.audits import Audit
from apibank.audit.claims import Estimate, Share, estimate
from apibank.audit.decisions import Votes, majority_of
from apibank.audit.rubric import OTHER, Rubric
from apibank.core.records import Severity
from apibank.core.statistics import Interval, gwet_ac1, krippendorff_alpha, percent_agreement
from apibank.judge.checks import run_checks
from apibank.store.database import Database
from apibank.store.derived.findings import subject_in
from apibank.store.dialogues import load_revision


@dataclass(frozen=True)
class Agreement:
    percent: float | None
    """A fraction, like every rate."""
    alpha: float | None
    ac1: float | None
    items: int
    """Those with two ratings or more."""


@dataclass(frozen=True)
class Definition:
    name: str
    relation: str
    """looser, fixed or stricter."""
    fatal: list[str]
    rate: float
    interval: Interval
    split: int
    """Items whose raters would have tied with no lead to decide. They keep the audit's decision."""


@dataclass(frozen=True)
class ReasonCount:
    reason: str
    fatal: bool | None
    """None for `other`, which is fatal as the rater sees fit."""
    ratings: int
    items: int
    rate_if_switched: float | None
    """Had this reason alone been fatal where it is not, or the reverse."""


@dataclass(frozen=True)
class Comparison:
    """A machine's flags against people's decisions."""

    caught: Share
    """Flagged, of the items that people found unusable."""
    false_alarms: Share
    """Flagged, of the items that people found usable."""
    deserved: Share
    """Unusable, of the flagged items."""

    @classmethod
    def of(cls, pairs: Sequence[tuple[bool, bool]]) -> "Comparison":
        """From each item's (flagged, usable)."""
        return cls(
            caught=Share.among(flagged for flagged, usable in pairs if not usable),
            false_alarms=Share.among(flagged for flagged, usable in pairs if usable),
            deserved=Share.among(not usable for flagged, usable in pairs if flagged),
        )


@dataclass(frozen=True)
class Machines:
    checks: Comparison
    """An item is flagged if any check finds an error in it."""
    by_check: dict[str, Comparison]
    """Here a warning flags it too."""
    tester: Comparison | None
    """None where the dialogues record no tester's verdict."""


def agreement(tallied: Sequence[Votes]) -> Agreement:
    """Of the raters' own verdicts: rulings play no part."""
    units = [[rating.usable for rating in tally.ratings] for tally in tallied]
    paired = sum(len(unit) > 1 for unit in units)
    return Agreement(percent_agreement(units), krippendorff_alpha(units), gwet_ac1(units, (True, False)), paired)


def counts(audit: Audit, usable: bool | None) -> bool:
    """Whether an item with this verdict adds to the audited rate."""
    return usable == (audit.design.claim.counted == "usable")


def estimate_if(audit: Audit, decided: Sequence[Votes], fatal: frozenset[str]) -> tuple[Estimate | None, int]:
    """The estimate had these reasons been the fatal ones, and how many items that would have left tied."""
    verdicts = [_usable_if(audit.design.rubric, tally, fatal) for tally in decided]
    outcomes = [
        (tally.item.stratum, counts(audit, tally.usable if usable is None else usable))
        for tally, usable in zip(decided, verdicts, strict=True)
    ]
    return estimate(outcomes, audit.population.strata), verdicts.count(None)


def definitions(audit: Audit, decided: Sequence[Votes]) -> list[Definition]:
    """From the loosest to the strictest: each makes one more reason fatal, the audit's own first."""
    rubric = audit.design.rubric
    ladder = sorted(rubric.reasons, key=lambda reason: not reason.fatal)
    found: list[Definition] = []
    for rung in range(min(1, len(rubric.fatal)), len(ladder) + 1):
        fatal = [reason.key for reason in ladder[:rung]]
        result, split = estimate_if(audit, decided, frozenset(fatal))
        relation = "looser" if rung < len(rubric.fatal) else "stricter" if rung > len(rubric.fatal) else "fixed"
        name = f"{'and' if found else 'Only'} {ladder[rung - 1].label}" if rung else "No listed reason"
        if result:
            found.append(Definition(name, relation, fatal, result.rate, result.interval, split))
    return found


def reason_counts(audit: Audit, tallied: Sequence[Votes]) -> list[ReasonCount]:
    rubric, found = audit.design.rubric, []
    decided = [tally for tally in tallied if tally.usable is not None]
    for key in rubric.keys:
        ticks = [sum(key in rating.reasons for rating in tally.ratings) for tally in tallied]
        switched = None if key == OTHER else estimate_if(audit, decided, rubric.fatal ^ {key})[0]
        fatal = None if key == OTHER else key in rubric.fatal
        found.append(ReasonCount(key, fatal, sum(ticks), sum(map(bool, ticks)), switched.rate if switched else None))
    return found


def shares_by(groups: Sequence[tuple[str, bool]]) -> dict[str, Share]:
    outcomes = defaultdict(list)
    for group, outcome in groups:
        outcomes[group].append(outcome)
    return {group: Share.among(outcomes[group]) for group in sorted(outcomes, key=str.casefold)}


def machines(db: Database, audit: Audit, decided: Sequence[Votes]) -> Machines:
    usable = [bool(tally.usable) for tally in decided]
    findings, tested = [], []
    for tally in decided:
        dialogue = load_revision(db, tally.item.revision)
        findings.append(run_checks(subject_in(db, audit.design.dataset, dialogue)))
        tester = dialogue.meta.get("tester")
        if isinstance(tester, dict) and isinstance(tester.get("accepted"), bool):
            tested.append((not tester["accepted"], bool(tally.usable)))

    def compared(flags: Sequence[bool]) -> Comparison:
        return Comparison.of(list(zip(flags, usable, strict=True)))

    names = sorted({finding.check for found in findings for finding in found})
    return Machines(
        checks=compared([any(each.severity is Severity.ERROR for each in found) for found in findings]),
        by_check={name: compared([any(each.check == name for each in found) for found in findings]) for name in names},
        tester=Comparison.of(tested) if tested else None,
    )


def _usable_if(rubric: Rubric, tally: Votes, fatal: frozenset[str]) -> bool | None:
    majority = majority_of(rubric.usable_if(each.judgement, fatal) for each in tally.ratings) if tally.full else None
    if majority is None and tally.ruling:
        return rubric.usable_if(tally.ruling.judgement, fatal)
    return majority
