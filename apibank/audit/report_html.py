"""A report as HTML. The page shows these very parts, and the exported file joins them."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from markupsafe import Markup

from apibank.audit import report_text
from apibank.audit.assistance_text import assistance_in_words
from apibank.audit.audits import Audit
from apibank.audit.ceiling_text import ceiling_in_words
from apibank.audit.claims import PAPER_INTERVAL, PAPER_RATE, ClaimVerdict, Share
from apibank.audit.dialogue_lists import Phrase
from apibank.audit.lists_html import Links, anchor_of, remark_html, targets_html
from apibank.audit.machines import ANY_ERROR, FLAGGED, TESTER, FlagRates, MachineFlags
from apibank.audit.opening_text import opening
from apibank.audit.report import Agreement, AuditReport
from apibank.audit.report_drawing import forest_svg, strip_html
from apibank.audit.report_text import coefficient
from apibank.audit.rubric import Rubric
from apibank.core.phrases import percent, span, stated
from apibank.render.check_titles import check_title
from apibank.render.elements import Note, Tone, badge, document, join, table_html, tag

MACHINES = "Do the automatic checks and the generator's quality filter agree with people?"
STYLE = Path(__file__).with_name("report.css").read_text(encoding="utf-8")

_TONES: dict[ClaimVerdict, Tone] = {
    ClaimVerdict.SUPPORTED: "good",
    ClaimVerdict.SLIGHTLY_LOWER: "warning",
    ClaimVerdict.REFUTED: "bad",
    ClaimVerdict.INCONCLUSIVE: "warning",
    ClaimVerdict.INCOMPLETE: "neutral",
}
_INTERVAL = (
    "Only a sample was rated, so each rate has a 95% interval: the range in which the true rate very likely lies. "
    "Two questions about it give the verdict."
)
_FATAL = "A fatal reason makes a dialogue unusable."
_METHODS = (
    "The verdict rests on Wilson's score interval, which treats the dialogues as a sample of what their generator "
    "makes. The interval for this dataset alone is exact: it inverts the hypergeometric distribution. The difference "
    "from the paper uses Newcombe's score method, and assumes that both used the same definition of usable; the paper "
    "gives none. No interval allows for raters' mistakes."
)
_ASSISTED = (
    " The automatic check's rejects count as unusable, and the sample speaks for the rest. Wilson's interval allows "
    "for chance in both parts. So it may reach above the share that passed, which is about these dialogues and not "
    "about their generator."
)
_BY_LABEL = (
    " The rest is weighted by the model's labels, and both intervals take it as a simple sample of its effective size."
)
_OF_THE_REST = "These are plain counts of the sample, which holds none of the automatic check's rejects."
_WEIGHTING = (
    " The strata are uneven, so each is weighted by its population, and Wilson's interval uses an effective size of "
    "{:.0f}. The exact interval sums simultaneous limits for the strata, and errs on the wide side. The tables by "
    "level, rater and check are plain counts."
)


def report_document(audit: Audit, report: AuditReport) -> str:
    title, links = f"Audit report: {audit.name}", Links(report.sources, anchor_of)
    head = (tag("h1", title), verdict_html(audit, report, links), drawing_html(audit, report))
    rest = (figures_html(audit, report, links), details_html(audit, report, links), targets_html(report.sources))
    return document(title, join([*head, *rest]), STYLE)


def verdict_html(audit: Audit, report: AuditReport, links: Links) -> Markup:
    sentences = opening(audit, report)
    if audit.design.assisted and report.rate is None:
        sentences.append(ceiling_in_words(audit.design.claim, report.sources.evidence.screened))
    said = tag("div", *(tag("div", links.phrase(sentence)) for sentence in sentences))
    verdict = tag("div", tag("strong", report.verdict.label), said, css=f"ab-verdict ab-{_TONES[report.verdict]}")
    late = (Note(f"{line} See “How the rating went”.", "warning").html() for line in report_text.late_change(report))
    claim = tag("div", f"The claim: {report_text.claim_in_words(audit)}.", css="ab-muted ab-claimed")
    return join([verdict, *late, claim])


def drawing_html(audit: Audit, report: AuditReport) -> Markup:
    """It holds nobody's text: only numbers and our own labels."""
    if report.rate is None or report.interval is None or report.population_interval is None:
        return Markup()
    rows = [("The generator", report.rate, report.interval), ("This dataset", report.rate, report.population_interval)]
    if report.versus_paper:
        rows.append(("The paper's sample", PAPER_RATE, PAPER_INTERVAL))
    return tag("div", forest_svg(audit.design.claim, rows))


def figures_html(audit: Audit, report: AuditReport, links: Links) -> Markup:
    figures = (
        tag("div", tag("div", what, css="ab-muted"), tag("b", links.phrase(value)))
        for what, value in report_text.figures(audit, report)
    )
    questions = (
        tag("li", question, " ", tag("b", answer)) for question, answer in report_text.questions(audit, report)
    )
    explained = _aside(_INTERVAL) if report.rate is not None else ""
    return tag("div", tag("div", *figures, css="ab-figures"), explained, tag("ol", *questions), css="ab-report")


def details_html(audit: Audit, report: AuditReport, links: Links) -> Markup:
    by_stratum = report.by_stratum if audit.design.strata != "level" else {}
    results = [
        _reasons(audit, report, links),
        _section("How well the raters agreed", agreement_html(report.agreement, links)),
        _definitions(report),
        _shares("By level", "level", report.by_level, report, links),
        _shares(f"By {audit.design.strata}", "stratum", by_stratum, report, links),
        _shares("By rater, before a lead decided ties", "rater", report.by_rater, report, links),
        _section(MACHINES, machines_html(report.machines, links)) if report.machines else "",
    ]
    variety = report_text.variety_in_words(report, report.variety) if report.variety else []
    return tag(
        "div",
        Note(report_text.coverage(audit), "info", "What was covered.").html(),
        _points("What the automatic check decided", assistance_in_words(audit, report), links),
        *(results if report.standing.ratings or report.rated else ()),
        _points("Variety", variety, links),
        _points("How the rating went", report_text.conduct_phrases(audit, report), links),
        _section("Design", design_html(audit)),
        _folded("Statistical methods", _aside(_methods(report))),
        _folded("Rubric: the faults that were looked for", rubric_html(audit.design.whole_rubric)),
        _items(audit.design.rubric, report),
        css="ab-report",
    )


def agreement_html(agreement: Agreement, links: Links | None = None) -> Markup:
    if not agreement.items:
        return _aside("No item has two ratings, so agreement cannot be measured.")
    items = links(f"{agreement.items:,}", "paired") if links else f"{agreement.items:,}"
    values = (items, percent(agreement.percent), *map(coefficient, (agreement.alpha, agreement.ac1)))
    return table_html(
        ("Items with two ratings or more", "Same verdict", "Krippendorff's alpha", "Gwet's AC1"), [values]
    ) + _aside(
        "Before a lead decided ties. Alpha and AC1 allow for agreeing by chance: 1 is perfect, and 0 is no better than "
        "chance. When nearly every item gets the same verdict, alpha is low or undefined, and AC1 is the better guide."
    )


def design_html(audit: Audit) -> Markup:
    rows = (
        tag("dt", what) + tag("dd", value, css="ab-text") for what, value in report_text.design_in_words(audit).items()
    )
    return tag("dl", *rows, css="ab-fields")


def rubric_html(rubric: Rubric) -> Markup:
    rows = [(tag("b", label), _fatality(fatal), *texts) for label, fatal, *texts in rubric.rows()]
    other = (tag("b", "Other"), _fatality(None), "Any other fault. Say what in the note.", "", "")
    return table_html(("Reason", "Fatal", "Applies when", "Example", "Only a blemish"), [*rows, other]) + _aside(
        f"{_FATAL} A blemish is too slight to tick."
    )


def _fatality(fatal: bool | None) -> str:
    return "Rater's call" if fatal is None else "Yes" if fatal else "No"


def _section(title: str, *content: Markup) -> Markup:
    return tag("section", tag("h2", title), *content)


def _folded(title: str, content: Markup) -> Markup:
    return tag("section", tag("details", tag("summary", title), content))


def _points(title: str, lines: Sequence[Phrase], links: Links) -> Markup:
    return _section(title, tag("ul", *(tag("li", links.phrase(line)) for line in lines))) if lines else Markup()


def _aside(words: str) -> Markup:
    return tag("p", words, css="ab-muted")


def _methods(report: AuditReport) -> str:
    weighting = _WEIGHTING.format(report.effective_size) if report.weighted else ""
    return _METHODS + _ASSISTED * bool(report.assistance) + _BY_LABEL * report.by_label + weighting


def _scale(report: AuditReport) -> str:
    return f"0 to 100%, marked at {stated(report.claim)}"


def _definitions(report: AuditReport) -> Markup:
    rows = [
        (
            tag("b", each.name) if each.relation == "fixed" else each.name,
            badge("Fixed beforehand", "info") if each.relation == "fixed" else each.relation.capitalize(),
            percent(each.rate) + "*" * bool(each.assumed),
            span(each.interval),
            each.split,
            strip_html(each.rate, each.interval, report.claim),
        )
        for each in report.definitions
    ]
    headers = ("Fatal reasons", "Definition", report.counted.capitalize(), "95% interval", "Tied", _scale(report))
    aside = _aside(
        "Each row makes one more reason fatal, and is worked out from the raters' ticks. “Other” on an unusable "
        "dialogue is always fatal. Items on which the raters would then tie keep the audit's decision. "
        "Only the definition fixed beforehand gives the verdict."
        + " * Supposing that the automatic check's rejects, which nobody rated, are otherwise like the sample."
        * any(each.assumed for each in report.definitions)
    )
    return _section("Under other definitions of usable", table_html(headers, rows), aside) if rows else Markup()


def _reasons(audit: Audit, report: AuditReport, links: Links) -> Markup:
    rows = [
        (
            audit.design.whole_rubric.label(each.reason),
            _fatality(each.fatal),
            "Found automatically" if each.by_program else links(each.ratings, f"reason:{each.reason}"),
            links(each.items, f"reason:{each.reason}") + f" of all {report.population:,}" * each.by_program,
            percent(each.rate_if_switched),
        )
        for each in report.reasons
    ]
    headers = ("Reason", "Fatal", "Ticked by raters", "Items", f"{report.counted.capitalize()} if switched")
    aside = _aside(f"{_FATAL} The last column is the rate if only this reason were switched between fatal and not.")
    return _section("What was wrong", table_html(headers, rows), aside)


def _shares(title: str, kind: str, shares: Mapping[str, Share], report: AuditReport, links: Links) -> Markup:
    rows = [
        (
            report_text.level_in_words(name) if kind == "level" else name,
            _share(share, links, f"{kind}:{name}", f"of {kind}:{name}"),
            span(share.interval),
            strip_html(share.rate, share.interval, report.claim),
        )
        for name, share in shares.items()
    ]
    headers = (kind.capitalize(), report.counted.capitalize(), "95% interval", _scale(report))
    aside = _aside(_OF_THE_REST) if report.assistance and report.assistance.rejected else Markup()
    return _section(title, table_html(headers, rows), aside) if rows else Markup()


def _share(share: Share, links: Links, counted: str, among: str) -> Markup:
    """`counted` and `among` are the keys of its two lists."""
    counts = (links(f"{share.count:,}", counted), " of ", links(f"{share.of:,}", among))
    return join([f"{percent(share.rate)} (", *counts, ")"] if share.of else ["–"])


def machines_html(machines: MachineFlags, links: Links) -> Markup:
    def row(title: object, name: str, rates: FlagRates) -> Sequence[object]:
        cells = (
            (rates.caught, f"{FLAGGED}unusable:{name}", "unusable"),
            (rates.false_alarms, f"{FLAGGED}usable:{name}", "usable"),
            (rates.deserved, f"{FLAGGED}unusable:{name}", f"{FLAGGED}decided:{name}"),
        )
        return (
            title,
            *(
                _share(share, links, *keys) + tag("div", span(share.interval) if share.of else "", css="ab-muted")
                for share, *keys in cells
            ),
        )

    rows = [row(tag("b", "The quality filter's rejection"), TESTER, machines.tester)] if machines.tester else []
    rows.append(row(tag("b", "Any check's error"), ANY_ERROR, machines.checks))
    rows += [row(f"Check: {check_title(name)}", name, each) for name, each in machines.by_check.items()]
    headers = ("Flag", "Unusable items flagged", "Usable items flagged", "Flagged items found unusable")
    tester = (
        "If the dataset holds only what the filter accepted, or only what it rejected, it shows half of its record."
        if machines.tester
        else "These dialogues record no verdict of a quality filter."
    )
    aside = _aside(f"With 95% intervals. A single check's row counts its warnings too. {tester}")
    return table_html(headers, rows) + aside


def _items(rubric: Rubric, report: AuditReport) -> Markup:
    words = {"available": "Usable", "unavailable": "Unusable"}
    rows = [
        (
            each.item,
            words.get(each.state, each.state.capitalize()),
            join(remark_html(rubric, said) for said in each.verdicts),
        )
        for each in report.items
    ]
    table = table_html(("Item", "Decision", "Verdicts"), rows)
    return _folded("Every item and its verdicts", table) if rows else Markup()
