"""A result that is too long to draw: how it starts, and the way to all of it."""

import json
from collections.abc import Callable
from itertools import islice
from typing import Any

from markupsafe import Markup

from apibank.core.phrases import clipped
from apibank.render.elements import tag, value_html

_OPENING = 1000
"""About this many characters are drawn."""
_MOST_PARTS = 8
_LINK = Markup('<a href="{}" target="_blank" rel="noopener">Open the whole result</a>')

address_for: Callable[[bytes], str | None] = lambda written: None  # noqa: E731
"""Where a result's JSON can be opened. The app sets it for its pages; an exported file has to hold the whole."""


def long_result_html(output: Any, written: bytes) -> Markup:
    if address := address_for(written):
        whole = _LINK.format(address)
    else:
        whole = tag("details", tag("summary", "The whole result"), tag("div", readable(written), css="ab-raw"))
    return tag("div", "Only its start is shown. ", whole, css="ab-muted") + value_html(_opening(output, _OPENING))


def readable(written: bytes) -> str:
    value = json.loads(written)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)


def _opening(value: Any, room: int) -> Any:
    """The first parts of a list or an object share the room, so that depth does not multiply it."""
    if not isinstance(value, dict | list) or not value:
        return clipped(value, max(room, 80)) if isinstance(value, str) else value
    if room < _MOST_PARTS:
        return "…"
    if isinstance(value, list):
        return [_opening(item, room // min(len(value), _MOST_PARTS)) for item in value[:_MOST_PARTS]]
    share = room // min(len(value), _MOST_PARTS)
    return {key: _opening(item, share) for key, item in islice(value.items(), _MOST_PARTS)}
