import re

import pytest

from apibank.core.calls.call import Call
from apibank.core.records import Dialogue, Result
from apibank.demo import stories
from apibank.demo.masking import MASK, Masker
from apibank.demo.playlists import playable
from apibank.demo.saving import chat_file_name, story_file, story_file_name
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
        # Another person's password that is only a number may be an id here.
        others = ({name: value for name, value in row.items() if not str(value).isdigit()} for row in rows)
        fields = (item for each in (*others, *outputs, *(call.arguments for call in calls)) for item in each.items())
        secrets = {
            str(value) for name, value in fields if name.endswith(("password", "token", "verification_code"))
        } - {"", "password"}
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
        (["User: For my password use sunshine"], "For my password use •"),
        (["User: For the password, let's go with sunshine, thanks"], "For the password, let's go with •, thanks"),
        (["User: The password is, I think, maple"], "The password is, I think, •"),
        (
            ["User: My password, if I remember rightly, is probably maple"],
            "My password, if I remember rightly, is probably •",
        ),
        (["User: The password is (I believe) maple"], "The password is (I believe) •"),
        (["User: The password is (maple) as before"], "The password is (•) as before"),
        (["User: Use sunshine as my password"], "Use • as my password"),
        (["User: My password for the bank is sunshine"], "My password for the bank is •"),
        (["User: Change my password from sunshine to moonlight"], "Change my password from • to •"),
        (["User: My username and password are jonasl and sunshine"], "My username and password are jonasl and •"),
        (["User: user bo password sunshine wake me at six"], "user bo password • wake me at six"),
        (["User: My username is bo1234, password is plum"], "My username is bo1234, password is •"),
        (["User: For my password, I'd like to use tulip on it"], "For my password, I'd like to use • on it"),
        (["User: My password was welcome and the new one is asparagus"], "My password was • and the new one is •"),
        (["AI: Your password?", "User: Use sunshine please"], "Use • please"),
        (["User: My password is Stockholm"], "My password is •"),
        (["User: My password is secret. Keep it secret"], "My password is •. Keep it secret"),
        (["User: Set the password to be plum"], "Set the password to be •"),
        (["User: I'd like plum for a password"], "I'd like • for a password"),
        (["User: Password -> plum"], "Password -> •"),
        (["User: plum, that's my password"], "•, that's my password"),
        (["User: It's plum (my password)"], "It's • (my password)"),
        (["User: The password that I chose is plum"], "The password that I chose is •"),
        (["User: I changed my password to plum yesterday"], "I changed my password to • yesterday"),
        (["User: my pass is plum"], "my pass is •"),
        (["User: Mein Passwort ist Pflaume"], "Mein Passwort ist •"),
        (["User: Mon mot de passe est prune"], "Mon mot de passe est •"),
        (["User: my passphrase is correct horse battery staple"], "my passphrase is •"),
        (["User: My password is open sesame, and wake me at six"], "My password is •, and wake me at six"),
        (["User: For my password use blue moon rising please"], "For my password use • please"),
        (["User: My password is plum wake me at six"], "My password is • wake me at six"),
        (["AI: Your passphrase?", "User: correct horse battery staple."], "•."),
        (["User: my login is bo / tangerine"], "my login is bo / •"),
        (["User: Sign me in as bo@o.org/tangerine, then wake me"], "Sign me in as bo@o.org/•, then wake me"),
        (["User: My credentials are bo and tangerine", "AI: I tried tangerine."], "I tried •."),
        (["User: My PIN number is 4821"], "My PIN number is •"),
        (["User: The code you texted me is 552901"], "The code you texted me is •"),
        (["User: The reset code I got was 552 901"], "The reset code I got was •"),
        (["AI: And the reset code?", "User: I have it here and it says 552901"], "I have it here and it says •"),
        (["AI: Your password?", "User: Oh, I think it should be plum"], "Oh, I think it should be •"),
        (["User: The reset code is 4821, for order 94821"], "The reset code is •, for order 94821"),
        (["User: PIN 2023", "AI: 2023 opens ORD-2023 on 2023-03-05"], "• opens ORD-2023 on 2023-03-05"),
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
        ["User: My password stopped working"],
        ["User: My password is not working properly"],
        ["User: My password is wrong since Monday"],
        ["User: My login is broken / locked, and my credentials are old and useless"],
        ["User: Can I log in with Google / Apple? The login is https://example.org/in"],
        ["User: My last login was 3/14, and the login is bo, remember"],
        ["AI: Your password?", "User: Hold on a second while I look"],
        ["User: The password is, I think, wrong"],
        ["User: I forgot my password, can you help?"],
        ["AI: Your password has been changed.", "User: Perfect"],
        ["AI: Your password?", "User: Why do you ask?"],
        ["AI: Your password?", "User: I will look for it, but it is urgent"],
        ["User: Is my password safe? My password is very old"],
        ["User: My boarding pass is blue, and the code is SQ"],
        ["User: I need my password to open the app"],
        ["User: The verification code arrived. The country code is 46"],
    ],
)
def test_ordinary_words_are_left_alone(starter, lines):
    assert masked(starter, *lines) == lines[-1].partition(": ")[2]


def test_a_call_that_works_shows_where_a_password_ends(starter):
    talked = dialogue("User: My password is plum cheers mate", "RegisterUser('bo', 'plum', 'b@o.org')", world=starter)
    masker = Masker(starter, talked)
    masker.learn_dialogue(talked)
    assert masker.text("The password is plum cheers mate") == f"The password is {MASK} cheers mate"


def test_the_password_password_does_not_give_itself_away():
    masker = Masker(None, Dialogue(id="empty"))
    masker.learn_call(Call("Login", {"password": "password"}))
    assert (
        masker.text("What is your password? My password is password.")
        == f"What is your password? My password is {MASK}."
    )


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["User: Cancel 90123456, 12345678 and order 123456"], "Cancel 90123456, 12345678 and order 123456"),
        (["User: My account is 123456, my password is plum"], "My account is 123456, my password is •"),
        (["User: I am John, 123456"], "I am John, •"),
        (["AI: Your password?", "User: I believe that it was 123456"], "I believe that it was •"),
        (["GetUserToken(username='foo', password='123456')", "AI: 123456 opens 90123456"], "• opens 90123456"),
        (["AI: Your username, password, and email?"], "Your username, password, and email?"),
        (["User: username - user1, password - user1pass"], "username - user1, password - •"),
        (["User: My password is password."], "My password is •."),
        (["AI: Your username and password?", "User: JaneSmith, password"], "JaneSmith, •"),
        (["AI: Your password?", "User: password"], "•"),
        (["User: pw password", "AI: Use the token to change your password."], "Use the token to change your password."),
    ],
)
def test_a_stored_password_that_is_a_word_or_a_number_is_hidden_only_as_a_password(official_template, lines, expected):
    assert masked(dataset_world(official_template, "official"), *lines) == expected.replace("•", MASK)


def test_a_reset_code_is_hidden_from_the_result_that_brings_it(chat_with, starter):
    account = Sandbox(starter, "everyday").table_rows("accounts")[0]
    call = f"[ForgotPassword('Forgot Password', {account['username']!r}, {account['email']!r})]"
    chat = chat_with(call, "I sent you 970420.", calling="text")
    seen = talk(chat, "I am locked out")
    assert f"Status {MASK}" in card(chat, 1)
    assert "970" not in card(chat, 1, raw=True) + card(chat, 2) + "".join(each.words for each in seen)


def test_a_long_token_is_hidden_inside_another_value_and_a_password_after_an_escape():
    masker = Masker(None, Dialogue(id="empty"))
    masker.learn_call(Call("Login", {"password": "plum7", "token": "w6t2vmbmurwxjw424g"}))
    assert masker.text(r"Bearer%20w6t2vmbmurwxjw424g 'bo\nplum7' plum77") == rf"Bearer%20{MASK} 'bo\n{MASK}' plum77"


def test_a_saved_file_is_named_after_its_story_and_never_after_a_secret(db, chat_with):
    stored = playable(db)[0].stored
    names = [story_file_name(stories.Story(stored, title)) for title in ("Bo's day: in/out", "../..", "天气")]
    assert names == ["bos-day-in-out.html", "story.html", "天气.html"]
    chat = chat_with("Hello.")
    assert chat_file_name(chat) == "chat.html"
    talk(chat, "My password is sunshine")
    assert chat_file_name(chat) == "chat-my-password-is.html"


def test_without_declarations_fields_are_hidden_by_their_names():
    masker = Masker(None, Dialogue(id="empty"))
    masker.learn_call(Call("Login", {"apiKey": "k-123456"}), Result(output={"session": {"access_token": "t-98765"}}))
    assert masker.text("k-123456 gave t-98765") == f"{MASK} gave {MASK}"
    assert masker.value({"resetCode": 4821, "zip_code": 4821}) == {"resetCode": MASK, "zip_code": 4821}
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
