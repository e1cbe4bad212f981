"""Writing and chatting on real tools, below the pages: what is sent, how often, and what is marked."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from apibank.agent.endpoint import Endpoint
from apibank.annotate import editing, saving, workflow
from apibank.annotate.guessing import record_guess
from apibank.annotate.real_calls import RefusedError, Spot, record_call, send_call
from apibank.annotate.twins import make_twins
from apibank.connect.sources import add_from_page, from_openapi
from apibank.core.calls.call import Call
from apibank.core.errors import ConflictError, InputError
from apibank.core.records import Result
from apibank.demo.chat import Chat, ChatSettings
from apibank.demo.saving import save_draft
from apibank.demo.stories import Playback, Story, setting_of
from apibank.env.services import live
from apibank.env.services.live import UnconfirmedError
from apibank.env.services.service import Connection
from apibank.formats.typed_results import typed_call, typed_text
from apibank.store.datasets import create_dataset
from apibank.store.worlds import load_world

from support.demo_steps import card
from support.model_server import completion, model_server
from support.needs import ROOT

LOOK, CANCEL = (Call(name, {"order_id": "A1"}) for name in ("get_order", "cancel_order"))


@pytest.fixture
def world(add, orders):
    added = add("--openapi", f"{orders.url}/openapi.json")
    orders.requests.clear()
    return added


@pytest.fixture
def draft(db, world):
    create_dataset(db, "gold", world="ours", user="test")
    started = workflow.start_dialogue(db, "gold", level=None, user="test")
    return editing.add_text(db, started, "user", "Cancel A1, and check it.", user="test")


def send(db, seen, call, spot=None):
    return send_call(db, seen, call, spot or Spot(), confirmed=True, user="test")


def outdated(stored):
    return [call.name for _, call in stored.dialogue.calls() if call.outdated]


def test_a_write_is_sent_once_from_many_tabs_and_never_under_the_write_lock(db, draft, orders, tmp_path, monkeypatch):
    with pytest.raises(UnconfirmedError):
        send_call(db, draft, CANCEL, Spot(), user="test")
    assert orders.requests == []
    really_send = live._send

    def while_another_writes(*arguments):
        other = sqlite3.connect(tmp_path / "annotations.db", timeout=0)
        other.execute("BEGIN IMMEDIATE")
        other.close()
        return really_send(*arguments)

    monkeypatch.setattr(live, "_send", while_another_writes)
    with ThreadPoolExecutor(3) as tabs:
        failures = [each.exception() for each in [tabs.submit(send, db, draft, CANCEL) for _ in range(3)]]
    assert sorted(isinstance(each, ConflictError) for each in failures) == [False, True, True] and None in failures
    assert len(orders.requests) == 1


def test_an_edit_made_while_the_service_works_costs_neither_itself_nor_the_result(db, draft, monkeypatch):
    really_send = live._send

    def while_edited(*arguments):
        editing.edit_text(db, draft, draft.dialogue.turns[0].id, "Cancel A1.", user="test")
        return really_send(*arguments)

    monkeypatch.setattr(live, "_send", while_edited)
    request, called = send(db, draft, CANCEL).dialogue.turns
    assert (request.text, called.calls[0].result.output["status"]) == ("Cancel A1.", "cancelled")


def test_a_refusal_is_kept_without_being_sent_again(db, draft, orders):
    with pytest.raises(RefusedError) as refused:
        send(db, draft, Call("cancel_order", {"order_id": "Z9"}))
    kept = record_call(db, draft, refused.value.made, Spot(), user="test")
    assert "No order Z9" in kept.dialogue.turns[1].calls[0].result.error and len(orders.requests) == 1


def test_edits_send_nothing_and_mark_later_results_until_they_are_run_again(db, draft, orders):
    whole = send(db, send(db, draft, CANCEL), LOOK)
    _, cancel, look = (turn.id for turn in whole.dialogue.turns)
    orders.requests.clear()
    moved = editing.move_turn(db, whole, look, -1, user="test")
    back = saving.undo(db, moved, user="test")
    make_twins(db, back, look, user="test")
    workflow.copy_dialogue(db, back, user="test")
    record_guess(db, back, cancel, "cancel_order(order_id='A2')", user="test")
    deleted = editing.delete_turn(db, back, cancel, user="test")
    story = Playback(Story(deleted, "Title"), setting_of(db, deleted))
    story.go_to(2)
    assert [outdated(each) for each in (moved, back, deleted)] == [["get_order"], [], ["get_order"]]
    assert "May be out of date" in card(story, 1) and orders.requests == []
    with pytest.raises(InputError, match="running it again"):
        editing.edit_text(db, deleted, look, "[get_order(order_id='A2')]", user="test")
    assert outdated(send(db, deleted, LOOK, Spot(replaces=(look, 0)))) == []


def test_a_call_with_new_values_and_the_old_result_is_not_outdated(db, draft):
    listed = send(db, draft, Call("orders.list", {"limit": 5}))
    spot = Spot(replaces=(listed.dialogue.turns[1].id, 0))
    assert outdated(send(db, listed, Call("orders.list", {"limit": 6}), spot)) == []


@pytest.mark.parametrize("output", ["Done.", "42", 42, "", " a ", "[1", '"a"', None, {"a": ["é"]}])
def test_a_result_that_is_shown_for_editing_is_read_back_the_same(world, output):
    result = Result(output=output)
    assert typed_call(world.toolkit("tools").tools, LOOK, typed_text(result)).result == result


def go_on(chat):
    while chat.steps_left and not chat.question:
        chat.take_step(lambda arriving: None)


def test_a_chat_reads_unasked_and_writes_only_when_the_presenter_allows_it(db, world, orders):
    calls = [(each.name, each.arguments) for each in (LOOK, CANCEL, CANCEL)]
    answers = iter([completion(calls=calls[:1]), completion(calls=calls[1:]), "Done.", completion(calls=calls)])
    with model_server(lambda request: next(answers)) as server:
        chat = Chat(world, Endpoint(server.url, "m"), ChatSettings(toolkit="tools", level=1))
        chat.say("Cancel A1.")
        go_on(chat)
        assert chat.question == CANCEL and [method for method, *_ in orders.requests] == ["GET"]
        chat.real_tools.allow()
        chat.real_tools.refuse()
        go_on(chat)
        chat.say("Again.")
        go_on(chat)
        chat.real_tools.allow()
        chat.stop()
    assert [method for method, *_ in orders.requests] == ["GET", "POST"] and not chat.steps_left
    assert len(server.requests[0].body["tools"]) == 5 and "did not allow" in server.requests[2].last
    drafted = [call for _, call in save_draft(db, chat, user="test").dialogue.calls()]
    assert [call.result is not None for call in drafted] == [True, True, False, False, False, False]


def test_in_a_chat_on_a_tools_file_the_presenter_types_the_result(db, add):
    answers = iter([completion(calls=[("get_order", {"order_id": "A1"})]), "It is open."])
    with model_server(lambda request: next(answers)) as server:
        world = add("--tools", ROOT / "examples/tools/tools.json")
        chat = Chat(world, Endpoint(server.url, "m"), ChatSettings(toolkit="tools", level=1))
        chat.say("Where is A1?")
        go_on(chat)
        chat.real_tools.allow('{"status": "open"}')
        go_on(chat)
    [(_, call)] = save_draft(db, chat, user="test").dialogue.calls()
    assert (call.result.output, call.typed) == ({"status": "open"}, True) and "Typed result" in card(chat, 1)


def test_a_page_takes_some_operations_and_replaces_no_key_and_nothing_unseen(db, add, orders, monkeypatch):
    source = from_openapi(Connection(document=f"{orders.url}/openapi.json")).narrowed(["get_order"])
    add_from_page(db, "few", source, replaces=None, user="test")
    few = load_world(db, "few")
    assert [*few.toolkit("tools").tools] == [*few.connection.operations] == [*few.connection.only] == ["get_order"]
    with pytest.raises(ConflictError):
        add_from_page(db, "few", source, replaces=None, user="test")
    monkeypatch.setenv("SHOP_KEY", "s3cret")
    keyed = add("--openapi", f"{orders.url}/openapi.json", "--api-key-env", "SHOP_KEY")
    with pytest.raises(InputError, match="a command or a key"):
        add_from_page(db, "ours", source, replaces=keyed.service, user="test")
