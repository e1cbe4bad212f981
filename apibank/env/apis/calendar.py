"""A signed-in user's agenda, reminders and alarms."""

from collections.abc import Callable, Iterable
from typing import Annotated, TypeVar

from apibank.core.text.words import same_content
from apibank.env.apis.accounts import signed_in
from apibank.env.apis.toolkits import Success, everyday, found
from apibank.env.declaring import returns
from apibank.env.environment import ApiError, Fault
from apibank.env.kinds import FreeText, FreeTextOrBlank, NameOrBlank, Timestamp, TimestampOrBlank, Token
from apibank.env.sandbox import Sandbox
from apibank.env.tables import Row

T = TypeVar("T")

AgendaContent = Annotated[FreeTextOrBlank, "What the agenda item is about."]
AgendaTime = Annotated[TimestampOrBlank, "When it takes place."]
Location = Annotated[NameOrBlank, "Where it takes place."]
ReminderContent = Annotated[FreeText, "What to remind the user of."]
ReminderTime = Annotated[Timestamp, "When the reminder is due."]
AlarmTime = Annotated[Timestamp, "When the alarm rings."]


class AgendaItem(Row, table="agenda"):
    username: str
    content: str
    time: str
    location: str


class Reminder(Row, table="reminders"):
    username: str
    content: str
    time: str


class Alarm(Row, table="alarms"):
    username: str
    time: str


def best_match(entries: Iterable[T], key: Callable[[T], tuple[str, str]], kind: str, about: str, time: str) -> T:
    """The entry with both that subject and that time, else with the subject, else with the time.

    Either is enough, so that one can be changed by giving the other.
    """
    if not about and not time:
        raise ApiError(f"Say what the {kind} is about, or when it is.", Fault.INVALID_ARGUMENT)

    def fit(entry: T) -> tuple[bool, bool]:
        subject, when = key(entry)
        return bool(about) and same_content(subject, about), when == time

    wanted = " or ".join(part for part in (about and f"about {about!r}", time and f"at {time}") if part)
    best = max((entry for entry in entries if any(fit(entry))), key=fit, default=None)
    return found(best, f"The user has no {kind} {wanted}.")


def _agenda_item(box: Sandbox, token: str, content: str, time: str) -> AgendaItem:
    username = signed_in(box, token).username
    own = box[AgendaItem].where(lambda item: item.username == username)
    return best_match(own, lambda item: (item.content, item.time), "agenda item", content, time)


def _reminder(box: Sandbox, token: str, content: str, time: str) -> Reminder:
    username = signed_in(box, token).username
    own = box[Reminder].where(lambda reminder: reminder.username == username)
    return best_match(own, lambda reminder: (reminder.content, reminder.time), "reminder", content, time)


def _alarm(box: Sandbox, token: str, time: str) -> Alarm:
    wanted = Alarm(username=signed_in(box, token).username, time=time)
    return found(box[Alarm].first(lambda alarm: alarm == wanted), f"The user has no alarm at {time}.")


@everyday.api
def add_agenda(
    box: Sandbox,
    token: Token,
    content: Annotated[FreeText, "What the agenda item is about."],
    time: Annotated[Timestamp, "When it takes place."],
    location: Location,
) -> Success:
    """Add an item to the signed-in user's schedule, with its time and place."""
    username = signed_in(box, token).username
    box[AgendaItem].add(AgendaItem(username=username, content=content, time=time, location=location))
    return "success"


@everyday.query
def query_agenda(
    box: Sandbox, token: Token, content: AgendaContent, time: AgendaTime, location: Location
) -> Annotated[AgendaItem, returns(info="The item's content, time, location and owner.")]:
    """Look up an item in the signed-in user's schedule, by its content or its time."""
    return _agenda_item(box, token, content, time)


@everyday.api
def modify_agenda(box: Sandbox, token: Token, content: AgendaContent, time: AgendaTime, location: Location) -> Success:
    """Change an item in the signed-in user's schedule. It is found by its content or its time."""
    item = _agenda_item(box, token, content, time)
    box[AgendaItem].update(
        item, content=content or item.content, time=time or item.time, location=location or item.location
    )
    return "success"


@everyday.api
def delete_agenda(box: Sandbox, token: Token, content: AgendaContent, time: AgendaTime, location: Location) -> Success:
    """Remove an item from the signed-in user's schedule. It is found by its content or its time."""
    box[AgendaItem].remove(_agenda_item(box, token, content, time))
    return "success"


@everyday.api
def add_reminder(box: Sandbox, token: Token, content: ReminderContent, time: ReminderTime) -> Success:
    """Remind the signed-in user of something at a given time."""
    box[Reminder].add(Reminder(username=signed_in(box, token).username, content=content, time=time))
    return "success"


@everyday.query
def query_reminder(
    box: Sandbox, token: Token, content: ReminderContent, time: ReminderTime
) -> Annotated[Reminder, returns(reminder_info="The reminder's content, time and owner.")]:
    """Look up one of the signed-in user's reminders, by its content or its time."""
    return _reminder(box, token, content, time)


@everyday.api
def modify_reminder(box: Sandbox, token: Token, content: ReminderContent, time: ReminderTime) -> Success:
    """Change the content or the time of one of the signed-in user's reminders. It is found by the other."""
    box[Reminder].update(_reminder(box, token, content, time), content=content, time=time)
    return "success"


@everyday.api
def delete_reminder(box: Sandbox, token: Token, content: ReminderContent, time: ReminderTime) -> Success:
    """Remove one of the signed-in user's reminders. It is found by its content or its time."""
    box[Reminder].remove(_reminder(box, token, content, time))
    return "success"


@everyday.api
def add_alarm(box: Sandbox, token: Token, time: AlarmTime) -> Success:
    """Set an alarm clock for the signed-in user."""
    box[Alarm].add(Alarm(username=signed_in(box, token).username, time=time))
    return "success"


@everyday.query
def query_alarm(
    box: Sandbox, token: Token, time: AlarmTime
) -> Annotated[Alarm, returns(info="The alarm's time and owner.")]:
    """Check whether the signed-in user has an alarm clock set for a given time."""
    return _alarm(box, token, time)


@everyday.api
def modify_alarm(
    box: Sandbox,
    token: Token,
    from_time: Annotated[Timestamp, "When the alarm is set for now."],
    to_time: Annotated[Timestamp, "When it should ring instead."],
) -> Success:
    """Move one of the signed-in user's alarm clocks to another time."""
    box[Alarm].update(_alarm(box, token, from_time), time=to_time)
    return "success"


@everyday.api
def delete_alarm(box: Sandbox, token: Token, time: AlarmTime) -> Success:
    """Cancel one of the signed-in user's alarm clocks."""
    box[Alarm].remove(_alarm(box, token, time))
    return "success"
