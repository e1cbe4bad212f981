"""The home page's own parts. Each job's card is in that job's subpackage."""

from functools import partial

import streamlit as st

from apibank.env.search import MODEL
from apibank.official import install
from apibank.render.elements import table_html, tag
from apibank.store.database import Database
from apibank.store.datasets import OFFICIAL, dataset_sizes, find_dataset, list_datasets
from apibank.store.jobs import dismiss, start_job
from apibank.store.people import Role
from apibank.ui.kit.actions import job_status
from apibank.ui.kit.sign_in import may
from apibank.ui.kit.text import html, muted, notice

_DOWNLOAD = "download"
_DATASETS_SHOWN = 6


def dataset_table(db: Database) -> None:
    listed, sizes = list_datasets(db), dataset_sizes(db)
    rows = [
        (
            tag("b", each.name),
            f"{sizes[each.name].dialogues:,}",
            f"{sizes[each.name].calls:,}",
            tag("span", each.description, css="ab-muted"),
        )
        for each in listed[-_DATASETS_SHOWN:]
    ]
    html(tag("div", table_html(("Dataset", "Dialogues", "Calls", ""), rows), css="ab-datasets"))
    if len(listed) > len(rows) and may(Role.ANNOTATOR):
        st.page_link("pages/data.py", label=f"All {len(listed):,} datasets", icon=":material/database:")


def official_data(db: Database, user: str) -> None:
    """The button that gets the authors' benchmark, and what came of it."""
    job = job_status(db, _DOWNLOAD)
    if job and not job.finished.is_set():
        return
    if job and job.result:
        notice("\n".join(job.result.summary()), "good")
        for warning in job.result.warnings():
            notice(warning, "warning")
        st.button("Dismiss", on_click=dismiss, args=(db, _DOWNLOAD))
    elif find_dataset(db, OFFICIAL):
        with st.expander("Download the official data again", expanded=job is not None, type="compact"):
            muted("This fetches whatever is absent, and keeps your corrections.")
            _download_form(db, user)
    else:
        muted("Get the paper's benchmark and generated dialogues (GitHub), and a search model (Hugging Face, 90 MB).")
        _download_form(db, user)


def _download_form(db: Database, user: str) -> None:
    with st.form("download", border=False):
        with st.container(horizontal=True):
            st.text_input(
                "From a folder or mirror instead (optional)",
                key="download_source",
                placeholder="Folder or URL",
                persist_state="session",
            )
            st.text_input(
                "Search model's folder (optional)", key="download_model", placeholder=MODEL, persist_state="session"
            )
        st.form_submit_button(
            "Download the official data",
            icon=":material/download:",
            type="primary",
            on_click=partial(_start_download, db, user),
        )


def _start_download(db: Database, user: str) -> None:
    source, model = st.session_state.download_source.strip(), st.session_state.download_model.strip()
    start_job(
        db,
        _DOWNLOAD,
        lambda progress: install.download(db, source=source, model=model, user=user, progress=progress),
        user=user,
    )
