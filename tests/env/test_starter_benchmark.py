"""The starter dialogues are sound gold: they replay, cover every API and have their level's shape."""

from collections import Counter

import pytest

from apibank.core.calls.parsing import parse_calls
from apibank.core.paths import DATA
from apibank.core.records import SEARCHER, Dialogue
from apibank.env.apis import TOOLKITS
from apibank.env.replay import environment_for, replay

LINES = (DATA / "starter" / "dialogues.jsonl").read_text(encoding="utf-8").splitlines()
DIALOGUES = [Dialogue.model_validate_json(line) for line in LINES]


def at_levels(*levels):
    chosen = [dialogue for dialogue in DIALOGUES if dialogue.level in levels]
    return pytest.mark.parametrize("dialogue", chosen, ids=lambda dialogue: dialogue.id)


def calls(dialogue):
    return [call for _, call in dialogue.calls()]


@at_levels(1, 2, 3)
def test_every_call_gives_its_recorded_result(starter, dialogue):
    replayed = replay(environment_for(dialogue, starter), dialogue)
    assert replayed
    assert [call.recorded.text for call in replayed if not call.reproduced] == []


def test_there_are_ninety_dialogues_and_twenty_at_each_level():
    levels = Counter(dialogue.level for dialogue in DIALOGUES)
    assert levels.keys() == {1, 2, 3}
    assert levels.total() >= 90
    assert min(levels.values()) >= 20


def test_every_api_of_both_toolkits_is_called():
    called = {(dialogue.toolkit, call.name) for dialogue in DIALOGUES for call in calls(dialogue)}
    assert called == {(toolkit.name, api.name) for toolkit in TOOLKITS.values() for api in toolkit}


def test_every_dialogue_is_marked_as_model_written():
    assert all(dialogue.model_written for dialogue in DIALOGUES)


def test_no_two_dialogues_share_an_id_or_an_opening():
    assert len({dialogue.id for dialogue in DIALOGUES}) == len(DIALOGUES)
    assert len({dialogue.opening for dialogue in DIALOGUES}) == len(DIALOGUES)


def test_a_dialogue_opens_with_the_user_and_ends_with_a_reply():
    assert {(each.turns[0].role, each.turns[-1].role) for each in DIALOGUES} == {("user", "assistant")}


def test_the_text_of_a_call_reads_back_as_that_call():
    for dialogue in DIALOGUES:
        for call in calls(dialogue):
            assert parse_calls(call.text) == [call.call]


def test_level_one_needs_no_search_and_its_distractors_are_unused_apis():
    for dialogue in (each for each in DIALOGUES if each.level == 1):
        called = {call.name for call in calls(dialogue)}
        assert SEARCHER not in called
        assert set(dialogue.distractors) <= TOOLKITS[dialogue.toolkit].tools.keys() - called


@at_levels(2, 3)
def test_an_api_is_found_by_a_search_before_it_is_called(dialogue):
    known = {SEARCHER}
    for call in calls(dialogue):
        assert call.name in known
        if call.name == SEARCHER:
            known.update(call.result.found_apis())


@at_levels(3)
def test_level_three_chains_several_apis_for_one_request(dialogue):
    assert {turn.role for turn in dialogue.turns[1:-1]} == {"api"}
    assert len({call.name for call in calls(dialogue)} - {SEARCHER, "GetUserToken"}) >= 2
