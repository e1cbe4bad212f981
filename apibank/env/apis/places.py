"""Coordinates, and the weather and restaurants around them."""

from math import asin, cos, radians, sin, sqrt
from typing import Annotated, Any

from pydantic import Field
from typing_extensions import TypedDict

from apibank.core.text.words import same_name
from apibank.env.apis.toolkits import found, planning
from apibank.env.declaring import returns
from apibank.env.kinds import Name
from apibank.env.sandbox import Sandbox
from apibank.env.tables import Row

_EARTH_RADIUS = 6_371_000
_WEATHER_RANGE = 50_000
# (below this temperature, what to wear). The first three bands are the benchmark's recorded answers.
_OUTFITS = (
    (10, ["Warm coat", "Hat", "Gloves"]),
    (20, ["Light jacket", "Long-sleeved shirt"]),
    (30, ["T-shirt", "Shorts"]),
    (float("inf"), ["Linen shirt", "Shorts", "Sun hat"]),
)

Latitude = Annotated[float, Field(ge=-90, le=90), "The latitude in degrees."]
Longitude = Annotated[float, Field(ge=-180, le=180), "The longitude in degrees."]


class Located(Row):
    latitude: float
    longitude: float

    def metres_from(self, latitude: float, longitude: float) -> float:
        """By the haversine formula."""
        north, east = radians(latitude - self.latitude), radians(longitude - self.longitude)
        chord = sin(north / 2) ** 2 + cos(radians(latitude)) * cos(radians(self.latitude)) * sin(east / 2) ** 2
        return 2 * _EARTH_RADIUS * asin(min(1.0, sqrt(chord)))


class Place(Located, table="places"):
    address: str


class WeatherReport(Located, table="weather"):
    temperature: int | float
    humidity: int | float
    description: str


class Restaurant(Located, table="restaurants"):
    name: str
    listed_at: tuple[float, float] | None = None
    """The coordinates that its listing gives, if they are not where it is found."""


class Weather(TypedDict):
    temperature: float
    humidity: float
    description: str


@planning.query
def geocoding(
    box: Sandbox, address: Annotated[Name, "The address or place name."]
) -> Annotated[dict[str, float], returns(latitude="In degrees.", longitude="In degrees.")]:
    """Find the coordinates of an address or a place name."""
    place = found(box[Place].first(lambda place: same_name(place.address, address)), f"{address!r} is not on the map.")
    return {"latitude": place.latitude, "longitude": place.longitude}


@planning.query
def get_weather_for_coordinates(
    box: Sandbox, latitude: Latitude, longitude: Longitude
) -> Annotated[Weather, returns(temperature="In Celsius.", humidity="Relative humidity.", description="The sky.")]:
    """Get the current weather at given coordinates."""
    near = box[WeatherReport].where(lambda report: report.metres_from(latitude, longitude) <= _WEATHER_RANGE)
    found(near, f"No weather station lies within {_WEATHER_RANGE // 1000} km of {latitude}, {longitude}.")
    report = min(near, key=lambda report: report.metres_from(latitude, longitude))
    return {"temperature": report.temperature, "humidity": report.humidity, "description": report.description}


@planning.query
def clothing_recommendation(
    box: Sandbox,
    temperature: Annotated[float, Field(ge=-100, le=100), "In Celsius."],
    humidity: Annotated[float, Field(ge=0, le=100), "Relative humidity in percent."],
    weather_conditions: Annotated[Name, "The sky, such as 'Light rain'."],
) -> Annotated[dict[str, list[str]], returns(clothing_options="What to wear.")]:
    """Suggest what to wear in given weather."""
    outfit = next(clothes for below, clothes in _OUTFITS if temperature < below)
    for_damp = ["Quick-drying layer", "Waterproof shoes"] if humidity > 70 else []
    for_rain = ["Raincoat"] if "rain" in weather_conditions.lower() else []
    return {"clothing_options": [*outfit, *for_damp, *for_rain]}


@planning.query
def nearby_restaurants(
    box: Sandbox,
    latitude: Latitude,
    longitude: Longitude,
    distance: Annotated[int, Field(ge=0), "How far to look, in metres."],
) -> Annotated[dict[str, list[dict[str, Any]]], returns(restaurants="Each one's name and coordinates.")]:
    """Find the restaurants within a given distance of some coordinates, nearest first."""
    near = box[Restaurant].where(lambda each: each.metres_from(latitude, longitude) <= distance)
    near.sort(key=lambda each: each.metres_from(latitude, longitude))
    listings = [{"coordinates": each.listed_at or (each.latitude, each.longitude), "name": each.name} for each in near]
    return {"restaurants": listings}
