"""Two finished audits side by side: did the generator improve?"""

from dataclasses import dataclass
from typing import Literal

from apibank.audit.audits import Audit
from apibank.audit.claims import Difference, Share
from apibank.audit.decisions import is_finished
from apibank.audit.report import AuditReport, build_report
from apibank.audit.report_text import late_change
from apibank.audit.sealing import note_reading
from apibank.audit.variety import Variety, variety_of
from apibank.audit.votes import items_of
from apibank.core.errors import InputError
from apibank.core.phrases import listed, percent, percent_and_span, points
from apibank.core.records import ORIGIN
from apibank.core.statistics import Interval, difference_of
from apibank.store.database import Database
from apibank.store.dialogues import load_revision

Change = Literal["better", "worse", "unclear"]

_ORIGINS_READ = 20


@dataclass(frozen=True)
class Side:
    name: str
    dataset: str
    population: int
    rated: int
    usable: float
    interval: Interval
    ceiling: float | None
    variety: Variety


@dataclass(frozen=True)
class ReasonChange:
    reason: str
    label: str
    before: Share | None
    """None if that audit's rubric lacks it."""
    after: Share | None
    difference: Difference | None
    """Only where both shares are of the same kind of dialogues."""


@dataclass(frozen=True)
class Comparison:
    before: Side
    after: Side
    difference: float
    """The second audit's usable rate less the first's."""
    interval: Interval
    change: Change
    reasons: list[ReasonChange]
    caveats: list[str]

    def summary(self) -> str:
        before, after = self.before, self.after
        rates = f"{percent(after.usable)} usable in {after.name}, against {percent(before.usable)} in {before.name}"
        conclusion = "No clear difference" if self.change == "unclear" else self.change.capitalize()
        return f"{conclusion}: {rates}. The difference is {points(self.difference, self.interval)}, at 95% confidence."

    def headers(self) -> tuple[str, str, str, str]:
        return ("", self.before.name, self.after.name, "Difference (95% interval)")

    def table(self) -> list[tuple[str, str, str, str]]:
        """What is compared, each audit's figure, and their difference."""
        before, after = _figures(self.before), _figures(self.after)
        rows = [(what, before[what], after[what], "") for what in before]
        rows[0] = (*rows[0][:3], points(self.difference, self.interval))
        for each in self.reasons:
            change = points(each.difference.difference, each.difference.interval) if each.difference else ""
            rows.append((each.label, _share(each.before), _share(each.after), change))
        return rows


def compare_audits(db: Database, before: Audit, after: Audit, user: str) -> Comparison:
    """By Newcombe's interval for the difference of two independent rates, from each audit's own interval."""
    if before.key == after.key:
        raise InputError("Choose two different audits.")
    for audit in (before, after):
        if not is_finished(db, audit):
            raise InputError(f"The audit {audit.name!r} is not finished, and a comparison would give away its rate.")
    reports = [build_report(db, audit, with_machines=False, with_variety=False) for audit in (before, after)]
    first, second = (_side(db, audit, report) for audit, report in zip((before, after), reports, strict=True))
    for audit in (before, after):
        note_reading(db, audit, user)
    low, high = difference_of(second.usable, second.interval, first.usable, first.interval)
    change: Change = "better" if low > 0 else "worse" if high < 0 else "unclear"
    reasons = _reason_changes(before, after, *reports)
    caveats = _caveats(before, after)
    for audit, report in zip((before, after), reports, strict=True):
        caveats += [f"{audit.name}: {line}" for line in late_change(report)]
    if _holds_copies(db, after, before) or _holds_copies(db, before, after):
        caveats.append("One dataset was copied from the other, so a difference says nothing about a generator.")
    return Comparison(first, second, second.usable - first.usable, (low, high), change, reasons, caveats)


def _side(db: Database, audit: Audit, report: AuditReport) -> Side:
    assert report.rate is not None  # It is finished.
    assert report.interval is not None
    rate, (low, high) = report.rate, report.interval
    if report.counted == "unusable":
        rate, low, high = 1 - rate, 1 - high, 1 - low
    variety = variety_of(db, audit.key)[0]
    return Side(
        audit.name, audit.design.dataset, report.population, report.rated, rate, (low, high), report.ceiling, variety
    )


def _reason_changes(before: Audit, after: Audit, first: AuditReport, second: AuditReport) -> list[ReasonChange]:
    shares, other_shares = _reason_shares(before, first), _reason_shares(after, second)
    changes = []
    for key in shares | other_shares:
        (was, basis), (now, other_basis) = shares.get(key, (None, None)), other_shares.get(key, (None, None))
        label = (before if was else after).design.whole_rubric.label(key)
        changes.append(ReasonChange(key, label, was, now, _difference(was, now) if basis == other_basis else None))
    return changes


def _reason_shares(audit: Audit, report: AuditReport) -> dict[str, tuple[Share, object]]:
    """Each reason's share, and what it is a share of. An uneven sample's is like no other."""
    rejecting = {each.key for each in audit.design.program_reasons if each.fatal}
    ticked = audit.key if report.weighted else ("ticked", rejecting, audit.design.raters)
    return {
        each.reason: (Share.counting(each.items, report.population), "found")
        if each.by_program
        else (Share.counting(each.items, report.sample), ticked)
        for each in report.reasons
    }


def _difference(was: Share | None, now: Share | None) -> Difference | None:
    if not (was and now and was.interval and now.interval):
        return None
    return Difference.of(now.count / now.of, now.interval, was.count / was.of, was.interval)


def _caveats(before: Audit, after: Audit) -> list[str]:
    caveats = []
    if before.population.hash == after.population.hash:
        caveats.append("Both are of the very same dialogues, so a difference comes from the raters or the samples.")
    elif before.design.dataset == after.design.dataset:
        caveats.append("Both are of one dataset. The interval takes them to share no dialogues, and may be too wide.")
    for audit, other in ((before, after), (after, before)):
        rubric = audit.design.whole_rubric
        if only := sorted(map(rubric.label, rubric.fatal - other.design.whole_rubric.fatal)):
            caveats.append(f"They define usable differently. Fatal only in {audit.name}: {listed(only)}.")
    if before.design.assisted != after.design.assisted:
        caveats.append("In one the automatic check decided some reasons, and in the other people did.")
    return caveats


def _holds_copies(db: Database, audit: Audit, source: Audit) -> bool:
    origins = (load_revision(db, item.revision).meta.get(ORIGIN) for item in items_of(db, audit)[:_ORIGINS_READ])
    return any(isinstance(each, dict) and each.get("dataset") == source.design.dataset for each in origins)


def _figures(side: Side) -> dict[str, str]:
    variety = side.variety
    domain, count = next(iter(variety.domains.commonest.items()))
    return {
        "Usable": percent_and_span(side.usable, side.interval),
        "Dataset": f"{side.dataset} ({side.population:,})",
        "Items rated": f"{side.rated:,}",
        "Ceiling": percent(side.ceiling),
        "Commonest domain": f"{domain}, {percent(count / variety.dialogues)}",
        "Different APIs": f"{variety.apis.distinct:,} in {variety.dialogues:,} dialogues",
        "Near-duplicates": _share(Share.counting(variety.near_duplicates, variety.dialogues)),
    }


def _share(share: Share | None) -> str:
    return f"{percent(share.rate)} ({share.count:,} of {share.of:,})" if share and share.of else "–"
