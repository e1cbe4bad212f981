"""The checks and the scorer read dates, times and numbers by one grammar."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apibank.core.calls.call import Call
from apibank.core.records import Dialogue, RecordedCall, Turn
from apibank.core.text.spans import Spans, normal_form
from apibank.judge.checks.grounding import trace_arguments
from apibank.judge.checks.sources import Origin
from apibank.judge.checks.subject import Subject

FORMS = {
    "2024-03-05": [
        *("March 5th, 2024", "the 5th of march 2024", "3/5/2024", "Mar. 5, 2024", "2024.3.5", "3/5/24"),
        *("2024年3月5日", "5 de marzo de 2024", "5. März 2024", "March fifth two thousand twenty-four"),
    ],
    "2024-03-25": ["25/3/2024", "march twenty-fifth 2024", "the twenty fifth of March, 2024"],
    "March 5": ["March fifth", "march the fifth", "fifth of March", "March five", "5 Mar", "3月5号"],
    "May 1": ["May first", "the first of May", "1er mai"],
    "2024-03-05 14:30:00": ["2024-03-05T14:30", "5 March 2024 2:30 pm"],
    "March 5 10:00": ["5 March 10 am", "5th of March 10am", "5 March 10.00 a.m.", "5 March ten o'clock"],
    "07:00": ["seven o'clock", "7 o’clock", "7 am", "seven a m", "7点"],
    "19:00": ["7 pm", "7:00 P.M.", "seven pm", "seven o'clock pm"],
    "07:30": ["07:30:00", "seven thirty am", "half past seven", "7点半", "7点30分"],
    "18:45": ["quarter to seven pm", "fifteen minutes to seven pm", "6.45pm"],
    "12:00": ["noon", "midday", "12 pm", "12:00 noon"],
    "00:00": ["midnight", "12 am"],
    "00:10": ["ten past midnight"],
    "35": ["thirty-five", "35.00"],
    "121": ["one hundred and twenty one"],
    "1200": ["1,200", "1200.0", "one thousand two hundred", "twelve hundred", "1.2k"],
    "1500000": ["1.5 million", "150万", "one million five hundred thousand"],
    "3": ["Three", "third", "3rd"],
    "20 15": ["twenty fifteen"],
}


def origin(said, value):
    call = RecordedCall.of(Call("f", {"x": value}))
    turns = (Turn(id="1", role="user", text=f"Make it {said}."), Turn(id="2", role="api", calls=(call,)))
    return trace_arguments(Subject(Dialogue(id="a", time="2024-03-02", turns=turns), None))[0].origin


@pytest.mark.parametrize(("value", "said"), [(value, said) for value, forms in FORMS.items() for said in forms])
def test_the_scorer_and_the_checks_read_every_form(value, said):
    assert normal_form(said) == normal_form(value)
    assert origin(said, value) is Origin.USER


@pytest.mark.parametrize(
    ("one", "other"),
    [("April 3 to 5", "April 3rd to April 5th"), ("two to three", "2 to 3"), ("45th", "45"), ("-2.50", "-2.5")],
)
def test_ranges_ordinals_and_signs_keep_their_meaning(one, other):
    assert normal_form(one) == normal_form(other)


def test_values_that_differ_in_more_than_format_stay_apart():
    values = [
        *FORMS,
        *("-3", "20", "2.5", "25", "007", "7", "1.2.0", "1.2", "1.20.0", "May 3, 2024", "tomorrow", "07:30:01"),
        *("24:00", "April 3 to 5", "April 3 or 5", "13-10", "10-13", "9" * 39 + "8", "9" * 40, "5.0c", "5c"),
    ]
    assert len(set(map(normal_form, values))) == len(values)


@pytest.mark.parametrize(
    "text",
    [
        *("You may first want to log in", "The second may be late", "In March two people came", "Five to seven nights"),
        *("It was in July. One is left", "A table for two. March is fine", "It is on the first floor"),
    ],
)
def test_words_that_only_look_like_a_date_or_time_are_neither(text):
    assert (Spans(text).days, Spans(text).times) == ([], [])


@pytest.mark.parametrize(
    ("said", "value", "expected"),
    [
        ("seven thirty", 37, Origin.NOWHERE),
        ("two to three people", 3, Origin.USER),
        ("ten to seven", "06:50", Origin.USER),
        ("a thirty second timer", 30, Origin.USER),
        ("on the fifth", "2024-03-05", Origin.USER),
        ("March fifth", "2024-03-01", Origin.NOWHERE),
        ("April 3 and two nights", 2, Origin.USER),
    ],
)
def test_the_checks_take_each_likely_reading_and_no_other(said, value, expected):
    assert origin(said, value) is expected


BITS = [
    *"01-/.:,²٣İſK月日点半k万 ",
    "12",
    "31",
    "2026",
    "may ",
    "first",
    "twenty",
    " million",
    " to ",
    "noon",
    "pm",
    "th",
]


@given(st.lists(st.sampled_from(BITS), max_size=9).map("".join))
def test_any_text_has_a_normal_form_without_letter_case(text):
    assert normal_form(text) == normal_form(f" {text.casefold()} ")
