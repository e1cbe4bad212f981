"""Test data: a team's own APIs, with all that the release's manual offers for them."""

from typing import Annotated

from apibank import (
    ApiError,
    Date,
    FreeText,
    Id,
    Name,
    Names,
    Password,
    Row,
    Sandbox,
    Timestamp,
    Token,
    Toolkit,
    returns,
)

club = Toolkit("club")


class Booking(Row, table="bookings"):
    booking_id: str
    room: str
    start: str
    seats: int = 2


@club.query
def list_bookings(
    box: Sandbox, day: Annotated[Date | None, "Only on this day."] = None
) -> Annotated[list[Booking], returns(bookings="Each booking.")]:
    """List the bookings of rooms."""
    print("Test data: listing")
    return box[Booking].where(lambda booking: booking.start.startswith(day or ""))


@club.api
def book_room(
    box: Sandbox,
    token: Token,
    password: Password,
    room: Annotated[Name, "The room's name."],
    guests: Names,
    purpose: FreeText,
    start: Timestamp,
    seats: int = 2,
) -> Annotated[dict[str, str], returns(booking_id="The new booking's id.", made="When it was made.")]:
    """Reserve a room for some guests."""
    booking_id = box.new_id(6, [booking.booking_id for booking in box[Booking]])
    box[Booking].add(Booking(booking_id=booking_id, room=room, start=start, seats=seats))
    if seats > 9:
        raise ApiError("No room is so large.")
    return {"booking_id": booking_id, "made": str(box.now)}


@club.api
def change_seats(box: Sandbox, booking_id: Id, seats: int) -> str:
    """Change a booking's number of seats. With none, it is cancelled."""
    booking = box[Booking].first(lambda booking: booking.booking_id == booking_id)
    if booking is None:
        raise ApiError("There is no such booking.")
    if seats:
        box[Booking].update(booking, seats=seats)
    else:
        box[Booking].remove(booking)
    if seats < 0:
        booking.seats = 0  # Raises, since rows are read-only.
    return "success"
