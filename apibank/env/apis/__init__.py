"""The paper's 73 APIs and its two searchers, one module a domain. Importing a module declares its APIs."""

from importlib import import_module
from pkgutil import iter_modules

from apibank.env.apis.toolkits import everyday, planning

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

TOOLKITS = {toolkit.name: toolkit for toolkit in (everyday, planning)}
