"""Setting a dataset up, and putting it away."""

from apibank.datasets.catalogue import Dataset, create_dataset, get_dataset
from apibank.db.database import Database
from apibank.errors import InputError
from apibank.team.roles import Role, require

MAX_APPROVALS = 10


def set_up_dataset(
    db: Database, name: str, *, world: str | None, description: str = "", approvals_needed: int = 1, user: str
) -> Dataset:
    require(db, user, Role.LEAD)
    if not 1 <= approvals_needed <= MAX_APPROVALS:
        raise InputError(f"A dataset needs 1 to {MAX_APPROVALS} approvals for each dialogue.")
    with db.write():
        name = create_dataset(db, name, world=world, description=description.strip(), user=user).name
        db.execute("UPDATE datasets SET approvals_needed = ? WHERE name = ?", approvals_needed, name)
    return get_dataset(db, name)


def set_archived(db: Database, name: str, archived: bool, *, user: str) -> None:
    """An archived dataset is left out of lists and takes no imports. Nothing in it is deleted."""
    require(db, user, Role.LEAD)
    with db.write():
        get_dataset(db, name)
        db.execute("UPDATE datasets SET archived = ? WHERE name = ?", archived, name)
