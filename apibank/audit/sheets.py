"""Sheets for people who rate away from the app: sending them out, and taking them back. Both are a lead's to do."""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from apibank.audit.audits import Audit, check_current
from apibank.audit.rating import view
from apibank.audit.rubric import RUBRIC_COLUMNS, Judgement
from apibank.audit.votes import (
    Item,
    ItemVotes,
    Kind,
    Vote,
    all_votes_on,
    items_of,
    progress_of,
    record,
    referred,
    votes_of,
    votes_on,
)
from apibank.core.errors import InputError
from apibank.core.records import Dialogue, Finding, Result
from apibank.env.api_cards import card_of
from apibank.formats.files import InputFile
from apibank.formats.sheets import (
    MAX_XLSX_CELL,
    SheetKind,
    SheetRow,
    id_finder,
    loosely,
    read_sheet,
    write_sheet,
    yes_or_no,
)
from apibank.store.database import Database
from apibank.store.people import Role, join, require

LEAD = "lead"

_WORDS = {True: "available", False: "unavailable"}
_VERDICTS = {"available": True, "usable": True, "unavailable": False, "unusable": False}
_SAID = ("verdict", "reasons", "reason", "note", "notes")
_WARNINGS_SHOWN = 8
_SKIPS = ("skip", "skipped")
_SEPARATOR = re.compile(r"[,;|/\n]")
_SPEAKERS = {"system": "System", "user": "User", "assistant": "Assistant"}
_INSTRUCTIONS = (
    "Under rater write your name. Under verdict write available (usable), unavailable or skip. Under reasons list "
    "every one that applies, with semicolons between. A fatal reason makes a dialogue unavailable; for any fault "
    "that is not listed, write other."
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
    headers = ["no", "item", "rater", "verdict", "reasons", "note", "level", "time", "dialogue", "apis"]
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
            "dialogue": _dialogue_text(dialogue),
            "apis": "\n".join(json.dumps(card_of(each), ensure_ascii=False) for each in dialogue.schemas),
            "findings": "\n".join(map(_finding_text, findings)),
            "role": LEAD,
            "ratings": "\n".join(map(_vote_text, tally.current)),
        }
        rows.append({header: cells.get(header) for header in headers})
    if kind == "xlsx":
        rows = list(map(_spread, rows))
        headers = list({header: None for row in rows for header in row})
    guide = [RUBRIC_COLUMNS, *rubric.rows(), (), ("", "", _INSTRUCTIONS)]
    grid = ([row.get(header) for header in headers] for row in rows)
    return write_sheet(headers, grid, kind, choices={"verdict": [*_WORDS.values(), _SKIPS[0]]}, guide=guide)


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


@dataclass(frozen=True)
class _Row:
    where: str
    item: Item
    rater: str
    by_lead: bool
    skips: bool
    judgement: Judgement


class _PreviewedError(Exception):
    """Rolls a preview back."""


def import_ratings(
    db: Database, audit: Audit, files: Sequence[InputFile], *, rater: str = "", preview: bool = False, user: str
) -> ImportedRatings:
    """All or nothing. `rater` stands in where a row names none. A `preview` tells the outcome and saves nothing."""
    require(db, user, Role.LEAD)
    filled, blank = filled_rows(files, needs_rater=not rater)
    items = {item.id: item for item in items_of(db, audit)}
    find = id_finder(items)
    outcome = ImportedRatings(blank=blank)
    with suppress(_PreviewedError), db.write():
        check_current(db, audit)
        rows = [_read_row(db, audit, line, lambda text: items.get(find(text) or ""), rater) for line in filled]
        _refuse_contradictions(rows)
        # Whoever rated most takes a seat first, so that a tie-breaker's few rows come last wherever they stand.
        given = Counter(row.rater for row in rows)
        for row in sorted(rows, key=lambda row: (row.by_lead, -given[row.rater])):
            _take(db, audit, row, outcome, user)
        outcome.raters = sorted(given)
        outcome.progress = "These ratings belong to the pilot." if audit.piloting else progress_of(db, audit).summary()
        if preview:
            raise _PreviewedError
    return outcome


def filled_rows(files: Sequence[InputFile], *, needs_rater: bool) -> tuple[list[SheetRow], int]:
    """The rows in which someone has written, and the number of the others."""
    required = ("item", "rater", "verdict") if needs_rater else ("item", "verdict")
    optional = [name for name in ("rater", *_SAID, "role") if name not in required]
    lines = [line for file in files for line in read_sheet(file, required, optional)]
    filled = [line for line in lines if any(line.cells[name] for name in _SAID)]
    return filled, len(lines) - len(filled)


def _read_row(db: Database, audit: Audit, line: SheetRow, find: Callable[[str], Item | None], rater: str) -> _Row:
    cells, rubric = line.cells, audit.design.rubric
    try:
        item = find(cells["item"])
        if item is None:
            part = "the pilot of" if audit.piloting else "the sample of"
            raise InputError(f"the item {cells['item'][:80]!r} is not in {part} {audit.name!r}.")
        if not (cells["rater"] or rater):
            raise InputError("it names no rater.")
        role, verdict = cells["role"].casefold(), loosely(cells["verdict"]).removesuffix(".")
        if role not in ("", "rater", LEAD):
            raise InputError(f"the role is {role[:80]!r}. Write {LEAD}, or leave it empty.")
        usable = _VERDICTS.get(verdict, yes_or_no(verdict))
        names = _SEPARATOR.split(cells["reasons"] or cells["reason"])
        if usable is None and verdict not in ("", *_SKIPS):
            raise InputError(f"the verdict {cells['verdict'][:80]!r} is not available, unavailable or skip.")
        if not verdict and any(names):
            raise InputError("it has reasons but no verdict.")
        note = cells["note"] or cells["notes"]
        judgement = rubric.tidy(Judgement(usable=usable is not False, reasons=tuple(names), note=note))
        return _Row(line.where, item, join(db, cells["rater"] or rater), role == LEAD, usable is None, judgement)
    except InputError as error:
        raise InputError(f"{line.where}: {error} Nothing was imported.") from None


def _refuse_contradictions(rows: Sequence[_Row]) -> None:
    first: dict[tuple[int, str | None], _Row] = {}
    for row in rows:
        other = first.setdefault((row.item.key, None if row.by_lead else row.rater), row)
        if (other.rater, other.skips, other.judgement) != (row.rater, row.skips, row.judgement):
            raise InputError(
                f"{row.where}: {other.rater} has already judged the item {row.item.id!r}, differently, "
                f"in {other.where}. Keep one of the two rows. Nothing was imported."
            )


def _take(db: Database, audit: Audit, row: _Row, outcome: ImportedRatings, user: str) -> None:
    tally = votes_on(db, audit, row.item)
    rated = any(vote.rater == row.rater for vote in tally.ratings)
    # Compared with this person's last sheet too, so that an old sheet does not undo what they did on the page since.
    theirs = [each for each in all_votes_on(db, row.item) if each.rater == row.rater and _same_part(each, row, rated)]
    current = [vote for vote in theirs if vote.state == "current"]
    if any(_repeats(row, vote) for vote in current + [each for each in theirs if each.imported_by][-1:]):
        outcome.unchanged += 1
        return
    if row.skips and (rated or row.by_lead):
        outcome.blank += 1
        outcome.warnings.append(f"{row.where}: it has no verdict, so the item {row.item.id!r} stays as it was.")
        return
    kind = _kind_of(row, tally, rated)
    record(db, row.item, row.rater, kind, row.judgement, imported_by=user)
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


def _kind_of(row: _Row, tally: ItemVotes, rated: bool) -> Kind:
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


def _same_part(vote: Vote, row: _Row, rated: bool) -> bool:
    """A person may have both rated an item and ruled on it. Which of the two does the row speak of?"""
    if row.by_lead:
        return vote.kind is Kind.RULING
    return vote.kind is not Kind.RULING or not rated


def _repeats(row: _Row, vote: Vote) -> bool:
    said = (None if row.skips else row.judgement.usable, row.judgement.reasons, row.judgement.note)
    return said == (vote.usable, vote.reasons, vote.note)


def _spread(row: dict[str, object]) -> dict[str, object]:
    """Text that is too long for one of Excel's cells goes on in further columns."""
    spread, room = dict(row), MAX_XLSX_CELL // 2
    for header, text in row.items():
        if isinstance(text, str) and len(text) > room:
            for part, start in enumerate(range(0, len(text), room), 1):
                spread[header if part == 1 else f"{header}, part {part}"] = text[start : start + room]
    return spread


def _dialogue_text(dialogue: Dialogue) -> str:
    lines = []
    for number, turn in enumerate(dialogue.turns, 1):
        if turn.role != "api":
            lines.append(f"{number}. {_SPEAKERS[turn.role]}: {turn.text}")
        elif not turn.calls:
            lines.append(f"{number}. API: no call")
        lines += [f"{number}. API: {call.text}{_result_text(call.result)}" for call in turn.calls]
    return "\n".join(lines)


def _result_text(result: Result | None) -> str:
    if result is None:
        return ""
    shown = json.dumps(result.output, ensure_ascii=False) if result.error is None else f"error: {result.error}"
    return f"\n    -> {shown}"


def _finding_text(finding: Finding) -> str:
    return finding.message if finding.turn is None else f"Turn {finding.turn + 1}: {finding.message}"


def _vote_text(vote: Vote) -> str:
    verdict = "skipped" if vote.usable is None else _WORDS[vote.usable]
    return " | ".join(filter(None, (f"{vote.rater}: {verdict}", "; ".join(vote.reasons), vote.note)))
