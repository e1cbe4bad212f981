"""Grounding, checking and comparing inside objects and lists of objects."""

import pytest

from apibank.core.tools import Tool
from apibank.env.arguments import argument_errors
from apibank.judge.cases import cases_of
from apibank.judge.checks import run_checks
from apibank.judge.checks.grounding import trace_arguments, unanswerable_flags
from apibank.judge.checks.subject import Subject
from apibank.judge.judging import judge

from support.building import dialogue

ITEM = {
    "type": "object",
    "properties": {
        "item_id": {"type": "string"},
        "count": {"type": "integer", "default": 1},
        "reason": {"enum": ["damaged", "unwanted"]},
    },
}
ADDRESS = {"type": "object", "properties": {"city": {"type": "string"}, "note": {"type": "string"}}}
PICKUP = {"type": "object", "properties": {"address": ADDRESS}}
A, B = {"item_id": "K7", "count": 2, "reason": "damaged"}, {"item_id": "M9"}
OSLO = {"address": {"city": "Oslo"}}


def call(items, pickup=OSLO):
    return f"send_back(items={items}, pickup={pickup})"


def returning(request, **keywords):
    items = {"type": "array", "items": ITEM, **keywords}
    tool = Tool(name="send_back", parameters={"properties": {"items": items, "pickup": PICKUP}})
    return dialogue(f"User: {request}", call([A, B]), toolkit=None, level=None, schemas=(tool,))


def reason(answer, **keywords):
    [case] = cases_of(returning("Take these back.", **keywords), None)
    verdict = judge(case, answer)
    return None if verdict.correct else verdict.reason


def test_each_field_is_traced_by_its_own_schema():
    subject = Subject(returning("Fetch two of K7, both broken, from Oslo."), None)
    assert {trace.argument: trace.origin for trace in trace_arguments(subject)} == {
        "items[0].item_id": "user",
        "items[0].count": "user",
        "items[0].reason": "schema",
        "items[1].item_id": "nowhere",
        "pickup.address.city": "user",
    }
    [finding] = run_checks(subject)
    assert finding.severity == "error"
    assert finding.message.startswith("send_back, items[1].item_id: neither the user nor an earlier result gives “M9”")


def test_a_datasets_prompt_gives_values():
    example, prompt = returning("Fetch two of K7, and M9."), "The customer lives in Oslo."
    assert "pickup.address.city" in unanswerable_flags(example, None)[1]
    assert not unanswerable_flags(example, None, prompt)
    assert not run_checks(Subject(example, None, system=prompt))


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (call([A, B | {"count": 1}]), None),
        (call([A | {"count": "2"}, B], {"address": {"city": "oslo", "note": None}}), None),
        (call([A, B | {"count": 3}]), "items[1].count: expected 1, got 3"),
        (call([A | {"item_id": "k7"}, B]), 'items[0].item_id: expected "K7", got "k7"'),
        (call([A]), "items: expected 2 items, got 1"),
        (call([A, B], {"address": {}}), 'pickup.address.city: expected "Oslo", got nothing'),
    ],
)
def test_a_difference_is_named_by_its_path(answer, expected):
    assert reason(answer) == expected


def test_in_a_list_of_any_order_the_item_without_a_partner_is_named():
    unordered = {"x-compare": "unordered"}
    assert reason(call([B, A]), **unordered) is None
    assert reason(call([B, A | {"count": 5}]), **unordered) == "items[0].count: expected 2, got 5"


@pytest.mark.parametrize("keyword", ["allOf", "anyOf"])
def test_a_quoted_number_is_read_inside_a_schema_of_several_parts(keyword):
    parts = [{"properties": {"a": {"type": "integer"}}}, {"properties": {"a": {"minimum": 1}}, "required": ["b"]}]
    tool = Tool(name="f", parameters={"properties": {"x": {keyword: parts}}})
    given = {"b": 0} if keyword == "allOf" else {}
    assert not list(argument_errors(tool, {"x": {"a": "1", **given}}))
    assert list(argument_errors(tool, {"x": {"a": "one", **given}}))
