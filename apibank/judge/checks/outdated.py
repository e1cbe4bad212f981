"""Has an edit left a result that may no longer be true?"""

from collections.abc import Iterator

from apibank.core.records import Finding, Severity
from apibank.judge.checks.subject import Subject, check


@check
def outdated_result(subject: Subject) -> Iterator[Finding]:
    for turn, call in () if subject.environment.live else subject.dialogue.calls():
        if call.outdated:
            message = f"The result of {call.name} may be out of date after an edit. Run the call, or type it, again."
            yield Finding(turn=turn, check="outdated", severity=Severity.WARNING, message=message)
