"""The home page's card for comparing models."""

import streamlit as st

from apibank.db.database import Database
from apibank.evaluation.browsing.summaries import awaiting_review, current_score, runs_with
from apibank.evaluation.runs import PredictionKind
from apibank.evaluation.verdict import Protocol
from apibank.formats.html.elements import tag
from apibank.formats.html.values import table_html
from apibank.phrases import plural
from apibank.team.roles import Role
from apibank.ui.evaluation.choosing import judging
from apibank.ui.sign_in import may
from apibank.ui.text import html, muted

_NEWEST = 3


def home_card(db: Database, user: str) -> None:
    runs = runs_with(db, [PredictionKind.CALL])
    if not (runs or may(Role.LEAD)):
        muted("No runs yet. A lead can import a model's predictions, or run a model.")
        return
    if not runs:
        muted("No runs yet. Import a model's predictions to score them by execution.")
        st.page_link("pages/failures.py", label="Import predictions", icon=":material/upload:")
        return
    dataset = runs[-1].dataset
    newest = [run for run in runs if run.dataset == dataset][-_NEWEST:]
    with judging() as progress:
        scores = [current_score(db, run, Protocol.EXECUTION, progress) for run in newest]
    rows = [
        [tag("span", score.run.name, css="ab-text"), f"{rate.accuracy:.1%}", f"{rate.scored:,}"]
        for score in scores
        if (rate := score.rate).scored
    ]
    html(table_html([f"On {dataset}", "Right", "Cases"], rows))
    waiting = awaiting_review(scores)
    if waiting and may(Role.ANNOTATOR):
        label, where = f"Review {plural(waiting, 'flagged case')}", {"dataset": dataset, "show": "flagged"}
        st.page_link("pages/failures.py", label=label, icon=":material/flag:", query_params=where)
    st.page_link("pages/overview.py", label="Compare scores", icon=":material/leaderboard:")
    st.page_link("pages/failures.py", label="Browse failures", icon=":material/compare:")
