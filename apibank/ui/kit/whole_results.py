"""The long results that pages have clipped, kept for the gate to hand to the tabs that show them."""

import hashlib
from threading import Lock

from apibank.ui.kit.sign_in import drawn_for

RESULT_PATH = "result/"
_MOST_BYTES = 100_000_000

_kept: dict[str, bytes] = {}
"""The one that was drawn longest ago comes first."""
_lock = Lock()


def offer(written: bytes) -> str | None:
    """Its address, or None if no page is being drawn."""
    visit = drawn_for()
    if visit is None or len(written) > _MOST_BYTES:
        return None
    name = hashlib.sha256(written).hexdigest()
    with _lock:
        _kept[name] = _kept.pop(name, written)
        size = sum(map(len, _kept.values()))
        while size > _MOST_BYTES:
            size -= len(_kept.pop(next(iter(_kept))))
    visit.files.add(name)
    return RESULT_PATH + name


def kept(name: str) -> bytes | None:
    with _lock:
        return _kept.get(name)
