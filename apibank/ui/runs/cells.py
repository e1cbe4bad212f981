"""The cells of the Overview page's tables."""

from collections.abc import Sequence

from markupsafe import Markup

from apibank.core.phrases import span
from apibank.judge.verdicts import Protocol
from apibank.render.elements import join, tag
from apibank.store.derived.scores import Rate, Score
from apibank.store.prompts import prompt_label
from apibank.ui.kit.address import failures_link


def run_heading(score: Score, *about: str) -> Markup:
    """Its name, and under that which system prompt it had."""
    lines = filter(None, (prompt_label(score.run), *about))
    return tag("b", score.run.name) + join(tag("div", line, css="ab-muted") for line in lines)


def rate_cell(rate: Rate | float | None, link: str = "") -> Markup:
    if isinstance(rate, float):
        return tag("span", f"{rate:.2%}")
    if rate is None or rate.interval is None:
        return tag("span", "–", css="ab-muted")
    return join(
        [
            tag("b", f"{rate.accuracy:.1%}", css="ab-figure"),
            tag("span", f"\N{NO-BREAK SPACE}{fraction(rate)} ", link, css="ab-muted"),
            tag("div", span(rate.interval), css="ab-muted ab-interval"),
        ]
    )


def fraction(rate: Rate) -> str:
    return f"{round(rate.correct, 1):,}/{rate.scored:,}"


def linked(label: str, scores: Sequence[Score], **filters: str) -> Markup:
    """The Failures page judges by execution, so the paper's figures link nowhere."""
    if scores[0].protocol is not Protocol.EXECUTION:
        return join([label])
    return failures_link(label, [score.run for score in scores], **filters)
