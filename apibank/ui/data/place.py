"""Where on the page a person is. It is all in the address, so that any view has a link."""

from typing import Any

import streamlit as st

from apibank.core.errors import InputError
from apibank.store.database import Database
from apibank.store.datasets import Dataset, list_datasets
from apibank.store.dialogues import StoredDialogue, load_dialogue
from apibank.store.people import Role
from apibank.ui.kit.sign_in import may
from apibank.ui.kit.text import notice

_VIEWS = ("Datasets", "Dialogues", "Overlap", "Import", "Export")
_SHOWN = "data.shown"


def views(db: Database) -> list[Any]:
    """The page's tabs. A link to a dialogue, `?dialogue=KEY`, opens it in its dataset."""
    asked = st.query_params.get("dialogue")
    if asked and (asked != st.session_state.get(_SHOWN) or "view" not in st.query_params):
        if linked := linked_dialogue(db):
            st.session_state.update(view="Dialogues", dataset=linked.dataset)
        else:
            notice("The dialogue in that link is not in this database.", "warning")
            show_dialogue(None)
    offered = _VIEWS if may(Role.LEAD) else _VIEWS[:3]
    return list(st.tabs(offered, key="view", on_change=show_dialogue, args=(None,), bind="query-params"))


def go_to(view: str, dataset: str) -> None:
    """For a callback."""
    st.session_state.update(view=view, dataset=dataset)
    show_dialogue(None)


def choose_dataset(db: Database) -> Dataset:
    listed = sorted(list_datasets(db, with_archived=True), key=lambda each: each.archived)
    by_name = {each.name: each for each in listed}
    return by_name[
        st.selectbox(
            "Dataset",
            list(by_name),
            key="dataset",
            bind="query-params",
            persist_state="page",
            on_change=show_dialogue,
            args=(None,),
            width=230,
        )
    ]


def linked_dialogue(db: Database) -> StoredDialogue | None:
    key = st.query_params.get("dialogue", "")
    try:
        return load_dialogue(db, int(key)) if key.isdecimal() and len(key) < 18 else None
    except InputError:
        return None


def show_dialogue(key: int | None) -> None:
    st.session_state[_SHOWN] = key and str(key)
    if key is None:
        st.query_params.pop("dialogue", None)
    elif st.query_params.get("dialogue") != str(key):
        st.query_params["dialogue"] = str(key)
