"""Importing prediction files, with a preview."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from uuid import UUID, uuid4

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from apibank.core.errors import InputError
from apibank.core.phrases import listed, plural
from apibank.render.elements import join, tag
from apibank.runs.importing import Upload, preview_uploads, store_uploads
from apibank.store.database import Database
from apibank.store.datasets import list_datasets
from apibank.store.people import Role
from apibank.store.runs import MAX_NAME, PredictionKind
from apibank.ui.kit.actions import button, flash
from apibank.ui.kit.address import Address
from apibank.ui.kit.forms import Form, choice, unpacked
from apibank.ui.kit.sign_in import may
from apibank.ui.kit.text import html, muted, notice

_PREVIEW = "predictions preview"
_EXAMPLES = 20


def import_button(db: Database, address: Address, user: str, *, primary: bool = False) -> None:
    if not may(Role.LEAD):
        return
    if button("Import predictions", type="primary" if primary else "secondary"):
        _dialog(db, address, user, uuid4())  # A new form, or it would open with the last files in it.


@st.dialog("Import predictions", width="medium")
def _dialog(db: Database, address: Address, user: str, opening: UUID) -> None:
    with Form("predictions", about=opening) as form:
        _fields(db, address, user, form)


def _fields(db: Database, address: Address, user: str, form: Form) -> None:
    key = form.key("files")
    uploaded = st.file_uploader("Prediction files", accept_multiple_files=True, key=key, label_visibility="collapsed")
    if not uploaded:
        muted(
            "JSON, JSON Lines, CSV or xlsx, zipped or not. A row holds the model's raw output as ",
            *(tag("code", "pred"), ", and names its case as ", tag("code", "case"), ", or as the authors do. "),
            "BFCL's result files are read too. ",
            "Each file becomes a run. You see a preview before anything is stored.",
        )
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = [dataset.name for dataset in list_datasets(db, with_releases=True)]
        dataset = choice("Gold to score against", names, placeholder="The dataset that fits", **form.field("gold"))
        one_run = st.checkbox(
            "One run from all files", help="For one model's files, such as one a level.", **form.field("one run")
        )
        replies = st.checkbox(
            "Replies", help="Rows that name a case hold the reply after the call, for ROUGE-L.", **form.field("replies")
        )
    try:
        uploads = [_named(form, *each) for each in enumerate(_preview(db, uploaded, dataset, one_run, replies))]
    except InputError as error:
        notice(str(error), "bad")
        return
    store = partial(_store, db, address, uploads, user)
    form.submit(f"Import {plural(len(uploads), 'run')}", store, key="import", enter=False, type="primary")


def _store(db: Database, address: Address, uploads: Sequence[Upload], user: str) -> None:
    runs = store_uploads(db, uploads, user=user)
    del st.session_state[_PREVIEW]
    dataset = runs[-1].dataset
    beside = address.get_all("run") if address.get("dataset") == dataset else []
    new = [run.name for run in runs if run.dataset == dataset]
    address.restart(dataset=dataset, run=list(dict.fromkeys([*new, *beside])))
    flash(f"Imported {listed([run.name for run in runs])}.")


def _preview(
    db: Database, uploaded: Sequence[UploadedFile], dataset: str | None, one_run: bool, replies: bool
) -> list[Upload]:
    """Kept, so that typing a name does not read the files again."""
    asked = ([file.file_id for file in uploaded], dataset, one_run, replies)
    if st.session_state.get(_PREVIEW, [None])[0] != asked:
        files = unpacked(uploaded)
        st.session_state[_PREVIEW] = (asked, preview_uploads(db, files, dataset, one_run=one_run, replies=replies))
    uploads: list[Upload] = st.session_state[_PREVIEW][1]
    return uploads


def _named(form: Form, number: int, upload: Upload) -> Upload:
    matched = upload.matched
    with st.container(border=True, gap="xsmall"):
        field = form.field((number, upload.name))
        name = st.text_input("Name of the run", upload.name[:MAX_NAME], max_chars=MAX_NAME, **field)
        calls, replies = matched.count(PredictionKind.CALL), matched.count(PredictionKind.REPLY)
        also = f", and has replies after {replies:,}" if replies else ""
        summary = [tag("div", f"It answers {plural(calls, 'case')} of ", tag("b", matched.dataset), f"{also}.")]
        if matched.unscored:
            summary.append(
                tag("div", f"Not scored until their dialogues are verified: {plural(matched.unscored, 'answer')}.")
            )
        for kind, rows in (("unmatched row", matched.unmatched), ("duplicate row", matched.duplicates)):
            if rows:
                examples = join(tag("div", row, css="ab-text ab-muted") for row in rows[:_EXAMPLES])
                summary.append(tag("details", tag("summary", f"{plural(len(rows), kind)} will be left out"), examples))
        html(*summary)
    return replace(upload, name=name.strip() or upload.name)
