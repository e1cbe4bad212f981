"""A rater's work. Nothing that is returned here shows another person's verdict, the tester's, or the running rate."""

import sqlite3
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from apibank.audit.audits import Audit
from apibank.audit.closing import rater_writing
from apibank.audit.rubric import Judgement, tidy_note
from apibank.audit.votes import (
    Item,
    Kind,
    Vote,
    all_votes,
    all_votes_on,
    changes_in,
    check_turns,
    get_item,
    items_of,
    lease,
    record,
    set_state,
)
from apibank.core.errors import ConflictError, InputError
from apibank.core.records import Dialogue, Finding
from apibank.env.replay import environment_for, known_tools
from apibank.judge.checks import run_checks
from apibank.store.database import Database, StorageError
from apibank.store.datasets import dataset_world
from apibank.store.derived.findings import subject_in
from apibank.store.dialogues import load_revision
from apibank.store.earmarks import earmark, first_choice
from apibank.store.people import Role, require
from apibank.store.queue import LEASE

# The fragments below share their parameters, which `_asking` gives: ?1 audit, ?2 pilot, ?3 rater, ?4 seats, ?5 now.
_ITEMS = "FROM audit_items i WHERE i.audit = ?1 AND i.pilot = ?2"
_CURRENT = "FROM audit_ratings WHERE item = i.key AND state = 'current'"
_RATINGS = f"(SELECT count(*) {_CURRENT} AND kind = 'rating')"
_HELD = "(SELECT count(*) FROM audit_leases WHERE item = i.key AND rater != ?3 AND expires_at > ?5)"
_SHOWN = "(SELECT count(*) FROM audit_leases WHERE item = i.key AND rater != ?3)"
_MINE = f"(SELECT kind {_CURRENT} AND rater = ?3 AND kind != 'ruling')"
_WANTING = f"{_RATINGS} < ?4 AND NOT EXISTS (SELECT 1 {_CURRENT} AND kind = 'ruling')"
_FREE = f"{_WANTING} AND {_RATINGS} + {_HELD} < ?4"


@dataclass(frozen=True)
class Workload:
    rated: int
    to_do: int
    """Items that still want a rater, and that this one has neither rated nor skipped."""
    held: int
    """Those among `to_do` that others have open just now."""
    skipped: int
    """Items that this rater skipped and that still want a rater."""

    @property
    def share_done(self) -> float:
        return self.rated / max(1, self.rated + self.to_do + self.skipped)


def claim_next(db: Database, audit: Audit, user: str) -> Item | None:
    """The item that this rater has open, or the next that wants them. It is theirs for `LEASE` from now."""
    require(db, user, Role.ANNOTATOR)
    with db.write():
        key = _open_key(db, audit, user) or _next_key(db, audit, user)
        lease(db, audit, user, key)
    return get_item(db, audit, key) if key else None


def line_up(db: Database, audit: Audit, user: str, ahead: int) -> list[Item]:
    """What `claim_next` would give, and then the items that are earmarked to follow it.

    Looking holds nothing. The first item gets a lease that has lapsed, so others take it if nothing else is left.
    """
    require(db, user, Role.ANNOTATOR)
    try:
        with db.write():
            if (key := _open_key(db, audit, user)) is None:
                key = _next_key(db, audit, user)
                lease(db, audit, user, key, timedelta())
            first = get_item(db, audit, key) if key else None
            keys = earmark(db, _queue(audit), user, partial(_waiting, db, audit, user, but=first), ahead, LEASE)
    except StorageError:  # A full disk must not take the open item, and the note typed on it, off the screen.
        if (key := _open_key(db, audit, user)) is None:
            raise
        return [get_item(db, audit, key)]
    return [first, *(get_item(db, audit, key) for key in keys)] if first else []


def open_item(db: Database, audit: Audit, key: int, *, user: str) -> None:
    """The rater has gone on to an item that was lined up. It is now theirs, unless others have taken it."""
    require(db, user, Role.ANNOTATOR)
    with db.write():
        item = get_item(db, audit, key)
        if _has_seat(db, audit, item, user) and not _own_vote(db, item, user):
            lease(db, audit, user, key)


def rate(db: Database, audit: Audit, item: Item, judgement: Judgement, *, user: str, seen: int | None = None) -> None:
    """Gives this rater's verdict, or changes it. `seen` is the item's `version_of`, as it was on the screen."""
    require(db, user, Role.ANNOTATOR)
    judgement = audit.design.rubric.checked(judgement)
    check_turns(db, item, judgement)
    with db.write():
        _check_version(db, item, user, seen)
        mine = _own_vote(db, item, user)
        kind = mine.kind if mine and mine.kind is not Kind.SKIP else None
        if mine and kind and mine.judgement == judgement:  # A second click is no change, even to a closed audit.
            return
        with rater_writing(db, audit, item, user):
            if not (kind or _has_seat(db, audit, item, user)):
                raise ConflictError(f"Item {item.number} went to other raters meanwhile, so your rating was not saved.")
            record(db, item, user, kind or Kind.RATING, judgement)


def skip(db: Database, audit: Audit, item: Item, note: str = "", *, user: str, seen: int | None = None) -> None:
    """Leaves the item to others. It stays in the sample, and the audit is incomplete until it is decided."""
    require(db, user, Role.ANNOTATOR)
    noted = Judgement(usable=True, note=tidy_note(note))
    with rater_writing(db, audit, item, user):
        _check_version(db, item, user, seen)
        mine = _own_vote(db, item, user)
        if mine and mine.kind is not Kind.SKIP:
            raise ConflictError(f"You have rated item {item.number} already.")
        record(db, item, user, Kind.SKIP, noted)


def reopen_skipped(db: Database, audit: Audit, *, user: str) -> None:
    """Puts the items that this rater skipped back in their queue."""
    require(db, user, Role.ANNOTATOR)
    with rater_writing(db, audit, None, user):
        skips = f"""SELECT key FROM audit_ratings WHERE rater = ?3 AND kind = 'skip' AND state = 'current'
            AND item IN (SELECT i.key {_ITEMS} AND {_FREE})"""
        for key in db.column(skips, *_asking(db, audit, user)):
            set_state(db, key, "undone")


def last_step(db: Database, audit: Audit, user: str) -> tuple[Item, Vote] | None:
    """What `undo` would take back."""
    row = db.row(
        """SELECT r.key, r.item FROM audit_items i JOIN audit_ratings r ON r.item = i.key
        WHERE i.audit = ? AND i.pilot = ? AND r.rater = ? AND r.state = 'current' AND r.kind != 'ruling'
            AND r.imported_by IS NULL ORDER BY r.key DESC LIMIT 1""",
        *(audit.key, audit.piloting, user),
    )
    if row is None:
        return None
    item = get_item(db, audit, row["item"])
    return item, next(vote for vote in all_votes_on(db, item) if vote.key == row["key"])


def undo(db: Database, audit: Audit, *, user: str, seen: tuple[int, int] | None = None) -> Item:
    """Takes back this rater's last step on the page. An earlier verdict returns; otherwise the item does.

    `seen` is the step that the screen named: its item's key and version.
    """
    require(db, user, Role.ANNOTATOR)
    with db.write():
        last = last_step(db, audit, user)
        if last is None:
            raise InputError("There is nothing to undo.")
        item, step = last
        if seen not in (None, (item.key, version_of(db, item, user))):
            raise ConflictError(f"Your last step was on item {item.number}, not the one shown, so nothing was undone.")
        with rater_writing(db, audit, item, user):
            if any(vote.kind is Kind.RULING and vote.state == "current" for vote in all_votes_on(db, item)):
                raise InputError(f"A lead has decided item {item.number}, so your step cannot be taken back.")
            set_state(db, step.key, "undone")
            said = history(db, item, user)
            if earlier := [each for each in said if each.state == "replaced" and each.kind is not Kind.SKIP]:
                set_state(db, earlier[-1].key, "current")
            elif _has_seat(db, audit, item, user):
                lease(db, audit, user, item.key)
    return item


def workload(db: Database, audit: Audit, user: str) -> Workload:
    [counts] = db.rows(
        f"""WITH seen AS MATERIALIZED (
            SELECT {_MINE} AS mine, {_WANTING} AS wanting, ?4 - {_RATINGS} - {_HELD} AS free {_ITEMS})
        SELECT total(mine != 'skip'), total(mine IS NULL AND wanting), total(mine IS NULL AND wanting AND free <= 0),
            total(mine = 'skip' AND wanting) FROM seen""",
        *_asking(db, audit, user),
    )
    return Workload(*map(int, counts))


def own_ratings(db: Database, audit: Audit, user: str) -> list[tuple[Item, Vote]]:
    """This rater's current verdicts and skips, latest first."""
    items = {item.key: item for item in items_of(db, audit)}
    votes = all_votes(db, audit, "r.rater = ? AND r.state = 'current' AND r.kind != 'ruling'", user)
    return [(items[vote.item], vote) for vote in reversed(votes)]


def history(db: Database, item: Item, user: str) -> list[Vote]:
    """All that this rater has said about the item, oldest first."""
    return [vote for vote in all_votes_on(db, item) if vote.rater == user and vote.kind is not Kind.RULING]


def version_of(db: Database, item: Item, user: str) -> int:
    """Of what this rater has said about the item. A rating or a skip adds one."""
    return changes_in(history(db, item, user))


def view(db: Database, audit: Audit, item: Item) -> tuple[Dialogue, list[Finding]]:
    """What a rater sees: the pinned revision without `meta`, where the tester's verdict is, and findings if allowed."""
    dialogue = load_revision(db, item.revision).replace(meta={})
    dataset = audit.design.dataset
    findings = run_checks(subject_in(db, dataset, dialogue)) if audit.design.show_findings else []
    if dialogue.toolkit:
        offered = known_tools(environment_for(dialogue, dataset_world(db, dataset)), dialogue, 0)
        dialogue = dialogue.replace(schemas=tuple(offered))
    return dialogue, findings


def _asking(db: Database, audit: Audit, user: str) -> tuple[object, ...]:
    return (audit.key, audit.piloting, user, audit.seats, db.now())


def _queue(audit: Audit) -> str:
    return f"audit {audit.key}"


def _open_key(db: Database, audit: Audit, user: str) -> int | None:
    leased = "i.key = (SELECT item FROM audit_leases WHERE audit = ?1 AND rater = ?3)"
    key: int | None = db.value(f"SELECT i.key {_ITEMS} AND {leased} AND {_FREE}", *_asking(db, audit, user))
    return key


def _next_key(db: Database, audit: Audit, user: str) -> int | None:
    """An item that someone is only looking at, or has abandoned, comes last."""
    shown = f"SELECT i.key {_ITEMS} AND {_MINE} IS NULL AND {_FREE} ORDER BY i.number LIMIT 1"
    key = first_choice(db, _queue(audit), user, partial(_waiting, db, audit, user))
    return key or db.value(shown, *_asking(db, audit, user))


def _waiting(db: Database, audit: Audit, user: str, count: int, but: Item | None = None) -> list[sqlite3.Row]:
    sql = f"""SELECT i.key, ?4 - {_RATINGS} - {_SHOWN} AS room {_ITEMS} AND {_MINE} IS NULL AND {_WANTING}
        AND room > 0 AND i.key IS NOT ?6 ORDER BY i.number LIMIT ?7"""
    return db.rows(sql, *_asking(db, audit, user), but and but.key, count)


def _check_version(db: Database, item: Item, user: str, seen: int | None) -> None:
    if seen not in (None, version_of(db, item, user)):
        mine = _own_vote(db, item, user)
        stands = f" It stays {mine.word.lower()}, and you can change that under My ratings." if mine else ""
        raise ConflictError(f"Not saved: you dealt with item {item.number} in another tab meanwhile.{stands}")


def _has_seat(db: Database, audit: Audit, item: Item, user: str) -> bool:
    return bool(db.value(f"SELECT 1 {_ITEMS} AND i.key = ?6 AND {_FREE}", *_asking(db, audit, user), item.key))


def _own_vote(db: Database, item: Item, user: str) -> Vote | None:
    return next((vote for vote in history(db, item, user) if vote.state == "current"), None)
