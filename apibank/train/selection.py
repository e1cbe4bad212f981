"""Which dialogues a model learns from."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from apibank.core.progress import Progress
from apibank.core.records import GOLD_STATUSES, Record, Status
from apibank.store.database import Database
from apibank.store.derived.findings import finding_counts
from apibank.store.dialogues import StoredDialogue, iterate_dialogues


class Selection(Record):
    datasets: tuple[str, ...]
    statuses: tuple[Status, ...] = GOLD_STATUSES
    checked: bool = False
    """Only dialogues in which the checks find no error."""
    audits: tuple[str, ...] = ()
    """Of a dataset that one of these audits, only the dialogues that it decided usable."""
    replies: bool = True
    prompts: Literal["own", "authors"] | None = None
    """By default, the authors' form for their own training sets."""


def chosen_dialogues(
    db: Database,
    dataset: str,
    selection: Selection,
    usable: dict[int, bool] | None,
    left_out: Counter[str],
    progress: Progress,
) -> Iterator[StoredDialogue]:
    """Counts the others in `left_out`, by cause. A dialogue edited since its audit is one that nobody has rated."""
    counts = finding_counts(db, dataset, progress) if selection.checked else {}
    for stored in iterate_dialogues(db, dataset, selection.statuses):
        if usable is not None and not usable.get(stored.revision):
            left_out["found unusable" if stored.revision in usable else "not decided by the audit"] += 1
        elif counts.get(stored.key, (0, 0))[0]:
            left_out["failed the checks"] += 1
        else:
            yield stored
