import pytest

from apibank.core.records import Dialogue, RecordedCall, Result, Turn
from apibank.core.tools import Tool
from apibank.judge.checks import run_checks
from apibank.judge.checks.subject import Subject

from support.building import dialogue

ASK, SUM, TELL = "User: What is 6 * 7?", "Calculator(formula='6 * 7')", "AI: It is 42."
SEARCH = "ToolSearcher(keywords='Calculator')"
WEATHER = Tool(name="get-weather", parameters={"properties": {"city": {}, "from": {}}, "required": ["city"]})


def found(example, world=None):
    return [(each.check, each.severity, each.turn) for each in run_checks(Subject(example, world))]


def with_call(example, turn, **changes):
    turns = list(example.turns)
    turns[turn] = turns[turn].replace(calls=(turns[turn].calls[0].replace(**changes),))
    return example.replace(turns=tuple(turns))


def carrying(*lines, schemas=(WEATHER,), level=None):
    return dialogue(*lines, toolkit=None, level=level, schemas=schemas)


@pytest.mark.parametrize(
    ("level", "lines", "expected"),
    [
        (1, [ASK, SUM, TELL], []),
        (2, [ASK, SEARCH, SUM, TELL], []),
        (1, [ASK, "Calculater(formula='6 * 7')", "AI: Sorry."], [("unknown-api", "error", 1)]),
        (1, [ASK, "Calculator(formula='6 * 7', base=6)", "AI: Sorry."], [("unknown-argument", "error", 1)]),
        (1, [ASK, "[Calculator()]", "AI: Sorry."], [("faulty-argument", "warning", 1)]),
        (1, ["User: What is 6 / 0?", "Calculator(formula='6 / 0')", "AI: That has no answer."], []),
        (2, [ASK, SUM, SEARCH, TELL], [("not-retrieved", "error", 1)]),
        (2, [ASK, SUM, TELL], [("not-retrieved", "error", 1), ("level", "error", None)]),
        (2, [ASK, SEARCH, "AI: There is a calculator."], [("level", "error", None)]),
        (1, [ASK, SEARCH, SUM, TELL], [("level", "warning", None)]),
        (3, [ASK, SEARCH, SUM, TELL], [("level", "warning", None)]),
        (1, [ASK, f"AI: I will run [{SUM}].", SUM, TELL], [("call-in-reply", "error", 1)]),
        (1, [ASK, "AI: I will run Calculator('6 * 7').", SUM, TELL], [("call-in-reply", "error", 1)]),
        (1, [ASK, 'AI: {"name": "Calculator", "arguments": {}}', SUM, TELL], [("call-in-reply", "error", 1)]),
        (1, [ASK, "AI: I will use Calculator (a tool) on your number(s), f(x=6).", SUM, TELL], []),
        (1, [ASK, TELL], [("no-call", "error", None)]),
        (1, [ASK, SUM], [("no-closing-reply", "error", None)]),
        (1, [ASK, SUM, TELL, "User: Thanks."], [("no-closing-reply", "warning", None)]),
        (1, [ASK, SUM, "AI:  "], [("empty-turn", "error", 2)]),
        (1, ["[GetToday()]", "AI: Hello."], [("no-request", "error", 0)]),
    ],
)
def test_each_fault_gives_its_finding_and_no_other(starter, level, lines, expected):
    assert found(dialogue(*lines, world=starter, level=level), starter) == expected


def test_a_result_that_does_not_replay_is_an_error(starter):
    stale = with_call(dialogue(ASK, SUM, "AI: Done.", world=starter), 1, result=Result(output=41))
    assert found(stale, starter) == [("replay", "error", 1)]


def test_a_distractor_needs_no_search_but_must_exist(starter):
    lines = (ASK, SEARCH, SUM, "[GetToday()]", TELL)
    assert found(dialogue(*lines, world=starter, level=2, distractors=("GetToday",)), starter) == []
    misspelt = dialogue(ASK, SUM, TELL, world=starter, distractors=("GetTodya",))
    assert found(misspelt, starter) == [("unknown-api", "error", None)]


def test_unquoted_text_is_malformed_but_a_name_that_only_json_allows_is_not():
    example = carrying("User: Weather in New York from Monday?", "f(city='New York')")
    sound = with_call(example, 1, name="get-weather", text="[get-weather(city='New York')]")
    assert found(sound) == []
    assert found(with_call(sound, 1, text="[weather(city=New York)]")) == [("malformed-call", "error", 1)]


def test_without_a_world_apis_become_known_through_search_results():
    card = {"name": "FindGym", "input_parameters": {"city": {"type": "str"}}}
    lines = ("User: A gym in Oslo?", "FindGym(city='Oslo')", SEARCH, "FindGym(town='Oslo')", "Book(city='Oslo')")
    example = carrying(*lines, "AI: Done.", schemas=(Tool(name="ToolSearcher"),), level=3)
    assert found(with_call(example, 2, result=Result(output=card))) == [
        ("not-retrieved", "error", 1),
        ("unknown-argument", "error", 3),
        ("unknown-api", "error", 4),
    ]


def test_data_that_lists_no_apis_or_holds_no_results_is_not_blamed_for_it():
    assert found(carrying("User: Weather in Oslo?", "weather(city='Oslo')", schemas=())) == []


def test_an_api_turn_without_calls_counts_as_the_answer():
    turns = (Turn(id="1", role="user", text="Hello"), Turn(id="2", role="api"))
    assert found(Dialogue(id="a", schemas=(WEATHER,), turns=turns)) == []
    assert found(carrying("User: Hello", "AI: Hello")) == [("no-call", "warning", None)]


def test_a_call_that_could_not_be_read_at_all_is_only_malformed():
    turns = (Turn(id="1", role="user", text="Hi"), Turn(id="2", role="api", calls=(RecordedCall(text="{", name=""),)))
    assert found(Dialogue(id="a", schemas=(WEATHER,), turns=turns)) == [("malformed-call", "error", 1)]
