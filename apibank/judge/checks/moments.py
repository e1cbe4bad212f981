"""Finding a date or a time of day among the sources."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta

from apibank.core.text.days import Day, named_days, relative_days, stated_today, weekdays
from apibank.core.text.hours import DAY, named_times, without_colon
from apibank.judge.checks.sources import Match, Origin, Source
from apibank.judge.checks.subject import COUNTABLE_YEARS

_WHOLE_DAY = (0, DAY - 1)
_RECENT, _COMING = timedelta(120), timedelta(366)
_LEFT_OVER = re.compile(r"[\s,TZ]*(?:\.\d+Z?)?(?:[+-][\d:\s]*)?")


def split_moment(text: str) -> tuple[list[Day], set[int]] | None:
    """The readings of its date and of its time of day, if the text is nothing else."""
    days, rest = named_days(text)
    times, rest = named_times(rest)
    if not (days or times) or not _LEFT_OVER.fullmatch(rest.replace(" at ", " ")):
        return None
    return days, times[0][0] if times else set()


def find_day(wanted: Day, sources: Sequence[Source], now: datetime | None) -> Match | None:
    for source in sources:
        for said in source.holds.days:
            if said.fits(wanted) and _rest_follows(said, wanted, sources, now):
                return Match.within(source, said.words)
    starts = list(_known_days(sources, now))
    for day, match in starts:
        if wanted.fits(day):
            return match
    named = {weekday: (source, name) for source in sources for weekday, name in weekdays(source.holds.text)}
    for weekday, (source, name) in named.items():  # "From March 14 until Friday."
        for day, match in starts:
            if match.origin is Origin.USER and wanted.fits(day + timedelta((weekday - day.weekday()) % 7)):
                return Match(match.origin, source.turn, f"{match.words}, {name}")
    starts += [(now.date(), Match(Origin.CLOCK, None, "today"))] if now else []
    for source, minutes, words in _lengths(sources):
        for day, match in starts if minutes >= DAY else ():
            if any(wanted.fits(day + timedelta(sign * (minutes // DAY))) for sign in (1, -1)):
                return Match(match.origin, source.turn, f"{match.words}, {words}")
    return Match(Origin.CLOCK, None, "today") if now and wanted.fits(now.date()) else None


def find_time(wanted: set[int], sources: Sequence[Source], now: datetime | None) -> Match | None:
    said = [(readings, Match.within(source, words)) for source in sources for readings, words in source.holds.times]
    said += [({now.hour * 60 + now.minute}, Match(Origin.CLOCK, None, "now"))] if now else []
    for readings, match in said:
        if readings & wanted and (match.origin is not Origin.CLOCK or _speak_of_now(sources)):
            return match
    for source, minutes, words in _lengths(sources):
        for readings, match in said if minutes < DAY else ():
            if any((reading + sign * minutes) % DAY in wanted for reading in readings for sign in (1, -1)):
                return Match(match.origin, source.turn, f"{match.words}, {words}")
    return Match(Origin.SCHEMA, None, "") if wanted.intersection(_WHOLE_DAY) else None


def find_time_without_colon(digits: str, sources: Sequence[Source]) -> Match | None:
    """As "1930" is more often a year or an amount, only a time that was said in full gives it."""
    wanted = without_colon(digits)
    said = ((source, *time) for source in sources if wanted for time in source.holds.sure_times)
    return next((Match.within(source, words) for source, readings, words in said if readings & wanted), None)


def _rest_follows(said: Day, wanted: Day, sources: Sequence[Source], now: datetime | None) -> bool:
    """Whether a month or year that was left unsaid is the one that anybody would assume."""
    others = [day for source in sources for day in source.holds.days]
    if said.month is None and wanted.month not in (None, *(day.month for day in others)):
        return now is not None and ((wanted.month or 0) - now.month) % 12 in (0, 1, 11)
    if said.year is not None or wanted.year is None or now is None or wanted.year == now.year:
        return True
    if any(str(wanted.year) in source.holds.text for source in sources):
        return True
    day = _date(wanted, now)
    return day is not None and -_RECENT <= day - now.date() <= _COMING


def _known_days(sources: Sequence[Source], now: datetime | None) -> Iterator[tuple[date, Match]]:
    stated = (_date(day, now) for source in sources for day in stated_today(source.holds.text))
    today = next(filter(None, stated), now.date() if now else None)
    for source in sources:
        if today and source.origin is not Origin.RESULT:
            for day, words in relative_days(source.holds.text, today):
                yield day, Match(Origin.CLOCK, source.turn, words)
        for said in source.holds.days:
            if whole := _date(said, now):
                yield whole, Match.within(source, said.words)


def _lengths(sources: Sequence[Source]) -> Iterator[tuple[Source, int, str]]:
    return ((source, *length) for source in sources for length in source.holds.lengths)


def _speak_of_now(sources: Sequence[Source]) -> bool:
    return any(word in source.holds.stems for source in sources for word in ("now", "just", "current", "today"))


def _date(day: Day, now: datetime | None) -> date | None:
    year, month = day.year or (now and now.year), day.month or (now and now.month)
    with suppress(ValueError):
        if year and month and year in COUNTABLE_YEARS:
            return date(year, month, day.day)
    return None
