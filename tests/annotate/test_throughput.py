from datetime import date, timedelta

import pytest

from apibank.ui.annotate.progress import days_shown

TODAY = date(2026, 3, 2)


@pytest.mark.parametrize(
    ("ago", "first", "last"),
    [
        ((0,), "24 Feb", "2 Mar"),
        ((100, 0), "3 Feb", "2 Mar"),
        ((30,), "31 Jan", "6 Feb"),
        ((-3,), "24 Feb", "2 Mar"),
    ],
)
def test_it_shows_one_to_four_weeks_of_the_latest_work(ago, first, last):
    days = days_shown([TODAY - timedelta(days=each) for each in ago], TODAY)
    assert [f"{day.day} {day:%b}" for day in (days[0], days[-1])] == [first, last]
