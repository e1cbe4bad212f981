"""Short ways to write sequence rows, and to score answers to them."""

import json

from apibank.core.calls.sequences import parse_sequence
from apibank.core.records import RecordedCall
from apibank.core.tools import Tool
from apibank.formats.files import InputFile
from apibank.formats.sequence_rows import sequence_dialogue
from apibank.judge.cases import cases_of
from apibank.judge.judging import judge
from apibank.runs.importing import match_predictions, store_run
from apibank.store.datasets import create_dataset
from apibank.store.dialogues import add_dialogues


def row(gold, *, id="row", offered=(), **kind):
    """`gold` is the calls as text, or a list of RecordedCall. The APIs on offer are theirs, with their parameters."""
    calls = list(map(RecordedCall.of, parse_sequence(gold, ()))) if isinstance(gold, str) else gold
    slots = {name: {} for name in offered}
    for call in calls:
        slots.setdefault(call.name, {}).update({name: {} for name in (*call.arguments, *call.allowed)})
    schemas = [Tool(name=name, parameters={"properties": each}) for name, each in slots.items()]
    return sequence_dialogue(f"Request {id}.", calls, schemas, own_id=id, **kind)


def allowing(name, /, **allowed):
    """A gold call as BFCL gives it."""
    return RecordedCall(text=f"[{name}()]", name=name, allowed=allowed)


def verdict(dialogue, text):
    [case] = cases_of(dialogue, None)
    return judge(case, text)


def add_rows(db, dataset, *rows):
    create_dataset(db, dataset, world=None, user="ana")
    add_dialogues(db, dataset, rows, user="ana")


def add_answers(db, dataset, name, answers):
    """`answers` has the model's text by row id."""
    lines = json.dumps([{"id": id, "result": text} for id, text in answers.items()])
    return store_run(db, match_predictions(db, dataset, [InputFile("result.json", lines.encode())]), name, user="ana")
