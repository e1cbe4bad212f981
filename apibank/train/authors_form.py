"""Any dialogue, laid out as the authors' test prompts are, for a model that is to be run on `official`."""

import json

from apibank.agent.conversation import Conversation, request_line, transcript
from apibank.agent.prompts import text_prompt
from apibank.core.errors import InputError
from apibank.core.records import Dialogue, RecordedCall
from apibank.core.tools import Tool
from apibank.env.api_cards import card_of
from apibank.formats.chat import Message
from apibank.store.authors_prompts import authors_instructions
from apibank.store.database import Database
from apibank.store.runs import PredictionKind

_HEADING = "API descriptions:\n"
_CUES = {PredictionKind.CALL: "Generate API Request:", PredictionKind.REPLY: "Generate AI Response:"}


class AuthorsForm:
    """Their instructions come from the download. Level 3 has its own, and its own way to show APIs and results."""

    def __init__(self, db: Database) -> None:
        found = authors_instructions(db)
        self._instructions = {use: text.partition(_HEADING)[0] + _HEADING for use, text in found.items()}

    def messages(self, conversation: Conversation, kind: PredictionKind) -> list[Message]:
        plans = conversation.dialogue.level == 3
        if (instruction := self._instructions.get((kind, plans))) is None:
            raise InputError("The authors' prompts are not here. Run `apibank download`, or pass --prompts own.")
        offered = Conversation(conversation.dialogue, conversation.world, 0).schemas()
        cards = "\n".join(_card(schema, plans) for schema in offered)
        said = f"{_transcript(conversation, plans)}\n{_CUES[kind]}"
        system, user = (instruction, f"{cards}\n{said} \n") if plans else (instruction + cards, f"{said}\n")
        return text_prompt(system, user).messages


def call_by_call(dialogue: Dialogue) -> Dialogue:
    """The authors ask for one call at a time, so a sequence becomes a turn for each."""
    turns = []
    for turn in dialogue.turns:
        steps = [turn.replace(id=f"{turn.id}.{n}", calls=(call,)) for n, call in enumerate(turn.calls, 1)]
        turns += steps if len(steps) > 1 else [turn]
    return dialogue.replace(turns=tuple(turns))


def _card(schema: Tool, plans: bool) -> str:
    card = card_of(schema)
    names = {"name": "apiCode", "input_parameters": "parameters", "output_parameters": "response"} if plans else {}
    return json.dumps({names.get(key, key): value for key, value in card.items()}, ensure_ascii=False)


def _transcript(conversation: Conversation, plans: bool) -> str:
    lines, time = [], conversation.dialogue.time
    for turn in conversation.dialogue.turns[: conversation.stop]:
        if turn.role == "api":
            lines += [request_line(call) + _returned(call, plans) for call in turn.calls]
        elif turn.role == "user" and time:  # Where their training files put it.
            lines.append(f"{transcript([turn])}TIME: {time}")
            time = None
        else:
            lines.append(transcript([turn]))
    return "\n".join(lines)


def _returned(call: RecordedCall, plans: bool) -> str:
    if (result := call.result) is None:
        return ""
    whole = {"api_name": call.name, "input": call.arguments, "output": result.output, "exception": result.error}
    return f"->{whole if plans else result.error or result.output}"
