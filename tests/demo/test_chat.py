import pytest

from apibank.agent.endpoint import Endpoint
from apibank.core.errors import InputError
from apibank.core.records import Status
from apibank.demo.chat import Chat, ChatSettings, logins
from apibank.demo.saving import chat_file, save_draft
from apibank.demo.servers import check_server
from apibank.store.datasets import get_dataset, set_briefing
from apibank.store.dialogues import get_dialogue
from apibank.store.worlds import load_world

from support.demo_steps import card, talk, words
from support.model_server import Stream, completion, failure
from support.oracle import Oracle
from support.servers import free_port

LOGIN = "API-Request: [GetUserToken(username='jonasl', password='fika4ever')]"
ALARM = "API-Request: [AddAlarm(token='w6t2vmbmurwxjw424g', time='2026-04-01 07:00:00')]"


def offered(request):
    return [tool["function"]["name"] for tool in request.body["tools"]]


@pytest.mark.parametrize("calling", ["text", "native"])
@pytest.mark.parametrize("story", ["split-the-dinner-bill", "stop-dishwasher-timer", "what-to-wear-in-stockholm"])
def test_a_model_does_a_task_at_each_level_in_either_way_of_calling(db, server, chat_with, story, calling):
    gold = get_dialogue(db, "starter", story).dialogue
    chat = chat_with(toolkit=gold.toolkit, level=gold.level, calling=calling)
    server.script = Oracle(db)
    talk(chat, gold.opening)
    assert (chat.dialogue.turns, chat.halt) == (gold.turns, None)
    assert all(each.body["stream"] and ("tools" in each.body) == (calling == "native") for each in server.requests)
    assert ("your plan" in server.requests[0].text) == (gold.level == 3)


def test_a_model_is_offered_its_tools_or_only_what_it_has_found(server, chat_with):
    talk(chat_with("Hello.", level=1, apis=("Wiki", "Calculator")), "Hello")
    talk(chat_with(completion(calls=[("ToolSearcher", {"keywords": "Wiki"})]), "Hello.", level=2), "Hello")
    assert list(map(offered, server.requests)) == [["Calculator", "Wiki"], ["ToolSearcher"], ["ToolSearcher", "Wiki"]]


def test_a_plan_is_shown_and_thinking_and_invented_results_are_not(chat_with):
    reply = "<think>Hmm</think>First I will add.\nAPI-Request: [Calculator(formula='2+3')]->7\n[GetToday()]"
    chat = chat_with(reply, "AI: It is 5 (five).\nUser: Thanks", calling="text")
    seen = talk(chat, "2+3?")
    assert [turn.text or turn.calls[0].result.output for turn in chat.dialogue.turns[1:]] == [
        "First I will add.",
        5,
        "It is 5 (five).",
    ]
    assert not any(part in each.words for each in seen for part in ("Hmm", "API", "Calc"))
    assert any(each.calling for each in seen)


@pytest.mark.parametrize(
    ("calling", "answer", "error"),
    [
        ("text", "API-Request: [Calculator(formula='2+", "cannot be read"),
        ("text", "[Sum(a=1)]", "has no API"),
        ("native", completion(calls=[("Calculator", {})]), "needs formula"),
        ("native", Stream([{"tool_calls": [{"function": {"name": "Wiki", "arguments": '{"key'}}]}]), "cannot be read"),
    ],
)
def test_an_error_goes_back_to_the_model(server, chat_with, calling, answer, error):
    chat = chat_with(answer, "Sorry.", calling=calling)
    talk(chat, "2+3?")
    assert error in server.requests[1].last
    assert error in card(chat, 1)


def test_a_model_that_never_answers_is_stopped_at_the_limit_and_may_go_on(server, chat_with):
    chat = chat_with(*["[GetToday()]"] * 3, "Tuesday.", calling="text", step_limit=3)
    talk(chat, "What day is it?")
    assert (len(server.requests), "step limit of 3" in chat.halt.text) == (3, True)
    chat.resume()
    talk(chat, "")
    assert (chat.steps[-1].text, chat.halt) == ("Tuesday.", None)


def test_a_dead_server_gives_a_plain_message_and_the_chat_is_kept(starter):
    url = f"http://127.0.0.1:{free_port()}/v1"
    chat = Chat(starter, Endpoint(url, "m"), ChatSettings(toolkit="everyday"))
    talk(chat, "Hello")
    assert (chat.halt.text, len(chat.steps)) == (f"Nothing answers at {url}. Is the server up?", 1)
    assert [each.tone for each in check_server(chat.endpoint)] == ["bad"]


def test_an_empty_reply_is_reported(chat_with):
    chat = chat_with("<think>Still thinking")
    talk(chat, "Hello")
    assert chat.halt.text == "Its reply was empty."


def test_an_interrupted_reply_runs_nothing(chat_with):
    def interrupt(arriving):
        raise KeyboardInterrupt

    chat = chat_with(ALARM, calling="text")
    chat.say("Wake me")
    with pytest.raises(KeyboardInterrupt):
        chat.take_step(interrupt)
    assert len(chat.steps) == 1


def test_a_reset_empties_the_chat_and_its_sandbox(chat_with):
    chat = chat_with(ALARM, "Done.", ALARM.replace("Add", "Query"), "There is none.", calling="text")
    talk(chat, "Wake me")
    chat.reset()
    talk(chat, "Is it set?")
    assert "has no alarm" in chat.steps[1].result.error


def test_a_chat_is_saved_as_a_draft_that_runs_and_as_a_masked_file(db, starter, chat_with):
    chat = chat_with(LOGIN, ALARM, "Done, with fika4ever. <b>Bye</b>", calling="text", level=1)
    with pytest.raises(InputError, match="nothing to save"):
        save_draft(db, chat, user="ana")
    talk(chat, logins(starter, "everyday")["jonasl"])
    draft = save_draft(db, chat, user="ana")
    assert save_draft(db, chat, user="ana").key == draft.key
    assert (draft.dataset, draft.status, draft.author) == ("my-gold", Status.DRAFT, "ana")
    assert (draft.dialogue.turns, draft.dialogue.model_written) == (chat.dialogue.turns, True)
    assert draft.dialogue.offered_apis() == ["AddAlarm", "GetUserToken"]
    saved = chat_file(chat)
    assert not any(part in saved for part in ("fika4ever", "w6t2vmbm", "<b>Bye", "<script", "127.0.0.1", "Ran live"))
    assert "Words: recorded from a chat with scripted" in words(saved)


def test_the_check_says_which_ways_of_calling_work(server):
    endpoint = Endpoint(server.url, "m")
    native = completion(calls=[("GetWeather", {"city": "Oslo"})])
    server.script = lambda request: native if "tools" in request.body else "It is sunny."
    assert [each.label[0] for each in check_server(endpoint)] == ["✓", "✓", "✗", "✓", "✓"]
    server.script = lambda request: failure(400, "No tools") if "tools" in request.body else "[GetWeather('Oslo')]"
    findings = list(check_server(endpoint))
    assert [each.label[0] for each in findings] == ["✓", "✓", "✓", "✗"]
    assert "No tools" in findings[-1].text


@pytest.mark.parametrize("calling", ["text", "native"])
def test_a_chat_follows_a_datasets_prompt_and_so_does_its_draft(db, server, chat_with, calling):
    shop = get_dataset(db, "shop")
    world, policy = load_world(db, shop.world), shop.system_prompt
    chat = chat_with("No.", "No!", world=world, toolkit="shop", level=1, calling=calling, system_prompt=policy)
    talk(chat, "Refund me twice.")
    assert policy.strip().splitlines()[-1] in server.requests[0].text
    assert [step.role for step in chat.steps] == ["user", "assistant"]
    draft = save_draft(db, chat, user="Ana")
    assert (draft.dialogue.turns[0].role, draft.dialogue.level) == ("user", None)
    assert get_dataset(db, draft.dataset).system_prompt == policy

    set_briefing(db, draft.dataset, shop.briefing.replace(system_prompt="Another."), user="Ana")
    chat.reset()
    talk(chat, "Refund me again.")
    assert policy.strip().splitlines()[-1] in server.requests[1].text
    assert save_draft(db, chat, user="Ana").dialogue.turns[0].text == policy
