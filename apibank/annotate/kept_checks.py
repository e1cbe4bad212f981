"""What the checks found in the last few long dialogues, so that the next page to show one need not check it again.

Only for showing. Submitting and approving always check afresh.
"""

from collections import deque

from apibank.annotate.findings import CheckedDialogue, check
from apibank.core.turns import MANY_TURNS
from apibank.store.database import Database
from apibank.store.derived.findings import subject_in
from apibank.store.dialogues import StoredDialogue
from apibank.store.reviews import Correction, correction_of

_kept: deque[tuple[int, Correction | None, CheckedDialogue]] = deque(maxlen=2)


def checked_for_showing(db: Database, stored: StoredDialogue) -> CheckedDialogue:
    if checked := _find(db, stored):
        return checked
    correction, checked = correction_of(db, stored.key), check(db, stored)
    # A call that timed out, say, may answer next time.
    if _is_long(stored) and all(call.answered for call in checked.subject.replayed):
        _kept.append((stored.revision, correction, checked))
    return checked


def takes_long(db: Database, stored: StoredDialogue) -> bool:
    return _is_long(stored) and _find(db, stored) is None


def _is_long(stored: StoredDialogue) -> bool:
    return len(stored.dialogue.turns) > MANY_TURNS


def _find(db: Database, stored: StoredDialogue) -> CheckedDialogue | None:
    """It holds while all that the checks look at is the same."""
    if not (_kept and _is_long(stored)):
        return None
    now = (
        stored.revision,
        correction_of(db, stored.key),
        subject_in(db, stored.dataset, stored.dialogue, stored.revision),
    )
    return next((checked for *version, checked in tuple(_kept) if (*version, checked.subject) == now), None)
