"""A dialogue's way to gold: a writer starts and submits it, and verifiers decide on it."""

from dataclasses import dataclass
from itertools import count

from apibank.annotate import approvals
from apibank.annotate.findings import refuse_errors
from apibank.annotate.saving import trail_of
from apibank.core.errors import InputError
from apibank.core.records import GOLD_STATUSES, Dialogue, Level, Status
from apibank.env.world import World
from apibank.store.database import Database, marks
from apibank.store.datasets import (
    MAX_APPROVALS,
    create_dataset,
    dataset_world,
    find_dataset,
    get_dataset,
    list_datasets,
)
from apibank.store.dialogues import StoredDialogue, as_of, create_dialogue, load_dialogue, revise, set_status
from apibank.store.people import Role, require
from apibank.store.reviews import Action, Review, open_comments, record, remark_text, resolve_all
from apibank.store.starter import STARTER
from apibank.store.worlds import world_names

_PUBLISHED = (STARTER, "official")
"""Benchmarks that others' scores depend on. Nobody is led to add to them."""
_OWN = "my-gold"
REJECTION_REASONS = (
    "Not answerable",
    "Wrong or needless call",
    "Unsupported reply",
    "Unnatural",
    "Duplicate",
    "Off the brief",
    "Other",
)


@dataclass(frozen=True)
class WritingTarget:
    """A dataset to write in. It need not exist yet."""

    dataset: str
    world: str

    def __str__(self) -> str:
        return f"{self.dataset} ({self.world} world)"


def destinations_for(db: Database, user: str) -> list[WritingTarget]:
    """First where the user last started a dialogue, then a default for each world, then the other datasets."""
    existing = list_datasets(db, with_archived=True)
    usable = [
        WritingTarget(each.name, each.world)
        for each in existing
        if each.world and not each.archived and each.name not in _PUBLISHED
    ]
    taken = {each.name for each in existing}
    defaults = []
    for world in world_names(db):
        base = _OWN if world == STARTER else f"{_OWN}-{world}"[:70]
        numbered = (WritingTarget(base if number == 1 else f"{base}-{number}", world) for number in count(1))
        defaults.append(next(each for each in numbered if each in usable or each.dataset not in taken))
    latest = db.value(
        """SELECT d.dataset FROM authors a JOIN dialogues d ON d.key = a.dialogue
        WHERE a.person = ? AND d.author = a.person ORDER BY d.key DESC LIMIT 1""",
        user,
    )
    return sorted(dict.fromkeys([*defaults, *usable]), key=lambda each: each.dataset != latest)


def world_to_write_in(db: Database, dataset: str) -> World:
    world = dataset_world(db, dataset)
    if world is None or get_dataset(db, dataset).archived:
        raise InputError(f"The dataset {dataset!r} is archived or has no world, so nothing can be written in it.")
    if world.problem:
        raise InputError(world.problem)
    return world


def prepare(db: Database, destination: WritingTarget, *, user: str) -> str:
    """Makes the dataset if this is its first use, and returns its name."""
    require(db, user, Role.ANNOTATOR)
    with db.write():
        if find_dataset(db, destination.dataset) is None:
            description = "Written in the workbench."
            create_dataset(db, destination.dataset, world=destination.world, description=description, user=user)
    return destination.dataset


@dataclass(frozen=True)
class Listed:
    """A dialogue as a list shows it."""

    key: int
    dataset: str
    id: str
    status: str
    level: int | None
    calls: int
    opening: str
    updated_at: str


_LISTED = "d.key, d.dataset, d.id, d.status, d.level, d.calls, d.opening, d.updated_at"


def start_dialogue(db: Database, dataset: str, *, level: Level = 1, user: str) -> StoredDialogue:
    """An empty draft. One that the user started and left untouched is handed out again."""
    require(db, user, Role.ANNOTATOR)
    with db.write():
        untouched = db.value(
            """SELECT d.key FROM dialogues d JOIN revisions r ON r.key = d.revision
            WHERE d.author = ? AND d.status = ? AND d.dataset = ? AND d.level = ? AND r.number = 1 AND r.note = ?
            AND d.key NOT IN (SELECT dialogue FROM briefs UNION SELECT dialogue FROM pads WHERE content <> '{}')""",
            *(user, Status.DRAFT, dataset, level, "Started"),
        )
        if untouched:
            return load_dialogue(db, untouched)
        return new_draft(db, dataset, Dialogue(id="new", level=level), "Started", user)


def copy_dialogue(db: Database, source: StoredDialogue, dataset: str | None = None, *, user: str) -> StoredDialogue:
    """A draft with the same turns, by default beside its source or in one's own dataset on the same world."""
    require(db, user, Role.ANNOTATOR)
    home = get_dataset(db, source.dataset)
    if home.world is None or source.dialogue.toolkit is None:
        raise InputError("That dialogue's APIs are only described. Gold has to execute, so it cannot start from it.")
    with db.write():
        if dataset is None:
            fitting = [each for each in destinations_for(db, user) if each.world == home.world]
            dataset = prepare(db, min(fitting, key=lambda each: each.dataset != home.name), user=user)
        copy = source.dialogue.replace(meta={"copied_from": {"dataset": home.name, "id": source.dialogue.id}})
        return new_draft(db, dataset, copy, f"Copied from {source.dialogue.id} in {home.name}", user)


def new_draft(db: Database, dataset: str, dialogue: Dialogue, note: str, user: str) -> StoredDialogue:
    require(db, user, Role.ANNOTATOR)
    world = world_to_write_in(db, dataset)
    with db.write():
        toolkit = dialogue.toolkit or world.first_toolkit
        dialogue = dialogue.replace(id=_free_id(db, dataset), toolkit=toolkit)
        stored = create_dialogue(db, dataset, dialogue, status=Status.DRAFT, user=user, note=note)
        approvals.add_author(db, stored.key, user)
    return stored


def submit(db: Database, seen: StoredDialogue, note: str = "", *, user: str) -> StoredDialogue:
    """Hands a draft, or a finished fix, to the verifiers. Errors block it."""
    require(db, user, Role.ANNOTATOR)
    _require_author(db, seen, user, "submit", Status.DRAFT, Status.CHANGES_REQUESTED, Status.SUBMITTED)
    if not seen.dialogue.turns:
        raise InputError("Write the dialogue first.")
    refuse_errors(db, seen, "submitted")
    if broken := trail_of(db, seen.key).broken(seen.dialogue):
        raise InputError(f"An edit made the call in turn {broken[0] + 1} fail. Mend it, or keep the error as gold.")
    return take_step(db, seen, Action.SUBMITTED, Status.SUBMITTED, user, note=remark_text(note))


def discard(db: Database, seen: StoredDialogue, *, user: str) -> StoredDialogue:
    """Gives a draft up. It is kept, as rejected, and can be reopened."""
    require(db, user, Role.ANNOTATOR)
    _require_author(db, seen, user, "discard", Status.DRAFT, Status.CHANGES_REQUESTED)
    return take_step(db, seen, Action.DISCARDED, Status.REJECTED, user)


def reopen(db: Database, seen: StoredDialogue, *, user: str) -> StoredDialogue:
    """Takes a rejection back. An author gets a draft; for anyone else it is imported again, or back in the queue."""
    require(db, user, Role.ANNOTATOR)
    if seen.status is not Status.REJECTED:
        raise InputError("Only a rejected or discarded dialogue can be reopened.")
    authors, last = approvals.authors(db, seen), approvals.last_review(db, seen.key)
    if user in authors:
        return take_step(db, seen, Action.REOPENED, Status.DRAFT, user)
    if last and last.action is Action.DISCARDED:
        raise InputError(f"{last.person} discarded this draft, and only its authors can reopen it.")
    return take_step(db, seen, Action.REOPENED, Status.SUBMITTED if authors else Status.IMPORTED, user)


def take_step(
    db: Database, seen: StoredDialogue, action: Action, to: Status, user: str, **said: object
) -> StoredDialogue:
    with db.write():
        stored = set_status(db, seen, to)
        record(db, stored, Review, user, action=action, **said)
        approvals.put_away(db, stored.key)
    return stored


def written_by(db: Database, user: str, *statuses: Status, limit: int = 50, offset: int = 0) -> list[Listed]:
    """What was sent back comes first, then the latest."""
    rows = db.rows(
        f"""SELECT {_LISTED} FROM authors a JOIN dialogues d ON d.key = a.dialogue JOIN datasets s ON s.name = d.dataset
        WHERE a.person = ? AND NOT s.archived AND d.status IN ({marks(statuses)})
        ORDER BY d.status <> ?, d.updated_at DESC LIMIT ? OFFSET ?""",
        *(user, *statuses, Status.CHANGES_REQUESTED, limit, offset),
    )
    return [Listed(*row) for row in rows]


def counts_written_by(db: Database, user: str) -> dict[str, int]:
    """By status."""
    sql = """SELECT d.status, count(*) FROM authors a JOIN dialogues d ON d.key = a.dialogue
        JOIN datasets s ON s.name = d.dataset WHERE a.person = ? AND NOT s.archived GROUP BY d.status"""
    return dict.fromkeys(Status, 0) | {row[0]: row[1] for row in db.rows(sql, user)}


def find_to_copy(db: Database, words: str, limit: int = 8) -> list[Listed]:
    """Executable dialogues whose id or opening holds the words."""
    rows = db.rows(
        f"""SELECT {_LISTED} FROM dialogues d JOIN datasets s ON s.name = d.dataset
        WHERE s.world IS NOT NULL AND NOT s.archived AND d.calls AND d.status <> ?
        AND instr(lower(d.id || ' ' || d.opening), lower(?)) ORDER BY d.key DESC LIMIT ?""",
        *(Status.REJECTED, words.strip(), limit),
    )
    return [Listed(*row) for row in rows]


def _require_author(db: Database, stored: StoredDialogue, user: str, verb: str, *statuses: Status) -> None:
    if stored.status not in statuses:
        raise InputError(f"You cannot {verb} a dialogue whose status is '{stored.status}'.")
    if not approvals.may_finish(db, stored, user):
        raise InputError(f"Only someone who wrote or fixed a dialogue can {verb} it.")


def _free_id(db: Database, dataset: str) -> str:
    number = db.value("SELECT count(*) FROM dialogues WHERE dataset = ?", dataset) + 1
    while db.value("SELECT 1 FROM dialogues WHERE dataset = ? AND id = ?", dataset, f"{dataset}-{number}"):
        number += 1
    return f"{dataset}-{number}"


def decisions_open_to(db: Database, stored: StoredDialogue, user: str) -> set[Action]:
    """What this person may decide about the dialogue as it stands."""
    authors, correction = approvals.authors(db, stored), approvals.correction_of(db, stored.key)
    if stored.status not in (Status.SUBMITTED, *GOLD_STATUSES):
        return set()
    if user in authors and not approvals.works_alone(db, stored):
        return {Action.REVERTED} if correction else set()
    allowed = {Action.REJECTED}
    if stored.status is not Status.APPROVED and all(
        each.person != user for each in approvals.approvals_of(db, stored.key)
    ):
        allowed.add(Action.APPROVED)
    if stored.status is Status.IMPORTED or (stored.status is Status.APPROVED and _flagged(db, stored)):
        allowed.add(Action.KEPT)
    if correction:
        allowed.add(Action.REVERTED)
    elif authors and stored.status is not Status.IMPORTED:
        allowed.add(Action.CHANGES_REQUESTED)
    return allowed


def approve(db: Database, seen: StoredDialogue, note: str = "", *, user: str) -> StoredDialogue:
    """The dialogue becomes approved with the last approval that its dataset needs."""
    require(db, user, Role.ANNOTATOR)
    _require(db, seen, user, Action.APPROVED)
    refuse_errors(db, seen, "approved")
    with db.write():
        _require(db, seen, user, Action.APPROVED)
        own = user in approvals.authors(db, seen)
        stored = take_step(db, seen, Action.APPROVED, seen.status, user, note=remark_text(note), own=own)
        return _settle(db, stored, user)


def request_changes(db: Database, seen: StoredDialogue, note: str = "", *, user: str) -> StoredDialogue:
    """Sends the dialogue back to its authors, with its open comments."""
    require(db, user, Role.ANNOTATOR)
    with db.write():
        _require(db, seen, user, Action.CHANGES_REQUESTED)
        missing = "" if open_comments(db, seen.key) else "Say what to change, in a note or in a comment on a turn."
        note = remark_text(note, missing)
        # From here on a flag is a comment like any other, which the writer answers.
        db.execute("UPDATE comments SET flag = 0 WHERE dialogue = ? AND resolved_by IS NULL", seen.key)
        approvals.void_approvals(db, seen)
        return take_step(db, seen, Action.CHANGES_REQUESTED, Status.CHANGES_REQUESTED, user, note=note)


def reject(db: Database, seen: StoredDialogue, reason: str, note: str = "", *, user: str) -> StoredDialogue:
    require(db, user, Role.ANNOTATOR)
    if reason not in REJECTION_REASONS:
        raise InputError("Choose a reason for the rejection.")
    note = remark_text(note, "Say in the note what the other reason is." if reason == "Other" else "")
    with db.write():
        _require(db, seen, user, Action.REJECTED)
        approvals.void_approvals(db, seen)
        approvals.end_correction(db, seen.key)
        resolve_all(db, seen.key, user)
        return take_step(db, seen, Action.REJECTED, Status.REJECTED, user, reason=reason, note=note)


def keep(db: Database, seen: StoredDialogue, note: str = "", *, user: str) -> StoredDialogue:
    """Leaves gold as it is, whatever its flags and findings say, and takes it out of the queue."""
    require(db, user, Role.ANNOTATOR)
    with db.write():
        _require(db, seen, user, Action.KEPT)
        resolve_all(db, seen.key, user)
        return take_step(db, seen, Action.KEPT, seen.status, user, note=remark_text(note))


def revert(db: Database, seen: StoredDialogue, note: str = "", *, user: str) -> StoredDialogue:
    """Turns a correction down, or withdraws one's own. The gold before it is back in scoring."""
    require(db, user, Role.ANNOTATOR)
    with db.write():
        gold = approvals.correction_of(db, seen.key)
        if gold is None:
            raise InputError("This dialogue has no correction waiting.")
        original = as_of(db, seen.key, gold.revision)
        stored = revise(db, seen, original, user=user, note=f"Brought back revision {gold.revision}")
        approvals.put_away(db, seen.key)
        return approvals.reinstate(db, stored, gold, user, remark_text(note))


def set_review_rules(db: Database, dataset: str, *, approvals_needed: int, solo: bool, user: str) -> None:
    """What is approved stays so. What has gathered enough approvals for the new number becomes approved."""
    require(db, user, Role.LEAD)
    if not 1 <= approvals_needed <= MAX_APPROVALS:
        raise InputError(f"A dataset needs from 1 to {MAX_APPROVALS} approvals.")
    with db.write():
        get_dataset(db, dataset)
        db.execute("UPDATE datasets SET approvals_needed = ? WHERE name = ?", approvals_needed, dataset)
        db.execute("DELETE FROM solo_datasets WHERE dataset = ?", dataset)
        if solo:
            db.insert("solo_datasets", dataset=dataset, set_by=user)
        sql = """SELECT DISTINCT d.key FROM dialogues d JOIN reviews r ON r.dialogue = d.key
            WHERE d.dataset = ? AND d.status IN (?, ?) AND r.action = ? AND r.voided_in IS NULL"""
        for key in db.column(sql, dataset, Status.SUBMITTED, Status.IMPORTED, Action.APPROVED):
            _settle(db, load_dialogue(db, key), user)


def _settle(db: Database, stored: StoredDialogue, user: str) -> StoredDialogue:
    if len(approvals.approvals_of(db, stored.key)) < get_dataset(db, stored.dataset).approvals_needed:
        return stored
    approvals.end_correction(db, stored.key)
    resolve_all(db, stored.key, user)
    return set_status(db, stored, Status.APPROVED)


def _flagged(db: Database, stored: StoredDialogue) -> bool:
    return any(comment.flag for comment in open_comments(db, stored.key))


def _require(db: Database, stored: StoredDialogue, user: str, action: Action) -> None:
    if action in decisions_open_to(db, stored, user):
        return
    if user in approvals.authors(db, stored) and not approvals.works_alone(db, stored):
        raise InputError("You wrote or fixed this dialogue, so someone else has to verify it.")
    if action is Action.APPROVED and any(each.person == user for each in approvals.approvals_of(db, stored.key)):
        raise InputError("You have approved this dialogue already.")
    raise InputError(f"A dialogue whose status is '{stored.status}' cannot be marked '{action}'.")
