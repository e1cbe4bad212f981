"""Sheets for people who rate away from the app: sending them out, and importing them. Both are a lead's to do."""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from apibank.audit.audits import Audit, check_current
from apibank.audit.closing import changing_votes
from apibank.audit.decisions import ItemVotes, progress_of, votes_of, votes_on
from apibank.audit.imported_sheets import add_sheet, mark_taken_back
from apibank.audit.rating import view
from apibank.audit.rubric import RUBRIC_COLUMNS, turns_in_words
from apibank.audit.rulings import referred
from apibank.audit.sheet_rows import LEAD, SKIPS, Row, check_raters_differ, dialogue_text, filled_rows, read_rows
from apibank.audit.votes import Kind, Vote, all_votes, all_votes_on, get_item, record
from apibank.core.errors import InputError
from apibank.env.api_cards import card_of
from apibank.formats.files import InputFile
from apibank.formats.sheets import (
    MAX_XLSX_CELL,
    SheetKind,
    write_sheet,
)
from apibank.store.database import Database
from apibank.store.people import Role, require

_WORDS = {True: "available", False: "unavailable"}
_WARNINGS_SHOWN = 8
_HOW = "how to answer"
_INSTRUCTIONS = (
    "Under rater write your name. Under verdict write available (usable), unavailable or skip. Under reasons list "
    "every one that applies, with semicolons between. A fatal reason makes a dialogue unavailable; for any fault "
    "that is not listed, write other. Under turns you may give the numbers of the turns at fault."
)


def rating_sheet(db: Database, audit: Audit, kind: SheetKind, *, rater: str = "", ties: bool = False) -> bytes:
    """Every item, blind and blank; for a named `rater`, those that still want them; with `ties`, a lead's items."""
    if ties:
        chosen = [tally for tally in referred(db, audit) if tally.usable is None]
    else:
        chosen = [tally for tally in votes_of(db, audit) if not rater or tally.open_to(rater)]
    if not chosen:
        raise InputError("No item is waiting for a lead." if ties else f"No item is waiting for {rater}.")
    # `no` comes first so that the byte order mark, which Excel needs, does not stick to `item` in a script.
    headers = ["no", "item", "rater", "verdict", "reasons", "note", "turns", *[_HOW] * (kind == "csv")]
    headers += ["level", "time", "dialogue", "apis"]
    headers += ["findings"] * audit.design.show_findings + ["role", "ratings"] * ties
    rubric, rows = audit.design.rubric, []
    for tally in chosen:
        dialogue, findings = view(db, audit, tally.item)
        cells: dict[str, object] = {
            "no": tally.item.number,
            "item": tally.item.id,
            "rater": rater,
            "level": dialogue.level,
            "time": dialogue.time,
            "dialogue": dialogue_text(dialogue),
            "apis": "\n".join(json.dumps(card_of(each), ensure_ascii=False) for each in dialogue.schemas),
            "findings": "\n".join(finding.with_turn for finding in findings),
            "role": LEAD,
            "ratings": "\n".join(map(_vote_text, tally.current)),
        }
        rows.append({header: cells.get(header) for header in headers})
    if kind == "csv":  # It has no second tab, and no drop-down lists.
        reasons = "; ".join(key + " (fatal)" * (key in rubric.fatal) for key in rubric.keys)
        rows[0][_HOW] = f"{_INSTRUCTIONS} The reasons: {reasons}."
    else:
        rows = list(map(_spread, rows))
        headers = list({header: None for row in rows for header in row})
    guide = [RUBRIC_COLUMNS, *rubric.rows(), (), ("", "", _INSTRUCTIONS)]
    grid = ([row.get(header) for header in headers] for row in rows)
    return write_sheet(headers, grid, kind, choices={"verdict": [*_WORDS.values(), SKIPS[0]]}, guide=guide)


@dataclass
class ImportedRatings:
    """What became of each row: every one is counted under exactly one of the numbers."""

    added: int = 0
    changed: int = 0
    unchanged: int = 0
    rulings: int = 0
    skipped: int = 0
    surplus: int = 0
    blank: int = 0
    warnings: list[str] = field(default_factory=list)
    raters: list[str] = field(default_factory=list)
    progress: str = ""
    """How far the audit has come afterwards."""

    def brief_warnings(self) -> list[str]:
        more = len(self.warnings) - _WARNINGS_SHOWN
        return self.warnings[:_WARNINGS_SHOWN] + [f"There are {more:,} more like these."] * (more > 0)

    def counts(self) -> dict[str, int]:
        return {name: count for name, count in vars(self).items() if isinstance(count, int)}

    def summary(self) -> str:
        meanings = {
            "New ratings": self.added,
            "Changed ratings": self.changed,
            "Already recorded": self.unchanged,
            "Lead's rulings": self.rulings,
            "Skipped": self.skipped,
            "Surplus (kept, not counted)": self.surplus,
            "Rows without a verdict": self.blank,
        }
        return " ".join(f"{meaning}: {count:,}." for meaning, count in meanings.items() if count) or "It has no rows."


class _PreviewedError(Exception):
    """Rolls a preview back."""


def import_ratings(
    db: Database,
    audit: Audit,
    files: Sequence[InputFile],
    *,
    rater: str = "",
    different_people: bool = False,
    preview: bool = False,
    user: str,
) -> ImportedRatings:
    """All or nothing. `rater` stands in where a row names none. A `preview` tells the outcome and saves nothing."""
    require(db, user, Role.LEAD)
    filled, blank = filled_rows(files, needs_rater=not rater)
    outcome = ImportedRatings(blank=blank)
    with suppress(_PreviewedError), db.write(), changing_votes(db, audit, user):
        check_current(db, audit)
        read = read_rows(db, audit, filled, rater, different_people=different_people)
        outcome.warnings = read.warnings + ([] if different_people else check_raters_differ(db, audit, read))
        sheet_of = cache(lambda name: add_sheet(db, audit, name, read.files[name], user))
        # Whoever rated most takes a seat first, so that a tie-breaker's few rows come last wherever they stand.
        given = Counter(row.rater for row in read.rows)
        for row in sorted(read.rows, key=lambda row: (row.by_lead, -given[row.rater])):
            if kind := _take(db, audit, row, outcome):
                record(db, row.item, row.rater, kind, row.judgement, user, sheet_of(row.rater))
        outcome.raters = sorted(given)
        outcome.progress = "These ratings belong to the pilot." if audit.piloting else progress_of(db, audit).summary()
        if preview:
            raise _PreviewedError
    return outcome


def bring_back_sheet(db: Database, audit: Audit, number: int, *, user: str) -> None:
    """Imports a sheet that was taken back once more, but for the items on which its rater has spoken since."""
    require(db, user, Role.LEAD)
    with db.write(), changing_votes(db, audit, user):
        check_current(db, audit)
        mark_taken_back(db, audit, number, None)
        given = {(vote.item, vote.seat): vote for vote in all_votes(db, audit, "r.sheet = ?", number)}
        for vote in given.values():
            tally, by_lead = votes_on(db, audit, get_item(db, audit, vote.item)), vote.kind is Kind.RULING
            outdated = any(each.seat == vote.seat and each.key > vote.key for each in tally.current)
            if outdated or (by_lead and not tally.for_a_lead):
                continue
            row = Row(f"Sheet {number}", tally.item, vote.rater, by_lead, vote.kind is Kind.SKIP, vote.judgement)
            if kind := _take(db, audit, row, ImportedRatings()):
                record(db, row.item, row.rater, kind, row.judgement, user, number)


def _take(db: Database, audit: Audit, row: Row, outcome: ImportedRatings) -> Kind | None:
    """Counts the row, and says as what to record it, if at all."""
    tally = votes_on(db, audit, row.item)
    rated = any(vote.rater == row.rater for vote in tally.ratings)
    # Compared with this person's last sheet too, so that an old sheet does not undo what they did on the page since.
    theirs = [each for each in all_votes_on(db, row.item) if each.rater == row.rater and _same_part(each, row, rated)]
    current = [vote for vote in theirs if vote.state == "current"]
    by_sheet = [vote for vote in theirs if vote.imported_by and vote.state != "undone"]
    if any(_repeats(row, vote) for vote in current + by_sheet[-1:]):
        outcome.unchanged += 1
        return None
    if row.skips and (rated or row.by_lead):
        outcome.blank += 1
        outcome.warnings.append(f"{row.where}: it has no verdict, so the item {row.item.id!r} stays as it was.")
        return None
    kind = _kind_of(row, tally, rated)
    if kind is Kind.RATING:
        outcome.changed += rated
        outcome.added += not rated
    outcome.rulings += kind is Kind.RULING
    outcome.skipped += kind is Kind.SKIP
    outcome.surplus += kind is Kind.SURPLUS
    if kind is Kind.SURPLUS:
        outcome.warnings.append(
            f"{row.where}: the item {row.item.id!r} has all its raters, so {row.rater}'s verdict is kept, uncounted."
        )
    elif kind is Kind.RULING and not row.by_lead:
        outcome.warnings.append(f"{row.where}: the item {row.item.id!r} was tied, so {row.rater} decides it as a lead.")
    elif objection := audit.design.rubric.objection(row.judgement) if not row.skips else None:
        outcome.warnings.append(f"{row.where}: {objection} The verdict counts as written, and the report says so.")
    return kind


def _kind_of(row: Row, tally: ItemVotes, rated: bool) -> Kind:
    if row.skips:
        return Kind.SKIP
    if row.by_lead:
        if not tally.for_a_lead:
            raise InputError(
                f"{row.where}: the item {row.item.id!r} is neither tied nor skipped, so its raters decide it. "
                "Remove the row. Nothing was imported."
            )
        return Kind.RULING
    if tally.ruling and tally.ruling.rater == row.rater and not rated:
        return Kind.RULING
    if rated or not tally.full:
        return Kind.RATING
    return Kind.RULING if tally.usable is None else Kind.SURPLUS


def _same_part(vote: Vote, row: Row, rated: bool) -> bool:
    """A person may have both rated an item and ruled on it. Which of the two does the row speak of?"""
    if row.by_lead:
        return vote.kind is Kind.RULING
    return vote.kind is not Kind.RULING or not rated


def _repeats(row: Row, vote: Vote) -> bool:
    said = (None if row.skips else row.judgement.usable, row.judgement.reasons, row.judgement.note, row.judgement.turns)
    return said == (vote.usable, vote.reasons, vote.note, vote.turns)


def _spread(row: dict[str, object]) -> dict[str, object]:
    """Text that is too long for one of Excel's cells goes on in further columns."""
    spread, room = dict(row), MAX_XLSX_CELL // 2
    for header, text in row.items():
        if isinstance(text, str) and len(text) > room:
            for part, start in enumerate(range(0, len(text), room), 1):
                spread[header if part == 1 else f"{header}, part {part}"] = text[start : start + room]
    return spread


def _vote_text(vote: Vote) -> str:
    verdict = "skipped" if vote.usable is None else _WORDS[vote.usable]
    parts = (f"{vote.rater}: {verdict}", "; ".join(vote.reasons), turns_in_words(vote.turns), vote.note)
    return " | ".join(filter(None, parts))
