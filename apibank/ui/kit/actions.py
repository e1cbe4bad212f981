"""What a button does, how the next screen reports it, and a background job's progress."""

import logging
from collections.abc import Callable

import streamlit as st

from apibank.core.errors import InputError
from apibank.render.elements import Tone
from apibank.store.database import Database
from apibank.store.jobs import Job, find_job
from apibank.ui.kit.text import literal, notice

_PENDING = "_flashes"


def action(work: Callable[[], object], done: str = "") -> Callable[[], None]:
    """A callback that does the work. If that is refused, the page says why and is still drawn."""

    def callback() -> None:
        try:
            work()
        except InputError as error:
            flash(str(error), "bad")
        else:
            if done:
                flash(done)

    return callback


def flash(message: str, tone: Tone = "good") -> None:
    """Shows the message on the next screen: good news as a toast, anything else until the next action."""
    st.session_state.setdefault(_PENDING, []).append((message, tone))


def flashes_waiting() -> bool:
    """A fragment that finds one must run the whole page again, since only that shows it."""
    return bool(st.session_state.get(_PENDING))


def show_flashes() -> None:
    with st.container(key="flashes"):
        for message, tone in st.session_state.pop(_PENDING, []):
            if tone == "good":
                st.toast(literal(message), icon=":material/check:")
            else:
                notice(message, tone)


def show_error(error: Exception) -> bool:
    """The last resort for an error that no page caught. Nobody sees a traceback."""
    if isinstance(error, InputError):
        st.error(literal(str(error)))
    else:
        logging.getLogger("apibank").error("A page failed", exc_info=error)
        st.error("Something went wrong on this page. What you saved is safe, and the server's log has the details.")
    return True


def job_status(db: Database, name: str) -> Job | None:
    """Shows the job's progress or its error. The page runs again when the job finishes, to show its result."""
    job = find_job(db, name)
    if job and not job.finished.is_set():
        job_progress(job, name)
    elif job and job.error:
        notice(job.error, "warning" if job.cancelled.is_set() else "bad")
    return job


@st.fragment(run_every=0.5)
def job_progress(job: Job, name: str, *, stoppable: bool = True) -> None:
    if job.finished.is_set():
        st.rerun()
    count = f": {job.done:,} of {job.total:,}" if job.total > 1 else "…"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(min(1.0, job.done / (job.total or 1)), text=literal(f"{job.stage}{count}"))
        if stoppable:
            stopping = job.cancelled.is_set()
            label = "Stopping…" if stopping else "Stop"
            st.button(label, key=f"stop {name}", disabled=stopping, on_click=job.cancelled.set)
