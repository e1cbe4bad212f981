"""Which datasets a writer is offered."""

from dataclasses import dataclass
from itertools import count

from apibank.datasets.catalogue import create_dataset, dataset_world, find_dataset, get_dataset, list_datasets
from apibank.datasets.starter import STARTER
from apibank.datasets.worlds import world_names
from apibank.db.database import Database
from apibank.errors import InputError
from apibank.sandbox.world import World
from apibank.team.roles import Role, require

_PUBLISHED = (STARTER, "official")
"""Benchmarks that others' scores depend on. Nobody is led to add to them."""
_OWN = "my-gold"


@dataclass(frozen=True)
class Destination:
    """A dataset to write in. It need not exist yet."""

    dataset: str
    world: str

    def __str__(self) -> str:
        return f"{self.dataset} ({self.world} world)"


def destinations_for(db: Database, user: str) -> list[Destination]:
    """First where the user last started a dialogue, then a default for each world, then the other datasets."""
    existing = list_datasets(db, with_archived=True)
    usable = [
        Destination(each.name, each.world)
        for each in existing
        if each.world and not each.archived and each.name not in _PUBLISHED
    ]
    taken = {each.name for each in existing}
    defaults = []
    for world in world_names(db):
        base = _OWN if world == STARTER else f"{_OWN}-{world}"[:70]
        numbered = (Destination(base if number == 1 else f"{base}-{number}", world) for number in count(1))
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


def prepare(db: Database, destination: Destination, *, user: str) -> str:
    """Makes the dataset if this is its first use, and returns its name."""
    require(db, user, Role.ANNOTATOR)
    with db.write():
        if find_dataset(db, destination.dataset) is None:
            description = "Written in the workbench."
            create_dataset(db, destination.dataset, world=destination.world, description=description, user=user)
    return destination.dataset
