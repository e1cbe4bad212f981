"""An audit's result, and what lies behind its rate. `AuditReport` holds the keys of `apibank audit report --json`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

from apibank.audit.assistance import Assistance, assistance_of
from apibank.audit.audits import Audit
from apibank.audit.claims import (
    PAPER_INTERVAL,
    PAPER_RATE,
    ClaimVerdict,
    Counted,
    Difference,
    Share,
)
from apibank.audit.conduct import Conduct, conduct_of
from apibank.audit.decisions import AuditProgress, ItemVotes
from apibank.audit.definitions import (
    DecidingReason,
    Definition,
    ReasonCount,
    deciding_reason,
    definitions,
    reason_counts,
)
from apibank.audit.dialogue_lists import DialogueList, Sources, counted_lists
from apibank.audit.estimates import Evidence
from apibank.audit.labelling import labels_of
from apibank.audit.machines import MachineFlags, machine_flags
from apibank.audit.repairs import SYNTAX, repairable
from apibank.audit.spot_checks import spot_checks_of
from apibank.audit.variety import Variety, variety_of
from apibank.audit.votes import PublishedVote
from apibank.core.statistics import (
    Interval,
    gwet_ac1,
    krippendorff_alpha,
    percent_agreement,
)
from apibank.store.database import Database
from apibank.store.dialogues import load_revision
from apibank.store.populations import NO_VALUE


@dataclass(frozen=True)
class Agreement:
    percent: float | None
    """A fraction, like every rate."""
    alpha: float | None
    ac1: float | None
    items: int
    """Those with two ratings or more."""


def agreement(tallied: Sequence[ItemVotes]) -> Agreement:
    """Of the raters' own verdicts: rulings play no part."""
    units = [[rating.usable for rating in tally.ratings] for tally in tallied]
    paired = sum(len(unit) > 1 for unit in units)
    return Agreement(percent_agreement(units), krippendorff_alpha(units), gwet_ac1(units, (True, False)), paired)


def _shares_by(groups: Sequence[tuple[str, bool]]) -> dict[str, Share]:
    outcomes = defaultdict(list)
    for group, outcome in groups:
        outcomes[group].append(outcome)
    return {group: Share.among(outcomes[group]) for group in sorted(outcomes, key=str.casefold)}


@dataclass(frozen=True)
class ItemResult:
    item: str
    state: str
    """available, unavailable, tied, skipped or waiting."""
    verdicts: list[PublishedVote]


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
    standing: AuditProgress
    ceiling: float | None
    """The share that the program passed. None in a plain audit, like `assistance`."""
    assistance: Assistance | None
    deciding: DecidingReason | None
    versus_paper: Difference | None
    """This audit's rate less the paper's 94 of 100."""
    agreement: Agreement
    definitions: list[Definition]
    reasons: list[ReasonCount]
    by_level: dict[str, Share]
    by_stratum: dict[str, Share]
    by_rater: dict[str, Share]
    machines: MachineFlags | None
    """None where it was not asked for: it runs the checks on every item."""
    variety: Variety | None
    """Likewise: it reads the population."""
    conduct: Conduct
    items: list[ItemResult]
    sources: Sources = field(compare=False, repr=False)
    """The dialogues behind the counts. It is no part of the JSON."""

    @property
    def by_label(self) -> bool:
        """Whether the estimate rests on a model's labels."""
        return bool(self.assistance and self.assistance.model and self.assistance.model.used)


def build_report(db: Database, audit: Audit, *, with_machines: bool = True, with_variety: bool = True) -> AuditReport:
    """Of the sample. During a pilot, whose ratings never count, nothing is decided yet."""
    design, claim = audit.design, audit.design.claim
    with db.snapshot():
        evidence, labels, spot_checks = Evidence.of(db, audit), labels_of(db, audit), spot_checks_of(db, audit)
        conduct, departing = conduct_of(db, audit, evidence.tallied)
    tallied, decided, adds = evidence.tallied, evidence.decided, evidence.adds_to_rate
    progress = AuditProgress(design.size, 0, 0, 0, 0) if audit.piloting else AuditProgress.of(tallied)
    if progress.complete:  # A running rate that used the labels would tell a rater how the model labelled an item.
        evidence = replace(evidence, labels=labels.strata)
    machines, flagged = machine_flags(db, evidence) if with_machines else (None, {})
    variety, grouped = variety_of(db, audit.key) if with_variety else (None, {})
    lists = counted_lists(evidence, spot_checks) | departing | flagged | grouped
    deciding = deciding_reason(evidence, final=progress.complete)
    if deciding and deciding.reason == SYNTAX:
        slips = repairable(db, design.dataset, tuple(lists[deciding.list_key].revisions))
        deciding = replace(deciding, repairable=len(slips))
        if slips:
            lists["repairable"] = DialogueList("Repairable syntax", slips)
    result = evidence.estimate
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
        ceiling=audit.population.ceiling,
        assistance=assistance_of(evidence, labels, spot_checks),
        deciding=deciding,
        versus_paper=Difference.of(result.rate, result.interval, PAPER_RATE, PAPER_INTERVAL)
        if result and claim.counted == "usable"
        else None,
        agreement=agreement(tallied),
        definitions=definitions(evidence),
        reasons=reason_counts(evidence),
        by_level=_shares_by([(str(each.item.level or NO_VALUE), adds(each.usable)) for each in decided]),
        by_stratum=_shares_by([(each.item.stratum, adds(each.usable)) for each in decided]) if design.strata else {},
        by_rater=_shares_by([(each.rater, adds(each.usable)) for tally in tallied for each in tally.ratings]),
        machines=machines,
        variety=variety,
        conduct=conduct,
        items=list(map(_item_result, tallied)),
        sources=Sources(lists, evidence, spot_checks, partial(load_revision, db)),
    )


def report_json(audit: Audit, report: AuditReport) -> dict[str, Any]:
    design = audit.design.model_dump(mode="json")
    named = {"name": audit.name, "dataset": audit.design.dataset, "population_hash": audit.population.hash}
    figures = asdict(replace(report, sources=None))  # type: ignore[arg-type]
    del figures["sources"]
    return named | figures | {"design": design}


def _item_result(tally: ItemVotes) -> ItemResult:
    if tally.usable is None:
        state = "tied" if tally.tied else "skipped" if tally.skipped else "waiting"
    else:
        state = "available" if tally.usable else "unavailable"
    return ItemResult(tally.item.id, state, [vote.published for vote in tally.current])
