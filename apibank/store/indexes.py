"""The indexes that follow each dialogue's current revision, so that nothing has to parse a whole dataset."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from itertools import chain, islice, starmap

from pydantic_core import to_json

from apibank.core.batches import batched
from apibank.core.phrases import clipped
from apibank.core.records import Dialogue, Status
from apibank.core.text.likeness import STOCK, Boilerplate, UserWords, Words, plain_values
from apibank.core.text.twins import Pair, best_match, minhash
from apibank.store.contents import CONTENT, read_content
from apibank.store.database import Database, marks

FIELD_LENGTH = 120
_MOST_FIELDS, _MOST_ITEMS = 200, 20
_TEXTS_AT_ONCE = 2000
_MOST_TRIGRAMS = 24
# Requests with 80% of their words and pairs in common share one of these bands, of three hashes each,
# 99% of the time; with 60%, 77%.
_BANDS = 6
_PER_BAND, _CANDIDATES = 40, 4
_REQUEST_BITS = 20
_BLANK_HASH = hashlib.blake2b(digest_size=8)
_ADD_BANDS = """INSERT OR IGNORE INTO dialogue_bands SELECT d.dataset, band.value, d.key
    FROM {} own CROSS JOIN dialogues d ON d.key = own.key, json_each(own.bands) band"""

UNCOUNTED = (Status.DRAFT, Status.REJECTED)
"""No dialogue is a duplicate of one of these."""
COUNTED = tuple(status for status in Status if status not in UNCOUNTED)


def index_dialogues(db: Database, dialogues: Mapping[int, Dialogue]) -> None:
    """By key. One index after another, which for many dialogues takes half the time of one dialogue after another."""
    db.execute_for(
        """INSERT INTO dialogue_texts SELECT *, NOT instr(column2, char(0)) FROM (VALUES {rows}) WHERE true
        ON CONFLICT DO UPDATE SET text = excluded.text, indexed = excluded.indexed""",
        [(key, _searched_text(each)) for key, each in dialogues.items()],
    )
    names = {key: _names(each) for key, each in dialogues.items()}
    facets = [(key, facet_text(names[key]), _fields_text(each)) for key, each in dialogues.items()]
    db.execute_for("INSERT OR REPLACE INTO dialogue_facets VALUES {rows}", facets)
    called = [(key, _called_apis(each.toolkit, names[key])) for key, each in dialogues.items()]
    db.execute_for("INSERT OR REPLACE INTO called_apis VALUES {rows}", called)
    db.execute(f"DELETE FROM dialogue_bands WHERE dialogue IN ({marks(dialogues)})", *dialogues)
    bands = [(key, _stored_bands(each)) for key, each in dialogues.items()]
    db.execute_for(_ADD_BANDS.format("(SELECT column1 AS key, column2 AS bands FROM (VALUES {rows}))"), bands)


def index_new_texts(db: Database) -> None:
    """Those that were copied in, a few at a time so that nobody waits long. Searches find them meanwhile too."""
    for waiting in batched(db.column("SELECT dialogue FROM dialogue_texts WHERE NOT indexed"), _TEXTS_AT_ONCE):
        db.execute(
            """UPDATE dialogue_texts SET indexed = 1
            WHERE dialogue IN (SELECT value FROM json_each(?)) AND NOT indexed AND NOT instr(text, char(0))""",
            str(waiting),
        )


def rebuild_indexes(db: Database) -> None:
    """For a file whose indexes an earlier release made."""
    db.execute("DELETE FROM dialogue_bands")
    db.execute("CREATE TEMP TABLE rebuilt (key, bands)")
    stored = db.execute(f"SELECT d.key, {CONTENT} FROM dialogues d JOIN revisions r ON r.key = d.revision")
    rows = ((key, _stored_bands(read_content(db, content))) for key, content in stored)
    db.insert_all("INSERT INTO rebuilt VALUES {rows}", rows)
    db.execute(f"{_ADD_BANDS.format('rebuilt')} ORDER BY 1, 2, 3")  # In the table's order, which is much faster.
    db.execute("DROP TABLE rebuilt")
    index_new_texts(db)


def add_missing_facets(db: Database) -> None:
    """For a file from before they were kept."""
    keys = db.column("SELECT key FROM dialogues WHERE key NOT IN (SELECT dialogue FROM dialogue_facets)")
    sql = f"SELECT {CONTENT} FROM dialogues d JOIN revisions r ON r.key = d.revision WHERE d.key = ?"
    stored = ((key, read_content(db, db.value(sql, key))) for key in keys)
    rows = ((key, facet_text(_names(each)), _fields_text(each)) for key, each in stored)
    db.insert_all("INSERT INTO dialogue_facets VALUES {rows}", rows)


def facet_text(value: object) -> str:
    """As `dialogue_facets` spells it, so that a filter can look for it without parsing."""
    return to_json(value).decode()


def holding(dataset: str, terms: list[str]) -> tuple[str, list[str]]:
    """A condition that `dialogues d` holds each of these case-folded terms, and its values.

    The index narrows the search to the texts that have the terms' trigrams, and those are read. So a term of one or
    two characters is found too, only not as fast.
    """
    read = f"(SELECT {' AND '.join(['instr(text, ?)'] * len(terms))} FROM dialogue_texts WHERE dialogue = d.key)"
    trigrams = [term[at : at + 3] for term in terms if "\0" not in term for at in range(len(term) - 2)]
    if not trigrams:
        return read, terms
    query = " ".join('"' + each.replace('"', '""') + '"' for each in trigrams[:: 1 + len(trigrams) // _MOST_TRIGRAMS])
    narrowed = """d.key IN (
        SELECT rowid FROM dialogue_trigrams(?) WHERE rowid >= (SELECT min(key) FROM dialogues WHERE dataset = ?)
            AND rowid <= (SELECT max(key) FROM dialogues WHERE dataset = ?)
        UNION ALL SELECT dialogue FROM dialogue_texts WHERE NOT indexed)"""
    return f"{narrowed} AND {read}", [query, dataset, dataset, *terms]


def earlier_twin(db: Database, dataset: str, dialogue: Dialogue, read_from: int | None = None) -> Pair | None:
    """Its near-duplicate among those that call the same APIs and were written before. It need not be stored yet.

    Given the revision that it was `read_from`, it need not be written out for its digest.
    """
    request = UserWords.of(dialogue)
    if not (bands := _bands(dialogue, request)):
        return None
    digest = (
        dialogue.digest() if read_from is None else db.value("SELECT digest FROM revisions WHERE key = ?", read_from)
    )
    revision = db.value(
        """SELECT r.key FROM dialogues d JOIN revisions r ON r.key = d.revision
        WHERE d.dataset = ? AND d.id = ? AND r.digest = ?""",
        *(dataset, dialogue.id, digest),
    )
    one_band = f"SELECT * FROM (SELECT * FROM dialogue_bands WHERE dataset = ? AND band = ? LIMIT {_PER_BAND})"
    contents = db.column(
        f"""SELECT {CONTENT} FROM revisions WHERE key IN (
            SELECT d.revision FROM ({" UNION ALL ".join([one_band] * len(bands))}) shared
            CROSS JOIN dialogues d ON d.key = shared.dialogue
            WHERE d.id != ? AND d.revision < coalesce(?, d.revision + 1) AND d.status NOT IN ({marks(UNCOUNTED)})
            GROUP BY d.key ORDER BY max(band = ?) DESC, count(*) DESC, d.key LIMIT {_CANDIDATES})""",
        *(value for band in bands for value in (dataset, band)),
        *(dialogue.id, revision, *UNCOUNTED, bands[0]),
    )
    if not (others := [UserWords.of(read_content(db, content)) for content in contents]):
        return None
    sentences = {sentence for each in (request, *others) for sentence in each.sentences}
    return best_match(request, others, Boilerplate(set(), {each for each in sentences if _is_stock(db, dataset, each)}))


def _searched_text(dialogue: Dialogue) -> str:
    said = [dialogue.id]
    for turn in dialogue.turns:
        said.append(turn.text)
        for call in turn.calls:
            said.append(call.text)
    return "\n".join(filter(None, said)).casefold()


def _names(dialogue: Dialogue) -> list[str]:
    """Of the APIs that it calls, each once."""
    return list({call.name: None for turn in dialogue.turns for call in turn.calls})


def _called_apis(toolkit: str | None, names: list[str]) -> str:
    return facet_text([None] * bool(names) if toolkit is None else [f"{toolkit}/{name}" for name in names])


def _fields_text(dialogue: Dialogue) -> str:
    fields = chain.from_iterable(starmap(_fields, dialogue.meta.items()))
    return facet_text(list(dict.fromkeys(islice(fields, _MOST_FIELDS))))


def _fields(name: str, value: object) -> Iterator[tuple[str, str]]:
    """`{"feedback": {"thumb": "down"}}` gives the field `feedback.thumb`, and a list one field for each item."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _fields(f"{name}.{key}", item)
    elif isinstance(value, list | tuple):
        for item in value[:_MOST_ITEMS]:
            yield from _fields(name, item)
    elif value is not None:
        yield name, clipped(value if isinstance(value, str) else json.dumps(value), FIELD_LENGTH)


def _stored_bands(dialogue: Dialogue) -> str:
    """A JSON array."""
    request = UserWords.of(dialogue)
    own = _hash(ascii(request.identity), _REQUEST_BITS)
    return str([*_bands(dialogue, request), *(_sentence_band(each) + own for each in request.sentences)])


def _bands(dialogue: Dialogue, request: UserWords) -> list[int]:
    """Numbers that only dialogues with the same APIs share: the first if the request is the same, others if alike."""
    if not request.sentences:
        return []
    apis, values = sorted(_names(dialogue)), []
    if (last := dialogue.turns[-1]).sequence:
        # Its whole answer. With no call, what counts is which APIs it turns down.
        apis = sorted(call.name for call in last.calls) or ["", *sorted(dialogue.offered_apis())]
        # Corpora fill one template with many values, so there only the same values make a request nearly the same.
        values = sorted(value for call in last.calls for value in plain_values(call))
    # Stored numbers rest on this spelling, which is that of `(apis, identity)` and `(apis, (values, at, least))`.
    alike, shared = minhash(tuple(chain(*request.sentences)))[:_BANDS], f"({apis!a}, ({values!a}, "
    spelt = [ascii((apis, request.identity)), *[f"{shared}{at}, ({a}, {b}, {c})))" for at, (a, b, c, _) in alike]]
    return [_hash(each, 62) for each in spelt]


def _is_stock(db: Database, dataset: str, sentence: Words) -> bool:
    """Steps from one request that has it to the next, so that copies of a request count once and cost nothing."""
    first = _sentence_band(sentence)
    sql = f"""SELECT band FROM dialogue_bands CROSS JOIN dialogues d ON d.key = dialogue
        WHERE dialogue_bands.dataset = ? AND band > ? AND band < ? AND d.status NOT IN ({marks(UNCOUNTED)})
        ORDER BY band LIMIT 1"""
    band = first - 1
    return all(band := db.value(sql, dataset, band, first + 2**_REQUEST_BITS, *UNCOUNTED) for _ in range(STOCK))


def _sentence_band(sentence: Words) -> int:
    """The first of the negative numbers that stand for it, one for each request."""
    return ~_hash(ascii(sentence), 42) << _REQUEST_BITS


def _hash(text: str, bits: int) -> int:
    digest = _BLANK_HASH.copy()
    digest.update(text.encode())
    return int.from_bytes(digest.digest()) >> 64 - bits
