import re
from collections import Counter
from datetime import date, timedelta

import pytest

from apibank.ui.annotate.progress import throughput_chart

TODAY = date(2026, 3, 2)


def days_of(chart):
    return re.findall(r'title="([^"]*)"', chart)


@pytest.mark.parametrize(("most", "top", "height"), [(1, "2", "50.0%"), (6, "6", "100.0%"), (1667, "1,800", "92.6%")])
def test_bars_are_drawn_to_a_round_scale(most, top, height):
    chart = throughput_chart({TODAY: Counter(submitted=most)}, TODAY)
    assert f'"gd-scale"><span>{top}</span>' in chart
    assert re.findall(r"height: ([^\"]*)", chart)[-2:] == [height, "0.0%"]
    assert days_of(chart)[-1] == f"2 Mar: {most:,} submitted, 0 approved"


@pytest.mark.parametrize(
    ("ago", "first", "last"),
    [((0,), "24 Feb", "2 Mar"), ((100, 0), "3 Feb", "2 Mar"), ((30,), "31 Jan", "6 Feb"), ((-3,), "24 Feb", "2 Mar")],
)
def test_it_shows_one_to_four_weeks_of_the_latest_work(ago, first, last):
    days = days_of(throughput_chart({TODAY - timedelta(days=each): Counter(approved=1) for each in ago}, TODAY))
    assert [day.partition(":")[0] for day in (days[0], days[-1])] == [first, last]
