"""The official world's tables: those that the authors published, and those rebuilt from the gold's results.

A call that replays on a rebuilt table proves nothing about the table: it is where the table came from.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from apibank.core.records import Dialogue
from apibank.env.apis import TOOLKITS
from apibank.env.environment import ApiError

Rows = list[dict[str, Any]]
Answers = dict[str, list[tuple[dict[str, Any], Any]]]
"""By API: the arguments and the output of each call that succeeded."""


def _values(data: dict[str, Any]) -> Rows:
    return list(data.values())


def _keyed(column: str) -> Callable[[dict[str, Any]], Rows]:
    """For `{key: row}` and `{key: [rows]}`: the key becomes a column."""
    return lambda data: [
        {column: key, **row} for key, held in data.items() for row in (held if isinstance(held, list) else [held])
    ]


def _pairs(key_column: str, value_column: str) -> Callable[[dict[str, Any]], Rows]:
    return lambda data: [{key_column: key, value_column: value} for key, value in data.items()]


def _balances(data: dict[str, Any]) -> Rows:
    return [{"username": username, "balance": row["balance"]} for username, row in data.items()]


def _health_records(data: dict[str, Any]) -> Rows:
    return [
        {"user_id": row.pop("user_id"), "time": row.pop("time"), "readings": row} for row in _keyed("user_id")(data)
    ]


def _historic_events(data: dict[str, Any]) -> Rows:
    return [{column.lower(): text.strip() for column, text in row.items()} for row in _keyed("day")(data)]


def _stock_prices(data: dict[str, Any]) -> Rows:
    return [{"code": code, "date": day, "price": price} for code, days in data.items() for day, price in days.items()]


def _articles(data: dict[str, Any]) -> Rows:
    return [{"keyword": keyword, "url": row["url"], "summary": row["summary"]} for keyword, row in data.items()]


PUBLISHED: dict[str, tuple[str, Callable[[Any], Rows]]] = {
    "Account": ("accounts", _keyed("username")),
    "Agenda": ("agenda", _values),
    "Alarm": ("alarms", _values),
    "Appointments": ("appointments", _keyed("id")),
    "Bank": ("balances", _balances),
    "HealthData": ("health_records", _health_records),
    "History": ("historic_events", _historic_events),
    "Hotel": ("hotel_orders", _keyed("id")),
    "ImageCaptioning": ("images", list),
    "Meeting": ("meetings", _values),
    "QuestionAnswering": ("document_answers", _keyed("url")),
    "Reminder": ("reminders", _values),
    "Scenes": ("scenes", _pairs("name", "devices")),
    "SearchEngine": ("web_pages", lambda data: data["raw_documents"]),
    "SpeechRecognition": ("recordings", _pairs("url", "transcript")),
    "Stock": ("stock_prices", _stock_prices),
    "Symptom": ("conditions", _keyed("symptom")),
    "TimeSwitch": ("switches", _keyed("name")),
    "Wiki": ("articles", _articles),
}
"""By the authors' file name: our table's name, and the conversion."""


def rebuild_tables(dialogues: Iterable[Dialogue]) -> dict[str, Rows]:
    answers = _answers(dialogues)
    everyday, planning = answers["everyday"], answers["planning"]
    tables = {**_reference_works(everyday), **_workplace(planning), **_travel(planning), **_leisure(planning)}
    return {name: [row for at, row in enumerate(rows) if row not in rows[:at]] for name, rows in tables.items()}


def _answers(dialogues: Iterable[Dialogue]) -> dict[str, Answers]:
    answers: dict[str, Answers] = {toolkit: defaultdict(list) for toolkit in TOOLKITS}
    for dialogue in dialogues:
        toolkit = TOOLKITS[str(dialogue.toolkit)]
        for _, recorded in dialogue.calls():
            if recorded.name not in toolkit.tools or recorded.result is None or recorded.result.error:
                continue
            try:
                arguments = toolkit.functions[recorded.name].bind(recorded.call)
            except ApiError:
                continue
            answers[toolkit.name][recorded.name].append((arguments, recorded.result.output))
    return answers


def _reference_works(answers: Answers) -> dict[str, Rows]:
    return {
        "words": [{**asked, "meanings": meanings} for asked, meanings in answers["Dictionary"]],
        "phrases": [{**asked, "translation": text} for asked, text in answers["Translate"]],
    }


def _workplace(answers: Answers) -> dict[str, Rows]:
    return {
        "members": [
            {**asked, "name": name} for asked, got in answers["OrganizationMembers"] for name in got["members"]
        ],
        "whereabouts": [{"name": asked["member_name"], "status": got} for asked, got in answers["TravelStatus"]],
        "team_meetings": [meeting for _, got in answers["QueryMeeting"] for meeting in got["meetings"]],
        "profiles": [asked | got for asked, got in answers["AccountInfo"]],
        "salaries": [asked | got for asked, got in answers["GetOccupationSalary"]],
    }


def _travel(answers: Answers) -> dict[str, Rows]:
    return {
        "places": [asked | got for asked, got in answers["Geocoding"]],
        "weather": [asked | got for asked, got in answers["GetWeatherForCoordinates"]],
        # The gold finds the same restaurants around every city, whatever coordinates it lists for them.
        "restaurants": [
            {"name": each["name"], "latitude": asked["latitude"], "longitude": asked["longitude"]}
            | {"listed_at": each["coordinates"]}
            for asked, got in answers["NearbyRestaurants"]
            for each in got["restaurants"]
        ],
        "flights": [flight for _, got in answers["FlightSearch"] for flight in got["flights"]],
        "hotel_vacancies": [hotel for _, got in answers["HotelAvailability"] for hotel in got["hotels"]],
    }


def _leisure(answers: Answers) -> dict[str, Rows]:
    watched = {asked["user_name"]: titles for asked, titles in answers["UserWatchedMovies"]}
    likes = {asked["post_id"]: got["like_count"] for asked, got in answers["LikeCount"]}
    movies = []
    for asked, got in answers["MovieRecommendations"]:  # Equally many titles a genre, in the order asked.
        genres, titles = asked["preferences"], got["recommended_movies"]
        movies += [
            {"genre": genres[at * len(genres) // len(titles)], "title": title} for at, title in enumerate(titles)
        ]
    return {
        "movies": movies,
        "viewers": [
            {"name": asked["user_name"], **got, "watched": watched.get(asked["user_name"], [])}
            for asked, got in answers["UserMoviePreferences"]
        ],
        "posts": [
            {"post_id": post_id, **asked, "like_count": likes.get(post_id, 0)}
            for asked, got in answers["UserPosts"]
            for post_id in got["post_ids"]
        ],
    }
