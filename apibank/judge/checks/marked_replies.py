"""Is a reply that is a case what its mark says?"""

from collections.abc import Iterator

from apibank.core.errors import did_you_mean
from apibank.core.records import Finding, Severity
from apibank.judge.checks.subject import Subject, check
from apibank.judge.replies.reading import read_reply

_NOUNS = {"ask": "a question", "decline": "a refusal", "answer": "a plain answer"}


@check
def unknown_parameter(subject: Subject) -> Iterator[Finding]:
    tools = subject.environment.tools.values()
    for index, turn in enumerate(subject.dialogue.turns):
        for name in turn.asks_for if tools else ():  # Without tools, its source did not say which there were.
            if not any(tool.parameters_named(name) for tool in tools):
                hint = did_you_mean(name, {path for tool in tools for path in tool.paths})
                message = f"The question is marked as asking for {name[:60]!r}, but no API has such a parameter.{hint}"
                yield Finding(turn=index, check="unknown-parameter", severity=Severity.ERROR, message=message)


@check
def reply_does_not_fit(subject: Subject) -> Iterator[Finding]:
    for index, turn in enumerate(subject.dialogue.turns):
        if (
            turn.expect
            and (reading := read_reply(turn.text)).languages
            and turn.text.strip()
            and not reading.fits(turn.expect)
        ):
            message = f"The reply is marked as {_NOUNS[turn.expect]}, but reads as {_NOUNS[reading.kind]}."
            yield Finding(turn=index, check="reply-kind", severity=Severity.WARNING, message=message)
