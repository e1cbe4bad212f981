"""The checks' findings on a stored dialogue, and the waiving of warnings."""

from dataclasses import dataclass
from functools import cached_property

from apibank.annotate.saving import why_not_editable
from apibank.core.errors import InputError
from apibank.core.records import Dialogue, Finding, Severity
from apibank.judge.checks import run_checks
from apibank.judge.checks.grounding import Trace, trace_arguments
from apibank.judge.checks.subject import Subject
from apibank.store.database import Database
from apibank.store.derived.findings import subject_in
from apibank.store.dialogues import StoredDialogue
from apibank.store.people import Role, require
from apibank.store.reviews import Waiver, entries_of, record, remark_text


@dataclass(frozen=True)
class CheckedDialogue:
    subject: Subject
    findings: list[Finding]

    @cached_property
    def traces(self) -> list[Trace]:
        return trace_arguments(self.subject)

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity is Severity.ERROR]


def check(db: Database, stored: StoredDialogue) -> CheckedDialogue:
    subject = subject_in(db, stored.dataset, stored.dialogue)
    return CheckedDialogue(subject, run_checks(subject))


def refuse_errors(db: Database, stored: StoredDialogue, step: str) -> None:
    if errors := check(db, stored).errors:
        first = errors[0]
        where = "" if first.turn is None else f"Turn {first.turn + 1}: "
        more = f" ({len(errors) - 1} more)" if errors[1:] else ""
        raise InputError(f"A dialogue with errors cannot be {step}. {where}{first.message}{more}")


def waive(db: Database, stored: StoredDialogue, finding: Finding, reason: str, *, user: str) -> None:
    """The waiver lasts as long as the same warning stands on the same turn."""
    require(db, user, Role.ANNOTATOR)
    if finding.severity is Severity.ERROR:
        raise InputError("An error cannot be waived. Mend it.")
    if problem := why_not_editable(db, stored, user):
        raise InputError(problem)
    reason = remark_text(reason, "Give the reason: the verifier will read it.")
    turn = _turn_of(stored.dialogue, finding)
    record(db, stored, Waiver, user, turn=turn, check_name=finding.check, message=finding.message, reason=reason)


def waivers_of(db: Database, stored: StoredDialogue, findings: list[Finding]) -> dict[Finding, Waiver]:
    given = {_identity(each.turn, each.check_name, each.message): each for each in entries_of(db, stored.key, Waiver)}
    warnings = (each for each in findings if each.severity is Severity.WARNING)
    identities = {each: _identity(_turn_of(stored.dialogue, each), each.check, each.message) for each in warnings}
    return {finding: given[identity] for finding, identity in identities.items() if identity in given}


def _identity(turn: str | None, check_name: str, message: str) -> tuple[str | None, str, str]:
    """A near-duplicate is the same warning while it names the same twin, however alike the two are found to be."""
    return turn, check_name, message.rpartition(": ")[0] if check_name == "near-duplicate" else message


def _turn_of(dialogue: Dialogue, finding: Finding) -> str | None:
    return None if finding.turn is None else dialogue.turns[finding.turn].id
