"""Writing a dialogue whose calls execute in a world, so that no result is invented."""

import json
from collections.abc import Iterator
from pathlib import Path
from random import Random
from types import CodeType, FunctionType
from typing import Any

from apibank.agent.conversation import transcript
from apibank.core.calls.call import Call
from apibank.core.errors import InputError
from apibank.core.records import SEARCHER, Dialogue, RecordedCall, Result
from apibank.core.tools import Tool
from apibank.env.apis.toolkits import SIGN_IN
from apibank.env.declaring import Toolkit
from apibank.env.environment import Fault
from apibank.env.sandbox import Sandbox
from apibank.env.tables import Row
from apibank.env.world import World
from apibank.formats.chat import TurnBuilder
from apibank.generate.attempt import Attempt, RejectedError
from apibank.generate.outputs import Reply, Step
from apibank.generate.recipe import Stage
from apibank.generate.writing import ask_for_query

_MOST_STEPS = 10
_MOST_FAILURES = 2
_OTHER_APIS = 3
_ROWS_A_TABLE = 3
_LONGEST_ROW = 400


def write_in_world(attempt: Attempt, world: World) -> Dialogue:
    toolkit = _choose_toolkit(world, attempt)
    box, attempt.now = Sandbox(world, toolkit.name), str(world.now)
    apis = _choose_apis(toolkit, attempt.random)
    attempt.domain = Path(toolkit.functions[apis[0].name].run.__code__.co_filename).stem.replace("_", " ")
    records = "\n".join(_records(box, apis, attempt.random)) or "None."
    query, chosen = ask_for_query(attempt, "grounded-query", apis, records=records, focus=apis[0].name)
    need_token = [each.name for each in chosen if toolkit.tools[each.name].needs_token]
    if need_token and SIGN_IN in toolkit.tools:
        chosen.append(toolkit.tools[SIGN_IN])

    written, found = TurnBuilder(), set[str]()
    written.say("user", query)
    failures: list[str] = []  # Shown to the model so that it can mend a call, and left out of the dialogue.
    for _ in range(_MOST_STEPS):
        shown = [turn for turn in written.turns if all(call.name != SEARCHER for call in turn.calls)]
        so_far = "\n".join([transcript(shown), *failures])
        step = attempt.ask(Stage.DIALOGUE, "grounded-step", Step, apis=chosen, dialogue=so_far).step
        if isinstance(step, Reply):
            if failures:
                break
            written.say("assistant", step.reply)
            return Dialogue(id="new", level=attempt.level, toolkit=toolkit.name, turns=tuple(written.turns))
        call = Call(step.api, step.arguments)
        result = _execute(box, call)
        if result.error is not None:
            failures.append(f"{step.api} failed on {json.dumps(step.arguments, ensure_ascii=False)}: {result.error}")
            if len(failures) > _MOST_FAILURES:
                break
            continue
        if attempt.level > 1 and step.api not in found:
            # Signing in comes with the search for an API that needs it.
            sought = need_token[0] if need_token and step.api == SIGN_IN else step.api
            search, hit = _search(box, sought, step.keywords)
            written.call(RecordedCall.of(search, hit))
            found.update(hit.found_apis())
        written.call(RecordedCall.of(call, result))
        failures.clear()
    raise RejectedError(Stage.DIALOGUE, failures[-1] if failures else f"It had not replied after {_MOST_STEPS} steps.")


def _execute(box: Sandbox, call: Call) -> Result:
    execution = box.execute(call)
    if execution.fault is Fault.UNAVAILABLE:
        raise InputError(execution.result.error)
    return execution.result


def _search(box: Sandbox, api: str, keywords: str) -> tuple[Call, Result]:
    """By the model's keywords if they really find the API, and otherwise by its name."""
    call = Call(SEARCHER, {"keywords": keywords.strip()})
    result = _execute(box, call)
    if result.found_apis()[-1:] != [api]:
        call = Call(SEARCHER, {"keywords": api})
        result = _execute(box, call)
    return call, result


def _choose_toolkit(world: World, attempt: Attempt) -> Toolkit:
    """As in the benchmark, where level 3 has a toolkit to itself. In a person's own world, any."""
    usual = "planning" if attempt.level == 3 else "everyday"
    return world.toolkit(usual if usual in world.toolkits else attempt.random.choice(sorted(world.toolkits) or [usual]))


def _choose_apis(toolkit: Toolkit, random: Random) -> list[Tool]:
    """One to write about, and then a few more: its neighbours first, since they can be chained with it."""
    apis = [api for api in toolkit if api.name not in (SEARCHER, SIGN_IN)]
    if not apis:
        raise InputError(f"The toolkit {toolkit.name} has no API to write about.")
    focus, *others = random.sample(apis, len(apis))
    others.sort(
        key=lambda api: toolkit.functions[api.name].run.__module__ != toolkit.functions[focus.name].run.__module__
    )
    return [focus, *others[:_OTHER_APIS]]


def _records(box: Sandbox, apis: list[Tool], random: Random) -> Iterator[str]:
    """A few rows of each table that the APIs use. Where rows have an owner, they all have the same one."""
    functions = [box.toolkit.functions[api.name].run for api in apis]
    names = sorted({table for each in functions if isinstance(each, FunctionType) for table in _tables(each)})
    tables = {name: box.table_rows(name) for name in names if name in box.world.table_names}
    owners = [row["username"] for rows in tables.values() for row in rows if "username" in row]
    owner = random.choice(owners) if owners else None
    for name, rows in tables.items():
        own = [row for row in rows if row.get("username", owner) == owner]
        for row in random.sample(own, min(len(own), _ROWS_A_TABLE)):
            known: dict[str, Any] = {column: value for column, value in row.items() if column != "token"}
            yield f"{name}: {json.dumps(known, ensure_ascii=False)[:_LONGEST_ROW]}"


def _tables(function: FunctionType, depth: int = 0) -> Iterator[str]:
    """Those whose row types the function names, itself or through its helpers."""
    for name in _names(function.__code__):
        value = function.__globals__.get(name)
        if isinstance(value, type) and issubclass(value, Row):
            yield value.table_name
        elif isinstance(value, FunctionType) and depth < 2:
            yield from _tables(value, depth + 1)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
