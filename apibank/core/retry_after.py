"""How long a server asks its client to wait."""

import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from math import isfinite


def retry_after(headers: Mapping[str, str]) -> float | None:
    """In seconds, from a number or a date (RFC 9110, 10.2.3)."""
    value = headers.get("retry-after", "")
    with suppress(ValueError, OverflowError):
        seconds = mktime_tz(date) - time.time() if (date := parsedate_tz(value)) else float(value)
        return max(0.0, seconds) if isfinite(seconds) else None
    return None
