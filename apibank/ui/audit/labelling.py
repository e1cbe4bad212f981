"""Naming the model of an assisted audit, and the job in which it labels the population."""

from functools import partial

import streamlit as st

from apibank.agent.endpoint import Endpoint, Pace
from apibank.audit.audits import Audit, Labeller
from apibank.audit.labelling import Labels, label_population, labels_of
from apibank.store.database import Database
from apibank.store.jobs import is_running, start_job
from apibank.store.people import Role
from apibank.ui.kit.actions import job_status
from apibank.ui.kit.forms import Form
from apibank.ui.kit.server_fields import concurrency_field, endpoint_fields, key_field
from apibank.ui.kit.sign_in import may
from apibank.ui.kit.text import muted


def model_fields(form: Form) -> tuple[str, str, str, str] | None:
    """What `Endpoint.checked` takes, or None if no model is named."""
    with st.expander("Let a model help (optional)", type="compact"):
        muted(
            "A model also judges every dialogue that passed the automatic check. Raters never see its labels. "
            "A good model makes the estimate more precise, and a poor one changes little."
        )
        typed = endpoint_fields(form, "", "", {})
    return typed if typed[0].strip() or typed[1].strip() else None


def start_labelling(db: Database, audit: Audit, key: str, pace: Pace, base_url: str, user: str) -> None:
    start_job(db, _job(audit), partial(label_population, db, audit, key, pace, base_url=base_url, user=user), user=user)


def labelling_status(db: Database, audit: Audit, user: str) -> None:
    """For a lead, while labels are missing."""
    labeller = audit.design.labeller
    if not (labeller and may(Role.LEAD)) or (labels := labels_of(db, audit)).complete:
        return
    job_status(db, _job(audit))
    if is_running(db, _job(audit)):
        return
    with Form("labelling", about=audit.key, border=True) as form:
        muted(labelled_so_far(labeller, labels))
        with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
            url = st.text_input("Server URL", labeller.base_url, **form.field("url"))
            key, pace = key_field(form), Pace(concurrency=concurrency_field(form))

            def resume() -> None:
                start_labelling(db, audit, key, pace, Endpoint.checked(url, labeller.model, key).base_url, user)

            form.submit("Resume labelling", resume, type="primary", icon=":material/play_arrow:")


def labelled_so_far(labeller: Labeller, labels: Labels) -> str:
    return f"The model “{labeller.model}” has labelled {len(labels.by_revision):,} of {labels.wanted:,} dialogues."


def _job(audit: Audit) -> str:
    return f"labelling audit {audit.key}"
