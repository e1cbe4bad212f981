"""Giving a run a name that reads well in a column."""

from apibank.db.database import Database
from apibank.errors import InputError
from apibank.evaluation.runs import MAX_NAME, Run, find_run, get_run
from apibank.team.roles import Role, require


def rename_run(db: Database, run: Run, name: str, *, user: str) -> Run:
    """Its predictions, verdicts and tags stay with it."""
    require(db, user, Role.LEAD)
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME:
        raise InputError(f"A run's name has 1 to {MAX_NAME} characters.")
    with db.write():
        if (other := find_run(db, run.dataset, name)) and other.key != run.key:
            raise InputError(f"{run.dataset} already has a run {name!r}.")
        db.execute("UPDATE runs SET name = ? WHERE key = ?", name, run.key)
        return get_run(db, run.dataset, name)
