"""The gold and the runs' answers as HTML, the same on the page and in the exported report."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from markupsafe import Markup

from apibank.core.calls.parsing import without_reasoning
from apibank.core.phrases import and_more
from apibank.core.records import RecordedCall, Turn
from apibank.env.replay import known_tools
from apibank.failures.case_view import CaseView, Judged
from apibank.judge.decisions import expected_reply
from apibank.judge.verdicts import ErrorType, Step, Verdict
from apibank.render.dialogue import call_html, gold_html, terms_html
from apibank.render.elements import Note, Tone, badge, join, tag
from apibank.store.derived.listing import StoredAnswer
from apibank.store.prompts import prompt_label
from apibank.store.runs import Run

_MAX_EXTRA = 8
_MAX_PLAYED = 40
"""Rows. A model that loops makes hundreds of calls."""
STYLE = Path(__file__).with_name("cards.css").read_text(encoding="utf-8")

_NO_CALL = tag("div", "The right answer is not to call any API.")
_ANY_ROUTE = tag("div", "Any calls are right that leave the same state and fetch the same facts.", css="ab-muted")
_ANY_WORDS = tag("div", "In any words, and with no call. The gold's reply:", css="ab-muted")
_ENDING = 8
_MOST_NAMED = 12
_MAX_SHOWN = 20_000
"""Characters of a raw output. An exported CSV file has all of it."""


def aligned_rows(turn: Turn, verdicts: Sequence[Verdict | None]) -> list[list[Markup]]:
    """In each row the gold's cell comes first, and then one for each verdict."""
    count, columns = len(turn.calls), [_steps(verdict, len(turn.calls)) if verdict else () for verdict in verdicts]
    rows = []
    for at in range(count):
        steps = [column[at] if column else None for column in columns]
        rows.append([_gold_cell(turn, at, [step for step in steps if step]), *(_cell(turn, step) for step in steps)])
    extras = [_extra_cells(turn, column[count:]) for column in columns]
    return rows + [[Markup(), *cells] for cells in zip_longest(*extras, fillvalue=Markup())]


def _steps(verdict: Verdict, count: int) -> Sequence[Step]:
    """One call for one has no steps, and may stand beside another run's answer that has."""
    return verdict.steps or [Step(0, 0 if verdict.call else None, verdict)][:count]


def _gold_cell(turn: Turn, at: int, steps: Sequence[Step]) -> Markup:
    gold = turn.calls[at]
    marked = {name for step in steps for name in step.verdict.differing}
    return _step("info", f"Call {at + 1}", gold_html(gold, marked=marked), *_also_right(gold))


def _extra_cells(turn: Turn, steps: Sequence[Step]) -> list[Markup]:
    return [*(_cell(turn, step) for step in steps[:_MAX_EXTRA]), *_more(len(steps) - _MAX_EXTRA)]


def _more(rest: int) -> list[Markup]:
    return [tag("div", line, css="ab-muted") for line in and_more(rest)]


def _also_right(gold: RecordedCall) -> list[Markup]:
    return [tag("div", "Also right:", css="ab-muted"), *map(call_html, gold.alternatives)] if gold.alternatives else []


def _cell(turn: Turn, step: Step | None) -> Markup:
    if step is None:
        return Markup()
    verdict = step.verdict
    call, error, synonyms = verdict.call, verdict.error, verdict.near_synonyms
    if call is None or step.place is None:
        return _step("bad", "✗ Missing")
    label = "✓" if not error else "✗ Extra" if step.gold is None else f"✗ {error.label}"
    label += " Harmless extra" if step.gold is None and not error else ""
    moved = step.place != step.gold or error is ErrorType.WRONG_ORDER
    place = tag("span", f" its call {step.place + 1}", css="ab-muted") if moved else ""
    absent = [name for name in verdict.differing if name not in (*call.arguments, *synonyms.values())]
    notes = [tag("div", f"Leaves out {', '.join(absent)}.", css="ab-muted")] if absent else []
    for theirs, ours in synonyms.items():
        notes.append(tag("div", badge("Near-synonym", "warning"), f" {theirs} for {ours}", css="ab-text"))
    tone: Tone = "good" if not error else "warning" if error is ErrorType.WRONG_ORDER else "bad"
    name = tag("div", call.name, css="ab-name ab-request") if turn.names_only else None
    shown = name or call_html(call, verdict.result if error else None, marked=verdict.differing)
    return _step(tone, join([label, place]), shown, *notes)


def _step(tone: Tone, label: str, *parts: Markup) -> Markup:
    return tag("div", tag("div", label, css="ab-step-label"), *parts, css=f"ab-step ab-{tone}")


@dataclass(frozen=True)
class Shown:
    """One column beside the gold: a run's answer, or an edit of it."""

    title: str
    judged: Judged | None
    stored: StoredAnswer | None = None
    asked: bool = True
    """False for an agent at a single call, and for any other run at a task."""
    run: Run | None = None


def briefing_html(view: CaseView) -> Markup:
    """What the dataset gives a model besides the turns: tools, and a system prompt."""
    dialogue, briefing = view.stored.dialogue, view.briefing
    environment = view.case.untouched
    names = [tool.name for tool in known_tools(environment, briefing.offering(dialogue, environment.tools), 0)]
    if len(names) > _MOST_NAMED:
        offered = _folded(f"On offer: {len(names)} tools", ", ".join(names))
    else:
        offered = tag("div", f"On offer: {', '.join(names) or 'no tool'}", css="ab-muted")
    prompt = briefing.prompt_for(dialogue)
    return offered + (_folded("The dataset's system prompt", _raw(prompt)) if prompt else "")


def sequence_table(view: CaseView, columns: Sequence[Shown]) -> Markup:
    """The heads and the calls of a turn with several, aligned. The cards then hold only the rest. Else empty."""
    turn = view.case.turn
    if not view.aligned:
        return Markup()
    heads = [_gold_head(view), *(_answer_head(view, each) for each in columns)]
    rows = [heads, *aligned_rows(turn, [each.judged.verdict if each.judged else None for each in columns])]
    return tag("div", *(tag("div", *map(_card, row)) for row in rows), css="ab-aligned")


def gold_card(view: CaseView) -> Markup:
    turn = view.case.turn
    if view.aligned:
        return _card("" if turn.calls else _NO_CALL)
    if turn.expect:
        gold = tag("div", turn.text, css="ab-output ab-reply")
        return _card(_gold_head(view), tag("b", expected_reply(turn)), *([_ANY_WORDS, gold] if turn.text else []))
    marked: Collection[str] = () if view.listed.set_aside or view.listed.task else view.differing
    parts = [_ANY_ROUTE if view.listed.task else terms_html(turn)]
    for call in view.case.expectation.calls:
        parts.append(gold_html(call, marked=marked) if call.name else _raw(call.text))
        parts += _also_right(call)
    return _card(_gold_head(view), *(parts if view.case.expectation.calls else [_NO_CALL]))


def answer_card(view: CaseView, shown: Shown) -> Markup:
    judged, in_table = shown.judged, view.aligned
    head = "" if in_table else _answer_head(view, shown)
    if judged is None:
        other = "single calls, not whole tasks" if view.listed.task else "whole tasks, not single calls"
        why = "This run has no prediction here." if shown.asked else f"This run was asked for {other}."
        return _card(head, tag("div", why, css="ab-muted"))
    verdict = judged.verdict
    in_words = view.case.turn.expect is not None and verdict is not None and verdict.needless != "call"
    raw = tag("div", "It said:" if in_words else "It wrote:", css="ab-muted") + _raw(judged.text, in_words=in_words)
    if verdict is None:
        return _card(head, tag("div", judged.obstacle, css="ab-reason"), raw)
    marked = () if view.listed.set_aside else verdict.differing
    if view.listed.task:
        reason = "" if view.listed.set_aside else tag("div", verdict.reason, css="ab-reason")
        return _card(head, reason, *_route(judged, verdict, marked))
    call = call_html(verdict.call, verdict.result, marked=marked) if verdict.call and not in_table else ""
    if view.listed.set_aside:
        return _card(head, call, raw)
    return _card(head, call, tag("div", verdict.reason, css="ab-reason"), raw, _dissent(verdict, judged))


def _route(judged: Judged, verdict: Verdict, marked: Collection[str]) -> Iterator[Markup]:
    yield tag("div", "It called:" if judged.played else "It called no API.", css="ab-muted")
    for call, result in judged.played[:_MAX_PLAYED]:
        yield call_html(call, result, marked=marked if call == verdict.call else ())
    yield from _more(len(judged.played) - _MAX_PLAYED)


def _gold_head(view: CaseView) -> Markup:
    standing = badge("Set aside", "warning") if view.listed.set_aside else badge("Expected", "info")
    return _head("Gold", standing + (terms_html(view.case.turn) if view.aligned else ""))


def _answer_head(view: CaseView, shown: Shown) -> Markup:
    head, run = _head(shown.title, _outcome(view, shown)), shown.run
    if run and run.briefing and (label := prompt_label(run)):
        return head + _folded(label, _raw(run.briefing.system_prompt))
    return head


def _folded(summary: str, content: object) -> Markup:
    return tag("details", tag("summary", summary), content, css="ab-muted ab-briefing")


def _outcome(view: CaseView, shown: Shown) -> Markup:
    judged, stored = shown.judged, shown.stored
    if judged is None:
        return badge("No answer" if shown.asked else "Not asked")
    if judged.verdict is None:
        return badge("Stale" if stored and stored.outcome == "stale" else "Not judged")
    if view.listed.set_aside:
        return badge("Not scored")
    outcome = badge(f"✗ {judged.verdict.error.label}", "bad") if judged.verdict.error else badge("✓ Right", "good")
    if stored and stored.repeats > 1:
        outcome += " " + badge(f"fails {stored.failed_repeats} of {stored.repeats} repeats")
    return outcome


def _dissent(verdict: Verdict, judged: Judged) -> Markup:
    paper = judged.by_paper
    if paper is None or paper.correct == verdict.correct:
        return Markup()
    if paper.correct:
        return Note("", "neutral", "The paper's evaluator passes it.").html()
    return Note(paper.reason, "neutral", "The paper's evaluator fails it.").html()


def _raw(text: str, *, in_words: bool = False) -> Markup:
    if not text.strip():
        return tag("div", "Nothing.", css="ab-output ab-muted")
    if (beyond := len(text) - _MAX_SHOWN) > 0:
        text = f"{text[: _MAX_SHOWN // 2]}\n… {beyond:,} more characters …\n{text[-_MAX_SHOWN // 2 :]}"
    from_end = " ab-from-end" if without_reasoning(text) != text else ""
    return tag("div", tag("div", text), css=f"ab-output ab-{'reply' if in_words else 'raw'}{from_end}")


def _head(title: str, outcome: Markup) -> Markup:
    # A long name is cut in its middle, since runs' names tend to differ at the end.
    name = Markup('<b title="{}"><span>{}</span><span>{}</span></b>').format(title, title[:-_ENDING], title[-_ENDING:])
    return tag("div", name, tag("div", outcome), css="ab-answer-head")


def _card(*parts: object) -> Markup:
    return tag("div", *parts, css="ab-answer")
