"""The F1 scores of sequence runs, on Overview."""

from collections.abc import Mapping, Sequence

import streamlit as st
from markupsafe import Markup

from apibank.db.database import Database
from apibank.evaluation.scoring import Score
from apibank.evaluation.sequences.pooling import F1, Metric, SequenceScore, weighted
from apibank.evaluation.sequences.reporting import COLUMNS, WEIGHTED, scores_by_dataset
from apibank.formats.html.elements import tag
from apibank.formats.html.values import table_html
from apibank.ui.text import html, literal, muted


def f1_scores(db: Database, scores: Sequence[Score]) -> None:
    """Shows nothing unless some run has answered sequences."""
    by_run = {score.run.name: score.sequences for score in scores if score.sequences}
    if not by_run:
        return
    html(_table("Run", by_run))
    muted(
        "Normalised: dates, numbers and letter case may be written another way. "
        "Near-synonyms: right values under a parameter name close to the gold's. They count as wrong."
    )
    for name in by_run:
        if len(by_dataset := scores_by_dataset(db, name)) > 1:
            st.subheader(literal(f"{name}, by dataset"), anchor=False)
            html(_table("Dataset", {**by_dataset, WEIGHTED: weighted(by_dataset.values())}))
    st.subheader("Whole sequences", anchor=False)


def _table(title: str, scores: Mapping[str, SequenceScore]) -> Markup:
    def row(name: str, score: SequenceScore) -> list[object]:
        cells = (_cell(score.metrics.get(metric)) for metric in Metric)
        return [tag("b", name), f"{score.rows:,}", *cells, f"{score.near_synonyms:,}"]

    return table_html([title, *COLUMNS], (row(*each) for each in scores.items()))


def _cell(f1: F1 | None) -> Markup:
    if f1 is None:
        return tag("span", "–", css="ab-muted")
    low, high = f1.interval
    return tag("b", f"{f1.value:.3f}", css="ab-figure") + tag("div", f"{low:.3f} to {high:.3f}", css="ab-muted")
