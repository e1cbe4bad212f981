"""Is each call one that a model could have made?"""

from collections.abc import Iterator

from apibank.core.calls.call import is_well_formed
from apibank.core.errors import did_you_mean
from apibank.core.records import Finding, RecordedCall, Severity
from apibank.env.api_cards import found_schemas
from apibank.env.binding import no_such_parameter
from apibank.env.environment import Fault
from apibank.judge.checks.subject import Subject, check


@check
def malformed_call(subject: Subject) -> Iterator[Finding]:
    for turn, call in subject.dialogue.calls():
        if not is_well_formed(call.text) and not _came_as_data(call):
            message = f"{call.name or 'This call'} is not written as Name(key='value'), with every value a literal."
            yield Finding(turn=turn, check="malformed-call", severity=Severity.ERROR, message=message)


@check
def unknown_api(subject: Subject) -> Iterator[Finding]:
    dialogue, known = subject.dialogue, subject.signatures
    if dialogue.toolkit and not subject.toolkit:
        problem = subject.world.problem if subject.world else None
        message = problem or (
            f"There is no toolkit {dialogue.toolkit!r} here, so its calls cannot run. "
            "A team's own is added with `apibank worlds add`."
        )
        yield Finding(turn=None, check="unknown-api", severity=Severity.ERROR, message=message)
    if not subject.toolkit and not dialogue.schemas:  # Its source did not say which APIs there were.
        return
    where = f"in the {dialogue.toolkit} toolkit" if subject.toolkit else "among the APIs listed or found"
    named = [*((turn, call.name) for turn, call in dialogue.calls()), *((None, name) for name in dialogue.distractors)]
    for turn, name in named:
        if name and name not in known:
            message = f"{name} is not {where}.{did_you_mean(name, known)}"
            yield Finding(turn=turn, check="unknown-api", severity=Severity.ERROR, message=message)


@check
def unknown_argument(subject: Subject) -> Iterator[Finding]:
    for turn, call in subject.dialogue.calls():
        signature = subject.signatures.get(call.name)
        for name in call.arguments:
            if signature is not None and name not in signature:
                message = no_such_parameter(call.name, name, signature)
                yield Finding(turn=turn, check="unknown-argument", severity=Severity.ERROR, message=message)


@check
def faulty_arguments(subject: Subject) -> Iterator[Finding]:
    """Warnings, since an error result may be kept on purpose. If it was not, the replay differs."""
    faults = [
        (call.turn, f"{call.recorded.name} is refused for its arguments: {call.execution.result.error}")
        for call in subject.replayed
        if call.identical and call.execution.fault in (Fault.MISSING_ARGUMENT, Fault.INVALID_ARGUMENT)
    ]
    for turn, call in () if subject.replayed else subject.dialogue.calls():
        by_name = list((subject.signatures.get(call.name) or {}).items())[len(call.positional) :]
        missing = [name for name, each in by_name if each.required and name not in call.arguments]
        if missing and not subject.dialogue.turns[turn].names_only:
            faults.append((turn, f"{call.name} needs {', '.join(missing)}."))
    for turn, message in faults:
        yield Finding(turn=turn, check="faulty-argument", severity=Severity.WARNING, message=message)


@check
def used_before_retrieved(subject: Subject) -> Iterator[Finding]:
    shown = set(subject.dialogue.offered_apis())
    for turn, call in subject.dialogue.calls():
        if call.name in subject.signatures and call.name not in shown:
            message = f"{call.name} is called before any search has found it, so a model could not know of it."
            yield Finding(turn=turn, check="not-retrieved", severity=Severity.ERROR, message=message)
        shown |= {call.name, *(schema.name for schema in found_schemas(call))}


def _came_as_data(call: RecordedCall) -> bool:
    """JSON formats allow names that Python does not, such as `get-weather` or `from`. We wrote that text."""
    return bool(call.name) and call.text == RecordedCall.of(call.call).text
