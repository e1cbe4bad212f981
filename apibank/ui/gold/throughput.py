"""Dialogues submitted and approved each day, as a bar chart. It is HTML, since starting Plotly slows the page."""

from collections import Counter
from collections.abc import Mapping
from datetime import date, timedelta
from math import ceil

from markupsafe import Markup

from apibank.formats.html.elements import tag
from apibank.gold.entries import Action
from apibank.ui.gold.surface import element

_FEWEST_DAYS, _MOST_DAYS = 7, 28
_STEPS = (Action.SUBMITTED, Action.APPROVED)


def throughput_chart(daily: Mapping[date, Counter[str]], today: date) -> Markup:
    last = min(today, max(daily) + timedelta(days=_FEWEST_DAYS - 1))
    span = max(_FEWEST_DAYS, min(_MOST_DAYS, (last - min(daily)).days + 1))
    days = {(day := last - timedelta(days=back)): daily.get(day, Counter()) for back in reversed(range(span))}
    half = _round_up(max(counts[step] for counts in days.values() for step in _STEPS) / 2)
    every = ceil(span / _FEWEST_DAYS)
    columns = (_column(day, counts, 2 * half, named=(last - day).days % every == 0) for day, counts in days.items())
    legend = (tag("span", tag("i", css=f"gd-bar-{step}"), step.capitalize()) for step in _STEPS)
    return tag(
        "div",
        tag("div", "Dialogues", *legend, css="gd-legend"),
        tag("div", *(tag("span", f"{half * times:,}") for times in (2, 1, 0)), css="gd-scale"),
        tag("div", *columns, css="gd-days"),
        tag("div", "Day (UTC)", css="gd-axis"),
        css="gd-throughput",
    )


def _column(day: date, counts: Counter[str], top: int, *, named: bool) -> Markup:
    name = f"{day.day} {day:%b}"
    words = f"{name}: " + ", ".join(f"{counts[step]:,} {step}" for step in _STEPS)
    bars = (element("i", css=f"gd-bar-{step}", style=f"height: {counts[step] / top:.1%}") for step in _STEPS)
    return element("div", *bars, tag("span", name) if named else "", title=words, role="img", aria_label=words)


def _round_up(count: float) -> int:
    """To one significant digit, and at least 1."""
    unit: int = 10 ** (len(str(ceil(count))) - 1)
    return max(1, ceil(count / unit) * unit)
