"""Study API-Bank: getting the authors' data, and what to do with it then."""

from functools import partial

import streamlit as st

from apibank.env.search import MODEL
from apibank.official import install
from apibank.store.database import Database
from apibank.store.datasets import CORRECTED, OFFICIAL, OFFICIAL_TRAIN, list_datasets
from apibank.store.jobs import dismiss, start_job
from apibank.store.people import Role
from apibank.store.runs import PredictionKind, runs_with
from apibank.ui.audit.choosing import View, audit_address
from apibank.ui.home.cards import lines, next_up
from apibank.ui.home.tasks import Task
from apibank.ui.kit.actions import button, job_status
from apibank.ui.kit.forms import Form
from apibank.ui.kit.sign_in import may
from apibank.ui.kit.text import muted, notice, text

_DOWNLOAD = "download"


def study(db: Database, user: str) -> None:
    text("API-Bank (Li et al., EMNLP 2023) is a benchmark of dialogues in which an assistant calls everyday APIs.")
    job = job_status(db, _DOWNLOAD) if may(Role.LEAD) else None
    if job and not job.finished.is_set():
        return
    if job and job.result:
        notice("\n".join(job.result.summary()), "good")
        for warning in job.result.warnings():
            notice(warning, "warning")
        button("Dismiss", partial(dismiss, db, _DOWNLOAD))
    datasets = {each.name for each in list_datasets(db, with_archived=True)}
    if OFFICIAL in datasets:
        first, *others = _ways_to_study(db, datasets)
        next_up("Start here", first)
        lines("Or", others)
        if may(Role.LEAD):
            with st.expander("Download the official data again", expanded=bool(job and job.error), type="compact"):
                muted("This fetches whatever is absent, and keeps your corrections.")
                _download_form(db, user, primary=False)
    elif may(Role.LEAD):
        muted(
            "Download it to read its dialogues, score models on them and check the paper's claims. The dialogues come "
            "from GitHub. A small model (90 MB), with which the benchmark searches for APIs, comes from Hugging Face."
        )
        _download_form(db, user, primary=True)
    else:
        notice("Its data is not here yet. A lead can download it.")


def _ways_to_study(db: Database, datasets: set[str]) -> list[Task]:
    ways = []
    if any(run.dataset == OFFICIAL for run in runs_with(db, list(PredictionKind))):
        detail = "Marked by this workbench's rules, and by the paper's own."
        ways.append(
            Task("Models' scores on the benchmark", detail, "See the scores", "overview", {"dataset": OFFICIAL})
        )
    if may(Role.ANNOTATOR):
        detail, where = (
            "Each with its calls, and what the checks find in it.",
            {"view": "Dialogues", "dataset": OFFICIAL},
        )
        ways.append(Task("The paper's test dialogues", detail, "Read the dialogues", "data", where))
    if may(Role.LEAD):
        detail = "Ask a model on any OpenAI-compatible server, and see how many calls it gets right."
        ways.append(Task("Score a model on it", detail, "Run a model", "runs", {"new": OFFICIAL}))
    if may(Role.LEAD) and OFFICIAL_TRAIN in datasets:
        detail = "The paper says that 94% of its generated dialogues are usable. Rate a sample, and get a verdict."
        where = audit_address("", View.NEW) | {"dataset": OFFICIAL_TRAIN}
        ways.append(Task("Check its training data", detail, "Set up an audit", "audit", where))
    if may(Role.ANNOTATOR) and CORRECTED in datasets:
        detail = "Some official answers are wrong. Our corrections, the errata, are model-labelled, so check them."
        ways.append(Task("Faults in the benchmark", detail, "Review the errata", "verify", {"queue": CORRECTED}))
    return [*ways, Task("The paper's APIs", "They all run here, offline.", "Try an API", "apis")]


def _download_form(db: Database, user: str, *, primary: bool) -> None:
    with Form("download") as form:
        with st.container(horizontal=True):
            label = "From a folder or mirror instead (optional)"
            source = st.text_input(label, placeholder="Folder or URL", **form.field("source"))
            model = st.text_input("Search model's folder (optional)", placeholder=MODEL, **form.field("model"))
        start = partial(_start_download, db, user, source.strip(), model.strip())
        kind = "primary" if primary else "secondary"
        # The fields stay filled, since the download may fail.
        form.submit("Download the official data", start, empties=False, icon=":material/download:", type=kind)


def _start_download(db: Database, user: str, source: str, model: str) -> None:
    start_job(
        db,
        _DOWNLOAD,
        lambda progress: install.download(db, source=source, model=model, user=user, progress=progress),
        user=user,
    )
