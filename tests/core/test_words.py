from concurrent.futures import ThreadPoolExecutor

import pytest

from apibank.core.text.words import same_content, same_name, stem


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("The Grand Hotel", "grand hotel", True),
        ("Dr. Smith", "Smith", True),
        ("Dr.Smith", "Doctor Smith", True),
        ("Ritz-Carlton", "Ritz Carlton", True),
        ("Mr Lee", "Mrs Lee", False),
        ("Room A", "Room", False),
        ("Room 1", "Room 2", False),
        ("C++", "C", False),
        ("-5", "5", False),
        (".5", "5", False),
        ("Type O-", "Type O", False),
        ("Wi-Fi", "Wi Fi", True),
        ("a != b", "a = b", False),
        ("-.5", ".5", False),
        ("(1+2)*3", "1+2*3", False),
        ("a-(b-c)", "(a-b)-c", False),
        ("sqrt(x+1)", "sqrt(x)+1", False),
        ("(x + 1) * 3", "(X+1)*3", True),
        ("Help (Live) - Remaster", "Help Live Remaster", True),
        ("Doctor", "", False),
        ("?", "!", False),
    ],
)
def test_names(one, other, same):
    assert same_name(one, other) is same is same_name(other, one)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Pick up dry cleaning", "picking up my dry cleaning.", True),
        ("Meeting with the client", "Client meeting", True),
        ("Pay water bills", "Pay bills", False),
        ("Pay bills", "Do not pay bills", False),
        ("Turn the oven on", "Turn the oven off", False),
        ("Call Client A", "Call client", False),
        ("Fly from Oslo to Rome", "Fly from Rome to Oslo", False),
        ("Due 2024-03-04", "Due 2024-04-03", False),
        ("Pay $5", "Pay €5", False),
        ("Booked flights", "Book a flight", True),
        ("Planned activities", "Planning an activity", True),
        ("Celebrating Kim's presentations", "Celebrate Kim presentation", True),
        ("Making plans", "Make a plan", True),
        ("Make a plan", "Make a plane", False),
        ("Read the news", "Read the new", False),
        ("Prepare the presentation", "Prepare the presents", False),
        ("Call the manager", "Call the management", False),
        ("Visit the university", "Visit the universe", False),
        ("Organ donation", "Organization donation", False),
        ("General offer", "Generous offer", False),
    ],
)
def test_notes(one, other, same):
    assert same_content(one, other) is same is same_content(other, one)


def test_threads_may_stem_at_once():
    roots = [f"{first}{second}ook" for first in "bcdfghjklmnpqrstvw" for second in "bcdfghjklmnpqrstvw"]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(stem, (f"{root}ed" for root in roots))) == roots
