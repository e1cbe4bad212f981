"""Health readings, and what symptoms may mean."""

from typing import Annotated, Any

from pydantic import Field
from typing_extensions import TypedDict

from apibank.core.text.words import same_name
from apibank.core.tools import Compare
from apibank.env.apis.meetings import check_span
from apibank.env.apis.toolkits import Success, everyday, found
from apibank.env.declaring import returns
from apibank.env.environment import ApiError, Fault
from apibank.env.kinds import Code, Kind, Name, Text, Timestamp
from apibank.env.sandbox import Sandbox
from apibank.env.tables import Row

UserId = Annotated[Code, Kind(role="id"), "The user's health record id, in any letter case."]
Symptom = Annotated[Name, "The symptom, such as 'cough'."]


class Reading(TypedDict):
    name: Text
    value: Text


class HealthRecord(Row, table="health_records"):
    user_id: str
    time: str
    readings: dict[str, Any]


class Condition(Row, table="conditions"):
    symptom: str
    name: str
    description: str
    aid: str


def _conditions(box: Sandbox, symptom: str) -> list[Condition]:
    conditions = box[Condition].where(lambda condition: same_name(condition.symptom, symptom))
    return found(conditions, f"Nothing is known about the symptom {symptom!r}.")


@everyday.api
def record_health_data(
    box: Sandbox,
    user_id: UserId,
    time: Annotated[Timestamp, "When the readings were taken."],
    health_data: Annotated[
        list[Reading],
        Field(min_length=1),
        Kind(Compare.UNORDERED),
        "The readings, such as [{'name': 'heart_rate', 'value': '64'}].",
    ],
) -> Success:
    """Record a user's health readings, such as blood pressure, heart rate or weight."""
    readings = {reading["name"]: reading["value"] for reading in health_data}
    if len(readings) < len(health_data):
        raise ApiError("health_data names a reading twice.", Fault.INVALID_ARGUMENT)
    records = box[HealthRecord]
    if record := records.first(lambda record: (record.user_id, record.time) == (user_id, time)):
        records.update(record, readings=record.readings | readings)
    else:
        records.add(HealthRecord(user_id=user_id, time=time, readings=readings))
    return "success"


@everyday.query
def query_health_data(
    box: Sandbox,
    user_id: UserId,
    start_time: Annotated[Timestamp, "The start of the period."],
    end_time: Annotated[Timestamp, "The end of the period."],
) -> Annotated[list[dict[str, Any]], returns(health_data="The readings in the period, each with its time.")]:
    """Look up the health readings that were recorded for a user in a given period."""
    check_span(start_time, end_time)
    own = found(box[HealthRecord].where(lambda record: record.user_id == user_id), f"No user has the id {user_id}.")
    within = sorted((record for record in own if start_time <= record.time <= end_time), key=lambda each: each.time)
    found(within, f"Nothing was recorded for {user_id} in that period.")
    return [{"time": record.time, **record.readings} for record in within]


@everyday.query
def symptom_search(
    box: Sandbox, symptom: Symptom
) -> Annotated[list[dict[str, str]], returns(results="Each possible condition's name and description.")]:
    """Find the illnesses that may cause a symptom."""
    return [{"name": each.name, "description": each.description} for each in _conditions(box, symptom)]


@everyday.query
def emergency_knowledge(
    box: Sandbox, symptom: Symptom
) -> Annotated[list[dict[str, str]], returns(results="Each possible condition's name and first aid.")]:
    """Get first-aid advice for a symptom in an emergency."""
    return [{"name": each.name, "aid": each.aid} for each in _conditions(box, symptom)]
