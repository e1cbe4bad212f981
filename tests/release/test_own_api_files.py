"""A file of APIs that was written for the release, data/club.py, does what it did."""

import pytest

import apibank

GOLD = {
    "token": "tk7a",
    "password": "Test-data-9",
    "room": "Garden Room",
    "guests": ["Test data 2", "Test data 3"],
    "purpose": "Pay water bills",
    "start": "2026-05-06 09:30:00",
}


def book(**changes):
    return f"BookRoom({', '.join(f'{name}={value!r}' for name, value in (GOLD | changes).items())})"


@pytest.fixture
def call(released, cli):
    def run(*calls):
        assert cli("worlds", "add", "again", "club.py", "--tables", "club.json", "--now", "2026-05-04").status == 0
        return cli("call", "--world", "again", *calls, "--json").json

    return run


def test_apis_read_and_write_tables_by_the_worlds_clock(call):
    calls = (book(), "ChangeSeats('100001', 5)", "ListBookings('2026-05-05')", "ChangeSeats('100001', 0)")
    made, _, changed, _, left = (each["output"] for each in call(*calls, "ListBookings()"))
    assert made["made"].startswith("2026-05-04 ")
    assert (len(made["booking_id"]), made["booking_id"].isdecimal()) == (6, True)
    assert call(book())[0]["output"] == made
    assert changed == [{"booking_id": "100001", "room": "Attic", "start": "2026-05-05 10:00:00", "seats": 5}]
    assert [booking["booking_id"] for booking in left] == [made["booking_id"]]


def test_any_exception_is_an_error_result_and_undoes_the_writes(call):
    refused, crashed, invalid, listed = call(
        book(seats=10), "ChangeSeats('100001', -1)", book(start="soon"), "ListBookings()"
    )
    assert refused["error"] == "No room is so large."
    assert crashed["error"] and invalid["error"]
    assert [booking["seats"] for booking in listed["output"]] == [2]


def test_the_toolkit_gets_a_searcher(call):
    [found] = call("ToolSearcher('reserve a room')")
    assert found["output"]["name"] == "BookRoom"


def test_each_kind_compares_as_the_manual_said(released):
    benchmark = apibank.load_benchmark("test-club", released)
    right = [
        book(seats=2),
        book(room="the garden room."),
        book(guests=["test data 3", "Test data 2"]),
        book(purpose="paying my water bill"),
        book(start="2026-5-6 9:30:00"),
    ]
    wrong = [
        book(seats=3),
        book(room="Garden"),
        book(guests=["Test data 2"]),
        book(purpose="Pay bills"),
        book(start="2026-05-06 09:31:00"),
        book(token="TK7A"),
        book(password="test-data-9"),
    ]
    assert [text for text in right + wrong if benchmark.judge("club-1#0", text).correct] == right
    assert [benchmark.judge("club-1#1", f"ListBookings('2026-5-{day}')").correct for day in (5, 7)] == [True, False]
    changes = [f"ChangeSeats('{booking_id}', 4)" for booking_id in ("100001", "100002")]
    assert [benchmark.judge("club-1#2", text).correct for text in changes] == [True, False]
