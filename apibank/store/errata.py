"""The errata of the corrected benchmark as they stand in the database, and which of them a person has confirmed."""

from collections.abc import Sequence
from dataclasses import dataclass

from apibank.core.records import GOLD_STATUSES, Erratum
from apibank.judge.cases import case_turns
from apibank.store.database import Database, marks
from apibank.store.datasets import CORRECTED
from apibank.store.dialogues import load_dialogue

_HOLDS_ONE = """(SELECT instr(content, '"erratum":') > 0 FROM revisions WHERE key = d.revision)"""
HAS_ERRATA = f"CASE d.dataset WHEN '{CORRECTED}' THEN {_HOLDS_ONE} ELSE 0 END"
"""SQL, of a dialogue `d`. It reads the content of no other dataset, since one may be very large."""


@dataclass(frozen=True)
class StoredErratum:
    dialogue: int
    case: str
    erratum: Erratum
    confirmed_by: str | None
    """Who last approved or kept its dialogue in Verify."""


def list_errata(db: Database, dataset: str = CORRECTED) -> list[StoredErratum]:
    """Those that count in scores, in the order of the cases. Only the corrected benchmark and its releases have any."""
    if dataset.partition("@")[0] != CORRECTED:
        return []
    # A release holds no reviews, so a confirmation is that of the same dialogue in its dataset.
    sql = f"""SELECT d.key, (
            SELECT o.key FROM dialogues o JOIN revisions r ON r.key = o.revision WHERE o.dataset = ? AND o.id = d.id
                AND r.digest = (SELECT digest FROM revisions WHERE key = d.revision))
        FROM dialogues d WHERE dataset = ? AND status IN ({marks(GOLD_STATUSES)}) AND {_HOLDS_ONE} ORDER BY 1"""
    found = []
    for key, reviewed in db.rows(sql, CORRECTED, dataset, *GOLD_STATUSES):
        dialogue, person = load_dialogue(db, key).dialogue, _confirmed_by(db, reviewed) if reviewed else None
        for case, index in case_turns(dialogue).items():
            calls = dialogue.turns[index].calls
            found += [StoredErratum(key, case, call.erratum, person) for call in calls if call.erratum]
    return found


def errata_counts(errata: Sequence[StoredErratum]) -> dict[str, int]:
    return {
        "all": len(errata),
        "set_aside": sum(each.erratum.set_aside for each in errata),
        "confirmed": sum(each.confirmed_by is not None for each in errata),
    }


def errata_line(errata: Sequence[StoredErratum]) -> str:
    words = "Errata: {all}, model-labelled. Cases that they set aside: {set_aside}. Confirmed by a person: {confirmed}."
    return words.format(**errata_counts(errata))


def _confirmed_by(db: Database, key: int) -> str | None:
    from apibank.store.reviews import Review, entries_of  # Every score asks for errata, and few have any.

    return next((each.person for each in reversed(entries_of(db, key, Review)) if each.confirms), None)
