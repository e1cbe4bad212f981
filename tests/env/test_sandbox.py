from dataclasses import replace
from typing import Annotated

import pytest

from apibank.core.calls.call import Call
from apibank.core.records import Result
from apibank.env.declaring import Toolkit
from apibank.env.environment import ApiError, Fault
from apibank.env.replay import environment_for, replay
from apibank.env.sandbox import Sandbox
from apibank.env.search import EmbeddingSearcher
from apibank.env.suggestions import values_from_results
from apibank.env.tables import Change, Row

from support.building import dialogue, run

REGISTER = "RegisterUser(username='new', password='pw', email='new@example.com')"


@pytest.fixture
def box(starter):
    return Sandbox(starter, "everyday")


def test_a_write_stays_in_its_sandbox(starter, box):
    before = box.fork()
    token = run(box, REGISTER).output["token"]
    after = box.fork()
    run(box, f"DeleteAccount(token='{token}')")
    check = f"CheckToken(token='{token}')"
    assert run(after, check).output == {"username": "new"}
    assert all(run(other, check).error for other in (box, before, Sandbox(starter, "everyday")))


def test_changing_an_output_does_not_change_the_world(box):
    run(box, "QueryScene(name='film night')").output[0]["name"] = "changed"
    assert run(box, "QueryScene(name='film night')").output[0]["name"] == "blinds"


def test_generated_ids_repeat_and_differ_from_each_other(starter):
    def two_ids():
        box = Sandbox(starter, "everyday")
        return [run(box, f"AppointmentRegistration('Kim', '2030-01-0{day}', 'Dr. Oh')").output for day in (1, 2)]

    assert two_ids() == two_ids()
    assert len(set(two_ids())) == 2


def test_replay_adopts_the_token_that_the_gold_recorded(starter):
    gold = dialogue(REGISTER, "CheckToken(token='recorded-token')")
    results = (Result(output={"token": "recorded-token"}), Result(output={"username": "new"}))
    turns = [
        turn.replace(calls=(turn.calls[0].replace(result=result),))
        for turn, result in zip(gold.turns, results, strict=True)
    ]
    replayed = replay(environment_for(gold, starter), gold.replace(turns=tuple(turns)))
    assert [call.identical for call in replayed] == [True, True]


def test_a_recorded_token_that_someone_else_holds_is_not_adopted(box):
    taken = box.table_rows("accounts")[0]["token"]
    call = Call("RegisterUser", {"username": "new", "password": "pw", "email": "new@example.com"})
    assert box.execute(call, Result(output={"token": taken})).result.output["token"] != taken


def test_a_call_reports_what_it_changed(box):
    execution = box.execute(Call("TimedSwitch", {"name": "Kettle", "time": "2030-1-2 7:05:00", "on": "true"}))
    assert execution.changes == (
        Change("switches", None, {"name": "kettle", "time": "2030-01-02 07:05:00", "on": True}),
    )


@pytest.mark.parametrize("failure", [ApiError("no"), ZeroDivisionError("a bug")])
def test_a_failed_call_undoes_its_writes(starter, failure):
    class Note(Row, table="notes"):
        text: str

    toolkit = Toolkit("notes")

    @toolkit.api
    def add_note(box: Sandbox, text: Annotated[str, "The note."]) -> str:
        box[Note].add(Note(text=text))
        raise failure

    box = Sandbox(replace(starter, toolkits={"notes": toolkit}), "notes")
    assert str(failure) in run(box, "AddNote(text='x')").error
    assert list(box[Note]) == []


@pytest.mark.parametrize(
    ("call", "fault", "message"),
    [
        (Call("AddAlarms"), Fault.UNKNOWN_API, "Did you mean AddAlarm?"),
        (Call("AddAlarm", {"token": "t", "tme": "x"}), Fault.UNKNOWN_ARGUMENT, "Did you mean time?"),
        (Call("AddAlarm", {"token": "t"}), Fault.MISSING_ARGUMENT, "AddAlarm needs time."),
        (Call("AddAlarm", {"token": "t", "time": "2030-02-30 07:00:00"}), Fault.INVALID_ARGUMENT, "time must be real"),
        (Call("Wiki", {}, ("a", "b")), Fault.UNKNOWN_ARGUMENT, "takes 1 argument, not 2"),
        (Call("Wiki", {"keyword": "a"}, ("b",)), Fault.INVALID_ARGUMENT, "keyword is given twice"),
        (Call("Wiki", {"keyword": "a" * 10**6}), Fault.INVALID_ARGUMENT, "keyword is longer than"),
    ],
)
def test_a_bad_call_says_what_is_wrong(box, call, fault, message):
    execution = box.execute(call)
    assert (execution.fault, message in execution.result.error) == (fault, True)


def test_a_search_prefers_an_exact_name_and_brings_the_sign_in_along(starter):
    for toolkit in starter.toolkits.values():
        for api in (api for api in toolkit if api.name != "ToolSearcher"):
            found = run(Sandbox(starter, toolkit.name), f"ToolSearcher(keywords='{api.name.lower()}')").found_apis()
            assert found == ["GetUserToken"] * api.needs_token + [api.name]


def test_without_its_model_a_world_says_so_and_does_not_search_another_way(starter, tmp_path):
    box = Sandbox(replace(starter, searcher=EmbeddingSearcher(str(tmp_path))), "everyday")
    assert "apibank download" in run(box, "ToolSearcher(keywords='set an alarm')").error
    assert run(box, "Calculator(formula='1+1')").output == 2


def test_a_form_is_offered_tokens_and_ids_from_earlier_results(box):
    calls = [
        Call("QueryRegistration", {}, ("Amara Okafor", "2026-03-18")),
        Call("GetUserToken", {}, ("mquispe", "llama-verde7")),
    ]
    earlier = [(call.name, box.execute(call)) for call in calls]
    apis = box.tools
    assert values_from_results(box, apis["CancelRegistration"], earlier) == {"appointment_id": ["41872093"]}
    assert values_from_results(box, apis["QueryBalance"], earlier) == {"token": ["txujxmjrcbc37r2zp3"]}
