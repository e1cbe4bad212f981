"""Findings and traces as notes under a transcript's turns, and the colour of each status."""

from collections.abc import Iterable, Sequence

from markupsafe import Markup

from apibank.core.phrases import clipped, listed, plural
from apibank.core.records import Finding, Severity, Status
from apibank.judge.checks.grounding import Trace
from apibank.judge.checks.sources import Origin
from apibank.render.elements import Note, Tone, badge, join, tag
from apibank.ui.kit import terms

STATUS_TONES: dict[Status, Tone] = {
    Status.DRAFT: "neutral",
    Status.SUBMITTED: "info",
    Status.CHANGES_REQUESTED: "warning",
    Status.APPROVED: "good",
    Status.REJECTED: "bad",
    Status.IMPORTED: "neutral",
    Status.CANDIDATE: "warning",
}

_LONGEST_QUOTE = 48
_PLACES = {
    Origin.USER: "the user",
    Origin.RESULT: "the result",
    Origin.CLOCK: "today's date",
    Origin.SCHEMA: "the API's defaults or choices",
}


def no_findings() -> Markup:
    return terms.term(badge("No findings", "good"), terms.FINDING)


def count_badges(errors: int, warnings: int, dismissed: int = 0) -> list[Markup]:
    counts: dict[Tone, tuple[int, str]] = {
        "bad": (errors, "error"),
        "warning": (warnings, "warning"),
        "neutral": (dismissed, "dismissed warning"),
    }
    return [badge(plural(*count), tone) for tone, count in counts.items() if count[0]]


def finding_note(finding: Finding, title: str = "") -> Note:
    tone: Tone = "bad" if finding.severity is Severity.ERROR else "warning"
    return Note(finding.message, tone, title or finding.severity.capitalize())


def finding_notes(findings: Iterable[Finding], traces: Sequence[Trace] = ()) -> dict[int | None, list[Note | Markup]]:
    """By turn, for `transcript`. Given `traces`, each API turn first shows where its arguments come from."""
    notes: dict[int | None, list[Note | Markup]] = {}
    for turn in dict.fromkeys(trace.turn for trace in traces):
        notes[turn] = [trace_html([trace for trace in traces if trace.turn == turn])]
    for finding in findings:
        notes.setdefault(finding.turn, []).append(finding_note(finding))
    return notes


def trace_html(traces: Iterable[Trace]) -> Markup:
    """Where a turn's arguments come from: one sentence for each source."""
    by_source: dict[Markup, list[Trace]] = {}
    for trace in traces:
        if trace.origin is not Origin.WORDING:
            by_source.setdefault(_source(trace), []).append(trace)
    sentences = [
        tag("span", Markup(listed([_argument(each) for each in alike])), " come " if alike[1:] else " comes ", source)
        for source, alike in by_source.items()
    ]
    return tag("div", *sentences, css="ab-trace") if sentences else Markup()


def _argument(trace: Trace) -> Markup:
    """With the words that give it, unless they are its value, which is just above."""
    is_quoted = trace.matched not in ("", str(trace.value))
    return tag("b", trace.argument) + (f" (“{clipped(trace.matched, _LONGEST_QUOTE)}”)" if is_quoted else "")


def _source(trace: Trace) -> Markup:
    if trace.origin is Origin.NOWHERE:
        words = "only from the assistant itself" if trace.in_assistant_turn else "from no earlier turn"
        return badge(words, "bad" if trace.role else "warning")
    if trace.source_turn is None:
        return join(["from ", "the system prompt" if trace.origin is Origin.USER else _PLACES[trace.origin], "."])
    if trace.origin is Origin.CLOCK:  # The turn holds words such as "tomorrow", and not the date.
        return join([f"from turn {trace.source_turn + 1} and {_PLACES[trace.origin]}."])
    return join([f"from {_PLACES[trace.origin]} in turn {trace.source_turn + 1}."])
