import json

from apibank.store.dialogues import iterate_dialogues


def said(role, text):
    return {"role": role, "text": text}


def called(name, output, **arguments):
    return {"role": "API", "api_name": name, "param_dict": arguments, "result": {"output": output}}


def test_the_context_has_earlier_results_and_no_call(convert, write, stored, gold):
    turns = [
        said("User", "I am amy, password pw. Set up a meeting with Bo."),
        called("ToolSearcher", {"name": "AddMeeting"}, keywords="meeting"),
        said("AI", "One moment. [GetUserToken(username='amy', password='pw')]"),
        called("GetUserToken", {"token": "t0k"}, username="amy", password="pw"),
        called("AddMeeting", "success", token="t0k", attendees="['Bo']"),
        said("AI", "Done."),
    ]
    convert("api-bank", write("meeting.jsonl", "\n".join(map(json.dumps, turns))))
    token = ("GetUserToken", {"username": "amy", "password": "pw"})
    assert gold() == [[token], [token, ("AddMeeting", {"token": "t0k", "attendees": ["Bo"]})]]
    row = stored()[1]
    assert [(turn.role, turn.text) for turn in row.turns[1:]] == [
        ("assistant", "One moment."),
        ("system", 'Call 1 returned: {"token": "t0k"}'),
        ("api", ""),
    ]
    assert (row.id, row.level, row.toolkit, row.time) == ("meeting-call-2", 2, None, "2023-03-31 09:00:00")
    assert len(row.schemas) == 52
    assert all(call.result is None for _, call in row.calls())


def test_a_stored_dataset_is_converted_by_level(convert, db, stored):
    third = [each.dialogue for each in iterate_dialogues(db, "starter") if each.dialogue.level == 3]
    report = convert("api-bank", "starter", "--json").json
    assert [part["name"] for part in report["parts"]] == ["level 1", "level 2"]
    assert sum("level 3" in each["reason"] for each in report["dropped"]) == len(third) > 0
    convert("api-bank", "starter", "--level", "3")
    assert {row.meta["dialogue"] for row in stored() if row.level == 3} == {each.id for each in third}


def test_a_source_that_is_not_there_is_named(convert):
    assert "apibank download" in convert("api-bank", "official").stderr
    assert "gone.jsonl cannot be read" in convert("api-bank", "gone.jsonl").stderr
