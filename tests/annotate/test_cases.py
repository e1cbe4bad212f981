"""Replies as cases, the order of calls, system prompts and twins, through the Write page's own actions."""

import pytest

from apibank.annotate import workflow
from apibank.annotate.editing import set_level
from apibank.core.errors import ConflictError, InputError
from apibank.core.records import Status
from apibank.judge.cases import cases_of, is_stale
from apibank.judge.judging import judge
from apibank.store.datasets import create_dataset
from apibank.store.dialogues import add_dialogues, get_dialogue, iterate_dialogues, load_dialogue
from apibank.ui.annotate.editor import Editor

from support.building import dialogue
from support.drafting import ALARM, draft, turn_id
from support.parcels import PROMPT, parcel_dataset

TRACK = (
    "Where are P-17 and P-18?",
    "track-parcel(parcel_id='P-17')",
    "[track-parcel(parcel_id='P-18')]",
    "In transit.",
)


@pytest.fixture
def editor(db):
    return Editor(db, workflow.start_dialogue(db, parcel_dataset(db), level=None, user="ana"), "ana")


def say(editor, *lines):
    for line in lines:
        editor.on_say(line)
    return [turn.id for turn in editor.dialogue.turns]


def retype(editor, number, text, name="edit"):
    turn = turn_id(editor.stored, number)
    editor.pad[f"{name}.{turn}"] = text
    {"edit": editor.on_save_text, "instead": editor.on_reply_instead}[name](turn)


def kinds(editor):
    return [turn.expect for turn in editor.dialogue.turns]


def cases(editor):
    return list(cases_of(editor.dialogue, editor.world))


@pytest.mark.parametrize(
    ("reply", "mark"),
    [
        ("What is your parcel id?", ("ask", ("parcel_id",))),
        ("I am sorry, I cannot do that.", ("decline", ())),
        ("Parcels take three days.", ("answer", ())),
    ],
)
def test_a_reply_to_the_user_is_proposed_as_a_case_and_needs_no_call(editor, reply, mark):
    say(editor, "Help me with my parcel.", reply)
    assert (editor.dialogue.turns[1].expect, editor.dialogue.turns[1].asks_for) == mark
    seen = []
    for _ in range(4):
        editor.on_next_kind()
        seen += kinds(editor)[1:]
    assert set(seen) == {"ask", "decline", "answer", None} and seen[-2:] == [None, mark[0]]
    editor.on_submit()
    assert load_dialogue(editor.db, editor.stored.key).status is Status.SUBMITTED


def test_a_reply_that_reports_or_announces_a_call_is_no_case(editor):
    say(
        editor, TRACK[0], "I will look.", *TRACK[1:3], "In transit. Which do you want first?", "Thanks!", "My pleasure."
    )
    assert not any(kinds(editor))


def test_a_call_put_before_an_answer_or_a_change_of_speaker_takes_its_mark_off(editor):
    _, answer = say(editor, TRACK[0], "They are in transit.")
    editor.on_insert(answer)
    say(editor, TRACK[1])
    assert not any(kinds(editor))
    editor.on_kind(answer, "ask")
    editor.pad[f"edit.{answer}"] = "And now?"
    editor.on_save_text(answer, "user")
    assert not any(kinds(editor))


def test_gold_gains_no_case_unless_a_person_marks_one(db, imported):
    editor = Editor(db, imported, "ben")
    say(editor, "Set another.", "For what time?")
    assert not any(kinds(editor))
    editor.on_next_kind()
    assert kinds(editor)[-1] == "ask"


def test_only_a_parameter_of_the_tools_can_be_asked_for(editor):
    _, question = say(editor, "Send this.", "Could you tell me more?")
    editor.on_asks_for(question, ["items.size"])
    with pytest.raises(InputError, match="parcel_id"):
        editor.on_asks_for(question, ["parcel_di"])
    assert editor.dialogue.turns[1].asks_for == ("items.size",)


def test_a_wrong_call_becomes_a_question_that_earlier_answers_are_judged_against(db, imported):
    editor = Editor(db, imported, "ben")
    retype(editor, 3, "At what time should it ring?", "instead")
    assert [case.expects for case in cases(editor)] == ["call", "ask"]
    assert editor.dialogue.turns[-1].asks_for == ("time",)
    assert editor.dialogue.offered_apis() == imported.dialogue.offered_apis()
    assert not is_stale(imported.dialogue, editor.dialogue, turn_id(imported, 3))
    assert not editor.checked.errors


def test_parallel_calls_are_one_case_in_any_order(editor):
    _, first, second, _ = say(editor, *TRACK)
    editor.on_join(second)
    [case] = cases(editor)
    swapped = "[track-parcel(parcel_id='P-18'), track-parcel(parcel_id='P-17')]"
    assert judge(case, swapped).correct
    editor.on_parallel(first, False)
    assert not judge(cases(editor)[0], swapped).correct
    editor.on_split(first)
    assert len(cases(editor)) == 2


def test_either_order_follows_the_calls_through_edits(editor):
    _, first, second, _ = say(editor, *TRACK)
    editor.on_either_order(second, True)
    assert judge(cases(editor)[0], TRACK[2]).correct
    editor.on_edit_call(second, 0)
    editor.pad[editor.form.prefix + "parcel_id"] = "P-19"
    editor.on_run(editor.form.prefix)
    assert [each.arguments for each in editor.dialogue.turns[1].calls[0].alternatives] == [{"parcel_id": "P-19"}]
    editor.on_move(second, -1)
    assert [len(call.alternatives) for _, call in editor.dialogue.calls()] == [1, 0]
    editor.on_delete(first)
    assert not editor.dialogue.turns[1].calls[0].alternatives


@pytest.mark.parametrize(("number", "why"), [(3, "gets token from"), (4, "QueryAlarm gives another result")])
def test_calls_whose_order_counts_cannot_be_freed_of_it(db, number, why):
    editor = Editor(db, draft(db, *ALARM), "ana")
    for free in (editor.on_join, lambda turn: editor.on_either_order(turn, True)):
        with pytest.raises(InputError, match=why):
            free(turn_id(editor.stored, number))


def test_a_dialogues_own_prompt_starts_as_the_datasets_and_stays_first(editor):
    [request] = say(editor, TRACK[0])
    editor.on_show_prompt()
    editor.pad["system."] += " Be brief."
    editor.on_save_prompt()
    assert (editor.dialogue.turns[0].text, editor.briefing.prompt_for(editor.dialogue)) == (f"{PROMPT} Be brief.", "")
    with pytest.raises(InputError, match="first turn"):
        editor.on_move(request, -1)


def test_a_copy_is_made_once_and_takes_its_prompt_to_another_dataset(db, editor):
    say(editor, *TRACK)
    create_dataset(db, "other", world="parcels", user="ana")
    one, again = (workflow.copy_dialogue(db, editor.stored, "other", user="ana") for _ in range(2))
    assert one == again and one.dialogue.turns[0].text == PROMPT
    set_level(db, one, 1, user="ana")
    assert workflow.copy_dialogue(db, editor.stored, "other", user="ana").key != one.key


def test_twins_are_made_once_and_cannot_be_submitted_until_they_are_finished(db, editor):
    call = say(editor, "Where is P-17?", TRACK[1], "In transit.")[1]
    for _ in range(2):
        editor.on_twins(call)
    assert len(list(iterate_dialogues(db, "support", [Status.DRAFT]))) == 3
    asking, declining = (Editor(db, twin, "ana") for twin in editor.twins[call])
    assert asking.dialogue.turns[1].asks_for == ("parcel_id",)
    for twin, request, reply in (
        (asking, "Where is my parcel?", "What is its id?"),
        (declining, "Repaint P-17.", "I cannot do that."),
    ):
        with pytest.raises(InputError, match="errors cannot be submitted"):
            twin.on_submit()
        retype(twin, 2, reply)
        retype(twin, 1, "where is P-17")
        with pytest.raises(InputError, match="still the request"):
            twin.on_submit()
        retype(twin, 1, request)
        twin.on_submit()
    assert [case.expects for twin in (asking, declining) for case in cases(twin)] == ["ask", "decline"]


def test_every_starter_call_has_twins_whose_only_errors_are_what_is_left_to_write(db):
    for source in list(iterate_dialogues(db, "starter"))[::6]:
        editor, last = Editor(db, source, "ana"), source.dialogue.turns[max(dict(source.dialogue.calls()))]
        editor.on_twins(last.id)
        for twin in editor.twins[last.id]:
            errors = {each.check for each in Editor(db, twin, "ana").checked.errors}
            assert errors == {"unfinished-twin", "empty-turn"}, source.dialogue.id
            assert last.calls[0].name in twin.dialogue.offered_apis()


def test_a_call_that_cannot_run_has_twins_too(db, starter):
    create_dataset(db, "logs", world=None, user="ana")
    tools = (starter.toolkit("everyday").tools["Wiki"].shown,)
    logged = dialogue("User: Look up Oslo.", "Wiki(keyword='Oslo')", toolkit=None).replace(schemas=tools)
    add_dialogues(db, "logs", [logged], user="ana")
    editor = Editor(db, get_dialogue(db, "logs", "example"), "ana")
    editor.on_twins("t2")
    assert [(twin.dataset, twin.dialogue.schemas) for twin in editor.twins["t2"]] == [("logs", tools)] * 2


def test_a_change_that_was_not_run_blocks_submission_until_it_is_run_or_given_up(db, editor):
    _, first, second, _ = say(editor, *TRACK)
    editor.on_edit_call(first, 0)
    editor.pad[editor.form.prefix + "parcel_id"] = "P-18"
    editor.on_edit_call(second, 0)
    with pytest.raises(InputError, match="turn 2 is changed but not run"):
        editor.on_submit()
    assert editor.edited_call == (first, 0)
    editor.on_close_form()
    editor.on_pick("track-parcel", "parcels")
    editor.pad[editor.form.prefix + "parcel_id"] = "P-19"
    with pytest.raises(InputError, match="filled in but not run"):
        editor.on_submit()
    editor.on_close_form()

    other_tab = Editor(db, editor.stored, "ana")
    other_tab.pad["text"] = "One more thing"
    other_tab._save_pad()
    with pytest.raises(ConflictError):
        editor.on_submit()


def test_a_second_run_does_not_run_the_form_that_opened_after_the_first(db):
    editor = Editor(db, draft(db, ALARM[0]), "ana")
    editor.on_pick("AddAlarm", "everyday")
    seen = editor.form.prefix
    for _ in range(2):
        editor.on_run(seen)
    assert (editor.form.api.name, len(editor.dialogue.turns)) == ("AddAlarm", 2)


@pytest.mark.parametrize(("query", "name"), [("track", "track-parcel"), ("parcels.send_items", "parcels.send_items")])
def test_a_name_with_a_hyphen_or_a_dot_is_found_at_any_level(editor, query, name):
    say(editor, "Hello.")
    editor.on_level(2)
    editor.pad["query"] = query
    editor.on_find()
    assert editor.form.api.name == name and editor.place.retrieved == [name]


def test_marking_an_earlier_reply_does_not_finish_a_twin(db, editor):
    _, question, _, call = say(editor, "Where is my parcel?", "What is its id?", "P-17.", TRACK[1])
    editor.on_twins(call)
    twin = Editor(db, editor.twins[call][0], "ana")
    twin.on_kind(question, "ask")
    assert "unfinished-twin" in [each.check for each in twin.checked.errors]


def test_every_call_of_the_shop_is_shown_field_by_field_and_comes_out_of_its_form_unchanged(db):
    offered = set()
    for stored in iterate_dialogues(db, "shop"):
        editor = Editor(db, stored, "ana")
        for turn in stored.dialogue.turns:
            for position, recorded in enumerate(turn.calls):
                editor.on_edit_call(turn.id, position)
                form = editor.form
                assert not any(each.text.startswith(("{", "[{")) for each in form.fields.inputs())
                assert form.call() == recorded.call and not editor.changes_not_run()
                offered |= {name for name, values in form.offers.items() if values and name not in form.api.inputs}
    assert offered, "Nested fields are offered what earlier results hold."
