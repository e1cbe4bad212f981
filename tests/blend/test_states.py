"""SGD and MultiWOZ, with the template and with a model."""

import json
import shutil

import pytest

from apibank.blend.sentences import states_its_values
from apibank.core.calls.call import Call
from apibank.store.datasets import find_dataset

from support.model_server import completion, failure, model_server

SCHEMA = [
    {
        "service_name": "Inns_1",
        "slots": [{"name": "town", "description": "Where the inn is"}],
        "intents": [
            {"name": "FindInn", "description": "Look for an inn", "required_slots": ["town"]},
            {"name": "BookInn", "optional_slots": {"nights": "1"}},
        ],
    },
    {"service_name": "Inns_2", "intents": [{"name": "SearchInn"}]},
    {"service_name": "Boats_1", "intents": [{"name": "HireBoat"}]},
]


def dialogue(*states, number=1):
    """From (service, intent, slot values)."""
    turns = []
    for service, intent, slots in states:
        frame = {"service": service, "state": {"active_intent": intent, "slot_values": slots}}
        turns += [{"speaker": "USER", "frames": [frame]}, {"speaker": "SYSTEM", "frames": [{"service": service}]}]
    return {"dialogue_id": f"1_{number}", "services": ["Inns_1"], "turns": turns}


def in_towns(*towns):
    rows = (dialogue(("Inns_1", "FindInn", {"town": [town]}), number=number) for number, town in enumerate(towns))
    return json.dumps(list(rows))


def test_each_intent_gets_one_call_with_its_fullest_state(convert, write, gold, stored):
    full = dialogue(
        ("Inns_1", "BookInn", {}),
        ("Inns_1", "FindInn", {"town": ["Bath"]}),
        ("Inns_1", "BookInn", {"town": ["York"], "nights": ["2"]}),
        ("Inns_1", "FindInn", {"town": ["York", "Jorvik"], "pets": ["False"], "view": ["dontcare"]}),
        ("Inns_1", "BookInn", {"town": ["York"], "nights": ["3"]}),
        ("Inns_1", "FindInn", {"town": ["Hull"]}),
        ("Inns_1", "NONE", {"town": ["Hull"]}),
    )
    write("sgd/schema.json", json.dumps(SCHEMA))
    source = write("sgd/dev/dialogues_001.json", json.dumps([full, dialogue(("Inns_1", "FindInn", {}), number=2)]))
    report = convert("sgd", source, "--json").json
    assert gold() == [
        [
            ("FindInn", {"town": "York", "pets": "False", "view": "dontcare"}),
            ("BookInn", {"town": "York", "nights": "3"}),
        ]
    ]
    [row] = stored()
    assert (
        row.opening
        == 'Look for an inn, with no pets, town "York" and any view. Book inn, with nights "3" and town "York".'
    )
    assert (row.model_written, row.meta["split"]) == (False, "dev")
    assert row.offered_apis() == ["BookInn", "FindInn", "HireBoat"]  # Its own service's alone are the answer.
    assert list(row.schemas[1].parameters["properties"]) == ["nights", "pets", "town", "view"]
    assert report["dropped"][0]["where"].endswith("dialogues_001.json, row 2 (1_2)")


def test_an_intent_in_two_services_is_marked(convert, write, gold, stored):
    both = dialogue(("Inns_1", "Find", {"town": ["Bath"], "pets": ["True"]}), ("Boats_1", "Find", {"lake": ["Ness"]}))
    outcome = convert("multiwoz", write("a/b/c/dialogues.json", json.dumps([both])))
    assert "Found no schema.json" in outcome.stderr
    assert gold() == [[("Find", {"town": "Bath", "pets": "True"})]]
    assert "more than one service" in stored()[0].meta["ambiguous"]


def test_splits_that_number_their_dialogues_alike_fit_in_one_dataset(convert, write, stored, tmp_path):
    for split, town in (("train", "Bath"), ("test", "York")):
        write(f"sgd/{split}/schema.json", json.dumps(SCHEMA))
        assert convert("sgd", write(f"sgd/{split}/dialogues_001.json", in_towns(town)), "--json").json["added"] == 1
    packed = shutil.make_archive(tmp_path / "packed", "gztar", tmp_path / "sgd")
    assert convert("sgd", packed, "--json").json["unchanged"] == len(stored()) == 2


@pytest.mark.parametrize("source", ["SGD", "SGD/DEV/DIALOGUES.JSON"])
def test_names_in_capitals_are_found(convert, write, stored, source):
    write("SGD/Schema.JSON", json.dumps(SCHEMA))
    write("SGD/DEV/DIALOGUES.JSON", in_towns("Bath"))
    assert convert("sgd", source, "--json").json["skipped"] == []
    [row] = stored()
    assert row.opening.startswith("Look for an inn")
    assert row.meta["split"] == "dev"


def test_a_broken_dialogue_is_named(convert, write):
    outcome = convert("sgd", write("d.json", in_towns("Bath", "York").replace('["York"]', "null")))
    assert outcome.status == 2
    assert "d.json, row 2: turns.0.frames.0.state.slot_values.town" in outcome.stderr


@pytest.mark.parametrize(
    ("text", "stated"),
    [
        ("Book 2 at ST. IVES.", True),
        ("At St. Ives for 2.", True),
        ("St. Ives at 12", False),
        ("St. Ives at 2:30", False),
    ],
)
def test_a_value_has_to_stand_whole_in_the_text(text, stated):
    call = Call("Book", {"town": "St. Ives", "nights": "2", "pets": "yes", "view": "dontcare"})
    assert states_its_values(text, [call]) == stated


def test_a_model_writes_each_sentence_once(convert, write, stored):
    answers = {
        "Bath": '<think>Easy.</think>\n"Find me an inn in bath"',
        "York": "Find me an inn up north.",
        "Hull": completion("Find me an inn in Hull, and", finish_reason="length"),
        "Ely": failure(400, "Filtered"),
    }
    source = write("d.json", in_towns(*answers, "Bath"))
    with model_server(lambda request: answers[request.last.split('"')[-2]]) as server:
        options = ("--model", "scripted", "--base-url", server.url, "--json")
        report = convert("sgd", source, *options).json
        assert len(server.requests) == 4
        answers["York"] = "Find me an inn in York."
        assert convert("sgd", source, *options).json == report | {"added": 0, "unchanged": 2}
    assert [(row.opening, row.model_written, row.meta["model"]) for row in stored()] == [
        ("Find me an inn in bath.", True, "scripted")
    ] * 2
    assert [each["reason"][:16] for each in report["dropped"]] == ["the model's text", *["the model's sent"] * 2]


def test_a_server_fault_stores_no_row_and_loses_no_sentence(convert, write, db):
    source = write("d.json", in_towns("Bath", "York"))
    with model_server(lambda request: "Go to Bath." if "Bath" in request.last else failure(500)) as server:
        options = ("--model", "scripted", "--base-url", server.url, "--retries", "0", "--json")
        assert (convert("sgd", source, *options).status, find_dataset(db, "seq")) == (2, None)
        server.script = lambda _: "Go to York."
        assert (convert("sgd", source, *options).json["added"], len(server.requests)) == (2, 3)
