"""The Generate page: starting a generation, and what it has made."""

from collections.abc import Sequence
from math import ceil
from typing import Any

import streamlit as st
from markupsafe import Markup

from apibank.agent.endpoint import Endpoint, Pace
from apibank.core.errors import InputError
from apibank.core.progress import Progress
from apibank.core.records import level_name
from apibank.formats.files import reading
from apibank.generate import pipeline
from apibank.generate.generations import MAX_NAME, Generation, list_generations, prepare_generation, set_quota
from apibank.generate.recipe import PLACEHOLDERS, Mode, Quota, Recipe, Stage, read_prompts
from apibank.generate.report import (
    EndedAttempt,
    GenerationReport,
    Variety,
    amount_text,
    cost_text,
    ended_attempts,
    raw_answers,
    report_on,
    yield_text,
)
from apibank.render.elements import fields_html, join, table_html, tag
from apibank.store.database import Database
from apibank.store.dialogues import load_dialogue
from apibank.store.jobs import start_job
from apibank.store.worlds import world_names
from apibank.ui.audit.choosing import View, audit_link
from apibank.ui.kit.server_fields import concurrency_field, endpoint_fields, is_running, key_field
from apibank.ui.kit.text import html, muted, notice, transcript

SHOWN = "generation"
"""The query parameter that names the generation on the page."""

MODES = {
    Mode.AGENTS: ("Five agents", "The paper's method: a domain, its APIs, a request, a dialogue, and a tester."),
    Mode.SINGLE_PROMPT: ("Single prompt", "The paper's baseline: everything in one answer, then only the checks."),
    Mode.GROUNDED: ("Grounded", "Calls really execute in a world, and what passes becomes your draft in Write."),
}
_PAGE = 100


def job_name(name: str) -> str:
    return f"generation {name}"


@st.dialog("Generate dialogues", width="medium")
def new_dialog(db: Database, user: str) -> None:
    mode = st.segmented_control(
        "Method", MODES, default=Mode.AGENTS, required=True, format_func=lambda each: MODES[each][0]
    )
    own = (each.recipe for each in list_generations(db) if each.created_by == user)
    last, prompts = next(own, Recipe(model="", base_url="", prompts={})), read_prompts()
    with st.form("new generation", border=False):
        st.caption(MODES[mode][1])
        typed = endpoint_fields(last.base_url, last.model)
        with st.container(horizontal=True, wrap=False):
            name = st.text_input("New dataset", max_chars=MAX_NAME, placeholder="Its name")
            attempts = st.number_input("Attempts", 1, 1_000_000, Quota().attempts, 10)
            level = st.selectbox("Level", (None, 1, 2, 3), format_func=lambda each: level_name(each) if each else "All")
            world = st.selectbox("World", world_names(db)) if mode is Mode.GROUNDED else None
        with st.expander("Budget", type="compact"):
            limits = _budget_fields(Quota())
        with st.expander("Sampling and speed", type="compact"), st.container(horizontal=True, wrap=False):
            temperature = st.number_input("Temperature", 0.0, 2.0, last.temperature, 0.1)
            max_tokens = st.number_input("Token limit of an answer", 1, 1_000_000, last.max_tokens, 128)
            concurrency = concurrency_field()
        with st.expander("Prompts", type="compact"):
            for prompt, tab in zip(mode.prompts, st.tabs(mode.prompts), strict=True):
                with tab:
                    label, names = f"The {prompt} prompt", ", ".join(f"${each}" for each in PLACEHOLDERS[prompt])
                    prompts[prompt] = st.text_area(label, prompts[prompt], 240, label_visibility="collapsed")
                    muted(f"Placeholders: {names}" if names else "One to a line.")
        if not st.form_submit_button("Start generating", type="primary", icon=":material/play_arrow:"):
            return
    try:
        endpoint = Endpoint.checked(*typed)
        with reading("The settings"):
            sampling = {"temperature": temperature, "max_tokens": max_tokens, "prompts": prompts}
            place = {"model": endpoint.model, "base_url": endpoint.base_url, "world": world}
            recipe, quota = Recipe(mode=mode, level=level, **place, **sampling), Quota(attempts=attempts, **limits)
        if is_running(db, job_name(name.strip())):
            raise InputError(f"{name} is being generated now. Stop it, or give this one another name.")
        _start(db, prepare_generation(db, name, recipe, quota, user=user), user, endpoint.key, concurrency)
    except InputError as error:
        notice(str(error), "bad")


@st.dialog("Go on generating", width="medium")
def resume_dialog(db: Database, generation: Generation, user: str) -> None:
    with st.form("resume generation", border=False):
        muted(f"This asks {generation.recipe.model} at {generation.recipe.base_url}. Limits count what is used so far.")
        with st.container(horizontal=True, wrap=False):
            attempts = st.number_input("Attempts in all", 1, 1_000_000, generation.quota.attempts, 10)
            key, concurrency = key_field(None), concurrency_field()
        limits = _budget_fields(generation.quota)
        if not st.form_submit_button("Go on", type="primary", icon=":material/play_arrow:"):
            return
    try:
        with reading("The settings"):
            quota = Quota(attempts=attempts, **limits)
        _start(db, set_quota(db, generation, quota, user=user), user, key, concurrency)
    except InputError as error:
        notice(str(error), "bad")


def _budget_fields(quota: Quota) -> dict[str, Any]:
    with st.container(horizontal=True, wrap=False):
        limits = {
            "token_budget": st.number_input("Most tokens", 1, None, quota.token_budget, 10_000, placeholder="No limit"),
            "budget": st.number_input("Most money", 0.0, None, quota.budget, 1.0, placeholder="No limit"),
        }
    with st.container(horizontal=True, wrap=False):
        return limits | {
            f"{part}_price": st.number_input(
                f"Price of a million tokens in {where}", 0.0, None, getattr(quota, f"{part}_price"), 0.1, "%g"
            )
            for part, where in (("prompt", "prompts"), ("completion", "answers"))
        }


def _start(db: Database, generation: Generation, user: str, key: str, concurrency: int) -> None:
    def work(progress: Progress) -> pipeline.Interruptions:
        pace = Pace(concurrency=concurrency)
        return pipeline.generate(db, generation, key=key, pace=pace, user=user, progress=progress)

    start_job(db, job_name(generation.name), work, user=user)
    st.query_params[SHOWN] = generation.name
    st.rerun()


def choose_generation(generations: Sequence[Generation]) -> Generation:
    named = {each.name: each for each in generations}
    wanted = st.query_params.get(SHOWN)
    st.session_state["shown generation"] = wanted if wanted in named else generations[0].name
    name = st.selectbox(
        "Generation",
        named,
        key="shown generation",
        label_visibility="collapsed",
        width=260,
        on_change=lambda: st.query_params.update({SHOWN: st.session_state["shown generation"]}),
    )
    return named[name]


def next_step(generation: Generation) -> None:
    if generation.recipe.mode is Mode.GROUNDED:
        st.page_link("pages/write.py", label="Finish the drafts in Write", icon=":material/edit_note:")
    else:
        audit_link("Audit it", View.NEW)


def overview(db: Database, generation: Generation) -> None:
    report = report_on(db, generation)
    tokens, cost = report.a_dialogue(report.usage.total), report.a_dialogue(report.cost)
    figures = {
        "Accepted": f"{report.accepted:,} of {report.attempts:,}",
        "Domains": f"{report.domains.distinct:,}",
        "APIs called": f"{report.apis.distinct:,}",
        "Tokens a dialogue": f"{tokens:,.0f}" if tokens else None,
        "Cost a dialogue": None if cost is None else amount_text(cost),
    }
    with st.container(horizontal=True):
        for label, figure in figures.items():
            st.metric(label, figure, border=True)
    muted(f"{yield_text(report)} {cost_text(report)}")
    funnel, domains, apis = st.columns([2, 1, 1], gap="large")
    with funnel:
        steps = (
            (step.stage.label, _bar(step.passed, report.attempts), step.entered - step.passed, f"{step.tokens:,}")
            for step in report.funnel
        )
        html(tag("b", "Funnel"), table_html(("Stage", "Passed", "Rejected", "Tokens"), steps))
        if report.levels:
            muted(
                "Accepted: " + ", ".join(f"{count:,} at level {level}" for level, count in report.levels.items()) + "."
            )
    with domains:
        html(_commonest("Domain", report.domains))
    with apis:
        html(_commonest("API", report.apis))


def attempts(db: Database, report: GenerationReport) -> None:
    counts: dict[Stage | None, int] = {None: report.accepted}
    counts |= {step.stage: step.entered - step.passed for step in report.funnel}
    counts = {stage: count for stage, count in counts.items() if count}
    if not counts:
        muted("No attempt has ended yet.")
        return
    generation = report.generation
    listing, reading = st.columns([1, 1.3], gap="medium")
    with listing:
        with st.container(horizontal=True, wrap=False):
            stage = st.selectbox("Show", counts, format_func=_fate, key=f"fate {generation.key}")
            pages = ceil(counts[stage] / _PAGE)
            page = st.number_input(f"Page, of {pages:,}", 1, pages, width=130) if pages > 1 else 1
        ended = ended_attempts(db, generation, stage, limit=_PAGE, offset=(page - 1) * _PAGE)
        rows = st.dataframe(
            [
                {"No.": each.attempt, "Level": each.level, "Domain": each.domain, "Reason": each.reason}
                for each in ended
            ],
            hide_index=True,
            on_select="rerun",
            selection_mode="single-row-required",
            key=f"attempts {generation.key} {stage} {page}",
            placeholder="",
        ).selection.rows
    with reading:
        _attempt(db, generation, ended[rows[0] if rows else 0])


def recipe(generation: Generation) -> None:
    made = generation.recipe
    settings = {
        "Method": MODES[made.mode][0] + (f", in the world {made.world}" if made.world else ""),
        "Model": made.model,
        "Server": made.base_url,
        "Level": str(made.level or "All three, in turn"),
        "Sampling": f"Temperature {made.temperature:g}, at most {made.max_tokens:,} tokens",
        "Datasets": f"{generation.name} and {generation.rejects}",
        "Started": f"{generation.created_at[:16].replace('T', ' ')} UTC, by {generation.created_by}",
    }
    left, right = st.columns([1, 1.6], gap="large")
    with left:
        html(fields_html(settings))
    with right:
        html(tag("b", "Prompts"), join(_folded(name, text) for name, text in made.prompts.items()))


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


def _commonest(kind: str, variety: Variety) -> Markup:
    table = table_html((kind, "Dialogues"), variety.commonest.items())
    return tag("b", f"Commonest {kind if kind.isupper() else kind.lower()}s") + (
        table if variety.distinct else tag("div", "Nothing is accepted yet.", css="ab-muted")
    )
