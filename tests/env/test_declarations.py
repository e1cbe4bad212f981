import json
import socket

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apibank.core.calls.call import Call
from apibank.env.apis import TOOLKITS
from apibank.env.environment import Fault
from apibank.env.replay import environment_for, replay
from apibank.env.sandbox import Sandbox
from apibank.store.dialogues import iterate_dialogues

from support.needs import shared

APIS = [api for toolkit in TOOLKITS.values() for api in toolkit]


def test_the_apis_have_the_authors_names_and_parameters_in_our_own_words():
    theirs = {(each["toolkit"], each["name"]): each for each in json.loads(shared("api-bank/apis.json").read_bytes())}
    assert {(api.toolkit, api.name) for api in APIS} == theirs.keys()
    for api in APIS:
        assert list(api.inputs) == list(theirs[api.toolkit, api.name]["input_parameters"])
        assert api.description != theirs[api.toolkit, api.name]["description"]


def test_every_api_parameter_and_output_is_described():
    assert len(APIS) == 75
    for api in APIS:
        schema = api
        fields = [*schema.parameters["properties"].values(), *schema.outputs.values()]
        assert schema.description and all(field["description"] for field in fields), api.name
        assert "$ref" not in json.dumps(schema.parameters)


def test_exactly_the_apis_that_may_write_do_and_none_uses_the_network(db, starter, monkeypatch):
    monkeypatch.delattr(socket, "socket")
    changed = {
        (stored.dialogue.toolkit, call.recorded.name)
        for stored in iterate_dialogues(db, "starter")
        for call in replay(environment_for(stored.dialogue, starter), stored.dialogue)
        if call.execution.changes or call.execution.fault is Fault.CRASHED
    }
    assert changed == {(api.toolkit, api.name) for api in APIS if not api.read_only}


ODD = [
    None,
    "",
    " ",
    "x",
    "\0",
    "😀" * 50,
    -1,
    0,
    10**40,
    1e308,
    float("nan"),
    True,
    [],
    [[]],
    [None],
    {},
    [{"name": 1}],
]
ODD += ["[", "['a'", "[" * 999, "0001-01-01", "9999-12-31 23:59:59", "-90", "a@b", "1/0"]


@pytest.fixture(scope="module")
def good_calls(_new_database, starter):
    """One call of each API that succeeds, with the sandbox before it."""
    found = {}
    for stored in iterate_dialogues(_new_database, "starter"):
        for turn, call in stored.dialogue.calls():
            if (key := (stored.dialogue.toolkit, call.name)) not in found and not call.result.error:
                found[key] = environment_for(stored.dialogue, starter), call.call
                replay(found[key][0], stored.dialogue, turn)
    return found


@pytest.mark.parametrize("toolkit", TOOLKITS)
def test_no_odd_value_in_any_one_argument_crashes_an_api(good_calls, toolkit):
    for api in TOOLKITS[toolkit]:
        box, good = good_calls[toolkit, api.name]
        for name, value in ((name, value) for name in api.inputs for value in ODD):
            execution = box.fork().execute(Call(api.name, good.arguments | {name: value}))
            assert execution.fault is not Fault.CRASHED, execution.result.error
            json.dumps(execution.result.output, allow_nan=False)


@settings(max_examples=300)
@given(st.sampled_from(APIS), st.data())
def test_no_arguments_at_all_crash_an_api(starter, api, data):
    arguments = {name: data.draw(st.sampled_from(ODD) | st.text(max_size=12)) for name in api.inputs}
    assert Sandbox(starter, api.toolkit).execute(Call(api.name, arguments)).fault is not Fault.CRASHED
