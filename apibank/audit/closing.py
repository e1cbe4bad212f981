"""A finished audit is closed to raters, since anyone may then see its rate. What changes later is on the record."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from apibank.audit.audits import Audit, check_current
from apibank.audit.decisions import ItemVotes, is_finished, votes_of
from apibank.audit.events import events_of, has_events, is_reopened, log_event
from apibank.audit.votes import Item, Kind, Vote, all_votes
from apibank.core.errors import ConflictError
from apibank.core.phrases import in_utc, listed, plural
from apibank.store.database import Database
from apibank.store.people import Role, require

GRACE = timedelta(minutes=5)
"""For a slip on the verdict that finished the audit, while nobody has seen the rate."""
CLOSED = "The audit is finished, so its verdicts are final unless a lead reopens it."

_CHANGES_IN_WORDS = 20


def is_closed(db: Database, audit: Audit) -> bool:
    return is_finished(db, audit) and not is_reopened(db, audit)


def may_change(db: Database, audit: Audit, item: Item | None, user: str) -> bool:
    return not is_closed(db, audit) or _is_slip(db, audit, item, user)


@contextmanager
def changing_votes(db: Database, audit: Audit, by: str) -> Iterator[None]:
    """Goes around every write of votes, in its transaction. Once the audit has been finished, it logs what differs."""
    if not (has_events(db, audit) or is_finished(db, audit)):
        yield
        return
    earlier = votes_of(db, audit)
    yield
    for old, new in zip(earlier, votes_of(db, audit), strict=True):
        before, after = ({vote.seat: vote for vote in tally.current} for tally in (old, new))
        for seat, vote in (before | after).items():
            if before.get(seat) != after.get(seat):
                words = {"before": _in_words(audit, before.get(seat)), "after": _in_words(audit, after.get(seat))}
                log_event(db, audit, "changed", by, item=old.item.id, rater=vote.rater, was_usable=old.usable, **words)


@contextmanager
def rater_writing(db: Database, audit: Audit, item: Item | None, user: str) -> Iterator[None]:
    """The transaction of every step that a rater takes."""
    with db.write():
        check_current(db, audit)
        if not is_closed(db, audit):
            with changing_votes(db, audit, user):
                yield
        elif _is_slip(db, audit, item, user):
            yield
        else:
            raise ConflictError(f"Nothing was changed. {CLOSED}")


def set_reopened(db: Database, audit: Audit, reopened: bool, *, user: str) -> None:
    """Lets raters change a finished audit, or ends that."""
    require(db, user, Role.LEAD)
    with db.write():
        check_current(db, audit)
        if reopened and not is_closed(db, audit):
            raise ConflictError(f"The audit {audit.name!r} is open to raters already.")
        if not reopened and not is_reopened(db, audit):
            raise ConflictError(f"The audit {audit.name!r} is not reopened. It closes once every item is decided.")
        log_event(db, audit, "reopened" if reopened else "closed", user)


def _in_words(audit: Audit, vote: Vote | None) -> str:
    if vote is None:
        return "no verdict"
    kind = {Kind.RULING: "ruled ", Kind.SURPLUS: "uncounted "}.get(vote.kind, "")
    faults = audit.design.rubric.faults_in_words(vote.reasons, vote.turns)
    details = ", ".join(filter(None, (faults, "with a note" * bool(vote.note))))
    return kind + vote.word.lower() + (f" ({details})" if details else "")


def _is_slip(db: Database, audit: Audit, item: Item | None, user: str) -> bool:
    if item is None or has_events(db, audit):
        return False
    last = all_votes(db, audit)[-1]
    return (last.item, last.rater, last.imported_by) == (item.key, user, None) and last.created_at > db.now(-GRACE)


@dataclass(frozen=True)
class LaterChange:
    item: str
    rater: str
    before: str
    after: str
    by: str
    """The rater, or the lead who imported a sheet or took one back."""
    at: str


@dataclass(frozen=True)
class Afterwards:
    """What has happened since the audit was first finished."""

    reopened_by: list[str]
    open_now: bool
    changes: list[LaterChange]
    readers: list[str]
    """Who had opened the finished report before the last change."""
    available_at_first: int | None
    """The usable items when it was first finished. None if nothing has changed."""
    labelled_by: list[str]
    """Who asked the audit's model for labels that were still missing."""


def afterwards(db: Database, audit: Audit, tallied: Sequence[ItemVotes]) -> Afterwards:
    changes: list[LaterChange] = []
    was_usable: dict[str, bool | None] = {}
    readers, reopeners, labellers, seen_by = [], [], [], 0
    for event in events_of(db, audit):
        if event.kind == "read":
            readers.append(event.person)
        elif event.kind == "reopened":
            reopeners.append(event.person)
        elif "labels" in event.details:
            labellers.append(event.person)
        elif event.kind == "changed":
            was_usable.setdefault(event.details["item"], event.details.pop("was_usable"))
            changes.append(LaterChange(**event.details, by=event.person, at=event.at))
            seen_by = len(readers)
    at_first = sum(bool(was_usable.get(tally.item.id, tally.usable)) for tally in tallied) if changes else None
    reopened_by, labelled_by = list(dict.fromkeys(reopeners)), list(dict.fromkeys(labellers))
    return Afterwards(reopened_by, is_reopened(db, audit), changes, readers[:seen_by], at_first, labelled_by)


def afterwards_in_words(later: Afterwards, sample: int) -> list[str]:
    lines = []
    if later.reopened_by:
        state = " It is open to raters now." * later.open_now + " No verdict has changed." * (not later.changes)
        lines.append(f"After the audit was finished, {listed(later.reopened_by)} reopened it.{state}")
    if later.labelled_by:
        lines.append(
            f"After the audit was finished, {listed(later.labelled_by)} asked the model for its missing labels. "
            "Until they were all there, the rate and the verdict were those without the model."
        )
    if not later.changes:
        return lines
    readers = listed(later.readers) or "nobody on record"
    lines.append(
        f"When the audit was first finished, {later.available_at_first:,} of {sample:,} items were usable. Its "
        f"verdicts have had {plural(len(later.changes), 'change')} since, when anyone with access could have seen the "
        f"rate. Who had opened the report before the last change: {readers}."
    )
    for change in later.changes[:_CHANGES_IN_WORDS]:
        source = "" if change.by == change.rater else f", by {change.by} through a sheet"
        verdicts = f"from {change.before} to {change.after}"
        lines.append(f"Changed later: {change.item}, {change.rater}: {verdicts} ({in_utc(change.at)}{source}).")
    more = len(later.changes) - _CHANGES_IN_WORDS
    return lines + [f"The report's JSON lists the other {plural(more, 'change')}."] * (more > 0)
