"""The paper's 73 APIs, its two searchers and the shop's tools, one module a domain. Importing one declares them."""

from collections.abc import Container
from importlib import import_module
from pkgutil import iter_modules

from apibank.env.apis.toolkits import everyday, planning, shop
from apibank.env.declaring import Toolkit

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

TOOLKITS = {toolkit.name: toolkit for toolkit in (everyday, planning)}


def toolkits_for(tables: Container[str]) -> dict[str, Toolkit]:
    """A built-in world's tables say whose it is, so it keeps its tools when it is imported under another name."""
    return {shop.name: shop} if "shop_orders" in tables else TOOLKITS
