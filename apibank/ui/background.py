"""A background job's progress on a page."""

import streamlit as st

from apibank.db.database import Database
from apibank.jobs.background import Job, find_job
from apibank.ui.text import literal, notice


def job_status(db: Database, name: str) -> Job | None:
    """Shows the job's progress or its error. The page runs again when the job finishes, to show its result."""
    job = find_job(db, name)
    if job and not job.finished.is_set():
        _progress(job, name)
    elif job and job.error:
        notice(job.error, "warning" if job.cancelled.is_set() else "bad")
    return job


@st.fragment(run_every=0.5)
def _progress(job: Job, name: str) -> None:
    if job.finished.is_set():
        st.rerun()
    count = f": {job.done:,} of {job.total:,}" if job.total > 1 else "…"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(min(1.0, job.done / (job.total or 1)), text=literal(f"{job.stage}{count}"))
        stopping = job.cancelled.is_set()
        st.button(
            "Stopping…" if stopping else "Stop", key=f"stop {name}", disabled=stopping, on_click=job.cancelled.set
        )
