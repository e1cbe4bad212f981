"""The table of runs."""

from collections.abc import Sequence

import streamlit as st

from apibank.db.database import Database
from apibank.evaluation.running.accounts import answer_counts
from apibank.evaluation.runs import Run
from apibank.ui.background import job_status
from apibank.ui.running.server import is_running
from apibank.ui.running.starting import SHOWN, job_name

_ROWS_IN_VIEW = 6


def choose_run(db: Database, runs: Sequence[Run]) -> Run:
    """Lists the runs, and returns the one that is selected."""
    answers, keys = answer_counts(db), [run.key for run in runs]
    wanted = st.session_state.get(SHOWN)
    selection = st.dataframe(
        [_row(db, run, answers.get(run.key, 0)) for run in runs],
        hide_index=True,
        height="content" if len(runs) <= _ROWS_IN_VIEW else 35 * _ROWS_IN_VIEW + 55,
        on_select="rerun",
        selection_mode="single-row-required",
        selection_default={"selection": {"rows": [keys.index(wanted) if wanted in keys else 0]}},
        key=f"runs {wanted} {keys[0]} {len(keys)}",  # A selection is a position, so it must not outlive its rows.
        placeholder="",
    ).selection
    return runs[selection.rows[0] if selection.rows else 0]


def follow_others(db: Database, runs: Sequence[Run], chosen: Run) -> None:
    """The progress of runs that are going on besides the selected one."""
    for run in runs:
        if run.key != chosen.key and is_running(db, job_name(run)):
            job_status(db, job_name(run))


def _row(db: Database, run: Run, answers: int) -> dict[str, object]:
    planned = run.settings.get("planned", 0)
    count = f"{answers:,} of {planned:,}" if answers < planned else f"{answers:,}"
    return {
        "Run": run.name,
        "Dataset": run.dataset,
        "Answers": "Running" if is_running(db, job_name(run)) else count,
        "Prompts": run.prompts or "Unknown (imported)",
        "Temperature": run.settings.get("temperature"),
        "By": run.created_by,
        "Added (UTC)": run.created_at[:16].replace("T", " "),
    }
