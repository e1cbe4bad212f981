"""The starter world's tables are complete, valid and consistent with each other."""

import json
import re
from datetime import date, datetime

import pytest

from apibank.core.calls.call import Call
from apibank.env.apis import TOOLKITS
from apibank.env.sandbox import Sandbox
from apibank.env.tables import Row


def declared_tables(base=Row):
    for row_type in base.__subclasses__():
        if row_type.table_name and row_type.__module__.startswith("apibank.env.apis."):
            yield row_type
        yield from declared_tables(row_type)


TABLES = {each.table_name: each for each in declared_tables() if not each.table_name.startswith("shop_")}


def rows(world, table):
    return world.rows(TABLES[table])


def column(world, table, field):
    return [getattr(row, field) for row in rows(world, table)]


def output(world, toolkit, name, **arguments):
    result = Sandbox(world, toolkit).execute(Call(name, arguments)).result
    assert result.error is None
    return result.output


def test_the_clock_stands_at_a_tuesday_morning(starter):
    assert starter.now == datetime(2026, 3, 10, 9)
    assert starter.searcher.name == "lexical"
    assert starter.toolkits.keys() >= TOOLKITS.keys()


def test_the_world_has_exactly_the_declared_tables(starter):
    assert set(starter.table_names) == set(TABLES)


@pytest.mark.parametrize("table", sorted(TABLES))
def test_a_table_validates_and_has_rows(starter, table):
    assert bool(rows(starter, table)) == (table != "password_resets")


@pytest.mark.parametrize(
    ("table", "key"),
    [
        ("accounts", "username"),
        ("accounts", "token"),
        ("accounts", "email"),
        ("agenda", "username time"),
        ("alarms", "username time"),
        ("appointments", "id"),
        ("appointments", "patient_name date"),
        ("articles", "keyword"),
        ("health_records", "user_id time"),
        ("hotel_orders", "id"),
        ("meetings", "username start_time"),
        ("phrases", "src tgt_lang"),
        ("places", "address"),
        ("posts", "post_id"),
        ("reminders", "username time"),
        ("stock_prices", "code date"),
        ("team_meetings", "meeting_id"),
        ("web_pages", "url"),
        ("words", "keyword"),
    ],
)
def test_what_a_row_is_found_by_is_unique(starter, table, key):
    keys = [tuple(getattr(row, field) for field in key.split()) for row in rows(starter, table)]
    assert len(set(keys)) == len(keys)


@pytest.mark.parametrize("table", ["agenda", "alarms", "balances", "meetings", "profiles", "reminders"])
def test_every_owner_has_an_account_and_every_account_owns_something(starter, table):
    assert set(column(starter, table, "username")) == set(column(starter, "accounts", "username"))


def test_a_profile_agrees_with_its_account(starter):
    def details(table):
        return {(row.username, row.password, row.email) for row in rows(starter, table)}

    assert details("profiles") == details("accounts")


def test_the_same_people_recur(starter):
    people = set(column(starter, "members", "name"))
    assert set(column(starter, "whereabouts", "name")) == people
    assert set(column(starter, "viewers", "name")) == people
    assert set(column(starter, "appointments", "patient_name")) == people
    assert set().union(*column(starter, "team_meetings", "meeting_attendees")) == people
    assert set().union(*column(starter, "meetings", "attendees")) <= people


def test_both_toolkits_know_the_same_meetings(starter):
    booked = {(row.meeting_topic, row.start_time, row.location) for row in rows(starter, "meetings")}
    shared = rows(starter, "team_meetings")
    assert {(row.meeting_name, row.meeting_time, row.meeting_location) for row in shared} == booked


def test_viewers_like_known_genres_and_have_watched_known_movies(starter):
    for viewer in rows(starter, "viewers"):
        assert set(viewer.preferences) <= set(column(starter, "movies", "genre"))
        assert set(viewer.watched) <= set(column(starter, "movies", "title"))


def test_every_place_has_weather(starter):
    for place in rows(starter, "places"):
        where = {"latitude": place.latitude, "longitude": place.longitude}
        assert 1 < output(starter, "planning", "GetWeatherForCoordinates", **where)["humidity"] <= 100


def test_every_restaurant_is_a_walk_from_a_place(starter):
    for restaurant in rows(starter, "restaurants"):
        places = rows(starter, "places")
        assert min(restaurant.metres_from(place.latitude, place.longitude) for place in places) < 2500


def test_flights_and_hotels_are_in_cities_on_the_map(starter):
    cities = {
        *column(starter, "flights", "source"),
        *column(starter, "flights", "destination"),
        *column(starter, "hotel_vacancies", "destination"),
    }
    assert cities <= set(column(starter, "places", "address"))


def test_every_vacancy_can_be_booked(starter):
    for vacancy in rows(starter, "hotel_vacancies"):
        stay = {"check_in_time": vacancy.check_in_date, "check_out_time": vacancy.check_out_date}
        guests = {"room_count": 1, "adult_count": 2, "child_count": 0}
        assert output(starter, "everyday", "BookHotel", hotel_name=vacancy.hotel_name, **stay, **guests)


def test_stocks_have_prices_on_past_weekdays_only(starter):
    for day in map(date.fromisoformat, column(starter, "stock_prices", "date")):
        assert day.weekday() < 5
        assert day < starter.now.date()


def test_a_historic_event_is_filed_under_its_own_day(starter):
    assert all(event.date.endswith(event.day) for event in rows(starter, "historic_events"))


def test_every_phrase_translates_both_ways(starter):
    for phrase in rows(starter, "phrases"):
        there = output(starter, "everyday", "Translate", src=phrase.src, tgt_lang=phrase.tgt_lang)
        assert there == phrase.translation
        assert output(starter, "everyday", "Translate", src=there, tgt_lang=phrase.src_lang) == phrase.src


def test_no_address_leads_to_a_real_site_or_mailbox(starter):
    text = json.dumps([json.loads(starter.table_json(name)) for name in starter.table_names])
    hosts = re.findall(r"(?:https?://|\w@)([\w.-]+)", text)
    assert hosts
    assert [host for host in hosts if not re.search(r"(^|\.)example(\.(com|org|net))?$", host)] == []
