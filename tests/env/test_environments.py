"""A sandbox and a recording meet one interface, and check arguments alike."""

from datetime import datetime
from http.server import BaseHTTPRequestHandler
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, BeforeValidator, Field

from apibank import Id, Name, Toolkit
from apibank.core.calls.parsing import parse_calls
from apibank.core.tools import Tool
from apibank.env.environment import Fault
from apibank.env.replay import environment_for, replay
from apibank.env.search import LexicalSearcher
from apibank.env.world import World
from apibank.judge.cases import cases_of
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
        (LINES.replace("2", "0"), Fault.INVALID_ARGUMENT, "lines[0].count: 0 is less than the minimum of 1."),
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
