"""An audit's result. The fields of `Report` are the keys of `apibank audit report --json`."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

from apibank.audit import breakdowns
from apibank.audit.audits import Audit
from apibank.audit.breakdowns import Agreement, Definition, Machines, ReasonCount, counts, shares_by
from apibank.audit.claims import PAPER_SAMPLE, ClaimVerdict, Counted, Estimate, Share, estimate
from apibank.audit.decisions import Standing, Votes, standing, tallies
from apibank.audit.ledger import Kind, Remark, entries_of
from apibank.audit.sampling import NO_VALUE
from apibank.core.statistics import Interval, difference_interval
from apibank.store.database import Database
from apibank.store.people import Role, may, require


@dataclass(frozen=True)
class Difference:
    """This audit's rate less the paper's 94 of 100."""

    difference: float
    interval: Interval


@dataclass(frozen=True)
class Look:
    person: str
    decided: int
    rated_afterwards: int
    """Verdicts that this person gave or changed after seeing the running rate."""


@dataclass(frozen=True)
class Conduct:
    """All that a reader needs in order to judge how far the rating kept to the design."""

    findings_shown: bool
    rulings: int
    self_rulings: int
    """Those by a lead who was also one of the item's raters."""
    skips: int
    revised: int
    surplus: int
    against_rubric: int
    looks: list[Look]
    other_audits: list[str]
    """Of the same dataset. Reporting only the best of several would mislead."""


@dataclass(frozen=True)
class ItemResult:
    item: str
    state: str
    """available, unavailable, tied, skipped or waiting."""
    verdicts: list[Remark]


@dataclass(frozen=True)
class AuditReport:
    population: int
    sample: int
    rated: int
    """The decided items."""
    available: int
    counted: Counted
    rate: float | None
    interval: Interval | None
    population_interval: Interval | None
    weighted: bool
    effective_size: float | None
    claim: float
    margin: float
    below_claim: bool | None
    above_floor: bool | None
    verdict: ClaimVerdict
    standing: Standing
    versus_paper: Difference | None
    agreement: Agreement
    definitions: list[Definition]
    reasons: list[ReasonCount]
    by_level: dict[str, Share]
    by_stratum: dict[str, Share]
    by_rater: dict[str, Share]
    machines: Machines | None
    """None where it was not asked for: it runs the checks on every item."""
    conduct: Conduct
    items: list[ItemResult]


def is_sealed(db: Database, audit: Audit, user: str) -> bool:
    """Whether the report would show this person a running rate that they may not see, or have not asked to."""
    progress = standing(db, audit)
    if not may(db, user, Role.LEAD):
        return audit.piloting or not progress.complete
    asked = db.value("SELECT 1 FROM audit_looks WHERE audit = ? AND person = ?", audit.key, user)
    return not (audit.piloting or progress.complete or not (progress.ratings or progress.decided) or asked)


def unseal(db: Database, audit: Audit, *, user: str) -> None:
    """A lead's decision to see the running rate. The report will say who looked, and when."""
    require(db, user, Role.LEAD)
    with db.write():
        if is_sealed(db, audit, user):
            decided = standing(db, audit).decided
            db.insert("audit_looks", audit=audit.key, person=user, decided=decided, looked_at=db.now())


def build_report(db: Database, audit: Audit, *, with_machines: bool = True) -> AuditReport:
    """Of the sample. During a pilot, whose ratings never count, nothing is decided yet."""
    design, claim = audit.design, audit.design.claim
    with db.snapshot():
        tallied = [] if audit.piloting else tallies(db, audit)
        conduct = _conduct(db, audit, tallied)
    progress = Standing(design.size, 0, 0, 0, 0) if audit.piloting else Standing.of(tallied)
    decided = [tally for tally in tallied if tally.usable is not None]
    outcomes = [(tally.item.stratum, counts(audit, tally.usable)) for tally in decided]
    result = estimate(outcomes, audit.population.strata)
    final = result if progress.complete else None
    below, above = claim.answers(final.interval) if final else (None, None)
    return AuditReport(
        population=audit.population.size,
        sample=design.size,
        rated=len(decided),
        available=sum(bool(tally.usable) for tally in decided),
        counted=claim.counted,
        rate=result.rate if result else None,
        interval=result.interval if result else None,
        population_interval=result.population_interval if result else None,
        weighted=bool(result and result.weighted),
        effective_size=result.effective_size if result else None,
        claim=claim.rate,
        margin=claim.margin,
        below_claim=below,
        above_floor=above,
        verdict=claim.verdict(final.interval) if final else ClaimVerdict.INCOMPLETE,
        standing=progress,
        versus_paper=_versus_paper(result) if result and claim.counted == "usable" else None,
        agreement=breakdowns.agreement(tallied),
        definitions=breakdowns.definitions(audit, decided),
        reasons=breakdowns.reason_counts(audit, tallied),
        by_level=shares_by([(str(each.item.level or NO_VALUE), counts(audit, each.usable)) for each in decided]),
        by_stratum=shares_by(outcomes) if design.strata else {},
        by_rater=shares_by([(each.rater, counts(audit, each.usable)) for tally in tallied for each in tally.ratings]),
        machines=breakdowns.machines(db, audit, decided) if with_machines else None,
        conduct=conduct,
        items=list(map(_item_result, tallied)),
    )


def report_json(audit: Audit, report: AuditReport) -> dict[str, Any]:
    design = audit.design.model_dump(mode="json")
    named = {"name": audit.name, "dataset": audit.design.dataset, "population_hash": audit.population.hash}
    return named | asdict(report) | {"design": design}


def _versus_paper(result: Estimate) -> Difference:
    interval = difference_interval(result.rate * result.effective_size, result.effective_size, *PAPER_SAMPLE)
    return Difference(result.rate - PAPER_SAMPLE[0] / PAPER_SAMPLE[1], interval)


def _conduct(db: Database, audit: Audit, tallied: list[Votes]) -> Conduct:
    everything = [] if audit.piloting else entries_of(db, audit)
    given = [entry for entry in everything if entry.kind is Kind.RATING]
    versions = Counter((entry.item, entry.rater) for entry in given if entry.state != "undone")
    ruled = [(tally.ruling, tally.ratings) for tally in tallied if tally.ruling]
    counting = [ruling for ruling, _ in ruled] + [rating for tally in tallied for rating in tally.ratings]
    looks = db.rows("SELECT person, decided, looked_at FROM audit_looks WHERE audit = ? ORDER BY looked_at", audit.key)
    others = "SELECT name FROM audits WHERE dataset = ? AND key != ? ORDER BY key"
    return Conduct(
        findings_shown=audit.design.show_findings,
        rulings=len(ruled),
        self_rulings=sum(any(each.rater == ruling.rater for each in ratings) for ruling, ratings in ruled),
        skips=sum(bool(tally.of_kind(Kind.SKIP)) for tally in tallied),
        revised=sum(count > 1 for count in versions.values()),
        surplus=sum(len(tally.of_kind(Kind.SURPLUS)) for tally in tallied),
        against_rubric=sum(audit.design.rubric.objection(entry.judgement) is not None for entry in counting),
        looks=[
            Look(person, decided, sum(each.rater == person and each.created_at > at for each in counting))
            for person, decided, at in looks
        ],
        other_audits=db.column(others, audit.design.dataset, audit.key),
    )


def _item_result(tally: Votes) -> ItemResult:
    if tally.usable is None:
        state = "tied" if tally.tied else "skipped" if tally.skipped else "waiting"
    else:
        state = "available" if tally.usable else "unavailable"
    return ItemResult(tally.item.id, state, [entry.remark for entry in tally.entries])
