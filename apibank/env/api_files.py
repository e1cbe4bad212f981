"""Loading a team's own APIs from a Python file. It runs that file, so only the command line may name one."""

import hashlib
import inspect
import sys
import traceback
from dataclasses import dataclass
from functools import lru_cache, partial
from importlib.abc import SourceLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType

from apibank.core.errors import InputError
from apibank.env.declaring import Function, Toolkit
from apibank.env.tables import Row


@dataclass(frozen=True)
class ApiFile:
    toolkits: dict[str, Toolkit]
    row_types: list[type[Row]]


class _Source(SourceLoader):
    """Runs the bytes that were hashed, where Python's own loader might run stale bytecode."""

    def __init__(self, path: Path, source: bytes) -> None:
        self.path, self.source = path, source

    def get_filename(self, fullname: str) -> str:
        return str(self.path)

    def get_data(self, path: str) -> bytes:
        return self.source


@lru_cache(maxsize=8)
def load_api_file(path: Path, source: bytes) -> ApiFile:
    values = list(vars(_run(path, source)).values())
    toolkits = {each.name: each for each in values if isinstance(each, Toolkit) and each.functions}
    if not toolkits:
        raise InputError(f"{path} declares no API. Make a `Toolkit`, and put its `@api` or `@query` on a function.")
    for toolkit in toolkits.values():
        for name, function in sorted(toolkit.functions.items()):
            if problem := _problem(function):
                raise InputError(f"{path}, line {function.run.__code__.co_firstlineno}: {name} {problem}.")
    row_types = [each for each in values if inspect.isclass(each) and issubclass(each, Row) and each.table_name]
    return ApiFile(toolkits, row_types)


def _run(path: Path, source: bytes) -> ModuleType:
    name = f"_apibank_apis_{hashlib.sha256(source).hexdigest()[:16]}"
    loader = _Source(path, source)
    spec = spec_from_loader(name, loader)
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)
    vars(module)["print"] = partial(print, file=sys.stderr)  # Stdout belongs to --json and to MCP.
    try:
        loader.exec_module(module)
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        cause = error.msg if isinstance(error, SyntaxError) else error
        raise InputError(f"{path}, line {line}: {type(error).__name__}: {cause}") from None
    return module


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
