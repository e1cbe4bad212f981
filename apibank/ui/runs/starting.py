"""Starting a run."""

import streamlit as st

from apibank.agent.endpoint import Endpoint, Pace
from apibank.core.errors import InputError
from apibank.core.progress import Progress
from apibank.core.records import level_name
from apibank.formats.files import reading
from apibank.runs.runner import ask_model, prepare_run
from apibank.runs.usage import score_of
from apibank.store.database import Database
from apibank.store.datasets import list_datasets
from apibank.store.jobs import start_job
from apibank.store.run_settings import RunSettings, settings_of
from apibank.store.runs import MAX_NAME, Run, list_runs
from apibank.ui.kit.server_fields import concurrency_field, endpoint_fields, is_running
from apibank.ui.kit.text import notice

SHOWN = "run shown"
"""In the session: the key of the run to select when the list is next drawn anew."""

_TASKS = ("Calls", "Calls and replies", "Whole level-3 tasks, as an agent")


def job_name(run: Run) -> str:
    return f"run {run.key}"


def start(db: Database, run: Run, user: str, key: str, pace: Pace) -> None:
    def work(progress: Progress) -> None:
        ask_model(db, run, key=key, pace=pace, progress=progress)
        score_of(db, run, progress=progress)

    start_job(db, job_name(run), work, user=user)


@st.dialog("New run", width="medium")
def new_run_dialog(db: Database, user: str) -> None:
    runs = list_runs(db)
    earlier = (settings_of(run) for run in reversed(runs) if run.created_by == user)
    last = next(filter(None, earlier), RunSettings(model="", base_url=""))
    names = [dataset.name for dataset in list_datasets(db)]
    with st.form("new run", border=False):
        typed = endpoint_fields(last.base_url, last.model)
        with st.container(horizontal=True, wrap=False):
            dataset = st.selectbox("Dataset", names)
            level = st.selectbox("Level", (None, 1, 2, 3), format_func=lambda each: level_name(each) if each else "All")
            task = st.selectbox("Ask for", _TASKS)
        with st.container(horizontal=True, wrap=False):
            native = st.selectbox("Calling", ("Text prompts", "Native function calling")) != "Text prompts"
            shots = st.number_input("Examples in each prompt", 0, 20, 0)
            name = st.text_input("Name", max_chars=MAX_NAME, placeholder="The model's")
        with st.expander("Sampling and speed", type="compact"):
            with st.container(horizontal=True, wrap=False):
                temperature = st.number_input("Temperature", 0.0, 2.0, 0.0, 0.1)
                repeats = st.number_input("Repeats", 1, 100, 1)
                max_tokens = st.number_input("Token limit of an answer", 1, 1_000_000, last.max_tokens, 128)
            with st.container(horizontal=True, wrap=False):
                concurrency = concurrency_field()
                examples_from = st.selectbox("Examples from", names, None, placeholder="The same dataset")
        if not st.form_submit_button("Start the run", type="primary", icon=":material/play_arrow:"):
            return
    try:
        endpoint = Endpoint.checked(*typed)
        with reading("The settings"):
            settings = RunSettings(
                model=endpoint.model,
                base_url=endpoint.base_url,
                calling="native" if native else "text",
                agent=task == _TASKS[2],
                replies=task == _TASKS[1],
                level=level,
                shots=shots,
                examples_from=examples_from,
                repeats=repeats,
                temperature=temperature,
                max_tokens=max_tokens,
            )
        name = name.strip() or settings.default_name()
        if any((run.dataset, run.name) == (dataset, name) and is_running(db, job_name(run)) for run in runs):
            raise InputError(f"A run {name!r} is going on now. Stop it, or give this one another name.")
        run = prepare_run(db, dataset, name, settings, user=user)
    except InputError as error:
        notice(str(error), "bad")
        return
    start(db, run, user, endpoint.key, Pace(concurrency=concurrency))
    st.session_state[SHOWN] = run.key
    st.rerun()
