"""Does each call still give the result that the dialogue recorded?"""

import json
from collections.abc import Iterator
from typing import Any

from apibank.core.phrases import clipped, plural
from apibank.core.records import SEARCHER, Finding, Severity
from apibank.env.replay import ReplayedCall
from apibank.judge.checks.subject import Subject, check


@check
def replay_differs(subject: Subject) -> Iterator[Finding]:
    for call in subject.replayed:
        if not call.identical:
            severity = Severity.WARNING if call.reproduced else Severity.ERROR
            yield Finding(turn=call.turn, check="replay", severity=severity, message=why_not_replayed(call))


def why_not_replayed(call: ReplayedCall) -> str:
    name, recorded, now = call.recorded.name, call.recorded.result, call.execution.result
    if not call.answered:
        return f"{name} could not be replayed. {now.error}"
    if now.error is not None:
        return f"{name} now fails: {now.error}"
    if recorded is None:
        return f"{name} has no recorded result. It returns {_brief(now.output)}."
    if recorded.error is not None:
        return f"{name} is recorded as failing ({recorded.error}), but returns {_brief(now.output)}."
    if name == SEARCHER:
        then = recorded.found_apis() or ["nothing"]
        return f"The search now finds {now.found_apis()[-1]}; the dialogue recorded {then[-1]}."
    how = "differs in letter case" if call.reproduced else "returns something else"
    return f"{name} now {how}: {_difference(recorded.output, now.output, '')}."


def _difference(recorded: Any, now: Any, path: str) -> str:
    """The first place where two outputs differ."""
    if isinstance(recorded, dict) and isinstance(now, dict) and recorded.keys() == now.keys():
        key = next(key for key in recorded if recorded[key] != now[key])
        return _difference(recorded[key], now[key], f"{path}.{key}".lstrip("."))
    place = path or "the result"
    if isinstance(recorded, list) and isinstance(now, list):
        if len(recorded) != len(now):
            return f"{place} has {plural(len(now), 'item')}, recorded with {len(recorded)}"
        at = next(at for at, item in enumerate(recorded) if item != now[at])
        return _difference(recorded[at], now[at], f"{path}[{at}]")
    return f"{place} is {_brief(now)}, recorded as {_brief(recorded)}"


def _brief(value: Any) -> str:
    return clipped(json.dumps(value, ensure_ascii=False), 80)
