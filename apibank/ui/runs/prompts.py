"""On the Overview page: what each run was told, and how the system prompts differ."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import streamlit as st
from markupsafe import Markup

from apibank.render.elements import Note, table_html, tag
from apibank.store.prompts import prompt_label
from apibank.store.runs import Run
from apibank.ui.kit import terms
from apibank.ui.kit.text import html, literal, muted


def prompts(runs: Sequence[Run]) -> None:
    """Each other system prompt is shown as a change of the first."""
    html(table_html(["Run", "Model", "System prompt", "Asked with", "Tools"], map(_row, runs)))
    explain_prompts(runs)
    texts = {run.briefing.system_prompt: run for run in reversed(runs) if run.briefing and run.briefing.system_prompt}
    in_order = sorted(texts.items(), key=lambda each: runs.index(each[1]))
    if not in_order:
        muted("A system prompt is a model's standing instructions. No run here is known to have had one of yours.")
    for text, run in in_order:
        first, first_run = in_order[0]
        st.subheader(literal(run.name), anchor=False)
        if run is not first_run:
            muted(f"Lines that differ from the prompt of {first_run.name} are marked.")
        html(*_compared(first.splitlines(), text.splitlines()))


def explain_prompts(runs: Sequence[Run]) -> None:
    """Under a table that says how these runs were asked."""
    if any(run.prompts for run in runs):
        muted(f"{terms.SHOTS} {terms.FINGERPRINT}")


def _row(run: Run) -> list[object]:
    if run.briefing is None:
        return [tag("b", run.name), run.model or "Unknown", "Unknown: it came from a file", "", ""]
    tools = "All" if run.briefing.offers_all_tools else "Those that each dialogue offers"
    return [tag("b", run.name), run.model, prompt_label(run) or "Only ours", run.prompts, tools]


def _compared(before: list[str], after: list[str]) -> Iterator[Markup]:
    for change, start, stop, new_start, new_stop in SequenceMatcher(None, before, after).get_opcodes():
        old, new = "\n".join(before[start:stop]), "\n".join(after[new_start:new_stop])
        if change == "equal":
            yield tag("div", new, css="ab-text")
            continue
        if old.strip():
            yield Note(old, "warning", "Removed:").html()
        if new.strip():
            yield Note(new, "good", "Added:").html()
