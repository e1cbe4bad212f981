"""A signed-in user's meetings. The planning toolkit has its own, in workplace.py."""

from typing import Annotated

from apibank.env.apis.accounts import signed_in
from apibank.env.apis.calendar import Location, best_match
from apibank.env.apis.toolkits import Success, everyday
from apibank.env.declaring import returns
from apibank.env.environment import ApiError, Fault
from apibank.env.kinds import FreeText, FreeTextOrBlank, Names, Timestamp, TimestampOrBlank, Token
from apibank.env.sandbox import Sandbox
from apibank.env.tables import Row

Topic = Annotated[FreeText, "The meeting's title."]
Start = Annotated[Timestamp, "When it starts."]
End = Annotated[Timestamp, "When it ends."]
Attendees = Annotated[Names, "The names of those who attend."]
TopicOrBlank = Annotated[FreeTextOrBlank, "The meeting's title."]
StartOrBlank = Annotated[TimestampOrBlank, "When it starts."]
EndOrBlank = Annotated[TimestampOrBlank, "When it ends."]


class Meeting(Row, table="meetings"):
    username: str
    meeting_topic: str
    start_time: str
    end_time: str
    location: str
    attendees: tuple[str, ...]


def check_span(start_time: str, end_time: str) -> None:
    if end_time < start_time:
        raise ApiError(f"It cannot end ({end_time}) before it starts ({start_time}).", Fault.INVALID_ARGUMENT)


def _meeting(box: Sandbox, token: str, topic: str, start_time: str) -> Meeting:
    username = signed_in(box, token).username
    own = box[Meeting].where(lambda meeting: meeting.username == username)
    return best_match(own, lambda meeting: (meeting.meeting_topic, meeting.start_time), "meeting", topic, start_time)


@everyday.api
def add_meeting(
    box: Sandbox,
    token: Token,
    meeting_topic: Topic,
    start_time: Start,
    end_time: End,
    location: Location,
    attendees: Attendees,
) -> Success:
    """Book a meeting for the signed-in user, with its topic, times, place and attendees."""
    check_span(start_time, end_time)
    meeting = Meeting(
        username=signed_in(box, token).username,
        meeting_topic=meeting_topic,
        start_time=start_time,
        end_time=end_time,
        location=location,
        attendees=tuple(attendees),
    )
    box[Meeting].add(meeting)
    return "success"


@everyday.query
def query_meeting(
    box: Sandbox,
    token: Token,
    meeting_topic: TopicOrBlank,
    start_time: StartOrBlank,
    end_time: EndOrBlank,
    location: Location,
    attendees: Attendees,
) -> Annotated[Meeting, returns(meeting_info="The meeting's topic, times, location, attendees and owner.")]:
    """Look up a meeting that the signed-in user has booked, by its topic or its start."""
    return _meeting(box, token, meeting_topic, start_time)


@everyday.api
def modify_meeting(
    box: Sandbox,
    token: Token,
    meeting_topic: TopicOrBlank,
    start_time: StartOrBlank,
    end_time: EndOrBlank,
    location: Location,
    attendees: Attendees,
) -> Success:
    """Change a meeting that the signed-in user has booked. It is found by its topic or its start."""
    meeting = _meeting(box, token, meeting_topic, start_time)
    start_time, end_time = start_time or meeting.start_time, end_time or meeting.end_time
    check_span(start_time, end_time)
    box[Meeting].update(
        meeting,
        meeting_topic=meeting_topic or meeting.meeting_topic,
        start_time=start_time,
        end_time=end_time,
        location=location or meeting.location,
        attendees=attendees or meeting.attendees,
    )
    return "success"


@everyday.api
def delete_meeting(
    box: Sandbox,
    token: Token,
    meeting_topic: TopicOrBlank,
    start_time: StartOrBlank,
    end_time: EndOrBlank,
    location: Location,
    attendees: Attendees,
) -> Success:
    """Cancel a meeting that the signed-in user has booked. It is found by its topic or its start."""
    box[Meeting].remove(_meeting(box, token, meeting_topic, start_time))
    return "success"
