"""Writing a dataset out. The output appears whole or not at all."""

import gzip
import re
import shutil
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from apibank.core.errors import InputError
from apibank.core.progress import Progress, silent
from apibank.core.records import GOLD_STATUSES, Status
from apibank.env.apis import TOOLKITS
from apibank.formats import native
from apibank.formats.dialogue_files import DatasetSettings, Format, Life, Outgoing, Piece, Revision
from apibank.formats.registry import writable_format
from apibank.store.contents import CONTENT, read_content
from apibank.store.database import Database
from apibank.store.datasets import dataset_world, get_dataset
from apibank.store.dialogues import StoredDialogue, count_dialogues, iterate_dialogues
from apibank.store.exchange.runs import carried_run
from apibank.store.outputs import explained_writing, replacing
from apibank.store.reviews import export_history
from apibank.store.runs import list_runs
from apibank.store.worlds import world_content


@dataclass
class Exported:
    dialogues: int = 0
    other_statuses: int = 0
    left_out: dict[str, str] = field(default_factory=dict)
    """By id, why the format cannot hold a dialogue."""
    notes: list[str] = field(default_factory=list)

    def warnings(self) -> list[str]:
        by_reason: dict[str, list[str]] = {}
        for dialogue, reason in self.left_out.items():
            by_reason.setdefault(reason, []).append(dialogue)
        return [f"Left out {len(ids):,}, such as {ids[0]}: {reason}." for reason, ids in by_reason.items()] + self.notes


def export_dataset(
    db: Database,
    dataset: str,
    format_name: str,
    output: Path,
    statuses: Collection[Status] = GOLD_STATUSES,
    progress: Progress = silent,
    *,
    with_runs: bool = False,
) -> Exported:
    """Writes a file, packed if its name ends in .gz; or for a format of many files a folder, or a .zip."""
    chosen, found = writable_format(format_name), get_dataset(db, dataset)
    if with_runs and chosen is not native.FORMAT:
        raise InputError("Only the native format can hold runs. `apibank run --output` writes one as predictions.")
    output = output.expanduser().resolve()
    _check_replaceable(chosen, output)
    world = dataset_world(db, dataset)
    with replacing(output, db.path) as made, db.snapshot():
        total, held = count_dialogues(db, dataset, statuses), count_dialogues(db, dataset, tuple(Status))

        def stored() -> Iterator[StoredDialogue]:
            for done, each in enumerate(iterate_dialogues(db, dataset, statuses), 1):
                yield each
                progress("Exporting", done, total)

        runs = list_runs(db, dataset) if with_runs else []
        outgoing = Outgoing(
            settings=DatasetSettings.model_validate(found.model_dump(exclude={"world"})),
            world=lambda: world_content(db, found.world),
            toolkits=world.toolkits if world else TOOLKITS,
            dialogues=(each.dialogue for each in stored()),
            lives=(_life(db, each) for each in stored()),
            suffix=Path(output.name.lower().removesuffix(".gz")).suffix,
            notes=[f"Left out {run.name}: an export cannot hold an agent's run." for run in runs if run.agent],
            runs=(carried_run(db, run, statuses) for run in runs if not run.agent),
        )
        assert chosen.write
        (_write_folder if chosen.layout else _write_file)(chosen.write(outgoing), made)
    return Exported(total - len(outgoing.left_out), held - total, outgoing.left_out, outgoing.notes)


def export_bytes(
    db: Database,
    dataset: str,
    format_name: str,
    statuses: Collection[Status],
    progress: Progress = silent,
    *,
    with_runs: bool = False,
) -> tuple[str, bytes, Exported]:
    """One file to download, and its name."""
    name = f"{get_dataset(db, dataset).name}.{format_name}{writable_format(format_name).suffix}"
    with explained_writing("A temporary file"), TemporaryDirectory() as folder:
        outcome = export_dataset(db, dataset, format_name, Path(folder, name), statuses, progress, with_runs=with_runs)
        return name, Path(folder, name).read_bytes(), outcome


def _life(db: Database, stored: StoredDialogue) -> Life:
    rows = db.rows(
        f"SELECT author, created_at, note, {CONTENT} AS content FROM revisions WHERE dialogue = ? ORDER BY number",
        stored.key,
    )
    return Life(
        status=stored.status,
        author=stored.author,
        updated_at=datetime.fromisoformat(stored.updated_at),
        revisions=tuple(Revision(**{**row, "content": read_content(db, row["content"])}) for row in rows),
        history=export_history(db, stored.key),
    )


def _check_replaceable(chosen: Format, output: Path) -> None:
    wants_folder = chosen.layout is not None and output.suffix.lower() != ".zip"
    if output.exists() and not (output.is_dir() if wants_folder else output.is_file()):
        kind = "a folder, or a .zip file" if chosen.layout else "one file"
        raise InputError(f"{output} cannot be replaced: the format {chosen.name} is {kind}. Choose another name.")
    for path in output.rglob("*") if wants_folder else ():
        if not path.is_dir() and not re.fullmatch(chosen.layout or "", path.relative_to(output).as_posix()):
            raise InputError(f"{output} holds other files, such as {path.name}. Choose a new or an empty folder.")


def _write_file(pieces: Iterator[Piece], made: Path) -> None:
    with gzip.open(made, "wb") if made.suffix.lower() == ".gz" else made.open("wb") as stream:
        for _, text in pieces:
            stream.write(text.encode())


def _write_folder(pieces: Iterator[Piece], made: Path) -> None:
    folder = Path(f"{made}.files")
    folder.mkdir()
    for name, text in pieces:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("ab") as stream:
            stream.write(text.encode())
    Path(shutil.make_archive(str(folder), "zip", folder) if made.suffix.lower() == ".zip" else folder).rename(made)
