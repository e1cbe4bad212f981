"""Would scores on a gold set be flattered by this training data?"""

from apibank.datasets.catalogue import list_datasets
from apibank.datasets.dialogues import iterate_dialogues, load_revision
from apibank.datasets.near_duplicates import Request
from apibank.datasets.twins import find_twins
from apibank.db.database import Database
from apibank.progress import Progress, silent
from apibank.training.examples import Blend


def leak_warnings(db: Database, blend: Blend, progress: Progress = silent) -> list[str]:
    """One for each gold set that is trained on or overlapped: a dataset that executes in a world, or has a run."""
    scored = set(db.column("SELECT DISTINCT dataset FROM runs"))
    revisions = dict.fromkeys(example.revision for example in blend.examples)
    training = [Request.of(load_revision(db, key)) for key in revisions]
    warnings = []
    for name in (each.name for each in list_datasets(db) if each.world or each.name in scored):
        if any(part.dataset == name for part in blend.parts):
            warnings.append(f"{name} is a gold set. A model that is trained on it cannot be fairly scored on it.")
            continue
        gold = [Request.of(stored.dialogue) for stored in iterate_dialogues(db, name)]
        forward, backward = find_twins(training, gold, progress) if gold else ([], [])
        if forward:
            warnings.append(
                f"The training data overlaps the gold set {name}: {len(backward):,} of its {len(gold):,} dialogues "
                f"and {len(forward):,} of the {len(training):,} for training are near-duplicates, such as "
                f"{forward[0].b} and {forward[0].a}. Scores on {name} may be too high. "
                "`apibank overlap` lists the pairs."
            )
    return warnings
