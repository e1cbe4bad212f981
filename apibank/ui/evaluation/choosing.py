"""Choosing the runs to look at, and waiting while they are judged."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import streamlit as st

from apibank.db.database import Database
from apibank.evaluation.browsing.summaries import runs_with
from apibank.evaluation.runs import PredictionKind, Run
from apibank.progress import Progress
from apibank.team.roles import Role
from apibank.ui.evaluation.address import Address
from apibank.ui.evaluation.importing import import_button
from apibank.ui.sign_in import may
from apibank.ui.text import literal, notice


def runs_or_stop(db: Database, address: Address, user: str, *kinds: PredictionKind) -> list[Run]:
    """The runs that hold such predictions. With none, the page says how to get one, and ends."""
    runs = runs_with(db, kinds)
    if not runs:
        how = "Import a model's predictions, or run a model on the Runs page."
        notice(f"There are no runs to show yet. {how if may(Role.LEAD) else 'A lead can add some.'}")
        import_button(db, address, user, primary=True)
        st.stop()
    return runs


def choose_runs(address: Address, runs: Sequence[Run], most: int, resets: Sequence[str] = ()) -> tuple[Run, ...]:
    """A dataset and up to `most` of its runs. At first, the newest."""
    datasets = sorted({run.dataset for run in runs})
    dataset = address.select(
        "Dataset", "dataset", datasets, default=runs[-1].dataset, resets=("run", *resets), width=150
    )
    named = {run.name: run for run in runs if run.dataset == dataset}
    chosen = [name for name in dict.fromkeys(address.get_all("run")) if name in named][:most]
    if absent := [name for name in address.get_all("run") if name not in named]:
        st.toast(
            literal(f"{dataset} has no run “{absent[0]}” to show here."), icon=":material/warning:", duration="long"
        )
    if not chosen and not address.emptied("run"):
        chosen = list(named)[-most:]
    st.multiselect(
        "Runs",
        list(named),
        max_selections=most,
        placeholder=f"Choose up to {most} runs",
        label_visibility="collapsed",
        wrap=False,
        **address.bound("run", chosen),
    )
    address.set(dataset=dataset, run=chosen)
    return tuple(named[name] for name in chosen)


@contextmanager
def judging() -> Iterator[Progress]:
    """A progress bar that appears only if there is something to judge."""
    place = st.empty()

    def progress(stage: str, done: int, total: int) -> None:
        place.progress(done / total, text=f"{stage}: {done:,} of {total:,} dialogues")

    yield progress
    place.empty()
