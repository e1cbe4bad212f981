"""What the chat formats share: tools, calls and results as JSON, and our own key for what they have no field for."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Annotated, Any, get_args

from pydantic import BaseModel, BeforeValidator, Field

from apibank.core.calls.call import Call, format_call
from apibank.core.calls.parsing import parse_value
from apibank.core.clock import clock_sentence, moment_text
from apibank.core.records import CallAsWritten, Dialogue, Record, RecordedCall, ReplyKind, Result, RowAsWritten, Turn
from apibank.core.tools import Tool
from apibank.core.turns import spliced
from apibank.env.declaring import Toolkit
from apibank.formats.corpus_schemas import place_name
from apibank.formats.dialogue_files import OUR_KEY, json_text
from apibank.formats.json_rows import decode_json
from apibank.formats.toolkits import usable_schemas

SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema", "parametersJsonSchema", "parameters_json_schema")
"""Where the makers of models put a tool's parameters."""

Message = dict[str, Any]
"""One chat message, as OpenAI's API spells it."""

CARRIED = ("level", "toolkit", "distractors", "time", "starting_rows", "model_written", "meta")
MARKS = ("expect", "asks_for")


class MarkedMessage(BaseModel):
    """A message that may be marked as a case. Tables give a null or an empty value where it is not."""

    expect: Any = None
    asks_for: Any = None

    def marks(self, *, is_reply: bool) -> dict[str, Any]:
        """As fields of a turn. `is_reply` says whether the message is the assistant's, and calls nothing."""
        expect = self.expect.strip().lower() if isinstance(self.expect, str) else self.expect
        names = decoded(self.asks_for) or []
        names = names.split(",") if isinstance(names, str) else names
        if expect in (None, "") or (expect == "call" and not is_reply):  # A call is a case anyway.
            expect = None
        elif expect not in get_args(ReplyKind):
            raise ValueError(f'"expect" must be "ask", "decline" or "answer", not {json_text(self.expect)[:40]}')
        elif not is_reply:
            raise ValueError('"expect" belongs on an assistant\'s message that calls nothing')
        if not isinstance(names, list) or not all(isinstance(name, str) and name.strip() for name in names):
            raise ValueError('"asks_for" must be a list of parameters\' names, such as ["order_id"]')
        if names and expect != "ask":
            raise ValueError('"asks_for" needs "expect": "ask" beside it')
        return {"expect": expect, "asks_for": tuple(dict.fromkeys(name.strip() for name in names))}


def marks_of(turn: Turn) -> dict[str, Any]:
    """The keys that make a reply's message a case."""
    return turn.model_dump(mode="json", include={"expect", "asks_for"}, exclude_defaults=True)


class TurnBuilder:
    def __init__(self) -> None:
        self.turns: list[Turn] = []

    def say(self, role: str, text: str, **marks: Any) -> None:
        self.turns.append(Turn.model_validate({"id": f"t{len(self.turns) + 1}", "role": role, "text": text, **marks}))

    def call(self, *calls: RecordedCall, **marks: Any) -> None:
        self.turns.append(Turn(id=f"t{len(self.turns) + 1}", role="api", calls=calls, parallel=len(calls) > 1, **marks))


class _Sequence(Record):
    parallel: bool = False
    names_only: bool = False


class CallExtras(Record):
    sequence: _Sequence | None = None
    """If the last turn is one."""
    positional: dict[int, list[str]] = Field(default_factory=dict)
    """By the call's number from 0, the names that were given to values which had none."""
    allowed: dict[int, dict[str, list[Any]]] = Field(default_factory=dict)

    def restored(self, turns: list[Turn]) -> list[Turn]:
        numbers = iter(range(sum(len(turn.calls) for turn in turns)))
        turns = [turn.replace(calls=tuple(self._call(next(numbers), call) for call in turn.calls)) for turn in turns]
        if self.sequence is None:
            return turns
        last = turns.pop() if turns and turns[-1].role == "api" else Turn(id=f"t{len(turns) + 1}", role="api")
        return [*turns, last.replace(sequence=True, **self.sequence.model_dump())]

    def _call(self, number: int, call: RecordedCall) -> RecordedCall:
        names = self.positional.get(number, [])
        if names and set(names) <= call.arguments.keys():
            named = {name: value for name, value in call.arguments.items() if name not in names}
            call = RecordedCall.of(Call(call.name, named, tuple(call.arguments[name] for name in names)), call.result)
        return call.replace(allowed=self.allowed[number]) if number in self.allowed else call


def for_chat(dialogue: Dialogue, toolkit: Toolkit | None) -> tuple[Dialogue, CallExtras]:
    """With a name for every value, which is its API's parameter in that place; and what else there is to know."""
    calls = [call for _, call in dialogue.calls()]
    schemas = usable_schemas(dialogue, toolkit) if any(call.positional for call in calls) else []
    declared = {schema.name: schema.inputs for schema in schemas}

    def names(call: RecordedCall) -> list[str]:
        spare = map(place_name, range(len(call.positional) + len(call.arguments)))
        candidates = dict.fromkeys([*(declared.get(call.name) or ()), *spare])
        return [name for name in candidates if name not in call.arguments][: len(call.positional)]

    def named(call: RecordedCall) -> RecordedCall:
        arguments = dict(zip(names(call), call.positional, strict=True)) | call.arguments
        return call.replace(arguments=arguments, positional=())

    last = dialogue.turns[-1] if dialogue.turns else None
    extras = CallExtras(
        sequence=_Sequence(parallel=last.parallel, names_only=last.names_only) if last and last.sequence else None,
        positional={number: names(call) for number, call in enumerate(calls) if call.positional},
        allowed={number: call.allowed for number, call in enumerate(calls) if call.allowed},
    )
    if extras.positional:
        turns = (turn.replace(calls=tuple(map(named, turn.calls))) for turn in dialogue.turns)
        dialogue = dialogue.replace(turns=tuple(turns))
    return dialogue, extras


def decoded(value: Any) -> Any:
    """A value that may have been encoded as JSON, once or twice. Other text stays as it is."""
    if not isinstance(value, str):
        return value
    try:
        value = decode_json(value)
        return decode_json(value) if isinstance(value, str) else value
    except ValueError:
        return value


def tool_list(value: Any) -> Any:
    tools = decoded(value) or []
    listed = tools if isinstance(tools, list) else [tools]
    return [tool.get("function", tool) if isinstance(tool, dict) else decoded(tool) for tool in listed]


class ListedTool(BaseModel):
    name: str
    description: str | None = None
    parameters: Annotated[dict[str, Any] | None, BeforeValidator(decoded)] = None

    def with_schema(self, parameters: dict[str, Any]) -> Tool:
        return Tool(name=self.name, description=self.description or "", parameters=parameters)


Tools = Annotated[list[ListedTool], BeforeValidator(tool_list)]


def recorded_call(name: str, arguments: Any) -> RecordedCall:
    return RecordedCall(**call_fields(name, arguments))


def call_fields(name: str, arguments: Any) -> dict[str, Any]:
    """Those of a `RecordedCall`. Arguments that are not an object are kept as written, for the checks to report."""
    values = decoded(arguments) or {}
    values = parse_value(values) if isinstance(values, str) else values
    if isinstance(values, dict):
        return {"text": format_call(Call(name, values)), "name": name, "arguments": values}
    return {"text": f"[{name}(**{arguments})]", "name": name, "arguments": {}}


def read_result(content: Any) -> Result:
    return Result(**result_fields(content_value(content)))


def content_value(content: Any) -> Any:
    """Text that only looks like a number, as the version `3.10` and the hash `1234e56` do, stays text."""
    if not isinstance(content, str):
        return content
    try:
        value = decode_json(content)
    except ValueError:
        return content
    return content if isinstance(value, int | float) and json_text(value) != content.strip() else value


def result_text(result: Result, written: CallAsWritten | None = None) -> str:
    """What reads back as this result: the text that it came in, or plain text as it is, or else JSON."""
    for text in (written and written.result, result.output):
        if isinstance(text, str) and read_result(text) == result:
            return text
    return json_text(result_value(result))


def arguments_text(call: RecordedCall) -> str:
    """As they came in, unless they have been changed since."""
    written = call.as_written.arguments if call.as_written else None
    text = json_text(call.arguments)
    return written if written is not None and json_text(recorded_call("", written).arguments) == text else text


def call_id(number: int) -> str:
    return f"call_{number:04}"


def result_fields(value: Any) -> dict[str, Any]:
    """Those of a `Result`."""
    is_error = isinstance(value, dict) and len(value) == 1 and isinstance(value.get("error"), str)
    return value if is_error else {"output": value}


def result_value(result: Result) -> Any:
    return result.output if result.error is None else {"error": result.error}


def tool_schemas(dialogue: Dialogue, toolkit: Toolkit | None) -> list[dict[str, Any]]:
    """Every API that it comes to know of, since trainers and servers refuse a call to a tool that is not listed."""
    others = dialogue.as_written.tools if dialogue.as_written else {}
    return [
        each.model_dump(include={"name", "description", "parameters"}) | others.get(each.name, {})
        for each in usable_schemas(dialogue, toolkit)
    ]


def chat_row(
    dialogue: Dialogue,
    toolkit: Toolkit | None,
    fields: Callable[[Dialogue, Toolkit | None], dict[str, Any]],
    renamed: Mapping[str, str] | None = None,
    moment: str | None = None,
) -> dict[str, Any]:
    """The format's own `fields`, with the id before them and what else we know after.

    `renamed` holds the tools' real names, by the names that `fields` gives them instead. A `moment` is stated in
    the system message.
    """
    own = {
        key: each for key, each in dialogue.meta.items() if dialogue.as_written and key in dialogue.as_written.fields
    }
    dialogue = dialogue.replace(meta={key: each for key, each in dialogue.meta.items() if key not in own})
    ours = dialogue.model_dump(mode="json", include=set(CARRIED), exclude_defaults=True)
    dialogue, extras = for_chat(dialogue, toolkit)
    if about_calls := extras.model_dump(mode="json", exclude_defaults=True):
        ours["calls"] = about_calls
    offered = dialogue.offered_apis()
    if found := [schema.name for schema in usable_schemas(dialogue, toolkit) if schema.name not in offered]:
        ours["found"] = found
    if renamed:
        ours["renamed"] = renamed
    if moment:
        ours["stated_moment"], dialogue = moment, _stating(moment, dialogue)
    # As text, so that loaders which want one type for a column take it.
    row = {"id": dialogue.id, **fields(dialogue, toolkit), **({OUR_KEY: json_text(ours)} if ours else {})}
    return row | {key: each for key, each in own.items() if key not in row}


def _stating(moment: str, dialogue: Dialogue) -> Dialogue:
    first, sentence = dialogue.turns[0], clock_sentence(moment)
    if first.role == "system":
        return spliced(dialogue, 0, 1, first.replace(text=f"{first.text}\n\n{sentence}"))
    return spliced(dialogue, 0, 0, Turn(id="clock", role="system", text=sentence))


def unstating(moment: str, turns: list[Turn]) -> list[Turn]:
    """A row's turns, without the sentence that an export added."""
    sentence = clock_sentence(moment)
    if not (turns and turns[0].role == "system" and turns[0].text.endswith(sentence)):
        return turns
    if turns[0].text == sentence:
        return [turn.replace(id=f"t{number}") for number, turn in enumerate(turns[1:], 1)]
    return [turns[0].replace(text=turns[0].text.removesuffix(f"\n\n{sentence}")), *turns[1:]]


def entering_world(dialogue: Dialogue, now: datetime) -> Dialogue:
    """A row that states the world's own clock needs none. One from elsewhere is marked, since that is not its clock."""
    if dialogue.toolkit is None:
        return dialogue.replace(as_written=dialogue.as_written or RowAsWritten())
    return dialogue.replace(time=None) if dialogue.time == moment_text(now) else dialogue


def call_groups(turn: Turn) -> list[tuple[RecordedCall, ...]]:
    """A turn's calls, as messages: each waits for its result, unless they are parallel or have none."""
    if turn.parallel or not all(call.result for call in turn.calls):
        return [turn.calls] if turn.calls else []
    return [(call,) for call in turn.calls]


def chat_message(role: str, content: str | None) -> Message:
    return {"role": role, "content": content}


def add_calls(
    messages: list[Message], calls: Mapping[str, RecordedCall], as_json: Callable[[Any], str], *, no_words: str | None
) -> None:
    """Adds calls, by id, and their results. The assistant's words just before them are part of the same message."""
    if not messages or messages[-1]["role"] != "assistant" or messages[-1].keys() - {"role", "content"}:
        messages.append(chat_message("assistant", no_words))
    messages[-1]["tool_calls"] = [
        {"id": key, "type": "function", "function": {"name": call.name, "arguments": as_json(call.arguments)}}
        for key, call in calls.items()
    ]
    messages += [
        {"role": "tool", "tool_call_id": key, "content": as_json(result_value(call.result))}
        for key, call in calls.items()
        if call.result
    ]
