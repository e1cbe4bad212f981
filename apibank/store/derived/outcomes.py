"""How a run did on each case of a dialogue, as the stored verdicts, reviews and statuses have it."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, Self
from zlib import crc32

from apibank.core.records import GOLD_STATUSES
from apibank.judge.verdicts import Protocol
from apibank.store.database import Database, marks
from apibank.store.runs import PredictionKind

TURNS = 1 << 20
"""A case's place in the order of all cases is one number: its dialogue's key times this, plus its turn's index."""


@dataclass
class CaseOutcome:
    place: int
    api: str
    cannot_run: bool
    unanswerable: bool = False
    awaits_review: bool = False
    errors: dict[int, str | None] = field(default_factory=dict)
    """By repeat: the error's type, or None for a right answer."""
    stale: bool = False
    unjudged: str | None = None
    counts: dict[str, int] | None = None
    """For a sequence, `Verdict.counts` summed over the repeats."""

    @property
    def set_aside(self) -> bool:
        return self.cannot_run or self.unanswerable or (self.unjudged is not None and not self.errors)

    @property
    def scored(self) -> bool:
        return bool(self.errors) and not self.set_aside

    def share(self, error: str | None) -> float:
        """Of its repeats, those with this error. With None, that is its score."""
        return list(self.errors.values()).count(error) / len(self.errors)


@dataclass
class DialogueOutcome:
    status: str
    level: int | None
    cases: list[CaseOutcome] = field(default_factory=list)
    """Under `paper`, some are here twice, as the authors count."""
    replies: list[float] = field(default_factory=list)
    """The ROUGE-L of each."""
    gold_replies: int = 0
    answers: int = 0
    """Calls and replies of every repeat, without the stale ones."""
    partial: bool = False
    """A run's sample leaves out some of its cases."""

    def unanswered(self) -> "DialogueOutcome":
        cases = [CaseOutcome(c.place, c.api, c.cannot_run, c.unanswerable, c.awaits_review) for c in self.cases]
        return DialogueOutcome(self.status, self.level, cases, gold_replies=self.gold_replies)

    def to_json(self) -> str:
        """Without the fields' names, since there is one for each run and dialogue."""
        return json.dumps(self, default=lambda each: list(vars(each).values()), separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> Self:
        status, level, rows, *rest = json.loads(text)
        cases = [CaseOutcome(*row) for row in rows]
        for case in cases:
            case.errors = {int(repeat): error for repeat, error in case.errors.items()}
        return cls(status, level, cases, *rest)


@dataclass
class Outcomes:
    dialogues: dict[int, DialogueOutcome]
    obstacles: dict[int, set[str]] = field(default_factory=lambda: defaultdict(set))
    """By dialogue, why answers are unjudged."""
    scored_answers: list[tuple[Any, ...]] = field(default_factory=list)
    """Rows of that table."""


def read_outcomes(
    db: Database, run: int | None, protocol: Protocol, keys: Sequence[int], sample: Collection[str] = ()
) -> Outcomes:
    """Of these dialogues. With no run, every case is unanswered. With a sample, only its cases are read."""
    rows = db.rows(f"SELECT key, status, level FROM dialogues WHERE key IN ({marks(keys)})", *keys)
    read = Outcomes({key: DialogueOutcome(status, level) for key, status, level in rows})
    calls = _read_answers(db, run, protocol, read) if run else {}
    ours = protocol is not Protocol.PAPER  # The authors set nothing aside.
    for key, turn_id, index, case_id, api, twice, cannot_run, flag, unanswerable, replied in db.rows(
        f"""SELECT dialogue, turn_id, turn_index, id, api, counted_twice, cannot_run, flag, unanswerable, replied
        FROM reviewed_cases WHERE dialogue IN ({marks(keys)}) ORDER BY dialogue, turn_index""",
        *keys,
    ):
        dialogue, awaits_review = read.dialogues[key], bool(flag) and unanswerable is None
        if sample and case_id not in sample:
            dialogue.partial |= not (ours and (cannot_run or unanswerable))
            continue
        dialogue.gold_replies += replied
        for echo in (0, 1) if twice and not ours else (0,):
            standing = (ours and bool(cannot_run), ours and bool(unanswerable), ours and awaits_review)
            case = CaseOutcome(key * TURNS + index, api, *standing)
            dialogue.cases.append(case)
            judged = _note_answers(case, calls.get((key, turn_id), ()), echo)
            if case.scored and not echo and dialogue.status in GOLD_STATUSES:
                read.scored_answers += [
                    (run, protocol, case.place, repeat, turn_id, dialogue.level, api, row["error"], _wrong_call(row))
                    for repeat, row in judged.items()
                ]
    return read


def _read_answers(
    db: Database, run: int, protocol: Protocol, read: Outcomes
) -> dict[tuple[int, str], list[sqlite3.Row]]:
    """Notes the replies and the obstacles, and returns the calls by case."""
    calls = defaultdict(list)
    for row in db.rows(
        f"""SELECT p.dialogue, p.turn_id, p.kind, v.outcome, p.repeat, p.echo, v.score, v.error, v.answer, v.counts,
            CASE v.outcome WHEN 'unjudged' THEN v.reason END AS obstacle
        FROM predictions p CROSS JOIN verdicts v ON v.prediction = p.key AND v.protocol = ?
        WHERE p.run = ? AND p.dialogue IN ({marks(read.dialogues)})""",
        *(protocol, run, *read.dialogues),
    ):
        key, turn_id, kind, outcome = row[:4]
        read.dialogues[key].answers += outcome != "stale"
        if outcome == "unjudged":
            read.obstacles[key].add(row["obstacle"])
        if kind == PredictionKind.CALL:
            calls[key, turn_id].append(row)
        elif outcome == "judged":
            read.dialogues[key].replies.append(row["score"])
    return calls


def _note_answers(case: CaseOutcome, answers: Sequence[sqlite3.Row], echo: int) -> dict[int, sqlite3.Row]:
    """Returns those that count, by repeat. A twice-counted call has one prompt, so either row can stand in."""
    judged = {}
    for answer in sorted(answers, key=lambda row: row["echo"] == echo):
        if answer["outcome"] == "judged":
            judged[answer["repeat"]] = answer
        elif answer["outcome"] == "stale":
            case.stale = True
        else:
            case.unjudged = answer["obstacle"]
    for repeat, answer in judged.items():
        case.errors[repeat] = answer["error"]
        if answer["counts"]:
            counts = Counter(case.counts)
            counts.update(json.loads(answer["counts"]))
            case.counts = dict(counts)
    return judged


def _wrong_call(answer: sqlite3.Row) -> int | None:
    return crc32(answer["answer"].encode()) if answer["error"] and answer["answer"] else None
