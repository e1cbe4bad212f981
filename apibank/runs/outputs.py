"""A run's raw outputs, as a file of predictions."""

import json
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any

from apibank.core.turns import index_of
from apibank.judge.cases import case_turns
from apibank.store.database import Database
from apibank.store.dialogues import load_revision
from apibank.store.runs import PredictionKind, Run, run_outputs


def outputs_jsonl(db: Database, run: Run) -> str:
    """The raw outputs, unedited, in the rows that `apibank score` reads. A reply names the call before it."""
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in _output_rows(db, run))


def _output_rows(db: Database, run: Run) -> Iterator[dict[str, Any]]:
    shown = lru_cache(maxsize=1)(partial(load_revision, db))
    for row in run_outputs(db, run):
        dialogue = shown(row["revision"])
        index = index_of(dialogue, row["turn_id"])
        case = [case for case, at in case_turns(dialogue).items() if at <= index][-1]
        yield {
            "case": case,
            "pred": row["text"],
            **({"kind": row["kind"]} if row["kind"] != PredictionKind.CALL else {}),
            **({"repeat": row["repeat"]} if row["repeat"] else {}),
            **{name: row[name] for name in ("prompt_tokens", "completion_tokens") if row[name] is not None},
            **({"cut_short": True} if row["cut_short"] else {}),
        }
