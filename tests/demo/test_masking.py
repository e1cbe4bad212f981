import re

import pytest

from apibank.core.calls.call import Call
from apibank.core.records import Dialogue, Result
from apibank.demo import stories
from apibank.demo.masking import MASK, Masker
from apibank.demo.saving import story_file
from apibank.demo.stories import Playback
from apibank.env.sandbox import Sandbox
from apibank.store.datasets import create_dataset, dataset_world
from apibank.store.dialogues import add_dialogues, iterate_dialogues

from support.building import dialogue
from support.demo_steps import card, talk, words


def masked(world, *lines):
    """The last line's words, with nothing to go by but the lines themselves."""
    talked = dialogue(*lines)
    masker = Masker(world, talked)
    masker.learn_dialogue(talked)
    return masker.text(talked.turns[-1].text)


def leaks(db, dataset, among=""):
    box = Sandbox(dataset_world(db, dataset), "everyday")
    rows = [row for table in box.table_names() for row in box.table_rows(table)]
    for stored in iterate_dialogues(db, dataset):
        if among not in stored.dialogue.to_json():
            continue
        calls = [call for _, call in stored.dialogue.calls() if call.name != "ToolSearcher"]
        outputs = [call.result.output for call in calls if call.result and isinstance(call.result.output, dict)]
        fields = (item for each in (*rows, *outputs, *(call.arguments for call in calls)) for item in each.items())
        secrets = {str(value) for name, value in fields if name.endswith(("password", "token"))} - {"", "password"}
        shown = words(story_file(Playback(stories.Story(stored, ""), stories.setting_of(db, stored)), None, {}))
        yield from (each for each in secrets if each in shown and re.search(rf"\b{re.escape(each)}(?!\w)", shown))


def test_no_starter_dialogue_shows_a_password_or_a_token_even_in_its_raw_data(db):
    assert list(leaks(db, "starter")) == []


def test_no_official_dialogue_with_a_login_shows_one(official_template):
    assert list(leaks(official_template, "official", among="password")) == []


def test_a_password_is_hidden_before_the_call_that_shows_it_to_be_one(db, starter, play):
    create_dataset(db, "own", world="starter", user="ana")
    lines = "User: Register bo with open sesame please", "RegisterUser('bo', password='open sesame', email='b@o.org')"
    add_dialogues(db, "own", [dialogue(*lines, world=starter)], user="ana")
    playback = play("example", "own")
    playback.go_to(1)
    assert card(playback, 0) == f"User Register bo with {MASK} please"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["User: jonasl fika4ever"], "jonasl •"),
        (["User: user creid pw Munro228"], "user creid pw •"),
        (["User: The password's sunshine."], "The password's •."),
        (["User: password 'secret garden', thanks"], "password '•', thanks"),
        (["User: New password please, I'd like Condor!Andino"], "New password please, I'd like •"),
        (["User: 我的密码是abc123"], "我的密码是•"),
        (
            ["AI: And your password?", "User: fat fingers, sorry about that. Munro999"],
            "fat fingers, sorry about that. •",
        ),
        (["AI: Username and password?", "User: bo, sunshine"], "bo, •"),
        (["User: my password is sunshine", "AI: I tried SUNSHINE."], "I tried •."),
    ],
)
def test_a_password_is_hidden_in_a_chat_before_any_call(starter, lines, expected):
    assert masked(starter, *lines) == expected.replace("•", MASK)


@pytest.mark.parametrize(
    "lines",
    [
        ["User: Book flight BA2490 at 10:30am"],
        ["User: I forgot my password and my email is bo99@example.org"],
        ["AI: Your password has been changed. A token is required."],
        ["AI: Your username and password?", "User: jonasl"],
        ["AI: Your password, and the time?", "User: at 7:15am"],
    ],
)
def test_ordinary_words_are_left_alone(starter, lines):
    assert masked(starter, *lines) == lines[-1].partition(": ")[2]


def test_the_password_password_does_not_give_itself_away():
    masker = Masker(None, Dialogue(id="empty"))
    masker.learn_call(Call("Login", {"password": "password"}))
    assert (
        masker.text("What is your password? My password is password.")
        == f"What is your password? My password is {MASK}."
    )


def test_without_declarations_fields_are_hidden_by_their_names():
    masker = Masker(None, Dialogue(id="empty"))
    masker.learn_call(Call("Login", {"apiKey": "k-123456"}), Result(output={"session": {"access_token": "t-98765"}}))
    assert masker.text("k-123456 gave t-98765") == f"{MASK} gave {MASK}"
    assert masker.value({"pin": 12, "max_items": 5, "token_count": 3}) == {
        "pin": MASK,
        "max_items": 5,
        "token_count": 3,
    }


@pytest.mark.parametrize("password", ["Zq", 'it\'s "ß"\\x9', "Munro228"])
@pytest.mark.parametrize("form", ["[GetUserToken(username='creid', password={!r})]", "[GetUserToken('creid', {!r})]"])
def test_a_password_of_any_shape_is_hidden_in_the_raw_call(chat_with, form, password):
    chat = chat_with(form.format(password), "No luck.", calling="text")
    talk(chat, "Sign me in")
    assert not any(part in card(chat, 1, raw=True) for part in ("Zq", "x9", "Munro"))


def test_a_password_stays_hidden_when_the_model_puts_it_in_the_wrong_field(chat_with):
    chat = chat_with("[Login(user='creid', word='Munro228')]", "No luck.", calling="text")
    talk(chat, "user creid pw Munro228")
    assert "Munro" not in card(chat, 0) + card(chat, 1, raw=True)


def test_no_part_of_a_secret_shows_while_a_reply_streams(chat_with):
    reply = "I used fika4ever and quiet zebra, and chose Xy12abc as the new password. [GetUserToken('jonasl', 'plum')]"
    chat = chat_with(reply, "Done.", calling="text")
    seen = talk(chat, "My old password is 'quiet zebra'")
    assert len({each.words for each in seen}) > 8
    assert not any(part in each.words for each in seen for part in ("fi", "qu", "ze", "Xy", "pl"))


def test_a_parameters_name_given_as_a_token_is_not_hidden_elsewhere(starter):
    assert masked(starter, "CheckToken(token='username')", "AI: Your username?") == "Your username?"
