"""Which world an import's dialogues will run in. A world that is here is never changed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from apibank.apis import TOOLKITS
from apibank.datasets.catalogue import Dataset, check_name, find_dataset
from apibank.datasets.worlds import load_world, world_names
from apibank.db.database import Database
from apibank.errors import InputError
from apibank.exchange.stored import stored_world
from apibank.formats.dialogue_files import WorldContent
from apibank.sandbox.declaring import Toolkit

_WORLD_NAME = re.compile(r"\w[\w .+-]{0,79}")


@dataclass(frozen=True)
class Destination:
    existing: Dataset | None
    world: str | None
    toolkits: Mapping[str, Toolkit] = field(default_factory=lambda: TOOLKITS)
    new_world: WorldContent | None = None
    """What to save as `world` first."""
    other_tables: bool = False
    """Whether the person chose a world that differs from the one in the file."""

    def is_like(self, other: "Destination") -> bool:
        return (self.existing, self.world, self.new_world) == (other.existing, other.world, other.new_world)


def find_destination(db: Database, dataset: str, chosen: str | None, carried: WorldContent | None) -> Destination:
    """From the world that the dataset has, the one that was `chosen`, and the one that the file `carried`."""
    existing = find_dataset(db, dataset)
    if not existing:
        check_name(dataset)
    if existing and (chosen or (carried and not existing.world)) and chosen != (existing.world or ""):
        has = f"runs in the world {existing.world!r}" if existing.world else "has no world"
        raise InputError(f"The dataset {dataset!r} {has}, and that cannot change. Import into a new dataset.")
    name = existing.world if existing else chosen or (carried.name if carried else None)
    if name is None:
        return Destination(existing, None)
    if carried and name not in world_names(db):
        if not _WORLD_NAME.fullmatch(name):
            raise InputError(f"{name[:100]!r} cannot name a world. Use up to 80 letters, digits, spaces and . _ + -")
        return Destination(existing, name, new_world=carried)
    world = load_world(db, name)
    if world.problem:
        raise InputError(world.problem)
    differs = carried is not None and _answers(carried) != _answers(stored_world(db, name))
    if differs and not chosen:
        raise InputError(
            f"The file's world differs from the world {name!r} that is here, which is kept. To keep both, import into "
            f"a new dataset and name a new world (--world {name}-2). To use the one here, name it (--world {name})."
        )
    return Destination(existing, name, world.toolkits, other_tables=differs)


def _answers(world: WorldContent | None) -> object:
    """What decides how a world answers."""
    return world and (world.now, world.searcher, world.tables)
