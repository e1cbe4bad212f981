"""TopV2: tab-separated lines of a domain, an utterance, and its parse into nested intents and slots."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from apibank.blend.rows import Converted, RequestParts, RowMaker, call_of, numbered_lines, schemas_from_use
from apibank.core.records import RecordedCall
from apibank.formats.dialogue_files import LeftOut
from apibank.formats.files import InputFile, reading

EXPECTED = "tab-separated lines of a domain, an utterance and a parse ([IN:... ])"

_COLUMNS = ("domain", "utterance", "semantic_parse")
_PIECE = re.compile(r"\[(?P<kind>IN|SL):(?P<name>[^\s\[\]]*)|\]|[^\s\]]+", re.IGNORECASE)
_PARSE_CELL = re.compile(r'(?:^|\t) *"?\[IN:', re.IGNORECASE)


class _Line(NamedTuple):
    where: str
    domain: str
    utterance: str
    parse: str


@dataclass
class _Node:
    name: str
    is_slot: bool
    words: list[str] = field(default_factory=list)
    held: list[tuple[str, str]] = field(default_factory=list)
    """Of an intent: its slots and their values. Of a slot: its own name, with each intent in it."""


def read(file: InputFile, source: str, converted: Converted) -> None:
    lines = [(where, line) for where, line in numbered_lines(file) if line.strip()]
    if not any("\t" in line and _PARSE_CELL.search(line) for _, line in lines):
        converted.pass_over(file, EXPECTED)
        return
    requests: list[tuple[str, RequestParts]] = []
    for line in _lines(lines):
        with reading(line.where):
            outcome = _request(line)
        if isinstance(outcome, LeftOut):
            converted.dropped.append(outcome)
        else:
            requests.append((line.domain.lower(), outcome))
    by_domain: dict[str, list[RequestParts]] = {}
    for domain, request in requests:
        by_domain.setdefault(domain, []).append(request)
    schemas = {domain: schemas_from_use(its) for domain, its in by_domain.items()}
    maker = RowMaker(file, source=source, split=file.stem)
    converted.rows += [maker.row(request, schemas[domain], file.stem, domain=domain) for domain, request in requests]


def _lines(lines: list[tuple[str, str]]) -> Iterator[_Line]:
    """Without a header, the columns are taken to be in the usual order."""
    header = list(_COLUMNS)
    for where, line in lines:
        with reading(where):
            cells = _cells(line)
            names = [cell.strip('"').lower().replace(" ", "_") for cell in cells]
            if set(_COLUMNS[1:]) <= set(names):
                header = names
                continue
            if len(cells) != len(header):
                raise ValueError(f"it has {len(cells)} tab-separated columns, not {len(header)} ({', '.join(header)})")
        named = dict(zip(header, cells, strict=True))
        yield _Line(where, *(named.get(column, "") for column in _COLUMNS))


def _cells(line: str) -> list[str]:
    """TopV2 has no quoting. A parse that stands in quotes shows that a spreadsheet has added some."""
    line = line.rstrip()
    try:
        cells = next(csv.reader([line], delimiter="\t")) if '\t"[' in line else line.split("\t")
    except csv.Error as error:
        raise ValueError(str(error)) from None
    return [cell.strip() for cell in cells]


def _request(line: _Line) -> RequestParts | LeftOut:
    if not line.utterance:
        return LeftOut(line.where, "its utterance is empty")
    try:
        calls, doubts = _calls(line.parse)
    except ValueError:
        if "]" in line.utterance:
            return LeftOut(line.where, "a ] in its utterance cannot be told from those of its parse")
        raise
    if any(call.name.upper().startswith("UNSUPPORTED") for call in calls):
        return LeftOut(line.where, "it has an UNSUPPORTED intent")
    return RequestParts(line.where, line.utterance, calls, " ".join(doubts))


def _calls(parse: str) -> tuple[list[RecordedCall], list[str]]:
    """A call is made when its intent closes, so inner ones come first. Also what was doubtful."""
    calls: list[RecordedCall] = []
    doubts: list[str] = []
    nodes: list[_Node] = []
    for piece in _PIECE.finditer(parse):
        is_slot = (piece["kind"] or "").upper() == "SL"
        if not nodes and (is_slot or not piece["kind"]):
            raise ValueError(f"in its parse, {piece[0][:40]!r} stands outside any intent")
        if piece["kind"]:
            if not piece["name"] or (is_slot and nodes[-1].is_slot):
                fault = "opens inside another slot" if piece["name"] else "has no name"
                raise ValueError(f"in its parse, {piece[0][:40]!r} {fault}")
            nodes.append(_Node(piece["name"], is_slot))
        elif piece[0] != "]":
            nodes[-1].words.append(piece[0])
        elif (node := nodes.pop()).is_slot:
            words = " ".join(node.words)
            nodes[-1].held += node.held or [(node.name, words)]
            if node.held and words:
                doubts.append(f"The slot {node.name} holds an intent and also {words!r}, which is left out.")
        else:
            calls.append(call_of(node.name, node.held))
            if nodes and nodes[-1].is_slot:
                nodes[-1].held.append((nodes[-1].name, node.name))
    if nodes or not calls:
        raise ValueError(f"its parse does not close {nodes[-1].name[:40]} with a ]" if nodes else "its parse is empty")
    return calls, doubts
