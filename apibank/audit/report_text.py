"""A report in plain words, the same on the page, in the file and on the command line."""

from apibank.audit.assistance_text import assistance_in_words
from apibank.audit.audits import Audit
from apibank.audit.claims import PAPER_OUTPUT, PAPER_SAMPLE, ClaimVerdict
from apibank.audit.closing import afterwards_in_words
from apibank.audit.conduct import DEPARTURES
from apibank.audit.dialogue_lists import Count, Phrase, in_words
from apibank.audit.opening_text import opening
from apibank.audit.report import AuditReport
from apibank.audit.variety import Variety
from apibank.core.phrases import listed, percent, plural, points, span, stated
from apibank.core.records import level_name
from apibank.core.statistics import Spread
from apibank.store.datasets import OFFICIAL_TRAIN
from apibank.store.populations import NO_VALUE


def coefficient(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.2f}"


def level_in_words(level: str) -> str:
    return level_name(None if level == NO_VALUE else int(level))


def claim_in_words(audit: Audit) -> str:
    claim = audit.design.claim
    what = "are usable" if claim.counted == "usable" else "are unusable, and so deserve rejection"
    return f"{stated(claim.rate)} of dialogues like those in {audit.design.dataset} {what}"


def questions(audit: Audit, report: AuditReport) -> list[tuple[str, str]]:
    """The two that make the verdict, each with its answer."""
    claim, floor = stated(report.claim), stated(audit.design.claim.floor)
    asked = (
        f"For {audit.design.dataset}, is the generator's interval wholly below the claim of {claim}?",
        f"Is it wholly above {floor}, the lowest rate that counts as close enough?",
    )
    if report.interval is None or report.verdict is ClaimVerdict.INCOMPLETE:
        return [(question, "Not known yet.") for question in asked]
    low, high = (_distinctly(end, (report.claim, audit.design.claim.floor)) for end in report.interval)
    below = f"Yes. It ends at {high}." if report.below_claim else f"No. It reaches {high}."
    above = f"Yes. It starts at {low}." if report.above_floor else f"No. It goes down to {low}."
    return list(zip(asked, (below, above), strict=True))


def figures(audit: Audit, report: AuditReport) -> list[tuple[str, Phrase]]:
    """The main numbers, each with what it is about."""
    if report.rate is None:
        return []
    count = report.available if report.counted == "usable" else report.rated - report.available
    how = f"{count:,} of {report.rated:,}"
    if report.weighted:
        how = f"weighted by {audit.design.strata}; unweighted, {how}"
    rate: Phrase = [Count(f"{percent(report.rate)} ({how})", report.counted)]
    if rejected := audit.population.rejected:
        people, program = Count(how, report.counted), Count(f"{rejected:,}", "rejected")
        rate = [f"{percent(report.rate)} (", people, " rated; ", program, " rejected by the automatic check)"]
    exact = span(report.population_interval)
    if report.rated + rejected == report.population:
        exact = f"{percent(report.rate)} exactly: every dialogue was {'decided' if rejected else 'rated'}"
    so_far = " so far" if report.verdict is ClaimVerdict.INCOMPLETE else ""
    lines: list[tuple[str, Phrase]] = [
        (f"{report.counted.capitalize()}{so_far}", rate),
        ("The generator that wrote them (95% interval)", [span(report.interval)]),
        (f"These {report.population:,} dialogues (95% interval)", [exact]),
    ]
    if paper := report.versus_paper:
        label = "Against the paper's {} of {} (95% interval)".format(*PAPER_SAMPLE)
        lines.append((label, [points(paper.difference, paper.interval)]))
    return lines


def variety_in_words(report: AuditReport, variety: Variety) -> list[Phrase]:
    def commonest(kind: str, spread: Spread) -> list[str | Count]:
        counts = ((f"{name} (", Count(f"{n:,}", f"{kind}:{name}"), "), ") for name, n in spread.commonest.items())
        parts: list[str | Count] = [part for each in counts for part in each]
        return [*parts[:-1], ")."]

    read = Count(plural(variety.dialogues, "dialogue"), "read")
    part = f" drawn at random from the {report.population:,}" * (variety.dialogues < report.population)
    lines: list[Phrase] = [
        ["Domains of ", read, f"{part}, guessed from their words: ", *commonest("domain", variety.domains)]
    ]
    for kind, what, spread in (
        ("recorded", "Domains that they record", variety.recorded_domains),
        ("api", "APIs called", variety.apis),
    ):
        if spread.distinct:
            lines.append([f"{what}: {spread.distinct:,} different. The commonest: ", *commonest(kind, spread)])
    twins, share = Count(f"{variety.near_duplicates:,}", "twins"), variety.near_duplicates / variety.dialogues
    return [*lines, ["Dialogues that nearly repeat an earlier one: ", twins, f" ({percent(share)})."]]


def coverage(audit: Audit) -> str:
    dataset, population = audit.design.dataset, audit.population
    mix = "; ".join(
        f"{level_in_words(level)}: {'all' if len(population.levels) == 1 else f'{count:,}'}"
        for level, count in population.levels.items()
    )
    covered = f"This audit covers the {population.size:,} dialogues that {dataset} held when it was drawn ({mix})."
    if dataset.startswith(OFFICIAL_TRAIN):
        return (
            f"{covered} The paper's 94% is about all {PAPER_OUTPUT:,} generated dialogues, of three levels. "
            f"This is not an audit of all {PAPER_OUTPUT:,}, and the rest may be better or worse."
        )
    return f"{covered} It says nothing about any others, such as the {PAPER_OUTPUT:,} that the paper generated."


def conduct(audit: Audit, report: AuditReport) -> list[str]:
    return list(map(in_words, conduct_phrases(audit, report)))


def conduct_phrases(audit: Audit, report: AuditReport) -> list[Phrase]:
    """How the rating went, with everything that departs from a blind, fixed design."""
    record = report.conduct
    shown = "were shown to raters, and may have swayed them" if record.findings_shown else "were hidden from raters"
    blindness = f"Automatic findings {shown}. The rating screen showed no other verdict, a person's or a machine's."
    counts = ((what, key, getattr(record, key)) for key, what in DEPARTURES.items())
    departures = ([Count(f"{what}: {count:,}.", key)] for what, key, count in counts if count)
    lines = [
        f"{look.person} saw the running rate with {look.decided:,} of {report.sample:,} items decided. "
        f"Verdicts that they gave afterwards: {look.rated_afterwards:,}."
        for look in record.looks
    ] or ["Nobody saw the running rate."] * (not record.afterwards.changes)
    lines += [
        f"{sheet.taken_back_by} took back {sheet.rater}'s sheet of {plural(sheet.rows, 'row')}."
        for sheet in record.taken_back
    ]
    lines += afterwards_in_words(record.afterwards, report.sample)
    if record.other_audits:
        lines.append(f"Other audits of {audit.design.dataset}, to be read with this: {', '.join(record.other_audits)}.")
    return [[blindness], *departures, *([line] for line in lines)]


def late_change(report: AuditReport) -> list[str]:
    """What must stand beside the verdict."""
    changes = len(report.conduct.afterwards.changes)
    return [f"After it was finished, this audit had {plural(changes, 'change')} of verdict."] if changes else []


def design_in_words(audit: Audit) -> dict[str, str]:
    design = audit.design
    strata = ", ".join(f"{name} ({size:,})" for name, size in audit.population.strata.items())
    passed = sum(audit.population.sampled.values())
    drawn_from = f"the {passed:,} that the automatic check passed" if design.assisted else f"{passed:,}"
    pilot = f", after a pilot on {design.pilot} other dialogues" if design.pilot else ""
    return {
        "Claim": f"{claim_in_words(audit)}; margin {design.claim.margin * 100:.4g} points",
        "Sample": f"{design.size:,} of {drawn_from}, drawn at random with seed {design.seed}",
        **({"Sampled in groups": f"By {design.strata}, {design.allocation} shares: {strata}"} if design.strata else {}),
        **({"Assisted": _assisted(audit)} if design.assisted else {}),
        "Raters per item": str(design.raters),
        "Design fixed": f"{audit.frozen_at[:10]}{pilot}" if audit.frozen_at else "Not yet: the pilot is running",
        "Set up by": audit.created_by,
        "Data's SHA-256": audit.population.hash,
    }


def plain_text(audit: Audit, report: AuditReport) -> str:
    """The main part of the report, for a terminal."""
    numbers = [f"{what}: {in_words(value)}" for what, value in figures(audit, report)]
    if (agreed := report.agreement).items:
        numbers.append(
            f"Agreement before adjudication: {percent(agreed.percent)} raw, "
            f"alpha {coefficient(agreed.alpha)}, AC1 {coefficient(agreed.ac1)}"
        )
    ladder = [
        f"  {each.name} ({each.relation}): {percent(each.rate)}, {span(each.interval)}"
        + ", supposing that the unrated rejects are like the sample" * bool(each.assumed)
        for each in report.definitions
    ]
    verdict, *reasoning = map(in_words, opening(audit, report))
    paragraphs = [
        [f"{report.verdict.label}. {verdict}", *reasoning],
        late_change(report),
        [f"The claim: {claim_in_words(audit)}.", *numbers],
        list(map(in_words, assistance_in_words(audit, report))),
        [f"{question} {answer}" for question, answer in questions(audit, report)],
        ["By which reasons are fatal:", *ladder] if ladder else [],
        list(map(in_words, variety_in_words(report, report.variety))) if report.variety else [],
        [coverage(audit), *conduct(audit, report)],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def _assisted(audit: Audit) -> str:
    design = audit.design
    decided = listed([reason.label for reason in design.program_reasons]) or "no reason of this rubric"
    model = f". The model “{design.labeller.model}” labels the rest, to sharpen the estimate" if design.labeller else ""
    return f"For all {audit.population.size:,} dialogues, the automatic check decided: {decided}{model}"


def _distinctly(rate: float, thresholds: tuple[float, ...]) -> str:
    """With more digits where 93.97% would otherwise read as the 94% that it is below."""
    return f"{rate:.3%}" if percent(rate) in map(percent, thresholds) else percent(rate)
