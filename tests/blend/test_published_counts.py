"""The counts on the published corpora."""

import pytest

from apibank.blend.converting import ConversionReport, read_source

from support.needs import shared


def counted(db, kind, source):
    """Without storing the rows, which would take most of the time."""
    return ConversionReport("seq", read_source(db, kind, str(source))).to_json()


@pytest.mark.parametrize(
    ("kind", "source", "rows", "calls", "dropped", "ambiguous"),
    [
        ("mixatis", "mixatis", 828, 1713, 0, 17),
        ("mixsnips", "mixsnips/test.txt", 2199, 4448, 0, 19),
        ("topv2", "topv2", 1346, 1576, 44, 0),
        ("sgd", "sgd/test/dialogues_001.json", 10, 10, 0, 0),
        ("sgd", "sgd/test/dialogues_013.json", 8, 24, 0, 0),
    ],
)
def test_the_samples(db, kind, source, rows, calls, dropped, ambiguous):
    report = counted(db, kind, shared(f"api-blend/samples/{source}"))
    assert (report["rows"], report["calls"]) == (rows, calls)
    assert (len(report["dropped"]), len(report["ambiguous"])) == (dropped, ambiguous)


def test_multiwoz_drops_the_dialogue_without_a_call(convert, gold, stored):
    report = convert("multiwoz", shared("api-blend/samples/multiwoz22"), "--json").json
    assert [len(calls) for calls in gold()] == [2, 1, 3, 2]
    assert ["row 4" in each["where"] for each in report["dropped"]] == [True]
    assert stored()[1].offered_apis() == ["book_taxi", "find_taxi"]  # The schema lacks the second.


def test_api_bank(db, release):
    assert counted(db, "api-bank", release)["parts"] == [
        {"name": "level 1", "rows": 389, "calls": 643},
        {"name": "level 2", "rows": 74, "calls": 99},
    ]
    level_2 = counted(db, "api-bank", release / "lv1-lv2-samples" / "level-2-toolsearcher")
    assert (level_2["rows"], level_2["calls"]) == (74, 99)
