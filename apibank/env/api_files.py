"""Loading a team's own APIs from a Python file. It runs that file, so only the command line may name one."""

import inspect
import traceback
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from threading import Lock
from types import ModuleType

from apibank.core.errors import InputError
from apibank.env.declaring import Function, Toolkit
from apibank.env.own_code import OwnCode
from apibank.env.tables import Row
from apibank.env.workers import OverrunError, WorkerError, a_worker

LOAD_SECONDS = 20

_trying = Lock()
"""So that visitors who come together wait for one trial, and do not each make their own."""


@dataclass(frozen=True)
class ApiFile:
    toolkits: dict[str, Toolkit]
    row_types: dict[str, type[Row]]
    """By table."""


def load_after_a_trial(code: OwnCode) -> ApiFile:
    """A worker loads it first, since nothing could stop it here."""
    with _trying:
        try:
            problem = _overrun(code)
        except WorkerError as error:
            problem = str(error)
    if problem:
        raise InputError(f"Loading {code.path} {problem}.")
    return load_api_file(code)


@lru_cache(maxsize=8)
def load_api_file(code: OwnCode) -> ApiFile:
    modules = _run(code)
    toolkits = {each.name: each for each in vars(modules[0]).values() if isinstance(each, Toolkit) and each.functions}
    if not toolkits:
        raise InputError(
            f"{code.path} declares no API. Make a `Toolkit`, and put its `@api` or `@query` on a function."
        )
    for toolkit in toolkits.values():
        for name, function in sorted(toolkit.functions.items()):
            if problem := _problem(function):
                where = function.run.__code__
                raise InputError(f"{where.co_filename}, line {where.co_firstlineno}: {name} {problem}.")
    classes = (each for module in reversed(modules) for each in vars(module).values() if inspect.isclass(each))
    return ApiFile(toolkits, {each.table_name: each for each in classes if issubclass(each, Row) and each.table_name})


@lru_cache(maxsize=32)
def _overrun(code: OwnCode) -> str | None:
    try:
        with a_worker() as worker:
            worker.run(LOAD_SECONDS, _try_loading, code)
    except OverrunError as error:
        return str(error)
    return None


def _try_loading(code: OwnCode) -> None:
    with suppress(InputError):  # Loading it in earnest will say the same.
        load_api_file(code)


def _run(code: OwnCode) -> list[ModuleType]:
    try:
        return code.run()
    except (Exception, SystemExit) as error:
        own = {str(path) for path, _ in code.sources}
        places = [(each.filename, each.lineno) for each in traceback.extract_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno))
        file, line = next((place for place in reversed(places) if place[0] in own), (code.path, None))
        cause = error.msg if isinstance(error, SyntaxError) else error
        raise InputError(f"{file}, line {line}: {type(error).__name__}: {cause}") from None


def _problem(function: Function) -> str | None:
    declared = list(inspect.signature(function.run).parameters.values())
    if not declared or (declared[0].name != "box" and "Sandbox" not in str(declared[0].annotation)):
        return "must take `box: Sandbox` first"
    if any(each.kind not in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY) for each in declared[1:]):
        return "must name each of its parameters: no *args, **kwargs or /"
    if inspect.iscoroutinefunction(function.run) or inspect.isgeneratorfunction(function.run):
        return "must be a plain function, neither async nor a generator"
    if not inspect.getdoc(function.run):
        return "needs a docstring, which is what a model reads and what a search matches"
    try:
        _ = function.tool
    except Exception as error:  # Evaluating annotations runs the file's own code.
        return f"has a type that JSON cannot hold, or that is not defined: {str(error).splitlines()[0]}"
    return None
