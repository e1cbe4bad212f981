"""The three sentences that open a report: the verdict, what decides it, and what it would be without that reason."""

from apibank.audit.audits import Audit
from apibank.audit.claims import ClaimVerdict
from apibank.audit.definitions import DecidingReason
from apibank.audit.dialogue_lists import Count, Phrase
from apibank.audit.report import AuditReport
from apibank.core.phrases import percent, percent_and_span, plural, stated


def opening(audit: Audit, report: AuditReport) -> list[Phrase]:
    """Until there is a rate, only the first."""
    if report.rate is None:
        return [[conclusion(audit, report)]]
    deciding = report.deciding
    return [
        [conclusion(audit, report)],
        _what_decides(audit, report, deciding) if deciding else _no_fault(report),
        _without(report, deciding) if deciding else ["Allowing more faults would not change the rate."],
    ]


def conclusion(audit: Audit, report: AuditReport) -> str:
    claim, floor = stated(report.claim), stated(audit.design.claim.floor)
    rate = f"The {report.counted} rate of dialogues like those in {audit.design.dataset}"
    rate += f", estimated at {percent(report.rate)},"
    progress = "The pilot is still running." if audit.piloting else report.standing.summary()
    return {
        ClaimVerdict.SUPPORTED: f"{rate} is above {floor}, and the data do not put it below the claimed {claim}.",
        ClaimVerdict.SLIGHTLY_LOWER: f"{rate} is below the claimed {claim}, but above {floor}: within the margin.",
        ClaimVerdict.REFUTED: f"{rate} is below the claimed {claim}.",
        ClaimVerdict.INCONCLUSIVE: f"{rate} may reach the claimed {claim}, or fall under {floor}: "
        "only a new and larger audit could tell.",
        ClaimVerdict.INCOMPLETE: f"{progress} There is no verdict until every item is decided.",
    }[report.verdict]


def _no_fault(report: AuditReport) -> Phrase:
    lead = {
        ClaimVerdict.INCOMPLETE: "So far",
        ClaimVerdict.INCONCLUSIVE: "What decides it is the size of the sample:",
    }.get(report.verdict, "What decides it is that")
    return [f"{lead} people rated ", Count(plural(report.rated, "item"), "rated"), ", and found none unusable."]


def _what_decides(audit: Audit, report: AuditReport, deciding: DecidingReason) -> Phrase:
    label = f"“{audit.design.whole_rubric.label(deciding.reason)}”"
    weighs = f"the reason that weighs most is {label}"
    if report.verdict is ClaimVerdict.INCOMPLETE:
        lead = f"So far {weighs}"
    elif report.verdict is ClaimVerdict.INCONCLUSIVE:
        lead = f"What decides it is the width of the interval, and {weighs}"
    elif (report.verdict is ClaimVerdict.SUPPORTED) == (report.counted == "usable"):
        lead = f"What decides it is how few are unusable, and {weighs}"
    elif deciding.verdict_without is report.verdict:
        lead = f"What decides it is how many are unusable, and {weighs}"
    else:
        lead = f"What decides it is {label}"
    return [lead, *_how_often(report, deciding), *_repairable(deciding), "."]


def _how_often(report: AuditReport, deciding: DecidingReason) -> Phrase:
    count, unusable = Count(f"{deciding.dialogues:,}", deciding.list_key), report.rated - report.available
    if deciding.by_program:
        return [", which the automatic check found in ", count, f" of {plural(report.population, 'dialogue')}"]
    share: Phrase = ["the "] if deciding.dialogues == unusable else [count, " of the "]
    return [", given for ", *share, Count(plural(unusable, "item"), "unusable"), " that people found unusable"]


def _repairable(deciding: DecidingReason) -> Phrase:
    count = Count(f"{deciding.repairable:,}", "repairable")
    return ["; in ", count, " it is only a slip, such as missing quotes, that cleaning repairs"] * bool(
        deciding.repairable
    )


def _without(report: AuditReport, deciding: DecidingReason) -> Phrase:
    if deciding.rate_without is None:
        return ["What the rate would be without that reason is not known, since people rated none of these dialogues."]
    said = f"Without that reason the rate would be {percent_and_span(deciding.rate_without, deciding.interval_without)}"
    if verdict := deciding.verdict_without:
        said += f", and the verdict {'still ' * (verdict is report.verdict)}{verdict.label.lower()}"
    supposing = ", supposing that the rejects, which nobody rated, are otherwise like the sample"
    return [f"{said}{supposing * bool(deciding.assumed)}."]
