"""Beside a new audit's design: what the program finds, and what each size of sample can tell."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

import streamlit as st
from markupsafe import Markup

from apibank.audit.audits import Design
from apibank.audit.ceiling_text import ceiling_in_words, findings_in_words
from apibank.audit.claims import Claim, ClaimVerdict
from apibank.audit.dialogue_lists import in_words
from apibank.audit.planning import POWER, Prospect, is_possible, plan, saving_in_words, supposed_rate
from apibank.audit.rubric import Reason
from apibank.audit.screening import Faults, Screened, find_faults, passed_strata
from apibank.core.phrases import stated
from apibank.core.progress import Progress
from apibank.core.records import GOLD_STATUSES
from apibank.render.elements import Note, table_html, tag
from apibank.store.database import Database
from apibank.store.dialogues import count_dialogues
from apibank.store.jobs import dismiss, find_job, start_job
from apibank.store.overlap import overlap_stamp
from apibank.store.populations import Member, members_of, strata_sizes
from apibank.ui.audit.screen import meter
from apibank.ui.kit.actions import button, job_progress
from apibank.ui.kit.forms import Form
from apibank.ui.kit.terms import term
from apibank.ui.kit.text import html, notice

_SECONDS_TO_WAIT = 3
_EXAMPLES = 5
_MEANINGS = {
    ClaimVerdict.SUPPORTED: "The rate is shown to be within the margin of the claim, or better.",
    ClaimVerdict.SLIGHTLY_LOWER: "The rate is shown to be below the claim, but within the margin.",
    ClaimVerdict.REFUTED: "The rate is shown to be below the claim, perhaps by more than the margin.",
    ClaimVerdict.INCONCLUSIVE: "The sample is too small to tell.",
}


@dataclass(frozen=True)
class Checked:
    """A dataset as it was when the program last read it."""

    stamp: str
    members: list[Member]
    faults: Faults


def checked_population(db: Database, dataset: str, user: str) -> Checked | None:
    """None while a large dataset is being read. The page then shows that job, and runs again after it."""
    # An approval changes the population, though not what `overlap_stamp` counts.
    name, stamp = f"screening {dataset}", f"{overlap_stamp(db, dataset, dataset)} {count_dialogues(db, dataset)}"

    def work(progress: Progress) -> Checked:
        members = members_of(db, dataset, GOLD_STATUSES, None)
        return Checked(stamp, members, find_faults(db, dataset, members, progress))

    job = find_job(db, name)
    if job is None or (job.result and job.result.stamp != stamp):
        job = start_job(db, name, work, user=user)
        job.finished.wait(_SECONDS_TO_WAIT)
    if not job.finished.is_set():
        job_progress(job, name, stoppable=False)
        return None
    if job.error:
        notice(job.error, "bad")
        button("Check again", lambda: dismiss(db, name), about=(name, id(job)))
    checked: Checked | None = job.result
    return checked


def ceiling_html(claim: Claim, screened: Sequence[Screened]) -> Markup:
    passed = sum(not each.rejected for each in screened)
    in_reach = claim.counted == "unusable" or is_possible(claim, passed, len(screened))
    return Note(in_words(ceiling_in_words(claim, screened)), "info" if in_reach else "warning", "Ceiling.").html()


def ceiling_note(design: Design, screened: Sequence[Screened], switch_fatal: Callable[[str], None]) -> None:
    """With what the program found. `switch_fatal` is given a reason's key."""
    with st.container(gap="xsmall"):
        html(ceiling_html(design.claim, screened))
        lines = findings_in_words(design.program_reasons, screened)
        for reason, line in zip(design.program_reasons, map(in_words, lines), strict=True):
            if examples := _examples(reason, screened):
                with st.container(horizontal=True, wrap=False, vertical_alignment="top"):
                    html(tag("details", tag("summary", line), tag("ul", *examples), css="ab-found"))
                    label = "Allow these" if reason.fatal else "Reject these"
                    button(label, partial(switch_fatal, reason.key), about=reason.key)


def _examples(reason: Reason, screened: Sequence[Screened]) -> list[Markup]:
    found = (
        tag("li", tag("b", each.id), f" {fault.message}")
        for each in screened
        for fault in each.faults_for([reason])[:1]
    )
    return list(islice(found, _EXAMPLES))


def planner(db: Database, form: Form, design: Design, screened: Sequence[Screened]) -> None:
    """`screened` is empty for a plain audit."""
    claim, rejected = design.claim, sum(each.rejected for each in screened)
    strata = passed_strata(screened) if screened else strata_sizes(db, design.dataset, design.strata)
    if not (passed := sum(strata.values())):
        return
    with st.container(horizontal=True, wrap=False, vertical_alignment="bottom"):
        html(tag("b", "How large a sample?"), tag("div", "The chance of each verdict on the claim.", css="ab-muted"))
        first = min(99.9, max(0.1, supposed_rate(claim, passed, passed + rejected) * 100))
        hint = "Your guess. At first it is the claim, or a lower rate if the automatic check rules the claim out."
        field = form.field(("truth", first))
        supposed = st.number_input(
            "If the true rate is, %", 0.1, 99.9, first, 1.0, "%.1f", width=170, help=hint, **field
        )
    truth = round(supposed / 100, 6)
    if not is_possible(claim.replace(rate=truth), passed, passed + rejected):
        notice("The true rate cannot be that, given what the automatic check rejects.", "warning")
        return
    prospects = plan(
        claim, truth=truth, size=design.size, strata=strata, allocation=design.allocation, rejected=rejected
    )
    html(_plan_table(prospects, design.size))
    for chosen in (each for each in prospects if each.size == design.size):
        if is_possible(claim, passed, passed + rejected):
            chance = chosen.chances[ClaimVerdict.SUPPORTED]
            said = f"If {stated(truth)} is true, {design.size:,} items support the claim {chance:.0%} of the time."
            notice(said, "warning" if truth >= claim.rate and chance < POWER else "info")
        if screened:
            notice(saving_in_words(chosen))


def _plan_table(prospects: Sequence[Prospect], size: int) -> Markup:
    verdicts = (term(each.label, _MEANINGS[each]) for each in prospects[0].chances)
    headers = ("Items", term("Likely range", "The 95% interval that you can expect the audit to give."), *verdicts)
    return tag("div", table_html(headers, (_row(each, size) for each in prospects)), css="ab-plan")


def _row(prospect: Prospect, size: int) -> tuple[object, ...]:
    supported, *others = prospect.chances.values()
    items = tag("span", f"{prospect.size:,}", css="ab-chosen" if prospect.size == size else "")
    bar = tag("div", tag("span", f"{supported:.0%}"), meter(supported), css="ab-chance")
    return (items, "{:.0%} to {:.0%}".format(*prospect.interval), bar, *(f"{chance:.0%}" for chance in others))
