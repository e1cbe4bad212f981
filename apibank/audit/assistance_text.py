"""The program's and the model's part in an assisted audit, in plain words."""

from apibank.audit.assistance import Assistance, ModelPart
from apibank.audit.audits import Audit
from apibank.audit.ceiling_text import ceiling_in_words, findings_in_words
from apibank.audit.dialogue_lists import Count, Phrase
from apibank.audit.report import AuditReport
from apibank.core.phrases import listed, percent, percent_and_span, plural

_DISPUTES_IN_WORDS = 10


def assistance_in_words(audit: Audit, report: AuditReport) -> list[Phrase]:
    """Nothing for a plain audit."""
    if (assistance := report.assistance) is None:
        return []
    screened = report.sources.evidence.screened
    return [
        ceiling_in_words(audit.design.claim, screened),
        *findings_in_words(audit.design.program_reasons, screened),
        *(spot_check_in_words(assistance) if assistance.rejected else ()),
        *([line] for line in (_model(audit, assistance.model, assistance.passed) if assistance.model else ())),
    ]


def spot_check_in_words(assistance: Assistance) -> list[Phrase]:
    disputed, checks = assistance.disputed, assistance.spot_checks
    if disputed.interval is None:
        return [["Nobody has spot-checked the automatic check's rejects."]]
    population = assistance.passed + assistance.rejected
    # Those that were checked are known. The interval's upper end is for the others.
    wrong = disputed.count + (assistance.rejected - disputed.of) * disputed.interval[1]
    lines: list[Phrase] = [
        [
            f"{listed(sorted({check.person for check in checks}))} spot-checked ",
            Count(f"{disputed.of:,}", "checked"),
            f" of the {plural(assistance.rejected, 'reject')}, agreeing with ",
            Count(f"{disputed.of - disputed.count:,}", "upheld"),
            " and disagreeing with ",
            Count(f"{disputed.count:,}", "disputed"),
            f". With that many checked, up to {percent((assistance.passed + wrong) / population)} of all dialogues "
            "could still deserve to pass. "
            "The estimate counts every reject as unusable all the same.",
        ]
    ]
    disputes = [check for check in checks if not check.agrees][:_DISPUTES_IN_WORDS]
    return lines + [[f"{each.person} disagrees on {each.item}{': ' * bool(each.note)}{each.note}"] for each in disputes]


def _model(audit: Audit, part: ModelPart, passed: int) -> list[str]:
    unread = f" {part.unreadable:,} of its answers could not be read, and go with “unusable”." * bool(part.unreadable)
    lines = [
        f"The model “{part.model}” has labelled {part.labelled:,} of the {passed:,} that the automatic check "
        f"passed.{unread} Its labels are not ratings, and no rater is shown them."
    ]
    lines += [
        f"It called {each.dialogues:,} {label}. People rated {each.usable.of:,} of those, "
        f"and found {each.usable.count:,} usable."
        for label, each in part.by_label.items()
    ]
    if part.used and part.interval_without:
        verdict = audit.design.claim.verdict(part.interval_without).label.lower()
        without = f"{percent_and_span(part.rate_without, part.interval_without)}, and the verdict {verdict}"
        return [*lines, f"Each label is weighted by how many have it. Without the model the rate would be {without}."]
    if part.by_label:
        return [*lines, "Too few rated items have one of the labels, so the estimate does not use them."]
    return [
        *lines,
        "The estimate uses its labels only once all are there and every item is decided, and may then move.",
    ]
