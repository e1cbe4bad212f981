"""An import of dialogues that may come with BFCL's result files. Those become runs of the dataset, one a model."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from apibank.core.errors import InputError
from apibank.core.phrases import plural
from apibank.core.progress import Progress, silent
from apibank.formats.dialogue_files import Contents
from apibank.formats.files import InputFile
from apibank.runs.importing import Matched, match_predictions, store_run
from apibank.store.database import Database
from apibank.store.exchange.importing import Imported, import_dialogues, preview_import

_NAMED_BY_CATEGORY = re.compile(r"(?:BFCL|gorilla)_.*_result", re.IGNORECASE)
_GROUPS_OF_CATEGORIES = ("non_live", "live", "multi_turn", "agentic")


def preview_with_runs(db: Database, contents: Contents, dataset: str, *, world: str | None = None) -> Imported:
    outcome = preview_import(db, contents, dataset, world=world)
    if contents.dialogues:  # Results cannot be matched with questions that are not stored yet.
        outcome.runs = [name for name, _ in _by_model(contents.results)]
    else:
        outcome.runs = [name for name, _ in _matches(db, contents, outcome)]
    return outcome


def import_with_runs(
    db: Database, contents: Contents, dataset: str, *, world: str | None = None, user: str, progress: Progress = silent
) -> Imported:
    outcome = import_dialogues(db, contents, dataset, world=world, user=user, progress=progress)
    if matches := _matches(db, contents, outcome):
        with db.write():
            runs = [store_run(db, matched, name, user=user) for name, matched in matches]
        outcome.runs = list(dict.fromkeys(run.name for run in runs))
    return outcome


def _matches(db: Database, contents: Contents, outcome: Imported) -> list[tuple[str, Matched]]:
    """A folder of results may hold other categories than the dataset's, so one that does not fit is only a warning."""
    matches, refusals = [], []
    for name, files in _by_model(contents.results):
        try:
            matched = match_predictions(db, outcome.dataset, files)
        except InputError as error:
            refusals.append(error)
            outcome.warnings.append(f"No run is made of {name}. {error}")
            continue
        matches.append((name, matched))
        if unused := [*matched.unmatched, *matched.duplicates]:
            outcome.warnings.append(f"The run {name} leaves out {plural(len(unused), 'row')}, such as {unused[0]}.")
    if refusals and not matches and not contents.dialogues:
        raise refusals[0]
    return matches


def _by_model(files: Sequence[InputFile]) -> list[tuple[str, list[InputFile]]]:
    """BFCL names a file after its category, and only its folder after the model. Any other file is a run by itself."""
    runs: dict[object, tuple[str, list[InputFile]]] = {}
    for number, file in enumerate(files):
        path = PurePosixPath(file.source.resolve().as_posix() if file.source and not file.found else file.name)
        folder = path.parent.parent if path.parent.name in _GROUPS_OF_CATEGORIES else path.parent
        model = folder.name.removesuffix(".zip")
        if _NAMED_BY_CATEGORY.fullmatch(file.stem) and model.strip(". ") not in ("", "result", "results"):
            runs.setdefault(folder, (model, []))[1].append(file)
        else:
            runs[number] = file.stem, [file]
    return list(runs.values())
