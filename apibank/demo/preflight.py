"""The check before the show: does the server answer, stream, and get a model to call a tool?"""

import time
from collections.abc import Callable, Iterator
from functools import partial

from apibank.demo.chat import PACE, Calling, ask
from apibank.demo.replies import read_reply
from apibank.evaluation.running.conversation import Conversation
from apibank.formats.html.elements import Note
from apibank.llm.answers import Completion, ServerFaultError, ServerUnusableError
from apibank.llm.endpoint import Endpoint, connect
from apibank.llm.streams import OnText
from apibank.records import ApiSchema, Dialogue, Turn

CALLING_NAMES: dict[Calling, str] = {"native": "Native function calling", "text": "Calls written as text"}

_TOOL = ApiSchema(
    name="GetWeather",
    description="Get the current weather in a city.",
    parameters={"properties": {"city": {"type": "string", "description": "Its name."}}, "required": ["city"]},
)
_QUESTION = Turn(id="t1", role="user", text="What is the weather in Oslo right now?")
_TRIAL = Conversation(Dialogue(id="check", level=1, schemas=(_TOOL,), turns=(_QUESTION,)), None, 1)
_SLOW = 10


def check_server(endpoint: Endpoint) -> Iterator[Note]:
    """One finding at a time, since a slow server takes a while. It makes two short requests."""
    with connect(endpoint, PACE.replace(retries=0)) as client:
        yield from _findings(partial(ask, client, _TRIAL))


def _findings(try_out: Callable[[Calling, OnText], Completion]) -> Iterator[Note]:
    heard: list[str] = []
    started = time.monotonic()
    try:
        completion = try_out("text", heard.append)
    except (ServerFaultError, ServerUnusableError) as error:
        yield Note(str(error), "bad", "✗ The server does not answer.")
        return
    seconds = time.monotonic() - started
    slow = " That is slow for an audience, and a real task takes several such steps." if seconds > _SLOW else ""
    yield Note(f"It took {seconds:.1f} s.{slow}", "warning" if slow else "good", "✓ The server answers.")
    if len(set(heard) - {""}) > 1:
        yield Note("Words will appear as they are written.", "good", "✓ It streams.")
    else:
        yield Note("Each reply will appear all at once.", "warning", "✗ It does not stream.")
    yield _called("text", completion)
    try:
        yield _called("native", try_out("native", heard.append))
    except (ServerFaultError, ServerUnusableError) as error:
        yield Note(str(error), "warning", f"✗ {CALLING_NAMES['native']}.")


def _called(calling: Calling, completion: Completion) -> Note:
    _, calls = read_reply(_TRIAL, completion)
    if any(call.name == _TOOL.name for call, _ in calls) and (calling == "text" or completion.tool_calls):
        return Note("The model used the tool that it was offered.", "good", f"✓ {CALLING_NAMES[calling]}.")
    return Note("The model did not use the tool in this way.", "warning", f"✗ {CALLING_NAMES[calling]}.")
