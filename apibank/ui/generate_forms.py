"""Starting a generation, and going on with one."""

from functools import partial
from typing import Any

import streamlit as st

from apibank.agent.endpoint import Endpoint, Pace
from apibank.core.errors import InputError
from apibank.core.progress import Progress
from apibank.core.records import LEVEL_NAMES, level_name
from apibank.formats.files import reading
from apibank.generate import pipeline
from apibank.generate.generations import MAX_NAME, Generation, list_generations, prepare_generation
from apibank.generate.recipe import PLACEHOLDERS, Mode, Quota, Recipe, read_prompts
from apibank.generate.samples import add_samples, missing_samples
from apibank.store.database import Database
from apibank.store.jobs import is_running, start_job
from apibank.store.worlds import world_names
from apibank.ui.kit.actions import button
from apibank.ui.kit.address import Address
from apibank.ui.kit.forms import Form, choice
from apibank.ui.kit.server_fields import (
    concurrency_field,
    endpoint_fields,
    key_field,
    max_tokens_field,
    temperature_field,
)
from apibank.ui.kit.terms import LEVEL
from apibank.ui.kit.text import muted

MODES = {
    Mode.AGENTS: (
        "Five agents",
        "The paper's method. A model invents a domain (a topic), its APIs, a request and a dialogue, then judges it.",
    ),
    Mode.SINGLE_PROMPT: (
        "Single prompt",
        "The paper's baseline. A model writes it all in one answer, which only the automatic checks judge.",
    ),
    Mode.GROUNDED: ("Grounded", "Calls really execute in an environment, and what passes becomes your draft in Write."),
}


PROMPT_TITLES = {
    "domains": "Domain",
    "apis": "APIs",
    "next-api": "Next API",
    "query": "Request",
    "dialogue": "Dialogue",
    "tester": "Quality filter",
    "areas": "Subject areas",
    "levels": "Levels",
    "limits": "Limits",
    "single": "Whole dialogue",
    "grounded-query": "Request, grounded",
    "grounded-step": "Next step, grounded",
}


def job_name(name: str) -> str:
    return f"generation {name}"


@st.dialog("Generate dialogues", width="medium")
def new_dialog(db: Database, address: Address, user: str) -> None:
    own = (each.recipe for each in list_generations(db) if each.created_by == user)
    last = next(own, Recipe(model="", base_url="", prompts={}))
    with Form("new generation") as form:
        mode: Mode = st.segmented_control(
            "Method",
            MODES,
            default=Mode.AGENTS,
            required=True,
            format_func=lambda each: MODES[each][0],
            **form.field("mode"),
        )
        st.caption(MODES[mode][1])
        typed = endpoint_fields(form, last.base_url, last.model, last.extra_body)
        with st.container(horizontal=True, wrap=False):
            name = st.text_input("New dataset", max_chars=MAX_NAME, placeholder="Its name", **form.field("name"))
            attempts = st.number_input("Attempts", 1, 1_000_000, Quota().attempts, 10, **form.field("attempts"))
            level = choice("Level", LEVEL_NAMES, shown=level_name, placeholder="All", help=LEVEL, **form.field("level"))
            world = choice("Environment", world_names(db), **form.field("world")) if mode is Mode.GROUNDED else None
        with st.expander("Budget", type="compact"):
            limits = _budget_fields(form, Quota())
        with st.expander("Sampling and speed", type="compact"), st.container(horizontal=True, wrap=False):
            temperature = temperature_field(form, last.temperature)
            max_tokens = max_tokens_field(form, last.max_tokens)
            concurrency = concurrency_field(form)
        with st.expander("Prompts", type="compact"):
            prompts = _prompt_fields(form, mode)

        def begin() -> None:
            endpoint = Endpoint.checked(*typed)
            with reading("The settings"):
                sampling = {"temperature": temperature, "max_tokens": max_tokens, "prompts": prompts}
                place = {
                    "model": endpoint.model,
                    "base_url": endpoint.base_url,
                    "extra_body": endpoint.extra_body,
                    "world": world,
                }
                recipe, quota = Recipe(mode=mode, level=level, **place, **sampling), Quota(attempts=attempts, **limits)
            _refuse_if_running(db, name.strip())
            generation = prepare_generation(db, name, recipe, quota, resume=False, user=user)
            _start(db, generation, user, endpoint.key, concurrency)
            address.restart(generation=generation.name)

        form.submit("Start generating", begin, type="primary", icon=":material/play_arrow:")


@st.dialog("Go on generating", width="medium")
def resume_dialog(db: Database, name: str, user: str) -> None:
    generation = next(each for each in list_generations(db) if each.name == name)
    recipe, quota = generation.recipe, generation.quota
    with Form("resume generation", about=generation.key, saved=(recipe.base_url, quota)) as form:
        muted(f"This asks {recipe.model}, with the prompts that it began with. Limits count what is used so far.")
        base_url = st.text_input("Server URL", recipe.base_url, **form.field("url"))
        with st.container(horizontal=True, wrap=False):
            attempts = st.number_input("Attempts in all", 1, 1_000_000, quota.attempts, 10, **form.field("attempts"))
            key, concurrency = key_field(form), concurrency_field(form)
        limits = _budget_fields(form, quota)

        def go_on() -> None:
            moved = recipe.replace(base_url=Endpoint.checked(base_url, recipe.model, key).base_url)
            with reading("The settings"):
                wanted = Quota(attempts=attempts, **limits)
            _refuse_if_running(db, name)
            _start(db, prepare_generation(db, name, moved, wanted, user=user), user, key, concurrency)

        form.submit("Go on", go_on, type="primary", icon=":material/play_arrow:")


def samples_button(db: Database, user: str) -> None:
    if missing := missing_samples(db):
        button(
            "Add sample generations",
            partial(add_samples, db, user=user),
            about=missing,
            done="Added the samples.",
            type="tertiary",
            icon=":material/library_add:",
            help="What SmolLM2-1.7B-Instruct really wrote in each mode, with the rejects. It needs no model.",
        )


def _prompt_fields(form: Form, mode: Mode) -> dict[str, str]:
    prompts = read_prompts()
    for name, tab in zip(mode.prompts, st.tabs([PROMPT_TITLES[each] for each in mode.prompts]), strict=True):
        with tab:
            field = form.field(f"{name} prompt")
            prompts[name] = st.text_area(
                f"The {name} prompt", prompts[name], 240, label_visibility="collapsed", **field
            )
            placeholders = ", ".join(f"${each}" for each in PLACEHOLDERS[name])
            muted(f"Placeholders: {placeholders}" if placeholders else "One to a line.")
    return prompts


def _budget_fields(form: Form, quota: Quota) -> dict[str, Any]:
    def limit(label: str, name: str, least: float, step: float) -> Any:
        # Streamlit lets a number be cleared only if it has no default.
        st.session_state.setdefault(form.key(name), getattr(quota, name))
        return st.number_input(label, least, None, None, step, placeholder="No limit", **form.field(name))

    def price(name: str, where: str) -> Any:
        label = f"Price of a million tokens in {where}"
        return st.number_input(label, 0.0, None, getattr(quota, name), 0.1, "%g", **form.field(name))

    with st.container(horizontal=True, wrap=False):
        limits = {"token_budget": limit("Most tokens", "token_budget", 1, 10_000)}
        limits["budget"] = limit("Most money", "budget", 0.0, 1.0)
    with st.container(horizontal=True, wrap=False):
        limits["prompt_price"] = price("prompt_price", "prompts")
        limits["completion_price"] = price("completion_price", "answers")
    return limits


def _refuse_if_running(db: Database, name: str) -> None:
    if is_running(db, job_name(name)):
        raise InputError(f"{name} is being generated now, and its settings stay as they are.")


def _start(db: Database, generation: Generation, user: str, key: str, concurrency: int) -> None:
    def work(progress: Progress) -> pipeline.Interruptions:
        pace = Pace(concurrency=concurrency)
        return pipeline.generate(db, generation, key=key, pace=pace, user=user, progress=progress)

    start_job(db, job_name(generation.name), work, user=user)
