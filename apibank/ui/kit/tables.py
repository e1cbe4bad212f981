"""Looking through a sandbox's tables."""

from typing import Any

import streamlit as st

from apibank.core.phrases import plural
from apibank.env.sandbox import Sandbox
from apibank.ui.kit.text import muted

_MAX_ROWS = 500


def table_browser(box: Sandbox, key: str, *, first: str = "accounts", height: int = 420) -> None:
    names = box.table_names()
    with st.container(horizontal=True):
        name = st.selectbox("Table", names, names.index(first) if first in names else 0, key=f"{key}.table")
        wanted = st.text_input("Rows that contain", key=f"{key}.filter", type="search", live=True).strip().casefold()
    rows = [{column: _cell(value) for column, value in row.items()} for row in box.table_rows(name)] if name else []
    matching = [row for row in rows if any(wanted in cell.casefold() for cell in row.values())]
    if not matching:
        muted("No row contains that." if rows else "This table is empty.")
        return
    st.dataframe(matching[:_MAX_ROWS], hide_index=True, height=height if len(matching) > 10 else "content")
    muted(plural(len(matching), "row") + (f"; the first {_MAX_ROWS} are shown." if len(matching) > _MAX_ROWS else ""))


def _cell(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_cell(item)}" for key, item in value.items())
    if isinstance(value, list):
        return "; ".join(map(_cell, value))
    return "" if value is None else str(value)
