import json

import pytest

from apibank.core.calls.call import Call, format_call
from apibank.core.calls.sequences import parse_sequence

KNOWN = ["find.hotel", "ping"]
CALLS = [Call("find.hotel", {"hotel-area": "St. Ann's, north", "toloc.city_name": ["a", "b"]}), Call("ping")]
PYTHON = """find.hotel(hotel-area="St. Ann's, north", toloc.city_name=['a', 'b'])"""


@pytest.mark.parametrize(
    "text",
    [
        f"API-Request: [{PYTHON}]\nAPI-Request: [ping()]",
        f"{PYTHON}\nping()",
        f"[{PYTHON}, ping()]",
        f"Output: {PYTHON}; ping()",
        f"<think>ping()</think>I use ping() last.\n1. `{PYTHON}`\n2. `ping()`",
        f"[{PYTHON.replace('find.hotel', 'find_hotel')}, ping()]",
        "find.hotel(hotel-area = St. Ann's, north ; toloc.city_name = a ; toloc.city_name = b) [SEP] ping()",
        json.dumps([{"name": call.name, "arguments": call.arguments} for call in CALLS]),
        json.dumps({"APIs": [{"API": call.name, "Parameters": call.arguments} for call in CALLS]}),
    ],
    ids=range(9),
)
def test_a_sequence_reads_the_same_in_every_notation(text):
    assert parse_sequence(text, KNOWN) == CALLS


@pytest.mark.parametrize("name", ["List of Cocktails", "/track/:id", "[Optional]update", "Get prices (v2)", "a-b_get"])
def test_odd_names_of_apis_and_parameters_parse_back(name):
    call = Call(name, {"page[size]": "x", "$top": 2, "first name": "y", "2fa": True})
    for text in (format_call(call), format_call(call)[1:-1], json.dumps({"name": name, "arguments": call.arguments})):
        assert parse_sequence(f"{text}\n{text}", [name]) == [call, call]


@pytest.mark.parametrize(
    ("text", "calls"),
    [
        ("ping(), f(x=1)", [Call("ping"), Call("f", {"x": 1})]),
        ("API-Request: [List all drinks()]", [Call("List all drinks")]),
        ("ping [SEP] made up", [Call("ping"), Call("made up")]),
        ("These:\n1. find.hotel\n2. ping", [Call("find.hotel"), Call("ping")]),
        ("f(a = 1, b = 'x')\nf(code='a=1; b=2')", [Call("f", {"a": 1, "b": "x"}), Call("f", {"code": "a=1; b=2"})]),
        ("f(a = 1), f(a = '70s music)", [Call("f", {"a": 1}), Call("f", {"a": "'70s music"})]),
        ("f(s = 4.50 ; t = Live (1999)) [SEP] ping()", [Call("f", {"s": "4.50", "t": "Live (1999)"}), Call("ping")]),
        ("d = Date(7, 7, 2022)\nping(d)", [Call("ping", {}, ("Date(7, 7, 2022)",))]),
        ("The function `ping()` cannot find P(X=1), sorry.", []),
    ],
    ids=range(9),
)
def test_calls_are_told_from_prose_and_from_each_other(text, calls):
    assert parse_sequence(text, [*KNOWN, "f"]) == calls


@pytest.mark.parametrize("unit", ["f(a = b ; ", "f(a = ", "[SEP] x", "a b(", "d = D(", "f(a.a.a.", ","])
def test_hostile_repetition_keeps_the_calls_before_it(unit):
    assert parse_sequence("[ping()]\n" + unit * 1_000, ["ping", "a b"])[0] == Call("ping")
