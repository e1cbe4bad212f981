"""SGD and MultiWOZ 2.2: dialogues whose user turns hold the state of each service."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator

from apibank.blend.rows import Converted, Request, RowMaker
from apibank.blend.sentences import template_sentence
from apibank.blend.services import SCHEMA, Services, base_name, find_schema
from apibank.calls.call import Call
from apibank.formats.dialogue_files import LeftOut
from apibank.formats.files import InputFile, JsonRow, reading
from apibank.records import RecordedCall

EXPECTED = "dialogues with a dialogue_id and turns, as in dialogues_001.json"

_NOT_DIALOGUES = (SCHEMA, "dialog_acts.json")
_SPLITS = ("train", "dev", "test")


class _State(BaseModel):
    active_intent: str
    slot_values: dict[str, list[str] | str] = {}

    def call(self) -> Call:
        listed = {slot: [each] if isinstance(each, str) else each for slot, each in self.slot_values.items()}
        firsts = {slot: next(filter(str.strip, values), "") for slot, values in sorted(listed.items())}
        return Call(self.active_intent.strip(), {slot: value for slot, value in firsts.items() if value})


class _Frame(BaseModel):
    service: str = ""
    state: _State | None = None


class _Turn(BaseModel):
    speaker: Annotated[Literal["USER", "SYSTEM"], BeforeValidator(lambda written: str(written).strip().upper())]
    frames: list[_Frame] = []


class _Dialogue(BaseModel):
    dialogue_id: str | int
    services: list[str] = []
    turns: list[_Turn]


@dataclass(frozen=True)
class _Summary:
    where: str
    id: str
    services: list[str]
    calls: list[tuple[str, Call]]
    """Each after its service."""
    ambiguous: str


def read(file: InputFile, source: str, converted: Converted, others: Sequence[InputFile]) -> None:
    if file.found and base_name(file) in _NOT_DIALOGUES:
        return
    rows = file.json_rows()
    if not any(isinstance(row.value, dict) and "turns" in row.value for row in rows):
        converted.pass_over(file, EXPECTED)
        return
    summaries = [_summary(row) for row in rows]
    schema = find_schema(file, others)
    lacking = f"Found no {SCHEMA} beside or above the dialogues, so the APIs are those in use, without descriptions."
    if not schema and lacking not in converted.warnings:
        converted.warnings.append(lacking)
    services = Services(schema, (call for summary in summaries for call in summary.calls))
    maker = RowMaker(file, source=source, split=_split(file))
    for summary in summaries:
        if not summary.calls:
            converted.dropped.append(LeftOut(summary.where, "no intent in it has a slot, so it has no call"))
            continue
        request = _request(summary, services)
        offered = services.offered([*summary.services, *dict(summary.calls)], request.calls)
        converted.rows.append(maker.row(request, offered, summary.id.removesuffix(".json"), dialogue=summary.id))


def _summary(row: JsonRow) -> _Summary:
    with reading(row.where):
        dialogue = _Dialogue.model_validate(row.value)
    frames = (frame for turn in dialogue.turns if turn.speaker == "USER" for frame in turn.frames)
    states = ((frame.service, frame.state.call()) for frame in frames if frame.state)
    fullest: dict[str, tuple[str, Call]] = {}
    shared = set()
    for service, call in states:
        if call.name.upper() in ("NONE", "") or not call.arguments:
            continue
        earlier_service, earlier = fullest.get(call.name, (service, call))
        if service != earlier_service:
            shared.add(call.name)
        if len(call.arguments) >= len(earlier.arguments):  # Of two as full, the later has the user's corrections.
            fullest[call.name] = (service, call)
    doubt = " ".join(
        f"{name} is used in more than one service. Only its fullest state is kept." for name in sorted(shared)
    )
    own_id = str(dialogue.dialogue_id)
    return _Summary(f"{row.where} ({own_id})", own_id, dialogue.services, list(fullest.values()), doubt)


def _request(summary: _Summary, services: Services) -> Request:
    text = " ".join(template_sentence(call, services.description(name, call.name)) for name, call in summary.calls)
    return Request(summary.where, text, [RecordedCall.of(call) for _, call in summary.calls], summary.ambiguous)


def _split(file: InputFile) -> str:
    folders = (PurePosixPath(file.name).parent.name, file.source.resolve().parent.name if file.source else "")
    return next((folder for folder in map(str.lower, folders) if folder in _SPLITS), "")
