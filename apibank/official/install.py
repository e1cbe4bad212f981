"""Turning the authors' files into the official world and datasets, and getting the embedding model."""

import json
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from apibank.core.errors import InputError
from apibank.core.phrases import first_few
from apibank.core.progress import Progress, silent
from apibank.core.records import Dialogue, Level
from apibank.env.environment import ApiError
from apibank.env.search import MODEL_FILES, EmbeddingSearcher, find_model, load_model
from apibank.formats import api_bank
from apibank.formats.api_bank import RELEASE_NOW
from apibank.formats.api_bank_training import TrainingData, read_training
from apibank.formats.files import InputFile
from apibank.official.errata import with_errata
from apibank.official.tables import PUBLISHED, rebuild_tables
from apibank.store.authors_prompts import store_prompts
from apibank.store.database import Database
from apibank.store.datasets import CORRECTED, OFFICIAL, OFFICIAL_TRAIN, create_dataset, find_dataset
from apibank.store.derived.cases import prepare_cases
from apibank.store.dialogues import Added, add_dialogues
from apibank.store.people import Role, require
from apibank.store.worlds import embedding_model, load_world, save_world, set_embedding_model, world_content

_CREDIT = "The test set of API-Bank (Li et al., EMNLP 2023), annotated by the authors' team. Apache-2.0."
_CORRECTED_CREDIT = f"{_CREDIT} With this project's errata, which are model-labelled."
_TRAINING_CREDIT = "The level-{level} output of API-Bank's five-agent generator (Li et al., EMNLP 2023). Apache-2.0."
_TRAINING_SETS: dict[Level, str] = {3: OFFICIAL_TRAIN, 1: f"{OFFICIAL_TRAIN}-1", 2: f"{OFFICIAL_TRAIN}-2"}


def locate_model(given: str) -> str:
    """A folder as its absolute path, and a Hugging Face name as it is."""
    folder = Path(given).expanduser()
    if folder.is_dir() or folder.is_absolute() or given.startswith("."):
        if find_model(str(folder.resolve())) is None:
            raise InputError(f"{given} is not a folder that holds tokenizer.json and model.onnx (or onnx/model.onnx).")
        return str(folder.resolve())
    return given


def fetch_model(model: str, progress: Progress) -> str | None:
    """Downloads the model unless it is here, and tries it. Returns what is wrong, or None."""
    if find_model(model) is None and not Path(model).is_absolute():
        from huggingface_hub import hf_hub_download

        for done, name in enumerate(MODEL_FILES):
            progress("Getting the embedding model (90 MB)", done, len(MODEL_FILES))
            try:
                hf_hub_download(model, name)
            except Exception as error:  # The hub's errors have no common base class.
                return f"{model} could not be downloaded: {str(error).strip().partition(chr(10))[0]}"
        progress("Getting the embedding model (90 MB)", len(MODEL_FILES), len(MODEL_FILES))
    try:
        load_model(model)
    except ApiError as error:
        return str(error)
    return None


@dataclass
class Download:
    absent: list[str]
    """The released files that the source does not have."""
    datasets: dict[str, Added] = field(default_factory=dict)
    unreadable: list[str] = field(default_factory=list)
    model_problem: str | None = None

    def summary(self) -> list[str]:
        return [
            f"{name}: {each.added:,} dialogues added, {each.unchanged + len(each.differing):,} already here."
            for name, each in self.datasets.items()
        ]

    def warnings(self) -> list[str]:
        warnings = []
        for folder, paths in groupby(self.absent, key=lambda path: path.rpartition("/")[0]):
            names = [path.rpartition("/")[2] for path in paths]
            warnings.append(f"Absent from the source, in {folder or '.'}/: {first_few(names, 20)}.")
        if self.unreadable:
            warnings.append(f"{len(self.unreadable):,} training rows were left out, such as {self.unreadable[0]}.")
        if self.model_problem:
            warnings.append(f"Searches in the official environment will fail; all else works. {self.model_problem}")
        return warnings


def download(
    db: Database, *, source: str | None = None, model: str | None = None, user: str, progress: Progress = silent
) -> Download:
    """Loads what `source` has of the release, by default the pinned commit. Safe to run again."""
    require(db, user, Role.LEAD)
    from apibank.official.fetching import PINNED_URL, REPOSITORY, fetch_files, has_any, released_files

    model = locate_model(model) if model else embedding_model(db, OFFICIAL)
    released, folder = released_files(), Path(f"{db.path}.downloads")
    some_are_kept = any((folder / path).exists() for path in released)
    repository = None if source else REPOSITORY
    outcome = Download(absent=fetch_files(source or PINNED_URL, released, folder, progress, repository=repository))
    present = [path for path in released if path not in outcome.absent and "/" in path]
    if not present or (source and some_are_kept and not has_any(source, {path: released[path] for path in present})):
        raise InputError(
            f"{source or PINNED_URL} has none of the released files. "
            "Give the folder or URL that holds init_database/, test-data/ and the other folders."
        )
    progress("Loading", 0, 1)
    _store(db, {path: InputFile(path, (folder / path).read_bytes()) for path in present}, outcome, user)
    progress("Loading", 1, 1)
    outcome.model_problem = fetch_model(model, progress)
    if outcome.model_problem is None:
        set_embedding_model(db, OFFICIAL, model, user)
    for dataset in (OFFICIAL, CORRECTED):
        if outcome.datasets.get(dataset, Added()).added:
            prepare_cases(db, dataset)
    return outcome


def _store(db: Database, files: dict[str, InputFile], outcome: Download, user: str) -> None:
    gold = _gold(files)
    tables = {name: rows for name, rows in rebuild_tables(gold).items() if rows}
    for name, (table, convert) in PUBLISHED.items():
        if file := files.get(f"init_database/{name}.json"):
            tables[table] = convert(json.loads(file.data))
    training = {level: _training(files, level) for level in _TRAINING_SETS}

    def add(dataset: str, world: str | None, description: str, dialogues: list[Dialogue]) -> None:
        existing = find_dataset(db, dataset) or create_dataset(
            db, dataset, world=world, description=description, user=user
        )
        if existing.world != world:
            raise InputError(f"This database has a dataset {dataset!r} of its own. Download into another with --db.")
        outcome.datasets[dataset] = add_dialogues(db, dataset, dialogues, user=user)

    with db.write():
        # Tables that an earlier download brought stay, even if its files have been deleted since.
        earlier = world_content(db, OFFICIAL)
        for table, rows in earlier.tables.items() if earlier else ():
            tables[table] = max(tables.get(table, []), rows, key=len)
        save_world(db, OFFICIAL, now=RELEASE_NOW, searcher=EmbeddingSearcher.name, tables=tables, user=user)
        if gold:
            add(OFFICIAL, OFFICIAL, _CREDIT, gold)
            add(CORRECTED, OFFICIAL, _CORRECTED_CREDIT, with_errata(gold, load_world(db, OFFICIAL)))
        store_prompts(db, files)
        for level, data in training.items():
            outcome.unreadable += data.unreadable
            if data.dialogues:
                add(_TRAINING_SETS[level], None, _TRAINING_CREDIT.format(level=level), data.dialogues)


def _gold(files: dict[str, InputFile]) -> list[Dialogue]:
    gold = [api_bank.read_dialogue(file) for path, file in files.items() if path.startswith("lv1-lv2-samples/")]
    plans = files.get("test-data/level-3.json")
    return gold + (api_bank.read_plans(plans) if plans else [])


def _training(files: dict[str, InputFile], level: Level) -> TrainingData:
    # At level 3 the response file holds every dialogue whole, and the other only repeats its calls.
    kinds = ("response-train",) if level == 3 else ("response-train", "api-train", "train")
    paths = (f"training-data/lv{level}-{kind}.json" for kind in kinds)
    return read_training([files[path] for path in paths if path in files], f"train-{level}", level)
