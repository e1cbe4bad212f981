"""A sandbox and a recording meet one interface, and check arguments alike."""

from dataclasses import replace
from datetime import datetime
from http.server import BaseHTTPRequestHandler
from typing import Annotated, Literal

import numpy as np
import pytest
from pydantic import BaseModel, BeforeValidator, Field

from apibank import Id, Name, Toolkit
from apibank.agent.conversation import Conversation
from apibank.core.calls.parsing import parse_calls
from apibank.core.tools import Tool
from apibank.env.environment import Fault
from apibank.env.replay import environment_for, replay
from apibank.env.search import LexicalSearcher
from apibank.env.world import World
from apibank.judge.cases import cases_of, is_stale
from apibank.judge.checks import run_checks
from apibank.judge.checks.subject import Subject
from apibank.judge.judging import judge

from support.building import dialogue
from support.servers import serving


class Line(BaseModel):
    sku: Id
    label: Name
    count: Annotated[int, Field(ge=1)]


shop = Toolkit("shop")


@shop.query
def quote(box, lines: list[Line], speed: Literal["slow", "fast"] = "slow", crates: int = 1):
    """Price an order."""
    return sum(line.count for line in lines)


@shop.query
def pack(box, crates: Annotated[int, BeforeValidator(lambda value: {"five": 5}.get(value, value))]):
    """Pack crates."""
    return crates


WORLD = World("shop", datetime(2030, 1, 1), LexicalSearcher(), {"shop": shop}, (), lambda table: "[]", "digest")
LINES = "[{'sku': 'A1', 'label': 'Red mug', 'count': 2}]"
GOLD = dialogue("User: Two of A1, the red mug.", f"Quote(lines={LINES})", "AI: Done.", world=WORLD, toolkit="shop")


@pytest.fixture(params=["sandbox", "recording"])
def setting(request):
    if request.param == "sandbox":
        return GOLD, WORLD
    return GOLD.replace(toolkit=None, schemas=tuple(shop)), None


def execute(setting, text):
    return environment_for(*setting).execute(*parse_calls(text))


def test_the_gold_gives_its_result(setting):
    [again] = replay(environment_for(*setting), GOLD)
    assert (again.execution.result.output, again.execution.fault) == (2, None)


@pytest.mark.parametrize(
    ("arguments", "fault", "message"),
    [
        (f"{LINES}, crates='lots'", Fault.INVALID_ARGUMENT, 'crates must be a whole number, not "lots".'),
        (f"{LINES}, crates=True", Fault.INVALID_ARGUMENT, "crates must be a whole number, not true."),
        (f"{LINES}, speed='Fast'", Fault.INVALID_ARGUMENT, 'speed must be "slow" or "fast", not "Fast".'),
        (LINES.replace("2", "0"), Fault.INVALID_ARGUMENT, "lines[0].count must be at least 1, not 0."),
        ("[{'sku': 'A1', 'count': 1}]", Fault.INVALID_ARGUMENT, "lines[0]: 'label' is a required property."),
        ("crates=1", Fault.MISSING_ARGUMENT, "Quote needs lines."),
        (f"{LINES}, crate=1", Fault.UNKNOWN_ARGUMENT, "Quote has no parameter 'crate'. Did you mean crates?"),
    ],
)
def test_arguments_that_do_not_fit_the_schema_are_refused_in_the_same_words(setting, arguments, fault, message):
    refused = execute(setting, f"Quote({arguments})")
    assert (refused.fault, refused.result.error) == (fault, message)


def test_a_value_that_is_only_spelled_otherwise_is_taken(setting):
    assert execute(setting, f"""Quote(lines="{LINES}", crates='3', speed='')""").fault in (None, Fault.UNRECORDED)


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("'Red mug'", "'the red mug'", None),
        ("2}]", "'2'}], speed='slow'", None),
        ("'A1'", "'a1'", "wrong_value"),
        ("2}]", "'lots'}]", "invalid_argument"),
    ],
)
def test_an_answer_gets_the_same_verdict_by_the_rules_inside_an_object(setting, old, new, error):
    [case] = cases_of(*setting)
    assert judge(case, f"Quote(lines={LINES.replace(old, new)})").error == error


def test_a_recording_knows_no_result_for_another_call():
    recording = environment_for(GOLD.replace(toolkit=None, schemas=tuple(shop)), None)
    [(_, gold)] = GOLD.calls()
    other = recording.execute(*parse_calls(f"Quote({LINES}, crates=2)"), gold.result)
    assert (other.fault, other.known_result) == (Fault.UNRECORDED, None)


def test_without_a_world_a_value_that_does_not_fit_is_a_finding():
    lines = ("User: Pack lots, and then those.", "[Pack(crates='lots')]", "[Pack(crates='${those}')]")
    findings = run_checks(Subject(dialogue(*lines, toolkit=None, level=None, schemas=tuple(shop)), None))
    faulty = [(each.turn, each.message) for each in findings if each.check == "faulty-argument"]
    assert faulty == [(1, 'crates must be a whole number, not "lots".')]


def test_a_function_may_read_more_than_its_schema_says():
    assert execute((GOLD, WORLD), "Pack(crates='five')").result.output == 5


def test_a_reference_in_a_schema_is_never_fetched():
    asked = []

    class Noting(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with serving(Noting) as url:
        tool = Tool(name="Far", parameters={"properties": {"a": {"$ref": f"{url}/schema.json"}}})
        assert execute((GOLD.replace(toolkit=None, schemas=(tool,)), None), "Far(a=1)").fault is Fault.UNRECORDED
    assert asked == []


def recorded(call, *schemas):
    tools = tuple(Tool(name="Book", parameters={"type": "object", **each}) for each in schemas)
    return dialogue("User: Book it.", call, toolkit=None, level=None, schemas=tools)


def faulty(gold):
    return [each.message for each in run_checks(Subject(gold, None)) if each.check.endswith("-argument")]


@pytest.mark.parametrize(
    ("schema", "fitting", "unfitting"),
    [
        ({"type": "number", "maximum": 10, "exclusiveMaximum": True}, 5, 10),
        ({"type": "number", "minimum": -5, "exclusiveMinimum": False}, -5, -6),
        ({"type": "number", "multipleOf": 0.01}, 19.99, "lots"),
        ({"type": "array", "items": {"type": "integer", "enum": [1], "nullable": True}}, [1, None], [2]),
    ],
)
def test_a_schema_is_read_as_its_writer_meant_it(schema, fitting, unfitting):
    gold = recorded(f"Book(size={fitting!r})", {"properties": {"size": schema}})
    assert execute((gold, None), f"Book(size={fitting!r})").fault is Fault.UNRECORDED
    assert execute((gold, None), f"Book(size={unfitting!r})").fault is Fault.INVALID_ARGUMENT


@pytest.mark.parametrize(
    "note",
    [
        {"type": ["string", "null"]},
        {"type": "string", "nullable": True},
        {"anyOf": [{"type": "string"}, {"type": "null"}]},
    ],
)
def test_a_required_parameter_may_be_null_if_its_schema_says_so(note):
    schema = {"properties": {"size": {"type": "integer"}, "note": note}, "required": ["size", "note"]}
    gold = recorded("Book(size=1, note=None)", schema)
    assert "Book needs note." not in faulty(gold)
    assert "Book needs size." in faulty(recorded("Book(size=None, note=None)", schema))
    [case] = cases_of(gold, None)
    answers = ("size=1, note=None", "size=1", "size=2", "size='lots', note=None")
    assert [judge(case, f"Book({each})").error for each in answers] == [None, None, "wrong_value", "invalid_argument"]


def test_of_two_tools_with_one_name_a_model_is_shown_the_last_as_it_was_written():
    first = {"properties": {"size": {"type": "string"}, "city": {"type": "string"}}, "required": ["city"]}
    last = {"properties": {"size": {"type": "integer", "default": 2}, "day": {"type": "string"}}, "required": ["day"]}
    gold = recorded("Book(size=2, day='Monday')", first, last)
    assert Conversation(gold, None, 1).schemas() == [gold.schemas[1]]
    [case] = cases_of(gold, None)
    assert judge(case, "Book(day='Monday')").correct


def test_a_case_keeps_its_digest_of_version_1_and_an_answer_outlives_a_new_rule():
    plain, ruled = (
        recorded("Book(day='Monday')", {"properties": {"day": {"type": "string", **ours}}})
        for ours in ({}, {"x-format": "weekday"})
    )
    [case] = cases_of(ruled, None)
    assert case.digest() == "c44e48b0474e2675c68ebaeb"
    assert not is_stale(plain, ruled, "t2")


class Letter(BaseModel):
    to: Name = Field(alias="addressee")
    text: str = Field(exclude=True)


post = Toolkit("post")


@post.query
def send(box, letter: Letter):
    """Send a letter."""


@post.query
def weigh(box, grams: list[float] = np.array([1.0, 2.0]), seal: bytes = b"\xff"):  # noqa: B008
    """Weigh letters."""
    return sum(grams)


POST = replace(WORLD, toolkits={"post": post})


def test_every_field_of_a_model_is_compared_though_it_is_not_serialised():
    call = "Send(letter={'addressee': 'Kim', 'text': 'Yes'})"
    [case] = cases_of(dialogue("User: Say yes to Kim.", call, world=POST, toolkit="post"), POST)
    assert judge(case, call.replace("Kim", "kim")).correct
    assert judge(case, call.replace("Yes", "No")).error == "wrong_value"


def test_a_default_need_not_be_json():
    gold = dialogue("User: Weigh them.", "Weigh(grams=[3, 4], seal='a')", world=POST, toolkit="post")
    assert [call.result.output for _, call in gold.calls()] == [7]
