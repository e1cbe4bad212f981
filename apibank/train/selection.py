"""Which dialogues a model learns from."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from apibank.audit.audits import get_audit
from apibank.audit.report import is_sealed
from apibank.audit.votes import votes_of
from apibank.core.errors import InputError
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


def audit_decisions(db: Database, selection: Selection, user: str) -> dict[str, dict[int, bool]]:
    """By audited dataset, whether each decided revision is usable. Where audits disagree, it is not."""
    decisions: dict[str, dict[int, bool]] = {}
    for name in selection.audits:
        found = get_audit(db, name)
        if (dataset := found.design.dataset) not in selection.datasets:
            raise InputError(f"The audit {name!r} is of {dataset}, which is not among the datasets to train on.")
        if found.piloting or is_sealed(db, found, user):
            raise InputError(f"The audit {name!r} is not finished, and training on it would give away its rate.")
        usable = decisions.setdefault(dataset, {})
        for tally in votes_of(db, found):
            if tally.usable is not None:
                usable[tally.item.revision] = tally.usable and usable.get(tally.item.revision, True)
    return decisions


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
