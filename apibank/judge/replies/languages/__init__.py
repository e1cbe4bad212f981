"""The languages in which replies are read. Each is one module that defines `LANGUAGE`."""

from importlib import import_module
from pkgutil import iter_modules

from apibank.judge.replies.language import Language

LANGUAGES: tuple[Language, ...] = tuple(
    import_module(module.name).LANGUAGE for module in iter_modules(__path__, f"{__name__}.")
)
