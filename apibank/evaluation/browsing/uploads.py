"""Uploaded prediction files, set against a dataset before anything is stored."""

from collections.abc import Sequence
from dataclasses import dataclass

from apibank.datasets.catalogue import list_datasets
from apibank.db.database import Database
from apibank.errors import InputError
from apibank.evaluation.importing import Matched, match_predictions, store_run
from apibank.evaluation.runs import Run
from apibank.formats.files import InputFile
from apibank.formats.predictions import read_predictions
from apibank.team.roles import Role, require


@dataclass(frozen=True)
class Upload:
    """What will be one run."""

    name: str
    matched: Matched


def preview_uploads(
    db: Database, files: Sequence[InputFile], dataset: str | None, *, one_run: bool = False, replies: bool = False
) -> list[Upload]:
    """One run a file, unless they are all `one_run`. With no dataset, each goes to the one that it fits best."""
    groups = [list(files)] if one_run else [[file] for file in files]
    return [
        Upload(
            group[0].stem,
            match_predictions(db, dataset, group, replies=replies) if dataset else _best_match(db, group, replies),
        )
        for group in groups
    ]


def store_uploads(db: Database, uploads: Sequence[Upload], *, user: str) -> list[Run]:
    """All or none."""
    require(db, user, Role.LEAD)
    with db.write():
        return [store_run(db, upload.matched, upload.name, user=user) for upload in uploads]


def _best_match(db: Database, files: Sequence[InputFile], replies: bool) -> Matched:
    for file in files:
        read_predictions(file)  # A broken file says what is wrong with it, and not that it fits nowhere.
    matches = []
    for dataset in list_datasets(db):
        try:
            matches.append(match_predictions(db, dataset.name, files, replies=replies))
        except InputError:
            continue
        if not matches[-1].unmatched:
            break
    if not matches:
        raise InputError(
            f"No row of {files[0].name} is about a case of any dataset here. "
            "For the authors' benchmark, download the official data on the Home page first."
        )
    return max(matches, key=lambda matched: len(matched.predictions))
