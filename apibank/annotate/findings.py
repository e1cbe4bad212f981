"""The checks' findings on a stored dialogue, and the waiving of warnings."""

import re
from dataclasses import dataclass

from apibank.annotate.saving import trail_of, why_not_editable
from apibank.core.errors import InputError
from apibank.core.records import Dialogue, Finding, Severity
from apibank.judge.checks import run_checks
from apibank.judge.checks.grounding import Trace, trace_arguments
from apibank.judge.checks.subject import Subject
from apibank.store.database import Database
from apibank.store.derived.findings import subject_in
from apibank.store.dialogues import StoredDialogue, as_of
from apibank.store.people import Role, require
from apibank.store.reviews import Waiver, correction_of, entries_of, record, remark_text


@dataclass(frozen=True)
class CheckedDialogue:
    subject: Subject
    findings: list[Finding]
    inherited: list[Finding]
    """The errors that a correction's gold had already, in turns that the correction leaves alone."""

    @property
    def traces(self) -> list[Trace]:
        return self.subject.once(trace_arguments)

    @property
    def errors(self) -> list[Finding]:
        """Those that block submission and approval."""
        return [each for each in self.findings if each.severity is Severity.ERROR and each not in self.inherited]


def check(db: Database, stored: StoredDialogue) -> CheckedDialogue:
    subject = subject_in(db, stored.dataset, stored.dialogue, stored.revision)
    found = run_checks(subject)
    errors = [each for each in found if each.severity is Severity.ERROR]
    gold = correction_of(db, stored.key) if errors else None
    if gold is None:
        return CheckedDialogue(subject, found, [])
    original = as_of(db, stored.key, gold.revision)
    old = {_fault(original, each) for each in run_checks(subject_in(db, stored.dataset, original))}
    return CheckedDialogue(subject, found, [each for each in errors if _fault(stored.dialogue, each) in old])


def refuse_errors(db: Database, stored: StoredDialogue, step: str) -> None:
    if errors := check(db, stored).errors:
        more = f" ({len(errors) - 1} more)" if errors[1:] else ""
        raise InputError(f"A dialogue with errors cannot be {step}. {errors[0].with_turn}{more}")
    if broken := trail_of(db, stored.key).broken(stored.dialogue):
        raise InputError(f"An edit made the call in turn {broken[0] + 1} fail. Mend it, or keep the error.")


def waive(db: Database, stored: StoredDialogue, finding: Finding, reason: str, *, user: str) -> None:
    """The waiver lasts as long as the same warning stands on the same turn."""
    require(db, user, Role.ANNOTATOR)
    if finding.severity is Severity.ERROR:
        raise InputError("An error cannot be dismissed. Mend it.")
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


def _fault(dialogue: Dialogue, finding: Finding) -> tuple[str, Severity, str, str]:
    """The same while its turn is. A message may name another turn by its number, which an edit shifts."""
    turn = "" if finding.turn is None else dialogue.turns[finding.turn].model_dump_json()
    return finding.check, finding.severity, re.sub(r"\bturn \d+", "", finding.message), turn


def _turn_of(dialogue: Dialogue, finding: Finding) -> str | None:
    return None if finding.turn is None else dialogue.turns[finding.turn].id
