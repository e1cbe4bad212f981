"""The indexes that follow each dialogue's current revision, so that nothing has to parse a whole dataset."""

from apibank.core.records import Dialogue, Status
from apibank.judge.checks.likeness import bands
from apibank.store.database import Database, marks

_PER_BAND = 40
_LOOKALIKES = 4

UNCOUNTED = (Status.DRAFT, Status.REJECTED)
"""No dialogue is a duplicate of one of these."""
COUNTED = tuple(status for status in Status if status not in UNCOUNTED)


def index_dialogue(db: Database, key: int, dialogue: Dialogue) -> None:
    said = (part for turn in dialogue.turns for part in (turn.text, *(call.text for call in turn.calls)) if part)
    db.execute("INSERT OR REPLACE INTO dialogue_texts VALUES (?, ?)", key, "\n".join([dialogue.id, *said]).casefold())
    db.execute("DELETE FROM dialogue_bands WHERE dialogue = ?", key)
    db.execute(
        """INSERT OR IGNORE INTO dialogue_bands
        SELECT d.dataset, band.value, d.key FROM dialogues d, json_each(?) band WHERE d.key = ?""",
        *(str(bands(dialogue)), key),
    )


def lookalikes(db: Database, dataset: str, dialogue: Dialogue) -> list[Dialogue]:
    """The few that it is likeliest to duplicate. Of two twins, the one that was written last is the duplicate."""
    if not (own := bands(dialogue)):
        return []
    revision = db.value(
        """SELECT r.key FROM dialogues d JOIN revisions r ON r.key = d.revision
        WHERE d.dataset = ? AND d.id = ? AND r.digest = ?""",
        *(dataset, dialogue.id, dialogue.digest()),
    )
    one_band = f"SELECT * FROM (SELECT dialogue FROM dialogue_bands WHERE dataset = ? AND band = ? LIMIT {_PER_BAND})"
    contents = db.column(
        f"""SELECT content FROM revisions WHERE key IN (
            SELECT d.revision FROM ({" UNION ALL ".join([one_band] * len(own))}) shared
            CROSS JOIN dialogues d ON d.key = shared.dialogue
            WHERE d.id != ? AND d.revision < coalesce(?, d.revision + 1) AND d.status NOT IN ({marks(UNCOUNTED)})
            GROUP BY d.key ORDER BY count(*) DESC, d.key LIMIT {_LOOKALIKES})""",
        *(value for band in own for value in (dataset, band)),
        *(dialogue.id, revision, *UNCOUNTED),
    )
    return [Dialogue.model_validate_json(content) for content in contents]
