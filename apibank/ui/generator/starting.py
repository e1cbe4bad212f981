"""Starting a generation, and going on with one."""

from typing import Any

import streamlit as st

from apibank.datasets.worlds import world_names
from apibank.db.database import Database
from apibank.errors import InputError
from apibank.formats.files import reading
from apibank.generator import pipeline
from apibank.generator.generations import MAX_NAME, Generation, list_generations, prepare_generation, set_quota
from apibank.generator.prompts import PLACEHOLDERS, read_prompts
from apibank.generator.recipe import Mode, Quota, Recipe
from apibank.jobs.background import start_job
from apibank.llm.endpoint import Endpoint, Pace
from apibank.progress import Progress
from apibank.records import level_name
from apibank.ui.running.server import concurrency_field, endpoint_fields, is_running, key_field
from apibank.ui.text import muted, notice

SHOWN = "generation"
"""The query parameter that names the generation on the page."""

MODES = {
    Mode.AGENTS: ("Five agents", "The paper's method: a domain, its APIs, a request, a dialogue, and a tester."),
    Mode.SINGLE_PROMPT: ("Single prompt", "The paper's baseline: everything in one answer, then only the checks."),
    Mode.GROUNDED: ("Grounded", "Calls really execute in a world, and what passes becomes your draft in Write."),
}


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
