import pytest

from apibank.core.calls.call import Call
from apibank.core.records import RecordedCall
from apibank.judge.synonyms import are_near_synonyms

from support.sequence_data import allowing, row, verdict


@pytest.mark.parametrize(
    ("text", "error", "places"),
    [
        ("[f(x=1), g(y='Oslo')]", None, [0, 1]),
        ("f(x = 1) [SEP] g(y = oslo)", None, [0, 1]),
        ("[g(y='Oslo'), f(x=1)]", "wrong_order", [1, 0]),
        ("[g(y='Oslo')]", "no_call", [None, 0]),
        ("[f(x=1), h(), g(y='Oslo')]", "extra_call", [0, 2, 1]),
        ("[f(x=1), made_up(y='Oslo')]", "unknown_api", [0, 1]),
        ("[f(x=1), g(y='Bergen')]", "wrong_value", [0, 1]),
        ("[f(x=1), g()]", "missing_argument", [0, 1]),
        ("[f(x=1", "malformed_call", [None, None]),
    ],
)
def test_each_call_is_set_beside_its_gold_and_the_fault_is_named(text, error, places):
    judged = verdict(row("[f(x=1), g(y='Oslo')]", offered=["h"]), text)
    assert (judged.error, [step.place for step in judged.steps]) == (error, places)


def test_every_call_counts_where_the_gold_has_one_or_none():
    assert not verdict(row("[f(x=1)]"), "[f(x=1), f(x=1)]").correct
    assert not verdict(row([], offered=["f"]), "[f(x=1)]").correct
    assert verdict(row([], offered=["f"]), "I cannot use f() for that.").correct


def test_parallel_calls_are_paired_off_where_taking_the_first_that_fits_would_fail():
    judged = verdict(row([allowing("f", x=[1, 2]), allowing("f", x=[1])], parallel=True), "[f(x=1), f(x=2)]")
    assert judged.correct
    assert judged.counts["parameters_matched"] == judged.counts["lcs_matched"] == 2


@pytest.mark.parametrize(
    ("allowed", "right", "wrong"),
    [
        (["km", ""], ["", "x='KM'", "x=''"], ["x='mi'", "x=None", "y='km'"]),
        ([7.0], ["x=7", "x=7.0"], ["", "x='7'", "x=7.1", "x=[7]"]),
        ([True], ["x=True", "x=true"], ["x=1", "x='true'"]),
        (["April 1, 2024"], ["x='april 1 2024'"], ["x='2024-04-01'"]),
        ([[1, 2], [2, 1, 0]], ["x=(1, 2)", "x=[2, 1, 0]"], ["x=[2, 1]", "x=[1]"]),
        ([{"a": ["b", "c"], "n": [1, ""]}], ["x={'a': 'C'}"], ["x={'n': 1}", "x={'a': 'b', 'z': 1}"]),
        ([[{"a": [{"b": [1, 2]}]}]], ["x=[{'a': {'b': 2}}]"], ["x=[{'a': {'b': 3}}]", "x=[]"]),
        ([], [""], ["x=1"]),
    ],
    ids=range(8),
)
def test_allowed_values_are_honoured(allowed, right, wrong):
    gold = row([allowing("f", x=allowed)])
    assert [given for given in right + wrong if verdict(gold, f"[f({given})]").correct] == right


def test_a_notation_without_types_takes_the_golds():
    text = "<function=f><parameter=n>7</parameter><parameter=zip>90210</parameter></function>"
    assert verdict(row([allowing("f", n=[7], zip=["90210"])]), text).correct


@pytest.mark.parametrize(("given", "counts"), [("", (1, 1, 1)), (", y=2", (2, 2, 2)), (", y=3", (1, 2, 1))])
def test_an_optional_value_is_gold_only_when_it_is_met(given, counts):
    judged = verdict(row([allowing("f", x=[1], y=[2, ""])]), f"[f(x=1{given})]")
    assert tuple(judged.counts[f"parameters_{key}"] for key in ("matched", "predicted", "gold")) == counts


def test_values_without_names_meet_by_their_places():
    gold = row("[set_price(10, 20)]")
    texts = ["[set_price(10, 20)]", "[set_price(low=10, high=20)]", "[set_price(20, 10)]", "[set_price(10)]"]
    assert [verdict(gold, text).counts["parameters_matched"] for text in texts] == [2, 2, 0, 1]


def test_an_accepted_alternative_counts_as_the_gold():
    gold = RecordedCall.of(Call("f", {"x": 1})).replace(alternatives=(Call("g", {"y": 2}),))
    judged = verdict(row([gold], offered=["g"]), "[g(y=2)]")
    assert (judged.correct, judged.counts["apis_matched"], judged.counts["parameters_matched"]) == (True, 1, 1)


def test_a_near_synonym_is_marked_only_where_it_holds_the_golds_value():
    gold = row("[fly(departure_date='May 3')]")
    judged = verdict(gold, "[fly(leavingDate='3rd of May')]")
    assert "leavingDate is a near-synonym of departure_date" in judged.reason
    assert (judged.correct, judged.counts["near_synonyms"], judged.counts["normalised_matched"]) == (False, 1, 0)
    assert verdict(gold, "[fly(leavingDate='May 4')]").counts["near_synonyms"] == 0


def test_near_synonyms_are_found_by_their_words():
    near = ["city cityName", "city_name toloc.city_name", "hotel-area area", "num_people number_of_guests"]
    apart = ["fromloc.city_name toloc.city_name", "price max_price", "page page_size", "hotel-name hotel-area", "_ -"]
    assert [pair for pair in near + apart if are_near_synonyms(*pair.split())] == near
