"""Adding what files hold to a dataset: all of it or none, and nothing twice."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from apibank.core.briefing import AS_RELEASED, Briefing
from apibank.core.errors import ConflictError, InputError
from apibank.core.progress import Progress, silent
from apibank.core.records import Dialogue
from apibank.env.starting_rows import starting_problem
from apibank.env.world import World
from apibank.formats.chat import entering_world
from apibank.formats.dialogue_files import Contents, Incoming, Life, fingerprint
from apibank.formats.toolkits import with_schemas, with_toolkit
from apibank.store.database import Database
from apibank.store.datasets import create_dataset, restore_dataset
from apibank.store.dialogues import insert_dialogues, load_revision, restore_dialogue
from apibank.store.exchange.destination import Destination, find_destination
from apibank.store.exchange.imported import Imported, warnings_of
from apibank.store.exchange.sameness import adds_fields, is_same
from apibank.store.exchange.staging import copy_staged, ids_are_free, staging
from apibank.store.history import restore_history
from apibank.store.indexes import index_new_texts
from apibank.store.people import Role, require
from apibank.store.worlds import load_world, renew_copy, restore_world

_ATTEMPTS = 3
_REVISIONS = "SELECT digest, r.key FROM dialogues d JOIN revisions r ON r.dialogue = d.key WHERE dataset = ? AND id = ?"


def preview_import(db: Database, contents: Contents, dataset: str, *, world: str | None = None) -> Imported:
    """What `import_dialogues` would do. Writes nothing."""
    outcome = _planned(db, contents, dataset, world)
    for _ in _new(db, contents, outcome, silent):
        pass
    return outcome


def _planned(db: Database, contents: Contents, dataset: str, world: str | None) -> Imported:
    destination = find_destination(db, dataset.strip(), world, contents.world)
    if contents.results and not contents.dialogues and not destination.existing:
        raise InputError(
            f"{contents.results[0].name} holds a model's results, and there is no dataset {dataset!r} for them. "
            "Import the questions and answers with it, or name the dataset that has them."
        )
    return Imported(dataset.strip(), destination)


def import_dialogues(
    db: Database,
    contents: Contents,
    dataset: str,
    *,
    world: str | None = None,
    briefing: Briefing = AS_RELEASED,
    user: str,
    progress: Progress = silent,
) -> Imported:
    """Makes the dataset if need be. With a `world`, or into a dataset that has one, the dialogues execute.

    `briefing` is for a new dataset whose file does not give one.
    """
    require(db, user, Role.LEAD)
    for _ in range(_ATTEMPTS):
        outcome = _planned(db, contents, dataset, world)
        with staging(db, outcome.dataset) as staged:
            with staged.write():
                for batch in _new(db, contents, outcome, progress):
                    _add(staged, outcome.dataset, batch, user)
            with db.write():  # Only from here on do others have to wait.
                now = find_destination(db, outcome.dataset, world, contents.world)
                if not (now.is_like(outcome.destination) and ids_are_free(db)):
                    continue
                _make_room(db, contents, outcome, briefing, user)
                copy_staged(db)
        index_new_texts(db)
        return outcome
    raise ConflictError(f"Others keep changing the dataset {dataset!r}. Nothing was imported: try again.")


def _make_room(db: Database, contents: Contents, outcome: Imported, briefing: Briefing, user: str) -> None:
    destination = outcome.destination
    if destination.world and destination.new_world:
        restore_world(db, destination.world, destination.new_world, user)
    renew_copy(db, destination.world)
    if not destination.existing and contents.settings:
        restore_dataset(db, outcome.dataset, contents.settings, destination.world, user)
    elif not destination.existing:
        create_dataset(db, outcome.dataset, world=destination.world, briefing=briefing, user=user)


def _fitted(incoming: Incoming, contents: Contents, destination: Destination) -> Incoming:
    """With a toolkit if there is a world to run it in, and else with schemas. Ours stay as they are."""
    if not (destination.world or incoming.life or incoming.dialogue.toolkit):
        return incoming

    def fit(dialogue: Dialogue) -> Dialogue:
        if dialogue.toolkit is None and any(turn.sequence for turn in dialogue.turns):
            return dialogue  # A sequence does not execute, and a toolkit would take the place of its own APIs.
        if destination.world:
            return with_toolkit(dialogue, destination.toolkits)
        return with_schemas(dialogue, destination.toolkits.get(dialogue.toolkit or ""))

    if incoming.is_chat and destination.now:
        incoming = replace(incoming, dialogue=entering_world(incoming.dialogue, destination.now))
    life = incoming.life
    if life and (contents.world or not destination.world or incoming.dialogue.toolkit):
        return incoming
    revisions = tuple(each.replace(content=fit(each.content)) for each in life.revisions) if life else ()
    return replace(incoming, dialogue=fit(incoming.dialogue), life=life and life.replace(revisions=revisions))


def _new(db: Database, contents: Contents, outcome: Imported, progress: Progress) -> Iterator[list[Incoming]]:
    """Those that the dataset lacks, a few at a time. After the last, `outcome` is complete."""
    destination, places = outcome.destination, dict[str, int]()
    world = load_world(db, destination.world) if destination.world and not destination.new_world else None

    def is_held(each: Incoming) -> bool | None:
        """Whether its id stands for this content, earlier in the files or here. None if the id is free."""
        dialogue = each.dialogue
        if dialogue.id not in places:
            return _is_stored(db, each, outcome) if destination.existing else None
        earlier = _fitted(contents.dialogues[places[dialogue.id]], contents, destination).dialogue
        return fingerprint(earlier.replace(id=dialogue.id)) == fingerprint(dialogue)

    def if_new(given: Incoming, place: int) -> Incoming | None:
        progress("Importing", place + 1, len(contents.dialogues))
        outcome.has_toolkits |= given.dialogue.toolkit is not None
        each = _fitted(given, contents, destination)
        held = is_held(each)
        if held is False and not each.life and (each.numbered or each.dialogue.id in places):
            longer = f"{each.dialogue.id[:280]}-{fingerprint(each.dialogue)[:8]}"
            each = replace(each, dialogue=each.dialogue.replace(id=longer))
            held = is_held(each)
            outcome.renamed += [longer] if held is None else []
        if held is False:
            outcome.differing.append(each.dialogue.id)
            return None
        places[each.dialogue.id] = place
        if held:
            outcome.unchanged += 1
            return None
        _admit(each, outcome, world)
        return each

    numbers = iter(range(len(contents.dialogues)))
    for batch in contents.dialogues.batches():
        yield list(filter(None, map(if_new, batch, numbers)))
    outcome.warnings = list(warnings_of(contents, outcome))


def _is_stored(db: Database, incoming: Incoming, outcome: Imported) -> bool | None:
    """In any revision. None if its id is free."""
    dialogue, destination = incoming.dialogue, outcome.destination
    revisions = dict(map(tuple, db.rows(_REVISIONS, outcome.dataset, dialogue.id)))
    if not revisions:
        return None
    if dialogue.digest() in revisions:
        return True
    briefing = destination.existing.briefing if destination.existing else AS_RELEASED
    stored = (load_revision(db, key) for key in revisions.values())
    same = next((held for held in stored if is_same(held, incoming, briefing, destination.toolkits)), None)
    if same and adds_fields(same, dialogue):
        outcome.respelled.append(dialogue.id)
    return same is not None


def _admit(incoming: Incoming, outcome: Imported, world: World | None) -> None:
    dialogue, destination = incoming.dialogue, outcome.destination
    if destination.existing and destination.existing.archived:
        raise InputError(f"The dataset {outcome.dataset!r} is archived. Restore it first, or import into another.")
    # Our own exports come back as they were, for the checks to report.
    brings_rows = dialogue.starting_rows and not incoming.life
    if brings_rows and world and world.row_types and (problem := starting_problem(world, dialogue.starting_rows)):
        raise InputError(f"{incoming.where}: {problem}")
    outcome.added += 1
    outcome.first = outcome.first or incoming
    if destination.world and _cannot_run(dialogue, destination):
        outcome.strange.append(dialogue.id)
    if incoming.is_chat and _lists_no_tools(dialogue):
        outcome.toolless.append(dialogue.id)


def _add(db: Database, dataset: str, batch: list[Incoming], user: str) -> None:
    for (life, status), alike in groupby(batch, key=lambda each: (each.life, each.status)):
        if life:
            for each in alike:
                _restore(db, dataset, life, each.where)
        else:
            insert_dialogues(db, dataset, [each.dialogue for each in alike], status, user, "imported")


def _restore(db: Database, dataset: str, life: Life, where: str) -> None:
    try:
        key = restore_dialogue(db, dataset, life)
        if life.history:
            restore_history(db, key, life.history)
    except InputError as error:
        raise type(error)(f"{where}: {error}") from None


def _lists_no_tools(dialogue: Dialogue) -> bool:
    return not dialogue.offered_apis() and any(turn.calls for turn in dialogue.turns)


def _cannot_run(dialogue: Dialogue, destination: Destination) -> bool:
    toolkit = destination.toolkits.get(dialogue.toolkit or "")
    known = toolkit.tools if toolkit else {}
    return dialogue.toolkit is not None and any(call.name not in known for _, call in dialogue.calls())
