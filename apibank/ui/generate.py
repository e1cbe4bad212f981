"""The Generate page: what a generation has made."""

from math import ceil

import streamlit as st
from markupsafe import Markup

from apibank.core.phrases import in_utc
from apibank.core.records import level_name
from apibank.core.statistics import Spread
from apibank.generate.generations import Generation
from apibank.generate.recipe import Mode, Stage
from apibank.generate.report import (
    EndedAttempt,
    GenerationReport,
    amount_text,
    cost_text,
    ended_attempts,
    raw_answers,
    report_on,
    yield_text,
)
from apibank.generate.samples import is_sample
from apibank.render.elements import fields_html, join, table_html, tag
from apibank.store.database import Database
from apibank.store.dialogues import count_dialogues, load_dialogue
from apibank.ui.audit.choosing import View, audit_link
from apibank.ui.generate_forms import MODES, PROMPT_TITLES
from apibank.ui.kit.forms import choice
from apibank.ui.kit.terms import QUALITY_FILTER
from apibank.ui.kit.text import html, muted, notice, transcript

_PAGE = 100
_ROWS_IN_VIEW = 3
_ROW_HEIGHT = 65
"""In a lower row, Streamlit cuts text off and does not wrap it."""
_WIDTHS = {"No.": 45, "Level": 155, "Domain": 150, "Reason": 340}
"""They fit a window of 1024 pixels, and grow in a wider one."""


def next_steps(db: Database, report: GenerationReport) -> None:
    generation = report.generation
    if report.accepted and generation.recipe.mode is Mode.GROUNDED:
        st.page_link("pages/write.py", label="Finish the drafts in Write", icon=":material/edit_note:")
    elif report.accepted:
        audit_link("Audit it", View.NEW, dataset=generation.name)
    if count_dialogues(db, generation.rejects):
        audit_link("Audit the rejects", View.NEW, dataset=generation.rejects)


def overview(db: Database, generation: Generation) -> None:
    report = report_on(db, generation)
    tokens, cost = report.a_dialogue(report.usage.total), report.a_dialogue(report.cost)
    figures = {
        "Accepted": f"{report.accepted:,} of {report.attempts:,}",
        "Domains": f"{report.domains.distinct:,}",
        "APIs called": f"{report.apis.distinct:,}",
        "Tokens per dialogue": f"{tokens:,.0f}" if tokens else None,
        "Cost per dialogue": None if cost is None else amount_text(cost),
    }
    sample = " This sample is its real output, and comes with the workbench." * is_sample(generation)
    method, meaning = MODES[generation.recipe.mode]
    muted(f"Written by {generation.recipe.model}.{sample} ", tag("b", f"{method}. "), meaning)
    with st.container(horizontal=True):
        for label, figure in figures.items():
            if figure:
                st.metric(label, figure, border=True)
    muted(f"{yield_text(report)} {cost_text(report)}")
    muted(f"{QUALITY_FILTER} Only an audit says how many of the accepted are really usable.")
    tables = (_funnel(report), _commonest("Domain", report.domains), _commonest("API", report.apis))
    html(tag("div", *(tag("div", table) for table in tables), css="ab-yield"))


def _funnel(report: GenerationReport) -> Markup:
    steps = (
        (step.stage.label, _bar(step.passed, report.attempts), step.entered - step.passed, f"{step.tokens:,}")
        for step in report.funnel
    )
    levels = ((level_name(level), f"{count:,}") for level, count in report.levels.items())
    accepted = table_html(("Level", "Accepted"), levels) if report.levels else ""
    funnel = table_html(("Step", "Passed", "Rejected", "Tokens"), steps)
    return join([tag("b", "How far the attempts got"), funnel, accepted])


def attempts(db: Database, report: GenerationReport) -> None:
    counts: dict[Stage | None, int] = {None: report.accepted}
    counts |= {step.stage: step.entered - step.passed for step in report.funnel}
    counts = {stage: count for stage, count in counts.items() if count}
    if not counts:
        muted("No attempt has ended yet.")
        return
    generation = report.generation
    with st.container(horizontal=True, wrap=False):
        fates = {_fate(stage): stage for stage in counts}
        labels = {fate: f"{fate} ({counts[stage]:,})" for fate, stage in fates.items()}
        stage = fates[choice("Show", fates, shown=labels.__getitem__, key=f"fate {generation.key}", width=340)]
        pages = ceil(counts[stage] / _PAGE)
        key = f"page {generation.key} {stage}"
        page = st.number_input(f"Page, of {pages:,}", 1, pages, width=130, key=key) if pages > 1 else 1
    ended = ended_attempts(db, generation, stage, limit=_PAGE, offset=(page - 1) * _PAGE)
    rows = st.dataframe(
        [dict(zip(_WIDTHS, (e.attempt, level_name(e.level), e.domain, e.reason), strict=True)) for e in ended],
        column_config={name: {"width": width} for name, width in _WIDTHS.items()},
        hide_index=True,
        height="content" if len(ended) <= _ROWS_IN_VIEW else _ROW_HEIGHT * _ROWS_IN_VIEW + 60,
        row_height=_ROW_HEIGHT,
        on_select="rerun",
        selection_mode="single-row-required",
        key=f"attempts {generation.key} {stage} {page}",
        placeholder="",
    ).selection.rows
    _attempt(db, generation, ended[rows[0] if rows else 0])


def recipe(generation: Generation) -> None:
    made = generation.recipe
    settings = {
        "Method": MODES[made.mode][0] + (f", in the environment {made.world}" if made.world else ""),
        "Model": made.model,
        "Server": made.base_url,
        "Level": level_name(made.level) if made.level else "All three, in turn",
        "Sampling": f"Temperature {made.temperature:g}, at most {made.max_tokens:,} tokens",
        "Datasets": f"{generation.name} and {generation.rejects}",
    }
    if not is_sample(generation):
        settings["Started"] = f"{in_utc(generation.created_at)}, by {generation.created_by}"
    left, right = st.columns([1, 1.6], gap="large")
    with left:
        html(fields_html(settings))
    with right:
        html(
            tag("b", "Prompts"),
            join(_folded(PROMPT_TITLES.get(name, name), text) for name, text in made.prompts.items()),
        )


def _attempt(db: Database, generation: Generation, ended: EndedAttempt) -> None:
    notice(ended.reason, "bad" if ended.rejected_at else "good", f"{_fate(ended.rejected_at)}.")
    if ended.dialogue is not None:
        transcript(load_dialogue(db, ended.dialogue).dialogue)
    answers = raw_answers(db, generation, ended.attempt)
    folded = [_folded(f"Raw answer {at}: {stage.label}", text) for at, (stage, text) in enumerate(answers, 1)]
    if ended.dialogue is None:  # The last answer is then what there is to read.
        folded[-1] = tag("div", answers[-1][1] or "(empty)", css="ab-said ab-raw")
    html(*folded)


def _fate(stage: Stage | None) -> str:
    if stage is Stage.DUPLICATE:
        return "Dropped as a duplicate"
    return f"Rejected at {stage.label}" if stage else "Accepted"


def _folded(title: str, text: str) -> Markup:
    return tag("details", tag("summary", title), tag("div", text, css="ab-said ab-raw"), css="ab-folded")


def _bar(count: int, total: int) -> Markup:
    bar = Markup('<span class="ab-funnel-bar"><span style="width: {:.1%}"></span></span>').format(count / (total or 1))
    return tag("span", bar, f"{count:,}", css="ab-funnel")


def _commonest(kind: str, variety: Spread) -> Markup:
    table = table_html((kind, "Dialogues"), variety.commonest.items())
    return tag("b", f"Commonest {kind if kind.isupper() else kind.lower()}s") + (
        table if variety.distinct else tag("div", "Nothing is accepted yet.", css="ab-muted")
    )
