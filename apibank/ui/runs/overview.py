"""The Overview page's views of a set of scores."""

from collections.abc import Mapping, Sequence
from math import ceil
from statistics import fmean

import streamlit as st
from markupsafe import Markup

from apibank.core.errors import InputError
from apibank.core.records import ALL_LEVELS, level_name
from apibank.judge.f1 import F1, Metric, SequenceScore, weighted
from apibank.judge.paper import RESULTS
from apibank.judge.verdicts import ErrorType, Protocol
from apibank.render.elements import join, table_html, tag
from apibank.runs.comparison import api_rates, cases_caveat, compare_runs, notation_caveat, prompts_caveat
from apibank.runs.f1_table import COLUMNS, WEIGHTED, namesakes, scores_by_dataset
from apibank.runs.score_text import denominator_lines, has_decisions, paired_test_lines, rate_text
from apibank.store.database import Database
from apibank.store.datasets import OFFICIAL, is_benchmark
from apibank.store.derived.scores import Rate, Score
from apibank.store.derived.selection import Show
from apibank.store.prompts import prompt_label
from apibank.ui.kit import terms
from apibank.ui.kit.address import Address, open_failures
from apibank.ui.kit.charts import ORANGE_TO_BLUE, Cell, Panel, heat_map, interval_panels
from apibank.ui.kit.forms import page_start
from apibank.ui.kit.text import html, literal, muted, notice, text
from apibank.ui.runs.cells import linked, rate_cell, run_heading
from apibank.ui.runs.choosing import judged
from apibank.ui.runs.decisions import decisions, repeats
from apibank.ui.runs.error_types import MEANINGS

_LONG = 300
"""Characters. A longer line, such as hundreds of missing APIs, starts folded."""
_INTERVAL = "Under each accuracy is its 95% interval, the range in which the true accuracy very likely lies."
_APIS_A_PAGE = 80
_ROUGE = "How far the words of the replies match those of the right replies, from 0 to 1."
_ALL = "All levels"
_EVERY_CASE = "All cases"
_WHOLE = "Level 3, whole dialogues"
_TASKS = "Tasks done, as an agent"
_PUBLISHED_COLUMNS = (level_name(1), level_name(2), _WHOLE)


def nothing_judged(scores: Sequence[Score]) -> str | None:
    """Why, if this protocol could judge none of the answers."""
    causes = (cause for score in scores for cause in score.unjudged())
    return None if any(score.rate.scored or score.replies for score in scores) else next(causes, None)


def accuracy(scores: Sequence[Score]) -> None:
    with_paper = scores[0].protocol is Protocol.PAPER and scores[0].run.dataset == OFFICIAL
    published = {f"{model} (paper)": figures for model, figures in RESULTS.items() if with_paper}
    columns = _accuracy_columns(scores, published)
    replies = any(score.replies for score in scores)

    def row(name: str, heading: Markup, rouge: str = "") -> list[object]:
        return [heading, *(rate_cell(column.get(name)) for column in columns.values()), *[rouge] * replies]

    rows = [
        row(each.run.name, run_heading(each, *denominator_lines(each)[: each.cases != each.rate.scored]), _rouge(each))
        for each in scores
    ]
    rows += [row(name, tag("b", name)) for name in published]
    html(table_html(["Run", *columns, *[terms.term("Replies, ROUGE-L", _ROUGE)] * replies], rows))
    muted(f"{terms.RUN} {terms.CASE} {_INTERVAL}")
    if any("-shot" in each.run.name for each in scores):
        muted(terms.SHOTS)
    if any(prompt_label(each.run) for each in scores):
        muted(terms.FINGERPRINT)
    if any(each.cases != each.rate.scored for each in scores):
        muted("A case is set aside if no model could pass it, and missing if the run has no answer to it.")
    if published:
        muted("The paper gives no intervals. At level 3 it appears to count whole dialogues.")
    caveats = [*map(notation_caveat, scores), cases_caveat(scores), prompts_caveat(*(score.run for score in scores))]
    if any(caveats):
        notice(" ".join(filter(None, caveats)))
    split = (_EVERY_CASE,) * any(map(has_decisions, scores))  # The charts by decision say more.
    if panels := {title: column for title, column in columns.items() if title not in (_ALL, _TASKS, *split)}:
        names = [score.run.name for score in scores if score.cases and not score.run.agent]
        interval_panels(panels, [*names, *published], "Accuracy")
    if agents := [score.run.name for score in scores if score.run.agent and score.rate.scored]:
        interval_panels({_TASKS: columns[_TASKS]}, agents, "Accuracy")
    decisions(scores)
    repeats(scores)
    if any(len(denominator_lines(each)) > 1 for each in scores):
        st.subheader("What is counted", anchor=False)
        html(table_html(["Run", "Its cases"], ([tag("b", each.run.name), _denominator(each)] for each in scores)))


def errors(scores: Sequence[Score]) -> None:
    counts = [score.errors() for score in scores]
    found = sorted(
        {error for each in counts for error in each}, key=lambda error: (-sum(c[error] for c in counts), error)
    )
    if not found:
        notice("These runs fail no case that is scored.")
        return
    muted(terms.API)
    rates, papers = [score.error_rates() for score in scores], is_benchmark(scores[0].run.dataset)
    panels: dict[str, Panel] = {
        score.run.name: {error.label: each[error] for error in found} for score, each in zip(scores, rates, strict=True)
    }
    interval_panels(panels, [error.label for error in found], "Share of cases", zoom=True)

    def row(error: ErrorType) -> list[object]:
        cells = [
            linked(_share(each[error]), [score], error=error) if each[error].correct else _share(each[error])
            for score, each in zip(scores, rates, strict=True)
        ]
        name = tag("b", error.label) + tag("div", MEANINGS[error], css="ab-muted")
        return [name, *[error.in_the_paper or tag("span", "none", css="ab-muted")] * papers, *cells]

    headers = ["Error type", *["The paper's name"] * papers, *(score.run.name for score in scores)]
    html(table_html(headers, map(row, found)))


def by_api(scores: Sequence[Score]) -> None:
    rates = api_rates(scores)
    if not rates:
        notice("These runs have no scored case.")
        return
    clickable, runs = scores[0].protocol is Protocol.EXECUTION, [score.run.name for score in scores]
    hint = "Point at a cell for its accuracy" + ", and click it for that API's failures" * clickable
    muted(f"The APIs that should have been called, with the most failures first. Orange fails, blue passes. {hint}.")
    # An imported corpus has thousands, which Plotly is slow to draw.
    first = page_start(len(rates), _APIS_A_PAGE, key="overview.apis")
    apis = list(rates)[first : first + _APIS_A_PAGE]
    half = ceil(len(apis) / 2)
    parts = [apis[:half], apis[half:]] if len(runs) <= 2 and len(apis) > 14 else [apis]
    for column, part in zip(st.columns(len(parts)), parts, strict=True):
        with column:
            rows = {api or "No call": list(map(_heat_cell, rates[api])) for api in part}
            alt = f"Accuracy by API and run. From the most failures: {', '.join(rows)}."
            clicked = heat_map(rows, runs, ORANGE_TO_BLUE, alt, clickable=clickable)
        if clicked is not None and part[clicked]:
            open_failures([score.run for score in scores], api=part[clicked])


def paired_test(db: Database, address: Address, scores: Sequence[Score]) -> None:
    if len(scores) < 2:
        notice("A comparison needs two runs. Choose another above, or import one.")
        return
    named = {score.run.name: score for score in scores}
    with st.container(horizontal=True, vertical_alignment="center"):
        first = address.select("First run", "first", list(named), default=scores[0].run.name, width=320)
        st.markdown("against", width="content")
        others = [name for name in named if name != first]
        second = address.select("Second run", "second", others, default=others[0], width=320)
    try:
        test = compare_runs(db, named[first], named[second])
    except InputError as error:
        notice(str(error), "warning")
        return
    html(tag("h3", test.conclusion))
    text("\n".join(paired_test_lines(test, first, second)))
    if test.caveat:
        notice(test.caveat, "warning")
    interval_panels({"On the shared cases": {first: test.first, second: test.second}}, [first, second], "Accuracy")
    muted(
        "The difference is the first run's accuracy minus the second's. p is the chance of so large a difference "
        "between runs that are equally good, so a small p speaks against luck. It comes from a paired permutation test "
        "over whole dialogues."
    )
    if scores[0].protocol is Protocol.EXECUTION:
        where = {"dataset": scores[0].run.dataset, "run": [first, second], "show": Show.DISAGREE.value}
        st.page_link(
            "pages/failures.py", label="See where they disagree", icon=":material/compare:", query_params=where
        )


def _accuracy_columns(scores: Sequence[Score], published: Mapping[str, Sequence[float]]) -> dict[str, Panel]:
    tasks: Panel = {score.run.name: score.rate for score in scores if score.run.agent}
    agents, scores = {_TASKS: tasks} if tasks else {}, [score for score in scores if not score.run.agent]
    levels = {level for score in scores for level in score.levels}
    if levels == {None} or (levels == {1} and any(map(has_decisions, scores))):
        return {_EVERY_CASE: {score.run.name: score.rate for score in scores}, **agents}
    order = [_ALL, *map(level_name, ALL_LEVELS), _WHOLE, level_name(None)]
    columns: dict[str, dict[str, Rate | float]] = {title: {} for title in order}
    for score in scores:
        for level in score.levels:
            columns[level_name(level)][score.run.name] = score.at_level(level)
        if 3 in score.levels:
            columns[_WHOLE][score.run.name] = score.whole_dialogues()
    if len(levels) > 1:
        columns[_ALL] = {score.run.name: score.rate for score in scores}
    for name, figures in published.items():
        for title, figure in zip(_PUBLISHED_COLUMNS, figures, strict=True):
            columns[title][name] = figure
    return {title: column for title, column in columns.items() if column} | agents


def _rouge(score: Score) -> Markup:
    return join(
        tag(
            "div",
            f"{fmean(values):.4f}",
            tag("span", f" level {level}," * bool(level), f" {len(values):,}", css="ab-muted"),
        )
        for level, values in score.replies.items()
    )


def _denominator(score: Score) -> Markup:
    lines = [
        tag("details", tag("summary", f"{line[: _LONG // 3]}…"), line) if len(line) > _LONG else tag("div", line)
        for line in denominator_lines(score)
    ]
    if score.awaiting_review():
        lines.append(linked("See those that may be unanswerable", [score], show=Show.FLAGGED))
    return join(lines)


def _share(rate: Rate) -> str:
    return f"{round(rate.correct, 1):,} ({rate.accuracy:.1%})" if rate.scored else "–"


def _heat_cell(rate: Rate) -> Cell:
    if rate.accuracy is None:
        return Cell(None, "not scored", "Not scored")
    return Cell(rate.accuracy, f"{round(rate.scored - rate.correct, 1):,} of {rate.scored:,} fail", rate_text(rate))


def f1_scores(db: Database, scores: Sequence[Score], user: str) -> None:
    """Shows nothing unless some run has answered sequences."""
    by_run = {score.run.name: score.sequences for score in scores if score.sequences}
    if not by_run:
        return
    html(_table("Run", by_run))
    muted(
        "F1 runs from 0 to 1, and falls with each API or parameter that is missing or wrong. "
        "Normalised: dates, numbers and letter case may be written another way. "
        "Near-synonyms: right values under a parameter name close to the gold's. They count as wrong."
    )
    ready = all(judged(db, [run], user) for name in by_run for run in namesakes(db, name))
    for name in by_run if ready else ():
        if len(by_dataset := scores_by_dataset(db, name)) > 1:
            st.subheader(literal(f"{name}, by dataset"), anchor=False)
            html(_table("Dataset", {**by_dataset, WEIGHTED: weighted(by_dataset.values())}))
    st.subheader("Whole sequences", anchor=False)


def _table(title: str, scores: Mapping[str, SequenceScore]) -> Markup:
    def row(name: str, score: SequenceScore) -> list[object]:
        cells = (_f1_cell(score.metrics.get(metric)) for metric in Metric)
        return [tag("b", name), f"{score.rows:,}", *cells, f"{score.near_synonyms:,}"]

    return table_html([title, *COLUMNS], (row(*each) for each in scores.items()))


def _f1_cell(f1: F1 | None) -> Markup:
    if f1 is None:
        return tag("span", "–", css="ab-muted")
    low, high = f1.interval
    return tag("b", f"{f1.value:.3f}", css="ab-figure") + tag("div", f"{low:.3f} to {high:.3f}", css="ab-muted")
