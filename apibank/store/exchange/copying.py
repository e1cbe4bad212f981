"""Copying chosen dialogues to another dataset, each with its origin. A copy is an import that reads no file."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from apibank.core.errors import InputError
from apibank.core.phrases import first_few, numbered, plural
from apibank.core.progress import Progress, silent
from apibank.core.records import ORIGIN, Dialogue
from apibank.core.stand_ins import StandIns
from apibank.formats.dialogue_files import Contents, DatasetSettings, Incoming, Life, Revision, WorldContent
from apibank.formats.spool import Spool
from apibank.store.database import Database
from apibank.store.datasets import Dataset, check_name, find_dataset, get_dataset
from apibank.store.dialogues import dialogue_key, last_key, load_dialogue
from apibank.store.exchange.destination import world_answers
from apibank.store.exchange.importing import import_dialogues
from apibank.store.history import standing_history
from apibank.store.people import Role, require
from apibank.store.worlds import has_own_code, world_content, world_names


@dataclass(frozen=True)
class Copied:
    dataset: str
    is_new: bool
    keys: list[int]
    """Of the copies."""
    warnings: list[str]


def copy_dialogues(
    db: Database,
    source: str,
    target: str,
    keys: Sequence[int],
    *,
    transform: Callable[[Dialogue], Dialogue] | None = None,
    stand_ins: StandIns | None = None,
    description: str = "",
    may_exist: bool = False,
    user: str,
    progress: Progress = silent,
) -> Copied:
    """All or none. A new dataset gets the source's world, briefing and number of approvals.

    A copy is one revision. It keeps the status, authors, approvals, tags and set-asides of its source.
    """
    require(db, user, Role.LEAD)
    home, target = get_dataset(db, source), target.strip()
    existing = check_target(db, source, target, may_exist=may_exist)
    if not keys:
        raise InputError(f"No dialogue of {source} was chosen, so nothing was copied.")
    world, new_world, warnings = _world_of_copy(db, home, target, keys, stand_ins)
    now, ids = db.now(), list[str]()

    def copies() -> Iterator[Incoming]:
        for done, key in enumerate(keys, 1):
            stored = load_dialogue(db, key)
            if stored.dataset != home.name:
                raise InputError(f"The dialogue {stored.dialogue.id!r} is not in {home.name}. Nothing was copied.")
            dialogue = transform(stored.dialogue) if transform else stored.dialogue
            dialogue = dialogue.replace(meta=dialogue.meta | {ORIGIN: {"dataset": source, "id": stored.dialogue.id}})
            if existing and existing.system_prompt != home.system_prompt:
                dialogue = home.briefing.prompting(dialogue)
            dialogue = stand_ins.put_in(dialogue) if stand_ins else dialogue
            revision = Revision(author=user, created_at=now, note=f"Copied from {source}", content=dialogue)
            history = standing_history(db, stored, dialogue)
            life = Life(
                status=stored.status, author=stored.author, updated_at=now, revisions=(revision,), history=history
            )
            ids.append(dialogue.id)
            progress("Reading", done, len(keys))
            yield Incoming(f"{source}, {dialogue.id}", dialogue, life)

    briefing = stand_ins.put_in(home.briefing) if stand_ins and not existing else home.briefing
    settings = DatasetSettings(
        name=target,
        description=description or f"Copied from {source}{', with stand-ins' * bool(stand_ins)}.",
        approvals_needed=home.approvals_needed,
        created_by=user,
        created_at=now,
        **dict(briefing),
    )
    contents, before = Contents(Spool(copies()), None if existing else settings, new_world), last_key(db)
    outcome = import_dialogues(db, contents, target, world=world, user=user, progress=progress)
    made = [key for name in ids if (key := dialogue_key(db, target, name) or 0) > before]
    if outcome.unchanged:
        warnings.append(f"{target} had {plural(outcome.unchanged, 'dialogue')} of these already.")
    if outcome.differing:
        warnings.append(f"Not copied, since {target} has their ids already: {first_few(outcome.differing, 3)}.")
    return Copied(target, not existing, made, warnings)


def check_target(db: Database, source: str, target: str, *, may_exist: bool) -> Dataset | None:
    """The dataset of that name, if there is one."""
    check_name(target := target.strip())
    if (existing := find_dataset(db, target)) and (target == source or not may_exist):
        raise InputError(f"There is already a dataset {target!r}. Choose another name.")
    return existing


def _world_of_copy(
    db: Database, home: Dataset, target: str, keys: Sequence[int], stand_ins: StandIns | None
) -> tuple[str | None, WorldContent | None, list[str]]:
    """Its name, its content if it has to be made, and what to say of it.

    The tables need the same stand-ins as the dialogues: else calls would not replay, and exports would leak the
    originals. And the world from which a release was made may have changed since.
    """
    needed, existing = world_content(db, home.world), find_dataset(db, target)
    origin = needed.name if needed else None
    if needed and needed.tables and stand_ins:
        stand_ins.share(needed, (load_dialogue(db, key).dialogue for key in keys))
        needed = stand_ins.put_in(needed)
    usual = existing.world if existing else origin
    if world_answers(world_content(db, usual)) == world_answers(needed):
        return usual, None, []
    if needed is None or usual != origin:
        raise InputError(f"{target} has another environment than {home.name}. Copy to a new dataset.")
    if existing or has_own_code(db, needed.name):
        why = "have no stand-ins, and exports can carry them" if stand_ins else "have changed since the release"
        return usual, None, [f"The tables of the environment {usual} {why}. Some calls may not replay."]
    name = next(each for each in numbered(target[:70]) if each not in world_names(db))
    why = "have the same stand-ins" if stand_ins else "are those of the release"
    said = [f"It runs in the new environment {name}, whose tables {why}."]
    if needed.program:
        said.append(f"It lacks your code or server. Add that, with any tables, by `apibank worlds add {name}`.")
    return name, needed.replace(name=name, program=None), said
