import json

import pytest

from apibank.annotate.assisting import Place
from apibank.core.errors import InputError
from apibank.store.dialogues import iterate_dialogues
from apibank.ui.annotate.arguments import ArgumentForm
from apibank.ui.annotate.editor import Editor

from support.drafting import draft


def as_typed(value):
    if isinstance(value, list) and all(isinstance(item, str) and "," not in item for item in value):
        return ", ".join(value)
    return json.dumps(value) if isinstance(value, list | dict) else str(value)


def test_every_call_of_the_starter_benchmark_can_be_typed_into_its_form(db, starter):
    editor = Editor(db, draft(db), "ana")
    for stored in iterate_dialogues(db, "starter"):
        for index, recorded in stored.dialogue.calls():
            place = Place(starter, stored.dialogue, index)
            api = place.box.tools[recorded.name]
            editor.pad = {f"arg.{name}": as_typed(value) for name, value in recorded.arguments.items()}
            form = ArgumentForm(editor, api, "arg.", {}, {})
            assert all(f">{name}<" in form.html() for name in api.inputs)
            assert place.box.execute(form.call(), recorded.result).result == recorded.result, recorded.text


def test_picking_a_hit_of_another_toolkit_changes_to_it_and_opens_its_form(db):
    editor = Editor(db, draft(db, "Where is Lisbon?", level=3), "ana")
    editor.pad = {"query": "coordinates of an address"}
    editor.on_find()
    assert (editor.dialogue.toolkit, editor.place.retrieved, editor.form.api.name) == (
        "planning",
        ["Geocoding"],
        "Geocoding",
    )


@pytest.mark.parametrize("typed", ["Calculater(formula='1 + 1')", "[Calculater('1 + 1')]", "GetTodya()"])
def test_a_misspelt_call_in_place_of_a_turn_is_refused_and_not_added_as_a_reply(db, typed):
    editor = Editor(db, draft(db, "What is 1 + 1?"), "ana")
    with pytest.raises(InputError, match="has no API"):
        editor.on_say(typed)
    editor.on_say("Two (2).")
    assert [turn.text for turn in editor.dialogue.turns[1:]] == ["Two (2)."]
