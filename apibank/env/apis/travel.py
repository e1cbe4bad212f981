"""Hotels and flights."""

from typing import Annotated

from pydantic import Field

from apibank.core.text.words import same_name
from apibank.env.apis.toolkits import everyday, planning
from apibank.env.declaring import returns
from apibank.env.environment import ApiError, Fault
from apibank.env.kinds import Date, Name
from apibank.env.sandbox import Sandbox
from apibank.env.tables import Row

_ADULTS_A_ROOM = 2

CheckIn = Annotated[Date, "The day of arrival."]
CheckOut = Annotated[Date, "The day of departure."]


class HotelOrder(Row, table="hotel_orders"):
    id: int
    hotel_name: str
    check_in_time: str
    check_out_time: str
    room_count: int
    adult_count: int
    child_count: int


class HotelVacancy(Row, table="hotel_vacancies"):
    hotel_name: str | None = None
    destination: str
    check_in_date: str
    check_out_date: str


class Flight(Row, table="flights"):
    source: str
    destination: str
    departure_date: str
    arrival_date: str


def _check_stay(check_in: str, check_out: str) -> None:
    if check_out <= check_in:
        raise ApiError("The day of departure must come after the day of arrival.", Fault.INVALID_ARGUMENT)


@everyday.api
def book_hotel(
    box: Sandbox,
    hotel_name: Annotated[Name, "The hotel's name."],
    check_in_time: CheckIn,
    check_out_time: CheckOut,
    room_count: Annotated[int, Field(ge=1, le=100), "How many rooms. A room sleeps two adults."],
    adult_count: Annotated[int, Field(ge=1, le=200), "How many adults."],
    child_count: Annotated[int, Field(ge=0, le=200), "How many children."],
) -> Annotated[str, returns(order_id="The booking's id.")]:
    """Book rooms at a hotel for a stay."""
    _check_stay(check_in_time, check_out_time)
    if adult_count > room_count * _ADULTS_A_ROOM:
        raise ApiError(f"A room sleeps {_ADULTS_A_ROOM} adults, so {adult_count} adults need more rooms.")
    orders = box[HotelOrder]
    for other in orders.where(lambda order: same_name(order.hotel_name, hotel_name)):
        if check_in_time < other.check_out_time and other.check_in_time < check_out_time:
            raise ApiError(f"{other.hotel_name} is full from {other.check_in_time} to {other.check_out_time}.")
    order = HotelOrder(
        id=max((order.id for order in orders), default=0) + 1,
        hotel_name=hotel_name,
        check_in_time=check_in_time,
        check_out_time=check_out_time,
        room_count=room_count,
        adult_count=adult_count,
        child_count=child_count,
    )
    orders.add(order)
    return str(order.id)


@planning.query
def hotel_availability(
    box: Sandbox, destination: Annotated[Name, "The city."], check_in_date: CheckIn, check_out_date: CheckOut
) -> Annotated[dict[str, list[dict[str, str]]], returns(hotels="The vacancies that cover the stay.")]:
    """Find the hotels in a city that have rooms free for a stay."""
    _check_stay(check_in_date, check_out_date)
    in_city = box[HotelVacancy].where(lambda vacancy: same_name(vacancy.destination, destination))
    free = [each for each in in_city if each.check_in_date <= check_in_date and check_out_date <= each.check_out_date]
    return {"hotels": [vacancy.model_dump(exclude_none=True) for vacancy in free]}


@planning.query
def flight_search(
    box: Sandbox,
    source: Annotated[Name, "The city to fly from."],
    destination: Annotated[Name, "The city to fly to."],
    travel_dates: Annotated[Date, "The day of departure."],
) -> Annotated[dict[str, list[Flight]], returns(flights="The flights, each with its departure and arrival.")]:
    """Find the flights from one city to another on a given day."""
    that_day = box[Flight].where(lambda flight: flight.departure_date.startswith(travel_dates))
    return {"flights": [f for f in that_day if same_name(f.source, source) and same_name(f.destination, destination)]}
