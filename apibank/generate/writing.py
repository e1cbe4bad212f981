"""Writing a dialogue whose results are simulated: by the first four agents, or by one prompt."""

import json
import random
from collections.abc import Sequence
from functools import partial

from apibank.core.calls.call import Call
from apibank.core.records import SEARCHER, Dialogue, RecordedCall, Result
from apibank.core.tools import Tool
from apibank.env.api_cards import card_of, json_type
from apibank.env.apis import TOOLKITS
from apibank.formats.chat import TurnBuilder
from apibank.generate.attempt import Attempt, RejectedError
from apibank.generate.outputs import Apis, Domains, Everything, FollowUp, Query, Script
from apibank.generate.recipe import Stage

_EVERYDAY = TOOLKITS["everyday"]
_EXAMPLES = 2


def write_by_agents(attempt: Attempt) -> Dialogue:
    areas = _areas(attempt)
    taken = ", ".join(attempt.claimed("domain", every=len(areas))) or "none yet"
    proposed = attempt.ask(Stage.DOMAIN, "domains", Domains, area=_area(attempt), taken=taken)
    domain = attempt.domain = attempt.claim("domain", proposed.domains)
    if domain is None:
        raise RejectedError(Stage.DOMAIN, "Every domain that it named is a duplicate.")

    examples = _examples(attempt)

    def own_apis(designed: Apis) -> list[Tool]:
        own = [api for api in designed.schemas() if api.name not in examples]
        if len(own) < (needed := 2 if attempt.level == 3 else 1):
            raise ValueError(f"the task needs {needed} or more new APIs, and copies of the examples do not count")
        return own

    shown = "\n".join(examples.values())
    apis = own_apis(attempt.ask(Stage.APIS, "apis", Apis, check=own_apis, domain=domain, examples=shown))
    query, chosen = ask_for_query(attempt, "query", apis, domain=domain)
    script = attempt.ask(Stage.DIALOGUE, "dialogue", Script, apis=chosen, query=query)
    return _dialogue(attempt, apis, query, script)


def write_by_one_prompt(attempt: Attempt) -> Dialogue:
    examples = _examples(attempt)
    shown = "\n".join(examples.values())
    written = attempt.ask(Stage.DIALOGUE, "single", Everything, area=_area(attempt), examples=shown)
    attempt.domain = written.domain
    if copied := [call.api for call in written.calls if call.api in examples]:
        raise RejectedError(Stage.DUPLICATE, f"{copied[0]} is a copy of an example.")
    _claim_query(attempt, written.query, Stage.DUPLICATE)
    return _dialogue(attempt, written.schemas(), written.query, Script(calls=written.calls, reply=written.reply))


def ask_for_query(attempt: Attempt, prompt: str, apis: Sequence[Tool], **values: str) -> tuple[str, list[Tool]]:
    """The third agent: a request that no other attempt has, and the APIs that it needs."""
    check = partial(_check_choice, attempt, {api.name for api in apis})
    asked = attempt.ask(Stage.QUERY, prompt, Query, apis=apis, check=check, **values)
    _claim_query(attempt, asked.query, Stage.QUERY)
    return asked.query, [api for api in apis if api.name in asked.apis]


def _claim_query(attempt: Attempt, query: str, stage: Stage) -> None:
    if attempt.claim("query", [query]) is None:
        raise RejectedError(stage, "The request is a duplicate of another attempt's.")


def _check_choice(attempt: Attempt, names: set[str], asked: Query) -> None:
    if strange := [name for name in asked.apis if name not in names]:
        raise ValueError(f"there is no API {strange[0][:80]!r}")
    if attempt.level == 3 and len(set(asked.apis)) < 2:
        raise ValueError("the task needs at least two different APIs")


def _dialogue(attempt: Attempt, apis: Sequence[Tool], query: str, script: Script) -> Dialogue:
    """At levels 2 and 3, a search that finds each API comes before its first use."""
    written, unfound = TurnBuilder(), {api.name: api for api in apis if attempt.level > 1}
    for exchange in (FollowUp(user=query, calls=script.calls, reply=script.reply), *script.follow_ups):
        written.say("user", exchange.user)
        for call in exchange.calls:
            if api := unfound.pop(call.api, None):
                search = Call(SEARCHER, {"keywords": call.keywords.strip() or api.name})
                written.call(RecordedCall.of(search, Result(output=card_of(api))))
            written.call(RecordedCall.of(Call(call.api, call.arguments), Result(output=call.result)))
        written.say("assistant", exchange.reply)
    offered = apis if attempt.level == 1 else [_EVERYDAY.tools[SEARCHER].shown]
    return Dialogue(id="new", level=attempt.level, schemas=tuple(offered), time=attempt.now, turns=tuple(written.turns))


def _areas(attempt: Attempt) -> list[str]:
    areas = [line.strip() for line in attempt.recipe.prompts["areas"].splitlines() if line.strip()]
    return random.Random(attempt.generation.name).sample(areas, len(areas))


def _area(attempt: Attempt) -> str:
    """The areas take turns: left to itself, a model keeps to a few."""
    areas = _areas(attempt)
    return areas[attempt.number % len(areas)]


def _examples(attempt: Attempt) -> dict[str, str]:
    """By name, real APIs in the form in which new ones are wanted."""
    plain = [api.shown for api in _EVERYDAY if api.inputs and not api.needs_token and api.name != SEARCHER]
    return {api.name: json.dumps(_as_designed(api)) for api in attempt.random.sample(plain, _EXAMPLES)}


def _as_designed(api: Tool) -> dict[str, object]:
    parameters, returned = (
        [
            {"name": name, "type": json_type(each.get("type")) or "string", "description": each["description"]}
            for name, each in fields.items()
        ]
        for fields in (api.parameters["properties"], api.outputs)
    )
    inputs = [{**each, "required": each["name"] in api.parameters["required"]} for each in parameters]
    return {"name": api.name, "description": api.description, "parameters": inputs, "outputs": returned}
