"""Starting a run."""

import streamlit as st

from apibank.agent.endpoint import Calling, Endpoint, Pace
from apibank.core.briefing import MAX_PROMPT
from apibank.core.errors import InputError
from apibank.core.names import one_line
from apibank.core.progress import Progress
from apibank.core.records import LEVEL_NAMES, level_name
from apibank.formats.files import reading
from apibank.runs.own_scores import score_of
from apibank.runs.runner import ask_model, prepare_run
from apibank.store.database import Database
from apibank.store.datasets import get_dataset, list_datasets
from apibank.store.drafts import approved_in
from apibank.store.jobs import is_running, start_job
from apibank.store.run_settings import CALLING_LABELS, UNNAMED_PROMPT, RunSettings, settings_of
from apibank.store.runs import MAX_NAME, Run, find_run, list_runs
from apibank.store.search import has_levels
from apibank.store.worlds import stored_service
from apibank.ui.kit.address import Address
from apibank.ui.kit.forms import Form, choice
from apibank.ui.kit.server_fields import concurrency_field, endpoint_fields, max_tokens_field, temperature_field
from apibank.ui.kit.terms import CASE, LEVEL

_TASKS = ("Every case", "Calls and replies", "Whole level-3 tasks, as an agent")


def job_name(run: Run) -> str:
    return f"run {run.key}"


def start(db: Database, run: Run, user: str, key: str, pace: Pace) -> None:
    def work(progress: Progress) -> None:
        ask_model(db, run, key=key, pace=pace, progress=progress)
        score_of(db, run, progress=progress)

    start_job(db, job_name(run), work, user=user)


@st.dialog("New run", width="medium")
def new_run_dialog(db: Database, address: Address, user: str, linked: str | None) -> None:
    """`linked` is the dataset that a link to the dialog named."""
    earlier = [run for run in reversed(list_runs(db)) if run.created_by == user and not run.is_copy]
    last = next(filter(None, map(settings_of, earlier)), RunSettings(model="", base_url=""))
    names = [dataset.name for dataset in list_datasets(db, with_releases=True)]
    likely = [linked, *(run.dataset for run in earlier), *approved_in(db)]
    usual = next((name for name in likely if name in names), None)
    with Form("new run") as form:
        typed = endpoint_fields(form, last.base_url, last.model, last.extra_body)
        with st.container(horizontal=True, wrap=False):
            dataset = choice("Dataset", names, default=usual, **form.field(("dataset", linked)))
            level, levelled = None, bool(dataset) and has_levels(db, dataset)
            if levelled:
                level = choice(
                    "Level", LEVEL_NAMES, shown=level_name, placeholder="All", help=LEVEL, **form.field("level")
                )
            tasks = _TASKS if levelled else _TASKS[:2]
            task = choice(
                "Ask for",
                tasks,
                help=f"{CASE} Replies are what it says after a call.",
                **form.field(("task", levelled)),
            )
        row = st.container(horizontal=True, wrap=False)
        system, system_name = _own_prompt_fields(form)
        with row:
            calling, shots = _calling_fields(form, own_prompt=system is not None, real=_has_real_tools(db, dataset))
            name = st.text_input("Name", max_chars=MAX_NAME, placeholder="The model's", **form.field("name"))
        with st.expander("Sampling and speed", type="compact"):
            with st.container(horizontal=True, wrap=False):
                temperature = temperature_field(form, 0.0)
                repeats = st.number_input("Repeats", 1, 100, 1, **form.field("repeats"))
                max_tokens = max_tokens_field(form, last.max_tokens)
            with st.container(horizontal=True, wrap=False):
                concurrency = concurrency_field(form)
                examples_from = choice("Examples from", names, placeholder="The same dataset", **form.field("examples"))

        def begin() -> None:
            endpoint = Endpoint.checked(*typed)
            with reading("The settings"):
                settings = RunSettings(
                    model=endpoint.model,
                    base_url=endpoint.base_url,
                    extra_body=endpoint.extra_body,
                    calling=calling,
                    system=system,
                    system_name=system_name,
                    agent=task == _TASKS[2],
                    replies=task == _TASKS[1],
                    level=level,
                    shots=shots,
                    examples_from=examples_from,
                    repeats=repeats,
                    temperature=temperature,
                    max_tokens=max_tokens,
                )
            run = _prepare(db, dataset, settings.run_name(name), settings, user)
            start(db, run, user, endpoint.key, Pace(concurrency=concurrency))
            address.restart(run=run.key)

        form.submit("Start the run", begin, type="primary", icon=":material/play_arrow:", disabled=not names)


def _has_real_tools(db: Database, dataset: str | None) -> bool:
    world = dataset and get_dataset(db, dataset).world
    return bool(world and stored_service(db, world)[0])


def _calling_fields(form: Form, *, own_prompt: bool, real: bool) -> tuple[Calling, int]:
    """A team's own prompt goes with native tools and no examples, so the fields then show that."""
    ways = ["native"] if own_prompt else ["native", "text"] if real else ["text", "native"]
    hint = "Native sends the tools as your own app would. Text describes them in the prompt, which any model can take."
    field = form.field(("calling", own_prompt, real))
    calling = choice("Calling", ways, shown=CALLING_LABELS.__getitem__, disabled=own_prompt, help=hint, **field)
    shots = st.number_input(
        "Examples in each prompt", 0, 20, 0, disabled=own_prompt, **form.field(("shots", own_prompt))
    )
    return calling, shots


def _own_prompt_fields(form: Form) -> tuple[str | None, str]:
    """The prompt, if one is given, and its name."""
    with st.expander("Your own system prompt", type="compact"):
        text = st.text_area(
            "System prompt",
            height=160,
            max_chars=MAX_PROMPT,
            placeholder="Sent as it is, in place of our words and the dataset's prompt. Tools then go natively.",
            **form.field("system"),
        )
        name = st.text_input("What to call it", max_chars=24, placeholder=UNNAMED_PROMPT, **form.field("system name"))
    return (text, one_line(name) or UNNAMED_PROMPT) if text.strip() else (None, UNNAMED_PROMPT)


def _prepare(db: Database, dataset: str, name: str, settings: RunSettings, user: str) -> Run:
    if (namesake := find_run(db, dataset, name)) and is_running(db, job_name(namesake)):
        raise InputError(f"A run {name!r} is going on now. Stop it, or give this one another name.")
    return prepare_run(db, dataset, name, settings, user=user)
