import time
from email.utils import formatdate

import pytest

from apibank.core.retry_after import retry_after


@pytest.mark.parametrize(
    ("value", "seconds"),
    [("7", 7), ("0.5", 0.5), ("-3", 0), ("", None), ("soon", None), ("nan", None), ("1 Jan 99999 00:00 GMT", None)],
)
def test_a_number_is_seconds_and_nonsense_is_no_answer(value, seconds):
    assert retry_after({"retry-after": value}) == seconds


def test_a_date_is_counted_from_now():
    assert retry_after({"retry-after": formatdate(time.time() + 3600, usegmt=True)}) == pytest.approx(3600, abs=60)
