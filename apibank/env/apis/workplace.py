"""Organisations, their members, and their shared calendar. None of these needs a token."""

from typing import Annotated

from apibank.core.text.words import same_name
from apibank.env.apis.calendar import Location
from apibank.env.apis.meetings import Attendees, End, Start, Topic, check_span
from apibank.env.apis.toolkits import Success, SuccessStatus, found, planning
from apibank.env.declaring import returns
from apibank.env.environment import ApiError
from apibank.env.kinds import Name, Password, Text
from apibank.env.sandbox import Sandbox
from apibank.env.tables import Row

Person = Annotated[Name, "The person's name."]
Username = Annotated[Text, "The profile's username."]
ProfilePassword = Annotated[Password, "Its password."]


class Member(Row, table="members"):
    organization: str
    name: str


class Whereabouts(Row, table="whereabouts"):
    name: str
    status: str


class TeamMeeting(Row, table="team_meetings"):
    meeting_id: int
    meeting_name: str
    meeting_time: str
    meeting_location: str
    meeting_attendees: tuple[str, ...]


class Profile(Row, table="profiles"):
    username: str
    password: str
    email: str
    phone: str
    address: str | None = None


def _profile(box: Sandbox, username: str, password: str) -> Profile:
    profile = box[Profile].first(lambda profile: (profile.username, profile.password) == (username, password))
    return found(profile, "No profile has this username and password.")


@planning.query
def organization_members(
    box: Sandbox, organization: Annotated[Name, "The organisation's name."]
) -> Annotated[dict[str, list[str]], returns(members="Their names.")]:
    """List the members of a company, team or other organisation."""
    names = [member.name for member in box[Member] if same_name(member.organization, organization)]
    return {"members": found(names, f"No organisation is named {organization!r}.")}


@planning.query
def travel_status(box: Sandbox, member_name: Person) -> Annotated[str, returns(status="Where they are working.")]:
    """Find out whether a colleague is travelling, at home or in the office."""
    row = box[Whereabouts].first(lambda row: same_name(row.name, member_name))
    return found(row, f"No member is named {member_name!r}.").status


@planning.query
def query_meeting(
    box: Sandbox, user_name: Person
) -> Annotated[dict[str, list[TeamMeeting]], returns(meetings="Each one's id, name, time, location and attendees.")]:
    """List the meetings in a person's calendar."""
    meetings = box[TeamMeeting].where(lambda each: any(same_name(name, user_name) for name in each.meeting_attendees))
    if not meetings and not box[Member].first(lambda member: same_name(member.name, user_name)):
        raise ApiError(f"Nobody named {user_name!r} has a calendar.")
    return {"meetings": meetings}


@planning.api
def add_meeting(
    box: Sandbox, meeting_topic: Topic, start_time: Start, end_time: End, location: Location, attendees: Attendees
) -> Success:
    """Book a new meeting, and put it in the calendar of each attendee."""
    check_span(start_time, end_time)
    meeting = TeamMeeting(
        meeting_id=max((each.meeting_id for each in box[TeamMeeting]), default=0) + 1,
        meeting_name=meeting_topic,
        meeting_time=start_time,
        meeting_location=location,
        meeting_attendees=tuple(attendees),
    )
    box[TeamMeeting].add(meeting)
    return "success"


@planning.query
def account_info(
    box: Sandbox, username: Username, password: ProfilePassword
) -> Annotated[
    dict[str, str],
    returns(email="The email address.", phone="The phone number.", address="The postal address, once one is set."),
]:
    """Look up the contact details in a user's profile."""
    return _profile(box, username, password).model_dump(include={"email", "phone", "address"}, exclude_none=True)


@planning.api
def personal_info_update(
    box: Sandbox, username: Username, password: ProfilePassword, address: Annotated[Name, "The new postal address."]
) -> SuccessStatus:
    """Change the postal address in a user's profile."""
    box[Profile].update(_profile(box, username, password), address=address)
    return {"status": "success"}
