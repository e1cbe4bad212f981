"""Which model a chat may ask, and the check of its server before the show."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from apibank.agent.answers import Completion, ServerFaultError, ServerUnusableError
from apibank.agent.conversation import Conversation
from apibank.agent.endpoint import Calling, Endpoint, connect
from apibank.agent.loop import read_move
from apibank.core.calls.call import Call
from apibank.core.errors import InputError
from apibank.core.records import Dialogue, RecordedCall, Result, Turn
from apibank.core.tools import Tool
from apibank.demo.chat import PACE, ask
from apibank.render.elements import Note
from apibank.store.database import Database
from apibank.store.people import Role, may, require

if TYPE_CHECKING:
    from apibank.agent.client import Client

# In memory only, since an endpoint holds its key. By database: the endpoint, and the lead who shared it.
_shared: dict[Path, tuple[Endpoint, str]] = {}
CALLING_NAMES: dict[Calling, str] = {"native": "Native function calling", "text": "Calls written as text"}

_TOOL = Tool(
    name="GetWeather",
    description="Get the current weather in a city.",
    parameters={"properties": {"city": {"type": "string", "description": "Its name."}}, "required": ["city"]},
)
_QUESTION = Turn(id="t1", role="user", text="What is the weather in Oslo right now?")
_TRIAL = Conversation(Dialogue(id="check", level=1, schemas=(_TOOL,), turns=(_QUESTION,)), None, 1)
_FORECAST = RecordedCall.of(Call(_TOOL.name, {"city": "Oslo"}), Result(output={"celsius": 7, "sky": "rain"}))
_SLOW = 10


def name_endpoint(
    db: Database, url: str, model: str, key: str, last: Endpoint | None, *, extra_body: str = "", user: str
) -> Endpoint:
    """From what a lead typed. Without a key, the `last` or the shared one is used, but only for its own server."""
    require(db, user, Role.LEAD)
    typed = Endpoint.checked(url, model, key, extra_body)
    earlier = (each.key for each in (last, shared_endpoint(db)) if each and each.base_url == typed.base_url)
    return replace(typed, key=typed.key or next(earlier, ""))


def share_endpoint(db: Database, endpoint: Endpoint | None, *, user: str) -> None:
    """Lets the whole team chat with it until the server stops. None ends that."""
    require(db, user, Role.LEAD)
    if endpoint:
        _shared[db.path] = endpoint, user
    else:
        _shared.pop(db.path, None)


def shared_endpoint(db: Database) -> Endpoint | None:
    """It lapses when whoever shared it is no longer a lead."""
    endpoint, lead = _shared.get(db.path, (None, ""))
    return endpoint if may(db, lead, Role.LEAD) else None


def check_endpoint(db: Database, endpoint: Endpoint, *, user: str) -> None:
    """Comes before each request of a chat, since sharing may have ended meanwhile."""
    require(db, user, Role.VIEWER)
    if not may(db, user, Role.LEAD) and endpoint != shared_endpoint(db):
        raise InputError("The model of your chat is no longer shared.")


def check_server(endpoint: Endpoint) -> Iterator[Note]:
    """One finding at a time, since a slow server takes a while. It asks three short questions."""
    with connect(endpoint, PACE.replace(retries=0), on_wait=_give_up) as client:
        yield from _findings(client)
        yield from (Note(words, "neutral", "Adapted.") for words in client.adapter.notes.values())


def _give_up(reason: str, seconds: float) -> NoReturn:
    raise ServerUnusableError(reason)


def _findings(client: "Client") -> Iterator[Note]:
    heard: list[str] = []
    started = time.monotonic()
    try:
        completion = ask(client, _TRIAL, "text", heard.append)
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
        completion = ask(client, _TRIAL, "native", heard.append)
    except (ServerFaultError, ServerUnusableError) as error:
        yield Note(str(error), "warning", f"✗ {CALLING_NAMES['native']}.")
        return
    yield _called("native", completion)
    if completion.tool_calls:
        yield _takes_a_result(client, completion)


def _takes_a_result(client: "Client", called: Completion) -> Note:
    """Many a server makes a call, and then refuses the request that brings the result."""
    calls = (_FORECAST,) * len(called.tool_calls)
    dialogue = _TRIAL.dialogue.replace(turns=(_QUESTION, Turn(id="t2", role="api", calls=calls)))
    try:
        ask(client, Conversation.whole(dialogue, None, {1: called}), "native", lambda text: None)
    except (ServerFaultError, ServerUnusableError) as error:
        return Note(f"{error} Calls written as text may still work.", "warning", "✗ It does not take a tool's result.")
    return Note("The model went on from it.", "good", "✓ It takes a tool's result.")


def _called(calling: Calling, completion: Completion) -> Note:
    calls = read_move(_TRIAL, completion).calls
    if any(each.call.name == _TOOL.name for each in calls) and (calling == "text" or completion.tool_calls):
        return Note("The model used the tool that it was offered.", "good", f"✓ {CALLING_NAMES[calling]}.")
    return Note("The model did not use the tool in this way.", "warning", f"✗ {CALLING_NAMES[calling]}.")
