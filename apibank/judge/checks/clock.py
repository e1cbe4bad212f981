"""Whether a dialogue's calls hold a date or a time that only the clock can give."""

from collections.abc import Sequence
from datetime import datetime

from apibank.core.text.days import Day
from apibank.judge.checks.matching import find_day, find_time, split_moment
from apibank.judge.checks.sources import Source, scalars
from apibank.judge.checks.subject import Subject


def needs_the_clock(subject: Subject) -> bool:
    """As for "tomorrow", "in an hour", or "on 3 May" where no year is said."""
    for index, call in subject.dialogue.calls():
        for value in scalars([call.arguments, call.positional]):
            moment = split_moment(value.strip()) if isinstance(value, str) and any(map(str.isdigit, value)) else None
            if moment and not _is_given(*moment, subject.sources_before(index), subject.now):
                return True
    return False


def _is_given(days: Sequence[Day], times: set[int], sources: Sequence[Source], now: datetime | None) -> bool:
    def is_said(day: Day) -> bool:
        has_year = day.year is None or any(str(day.year) in source.holds.text for source in sources)
        return has_year and find_day(day, sources, None) is not None

    from_now = times and find_time(times, sources, now) and not find_time(times, sources, None)
    return not from_now and (not days or any(map(is_said, days)))
