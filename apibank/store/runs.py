"""Runs: one model's raw outputs on a dataset's cases."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import chain, count
from operator import attrgetter
from typing import Any

from apibank.core.briefing import Briefing
from apibank.core.errors import ConflictError, InputError, unknown
from apibank.core.names import one_line, short_name
from apibank.store.database import Database, marks
from apibank.store.datasets import get_dataset
from apibank.store.old_versions import Kind, keep_deleted
from apibank.store.people import Role, require

MAX_NAME = 100
CUT_SHORT = """EXISTS (SELECT 1 FROM run_problems n WHERE n.fault IS NULL
    AND (n.run, n.dialogue, n.turn_id, n.repeat) = (p.run, p.dialogue, p.turn_id, p.repeat)) AS cut_short"""
"""SQL, of a prediction `p`."""
_ONE_ANSWER = "run = ? AND dialogue = ? AND turn_id = ? AND repeat = ?"


class PredictionKind(StrEnum):
    CALL = "call"
    """The answer to a case, whether or not the right answer is a call."""
    REPLY = "reply"
    """The words after a call, where they are not a case. They get a ROUGE-L and no verdict."""
    TASK = "task"
    """All that an agent called in a level-3 task. The answer to one of API-BLEND's sequences is a `CALL`."""


@dataclass(frozen=True)
class Run:
    key: int
    dataset: str
    name: str
    model: str | None
    prompts: str | None
    """Equal for runs that were asked in the same words. None if that is unknown, as for an imported file."""
    settings: dict[str, Any] = field(hash=False)
    created_by: str
    created_at: str

    @property
    def agent(self) -> bool:
        """Whether its cases are whole tasks, and not single calls."""
        return bool(self.settings.get("agent"))

    @property
    def briefing(self) -> Briefing | None:
        """The system prompt that it sent, its own or its dataset's, and the tools. None for an imported file."""
        wording = self.settings.get("wording")
        return wording and Briefing(**wording.get("briefing", {}))

    @property
    def is_copy(self) -> bool:
        """Whether a release took it over from another dataset."""
        return "carried_from" in self.settings

    @property
    def saw_all_tools(self) -> bool:
        """Whether its dataset offered them when the run began, or was imported."""
        return bool(self.settings.get("offers_all_tools"))


@dataclass(frozen=True)
class Prediction:
    dialogue: int
    revision: int
    """The revision that the model was shown."""
    turn_id: str
    """The gold turn that it answers: a case, or the reply after a call."""
    text: str
    kind: PredictionKind = PredictionKind.CALL
    repeat: int = 0
    echo: bool = False
    """The second row for a call that the authors count twice."""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cut_short: bool = False
    """Whether it ran into the token limit."""


def sample_of(run: Run) -> set[str] | None:
    """None for a run on every case."""
    return set(run.settings.get("sampled") or ()) or None


def is_sampled(run: Run, sample: Collection[str] | None, case_id: str) -> bool:
    """An agent's task was drawn as its dialogue's first case."""
    return not sample or (f"{case_id.rpartition('#')[0]}#0" if run.agent else case_id) in sample


def create_run(
    db: Database,
    dataset: str,
    name: str,
    *,
    model: str | None,
    prompts: str | None,
    settings: Mapping[str, Any],
    user: str,
) -> Run:
    require(db, user, Role.LEAD)
    with db.write():
        name = _free_name(db, get_dataset(db, dataset).name, name)
        db.insert(
            "runs",
            dataset=dataset,
            name=name,
            model=model,
            prompts=prompts,
            settings=json.dumps(settings, ensure_ascii=False),
            created_by=user,
            created_at=db.now(),
        )
        return get_run(db, dataset, name)


def find_run(db: Database, dataset: str, name: str) -> Run | None:
    row = db.row("SELECT * FROM runs WHERE dataset = ? AND name = ?", dataset, one_line(name))
    return _run(row) if row else None


def _free_name(db: Database, dataset: str, name: str, own: int | None = None) -> str:
    name = short_name(name, MAX_NAME, "the run a name")
    if (other := find_run(db, dataset, name)) and other.key != own:
        raise InputError(f"{dataset} already has a run {name!r}.")
    return name


def name_for_run(db: Database, dataset: str, wanted: str, settings: Mapping[str, Any]) -> str:
    """For an imported run: `wanted`, or `wanted (2)` and so on. It is free, or its run has these settings."""
    names = chain([wanted[:MAX_NAME]], (f"{wanted[: MAX_NAME - 10]} ({number})" for number in count(2)))
    found = ((name, find_run(db, dataset, name)) for name in names)
    return next(
        name for name, run in found if not run or all(run.settings.get(key) == settings[key] for key in settings)
    )


def get_run(db: Database, dataset: str, name: str) -> Run:
    if run := find_run(db, dataset, name):
        return run
    raise unknown("run", name, (each.name for each in list_runs(db, dataset)))


def list_runs(db: Database, dataset: str | None = None) -> list[Run]:
    """Oldest first."""
    return [_run(row) for row in db.rows("SELECT * FROM runs WHERE coalesce(dataset = ?, 1) ORDER BY key", dataset)]


def runs_with(db: Database, kinds: Collection[PredictionKind]) -> list[Run]:
    """Oldest first. Those of archived datasets are left out."""
    sql = f"""SELECT r.* FROM runs r JOIN datasets d ON d.name = r.dataset WHERE NOT d.archived
        AND EXISTS (SELECT 1 FROM predictions WHERE run = r.key AND kind IN ({marks(kinds)})) ORDER BY r.key"""
    return [_run(row) for row in db.rows(sql, *kinds)]


def answer_counts(db: Database) -> dict[int, int]:
    """By run."""
    return {row[0]: row[1] for row in db.rows("SELECT run, count(*) FROM predictions GROUP BY run")}


def answer_count(db: Database, run: Run) -> int:
    return int(db.value("SELECT count(*) FROM predictions WHERE run = ?", run.key))


def answers_and_tokens(db: Database, run: Run) -> tuple[int, int | None, int | None]:
    """How many answers, and the tokens in their prompts and in them. None where none were counted."""
    sql = "SELECT count(*), sum(prompt_tokens), sum(completion_tokens) FROM predictions WHERE run = ?"
    answers, prompt_tokens, completion_tokens = db.rows(sql, run.key)[0]
    return answers, prompt_tokens, completion_tokens


def problem_counts(db: Database, run: Run) -> dict[str | None, int]:
    """By the server's message, commonest first. Answers that ran into the token limit are under None."""
    sql = "SELECT fault, count(*) FROM run_problems WHERE run = ? GROUP BY fault ORDER BY 2 DESC"
    return {row[0]: row[1] for row in db.rows(sql, run.key)}


def run_outputs(db: Database, run: Run) -> list[sqlite3.Row]:
    """Its predictions, without the authors' second rows, dialogue by dialogue. Each says if it was `cut_short`."""
    sql = f"SELECT p.*, {CUT_SHORT} FROM predictions p WHERE run = ? AND NOT echo ORDER BY dialogue, repeat, key"
    return db.rows(sql, run.key)


def outputs_by_dialogue(db: Database, run: Run) -> defaultdict[int, list[sqlite3.Row]]:
    outputs = defaultdict(list)
    for row in run_outputs(db, run):
        outputs[row["dialogue"]].append(row)
    return outputs


def add_predictions(db: Database, run: Run, predictions: Iterable[Prediction]) -> None:
    """Stores them all or none. Where the run has an answer already, that one stays. They are judged when read."""
    columns = "dialogue, turn_id, kind, repeat, echo, revision, text, prompt_tokens, completion_tokens"
    given, values = list(predictions), attrgetter(*columns.split(", "))
    with db.write():
        db.insert_all(
            f"INSERT INTO predictions (run, {columns}) VALUES {{rows}} ON CONFLICT DO NOTHING",
            ((run.key, *values(each)) for each in given),
        )
        cut = ((run.key, each.dialogue, each.turn_id, each.repeat, None) for each in given if each.cut_short)
        db.insert_all("INSERT OR REPLACE INTO run_problems VALUES {rows}", cut)


def replace_prediction(db: Database, run: Run, prediction: Prediction) -> None:
    """Takes the place of an answer to another revision, and of any fault that the request met before."""
    place = (run.key, prediction.dialogue, prediction.turn_id, prediction.repeat)
    with db.write():
        db.execute(f"DELETE FROM predictions WHERE {_ONE_ANSWER} AND revision != ?", *place, prediction.revision)
        db.execute(f"DELETE FROM run_problems WHERE {_ONE_ANSWER}", *place)
        add_predictions(db, run, [prediction])


def note_fault(db: Database, run: Run, dialogue: int, turn_id: str, repeat: int, fault: str) -> None:
    db.execute("INSERT OR REPLACE INTO run_problems VALUES (?, ?, ?, ?, ?)", run.key, dialogue, turn_id, repeat, fault)


def forget_faults(db: Database, run: Run, wanted: Collection[tuple[int, str, int]]) -> None:
    """All but those of the answers that are still `wanted`, each as its dialogue, turn and repeat."""
    sql = "SELECT dialogue, turn_id, repeat FROM run_problems WHERE run = ? AND fault IS NOT NULL"
    for place in {(dialogue, turn_id, repeat) for dialogue, turn_id, repeat in db.rows(sql, run.key)} - set(wanted):
        db.execute(f"DELETE FROM run_problems WHERE {_ONE_ANSWER} AND fault IS NOT NULL", run.key, *place)


def unanswered_count(db: Database, run: Run, level: int | None, statuses: Collection[str]) -> int:
    """The answers that are missing by the server's fault."""
    sql = f"""SELECT count(*) FROM run_problems p JOIN dialogues d ON d.key = p.dialogue
        WHERE p.run = ? AND p.fault IS NOT NULL AND (? IS NULL OR d.level = ?) AND d.status IN ({marks(statuses)})"""
    return int(db.value(sql, run.key, level, level, *statuses))


def adaptations_of(db: Database, run: Run) -> dict[str, str]:
    """By name, in words, what has been changed in its requests to suit the server. `run.settings` may be older."""
    sql = "SELECT json_extract(settings, '$.adaptations') FROM runs WHERE key = ?"
    return dict(json.loads(db.value(sql, run.key) or "{}"))


def note_adaptations(db: Database, run: Run, notes: Mapping[str, str]) -> None:
    with db.write():
        every = json.dumps(adaptations_of(db, run) | dict(notes))
        sql = "UPDATE runs SET settings = json_set(settings, '$.adaptations', json(?)) WHERE key = ?"
        db.execute(sql, every, run.key)


def has_predictions(db: Database, run: Run) -> bool:
    return bool(db.value("SELECT 1 FROM predictions WHERE run = ? LIMIT 1", run.key))


def shown_revisions(db: Database, run: Run) -> dict[tuple[int, str, str, int], int]:
    """By dialogue, turn, kind and repeat, the revision that the run has answered."""
    rows = db.rows("SELECT dialogue, turn_id, kind, repeat, revision FROM predictions WHERE run = ?", run.key)
    return {(dialogue, turn_id, kind, repeat): revision for dialogue, turn_id, kind, repeat, revision in rows}


def predictions_on(db: Database, run: Run, dialogue: int) -> list[Prediction]:
    """By repeat, without the authors' second rows."""
    sql = """SELECT revision, turn_id, text, kind, repeat FROM predictions
        WHERE run = ? AND dialogue = ? AND NOT echo ORDER BY repeat"""
    return [
        Prediction(dialogue, revision, turn_id, text, PredictionKind(kind), repeat)
        for revision, turn_id, text, kind, repeat in db.rows(sql, run.key, dialogue)
    ]


def _run(row: sqlite3.Row) -> Run:
    return Run(**{**row, "settings": json.loads(row["settings"])})


def rename_run(db: Database, run: Run, name: str, *, user: str) -> Run:
    """Its predictions, verdicts and tags stay with it."""
    require(db, user, Role.LEAD)
    with db.write():
        name = _free_name(db, run.dataset, name, own=run.key)
        if not db.execute("UPDATE runs SET name = ? WHERE key = ? AND name = ?", name, run.key, run.name).rowcount:
            raise ConflictError(f"The run {run.name!r} has been renamed or deleted meanwhile.")
        return get_run(db, run.dataset, name)


def delete_run(db: Database, run: Run, *, user: str) -> None:
    """With its answers and their tags. It can be brought back."""
    require(db, user, Role.LEAD)
    with db.write():
        keep_deleted(db, Kind.RUN, "runs", run.key, user)
        db.execute("DELETE FROM runs WHERE key = ?", run.key)
