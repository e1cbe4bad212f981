"""Where each argument of each call comes from."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from apibank.core.calls.call import is_placeholder
from apibank.core.phrases import clipped
from apibank.core.records import SEARCHER, Dialogue, Finding, Severity, Turn
from apibank.core.tools import Parameter, ValueRole
from apibank.env.world import World
from apibank.judge.arguments import holds_objects
from apibank.judge.checks.matching import Found, Search
from apibank.judge.checks.sources import Match, Origin, Source, as_text, gives_values, own_words, read, scalars
from apibank.judge.checks.subject import Subject, check

_BRIEF = 60
# Of the parts of one value, the one that says most about it stands for all.
_TELLING = (Origin.CLOCK, Origin.RESULT, Origin.USER, Origin.SCHEMA)


@dataclass(frozen=True)
class Trace:
    turn: int
    position: int
    """Of the call in its turn, from 0."""
    argument: str
    """Inside an object, the path: `items[0].sku`."""
    value: Any
    role: ValueRole | None
    origin: Origin
    """Nowhere if any part of the value is: one attendee of three, or the hour of a timestamp."""
    source_turn: int | None = None
    matched: str = ""
    """The words there that give it."""
    missing: tuple[str, ...] = ()
    """The parts that come from nowhere."""
    in_assistant_turn: bool = False
    """It comes from nowhere, but the assistant said or passed it earlier, so a model is shown it."""


def trace_arguments(subject: Subject) -> list[Trace]:
    traces: list[Trace] = []
    given = subject.prompt_sources()
    own: list[Source] = []
    for index, turn in enumerate(subject.dialogue.turns):
        for position, call in enumerate(turn.calls):
            answered = 0 if turn.parallel else sum(map(gives_values, turn.calls[:position]))
            latest_first = [*given, *subject.turn_sources[index][:answered]][::-1]
            sources = sorted(latest_first, key=lambda source: source.origin is not Origin.USER)
            for name, expected, value in _parts("", subject.environment.tool(call.name).arguments, call.arguments):
                trace = Trace(index, position, name, value, expected.role, Origin.WORDING)
                search = Search(sources, subject.now, expected)
                trace = trace if call.name == SEARCHER else _traced(trace, search, own)
                traces.append(_in_sequence(trace, turn, search) if turn.sequence else trace)
        given += subject.turn_sources[index]
        own.append(Source(Origin.NOWHERE, index, read(own_words(turn))))
    return traces


def is_in_input(subject: Subject, turn_index: int, expected: Parameter, value: Any) -> bool:
    """Whether a model that answers this turn is shown the value. It sees the assistant's own turns too."""
    turns = enumerate(subject.dialogue.turns[:turn_index])
    own = [Source(Origin.NOWHERE, index, read(own_words(turn))) for index, turn in turns]
    return _is_given(Search([*subject.sources_before(turn_index), *own], subject.now, expected), value)


@check
def ungrounded_argument(subject: Subject) -> Iterator[Finding]:
    for trace in subject.once(trace_arguments):
        if trace.origin is not Origin.NOWHERE:
            continue
        api = subject.dialogue.turns[trace.turn].calls[trace.position].name
        parts = ", ".join(_shown(part, trace.value) for part in trace.missing[:3])
        message = f"{api}, {trace.argument}: neither the user nor an earlier result gives {parts}."
        if trace.in_assistant_turn:
            message += " The assistant brought it up itself."
        elif trace.role:
            message += f" No model could guess this {trace.role}."
        severity = Severity.ERROR if trace.role else Severity.WARNING
        yield Finding(turn=trace.turn, check="ungrounded-argument", severity=severity, message=message)


def _parts(path: str, expected: Parameter, value: Any) -> Iterator[tuple[str, Parameter, Any]]:
    """Each field at any depth has its own role and choices, so it is traced by itself. A secret is traced whole."""
    if isinstance(value, dict) and not expected.role:
        for key, item in value.items():
            yield from _parts(f"{path}.{key}" if path else str(key), expected.field(str(key)), item)
    elif holds_objects(value) and not expected.role:
        for at, item in enumerate(value):
            yield from _parts(f"{path}[{at}]", expected.item, item)
    else:
        yield path, expected.item if expected.item.role and not expected.role else expected, value


def _traced(trace: Trace, search: Search, own: list[Source]) -> Trace:
    found = _find(search, trace.value)
    if missing := tuple(dict.fromkeys(part for part in found if isinstance(part, str))):
        again = _find(replace(search, sources=[*search.sources, *own]), trace.value)
        shown = not any(isinstance(part, str) for part in again)
        return replace(trace, origin=Origin.NOWHERE, missing=missing, in_assistant_turn=shown)
    matches = [part for part in found if isinstance(part, Match)] or [Match(Origin.SCHEMA, None, "")]
    main = min(matches, key=lambda match: _TELLING.index(match.origin))
    words = ", ".join(dict.fromkeys(match.words for match in matches if match.words))
    return replace(trace, origin=main.origin, source_turn=main.turn, matched=words)


def _in_sequence(trace: Trace, turn: Turn, search: Search) -> Trace:
    """A sequence's values are often worked out: converted, known to all, or taken from results that it does not hold.

    So only an id or a secret can be said to come from nowhere, and only if no call before it could have returned it.
    """
    if trace.origin is not Origin.NOWHERE:
        return trace
    choices = turn.calls[trace.position].allowed.get(trace.argument) or [trace.value]
    may_be_returned = trace.position > 0 and not turn.parallel
    if trace.role and not (
        may_be_returned or is_placeholder(trace.value) or any(_is_given(search, each) for each in choices)
    ):
        return trace
    return replace(trace, origin=Origin.WORDING, missing=(), in_assistant_turn=False)


def _is_given(search: Search, value: Any) -> bool:
    """By the conversation, or by the parameter's own schema."""
    schema = Source(Origin.SCHEMA, None, read(as_text([search.expected.description, search.expected.offered])))
    return not any(isinstance(part, str) for part in _find(replace(search, sources=[*search.sources, schema]), value))


def _find(search: Search, value: Any) -> Found:
    # A password may look like a list.
    values = [value] if search.expected.role == "password" and str(value or "").strip() else scalars(value)
    return [part for scalar in values for part in search.find(scalar)]


def _shown(part: str, value: Any) -> str:
    if part.startswith(("the date ", "the time ")) and part not in str(value):
        return part
    return f"“{clipped(part, _BRIEF)}”"


def unanswerable_flags(dialogue: Dialogue, world: World | None, system: str = "") -> dict[int, str]:
    """By turn index, what is absent. A model is shown the assistant's turns too, so a value in one is not."""
    absent = defaultdict(list)
    for trace in trace_arguments(Subject(dialogue, world, system=system)):
        settled = dialogue.turns[trace.turn].calls[trace.position].erratum is not None
        if trace.origin is Origin.NOWHERE and not (trace.in_assistant_turn or settled):
            absent[trace.turn].append(f"{trace.argument} ({', '.join(trace.missing)[:100]})")
    return {turn: f"The model's input does not give {' or '.join(each)}." for turn, each in absent.items()}
