"""Rates with their intervals, as panels side by side. Rows are named, so colour carries nothing."""

from collections.abc import Mapping, Sequence
from html import escape
from math import ceil
from typing import Any

import streamlit as st

from apibank.runs.score_text import rate_text
from apibank.store.derived.scores import Rate

Panel = Mapping[str, Rate | float]
"""By row: a measured rate, or a published figure, which has no interval."""

_Part = dict[str, Any]

_ACROSS = 4
_LABEL = 30
_MEASURED = {"color": "#3b74e8", "size": 9}
_PUBLISHED = {"color": "#8c8c8c", "size": 9, "symbol": "diamond-open"}
_POINTS: _Part = {"type": "scatter", "mode": "markers", "hoverinfo": "text", "cliponaxis": False}
_TITLE: _Part = {"x": 0.5, "y": 1, "yanchor": "bottom", "showarrow": False, "font": {"size": 14}}


def interval_panels(panels: Mapping[str, Panel], rows: Sequence[str], axis: str, *, zoom: bool = False) -> None:
    """Every axis starts at 0. With `zoom`, all end just past the highest interval."""
    # As plain data: Plotly's own subplots and updates take longer than all the rest of the page.
    across, down = min(_ACROSS, len(panels)), ceil(len(panels) / _ACROSS)
    top = _axis_end(panels) if zoom else 1
    x_axis = {"range": [0, top], "tickformat": ".0%", "dtick": top / 4, "tickangle": 0, "showgrid": True}
    y_axis = {"tickvals": list(range(len(rows))), "ticktext": list(map(_label, rows)), "range": [len(rows) - 0.5, -0.5]}
    traces: list[_Part] = []
    titles, axes = [], {}
    for number, (title, panel) in enumerate(panels.items()):
        suffix = str(number + 1) if number else ""
        x, y = f"x{suffix}", f"y{suffix}"
        traces += (trace | _POINTS | {"xaxis": x, "yaxis": y} for trace in _traces(panel, rows))
        titles.append(_TITLE | {"text": _label(title), "xref": f"{x} domain", "yref": f"{y} domain"})
        named = f"{axis}, 95% interval" if number + across >= len(panels) else ""
        axes[f"xaxis{suffix}"] = x_axis | {"fixedrange": True, "title": {"text": named, "font": {"size": 12}}}
        axes[f"yaxis{suffix}"] = y_axis | {"fixedrange": True, "zeroline": False, "showticklabels": not number % across}
    grid = {"rows": down, "columns": across, "pattern": "independent", "xgap": 0.2, "ygap": 0.3}
    frame = {"grid": grid, "annotations": titles, "showlegend": False, "margin": {"l": 0, "r": 20, "t": 30, "b": 0}}
    st.plotly_chart(
        {"data": traces, "layout": frame | axes},
        height=down * (100 + 27 * len(rows)),
        config={"displayModeBar": False},
        alt=f"{axis} with 95% intervals. The table has the same figures.",
    )


def _traces(panel: Panel, rows: Sequence[str]) -> tuple[_Part, _Part]:
    measured = {rows.index(row): rate for row, rate in panel.items() if isinstance(rate, Rate) and rate.scored}
    points = [(rate.correct / rate.scored, rate.interval or (0, 1)) for rate in measured.values()]
    ours = {
        "x": [value for value, _ in points],
        "y": list(measured),
        "error_x": {
            "array": [high - value for value, (_, high) in points],
            "arrayminus": [value - low for value, (low, _) in points],
        },
        "hovertext": list(map(rate_text, measured.values())),
        "marker": _MEASURED,
    }
    published = {rows.index(row): value for row, value in panel.items() if not isinstance(value, Rate)}
    hover = [f"{value:.2%}, as published" for value in published.values()]
    return ours, {"x": list(published.values()), "y": list(published), "hovertext": hover, "marker": _PUBLISHED}


def _axis_end(panels: Mapping[str, Panel]) -> float:
    rates = (rate for panel in panels.values() for rate in panel.values() if isinstance(rate, Rate))
    highest = max((rate.interval[1] for rate in rates if rate.interval), default=1)
    return next(end for end in (0.04, 0.08, 0.2, 0.4, 0.6, 0.8, 1) if end >= highest)


def _label(text: str) -> str:
    """Plotly reads some HTML in labels. A long name keeps both ends, where runs' names differ."""
    half = _LABEL // 2
    return escape(text if len(text) <= _LABEL else f"{text[:half]}…{text[-half:]}", quote=False)
