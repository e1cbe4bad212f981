"""A gold sequence and the runs' answers as one table: a row for each gold call, and then the extra calls."""

from collections.abc import Sequence
from itertools import zip_longest

from markupsafe import Markup

from apibank.evaluation.verdict import ErrorType, Step, Verdict
from apibank.formats.html.dialogue import call_html, gold_html
from apibank.formats.html.elements import Tone, badge, join, tag
from apibank.records import Turn

_MAX_EXTRA = 8
"""Rows. A model that loops makes hundreds of calls."""


def aligned_rows(turn: Turn, verdicts: Sequence[Verdict | None]) -> list[list[Markup]]:
    """In each row the gold's cell comes first, and then one for each verdict."""
    count, columns = len(turn.calls), [verdict.steps if verdict else () for verdict in verdicts]
    rows = []
    for at in range(count):
        steps = [column[at] if column else None for column in columns]
        rows.append([_gold_cell(turn, at, [step for step in steps if step]), *(_cell(turn, step) for step in steps)])
    extras = [_extra_cells(turn, column[count:]) for column in columns]
    return rows + [[Markup(), *cells] for cells in zip_longest(*extras, fillvalue=Markup())]


def _gold_cell(turn: Turn, at: int, steps: Sequence[Step]) -> Markup:
    gold = turn.calls[at]
    also = [tag("div", "Also right:", css="ab-muted"), *map(call_html, gold.alternatives)] if gold.alternatives else []
    marked = {name for step in steps for name in step.differing}
    return _step("info", f"Call {at + 1}", gold_html(gold, marked=marked), *also)


def _extra_cells(turn: Turn, steps: Sequence[Step]) -> list[Markup]:
    more = [tag("div", f"And {len(steps) - _MAX_EXTRA:,} more.", css="ab-muted")] * (len(steps) > _MAX_EXTRA)
    return [*(_cell(turn, step) for step in steps[:_MAX_EXTRA]), *more]


def _cell(turn: Turn, step: Step | None) -> Markup:
    if step is None:
        return Markup()
    if step.call is None or step.place is None:
        return _step("bad", "✗ Missing")
    label = "✗ Extra" if step.gold is None else f"✗ {step.error.label}" if step.error else "✓"
    moved = step.place != step.gold or step.error is ErrorType.WRONG_ORDER
    place = tag("span", f" its call {step.place + 1}", css="ab-muted") if moved else ""
    absent = [name for name in step.differing if name not in (*step.call.arguments, *step.near_synonyms.values())]
    notes = [tag("div", f"Leaves out {', '.join(absent)}.", css="ab-muted")] if absent else []
    for theirs, ours in step.near_synonyms.items():
        notes.append(tag("div", badge("Near-synonym", "warning"), f" {theirs} for {ours}", css="ab-text"))
    tone: Tone = "good" if not step.error else "warning" if step.error is ErrorType.WRONG_ORDER else "bad"
    call = tag("div", step.call.name, css="ab-name ab-request") if turn.names_only else None
    return _step(tone, join([label, place]), call or call_html(step.call, marked=step.differing), *notes)


def _step(tone: Tone, label: str, *parts: Markup) -> Markup:
    return tag("div", tag("div", label, css="ab-step-label"), *parts, css=f"ab-step ab-{tone}")
