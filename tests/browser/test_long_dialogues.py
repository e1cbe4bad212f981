from playwright.sync_api import expect

from apibank.annotate.workflow import copy_dialogue
from apibank.core.calls.call import Call
from apibank.core.records import RecordedCall, Result
from apibank.core.turns import with_call
from apibank.store.datasets import create_dataset
from apibank.store.dialogues import add_dialogues, dialogue_key, load_dialogue
from apibank.store.people import Role

from support.browsing import open_as, second_tab
from support.building import dialogue
from support.failures_data import add_run
from support.team_steps import signed_in

APIS = '''
import os, time
from apibank import Sandbox, Toolkit

slow = Toolkit("slow", timeout=100)

@slow.query
def wait(box: Sandbox) -> str:
    """Answers once a file is there."""
    while not os.path.exists({path!r}):
        time.sleep(0.05)
    return "done"
'''


def test_a_long_dialogue_can_be_read_while_it_is_checked(db, app, browser, cli, tmp_path):
    (tmp_path / "apis.py").write_text(APIS.format(path=str(tmp_path / "go")))
    assert cli("worlds", "add", "slow", "apis.py").status == 0
    create_dataset(db, "chats", world="slow", user="Ana")
    long = dialogue(*["User: Hello.", "AI: Hello."] * 50, "User: Wait.", "[Wait()]", "AI: All done.", toolkit="slow")
    waited = RecordedCall.of(Call("Wait", {}), Result(output="done"))
    add_dialogues(db, "chats", [with_call(long, "t102", 0, waited)], user="Ana")
    key = dialogue_key(db, "chats", "example")

    page = open_as(browser, f"{app.url}/team", "Ana")
    predicting = second_tab(page)
    predicting.goto(f"{app.url}/verify?dialogue={key}&predict=true")
    expect(predicting.get_by_text("Predict the calls")).to_be_visible()
    page.goto(f"{app.url}/verify?dialogue={key}")
    expect(page.get_by_text("These are the first 60 of 103 turns.")).to_be_visible()
    expect(page.locator(".ab-turn")).to_have_count(60)
    expect(predicting.locator(".ab-turn")).to_have_count(0)

    (tmp_path / "go").touch()
    expect(page.get_by_text("every call gave the same result")).to_be_visible()
    expect(page.locator(".ab-turn")).to_have_count(103)
    page.get_by_role("button", name="Comment on turn 70").click()
    expect(page.get_by_role("textbox", name="Your comment on turn 70")).to_be_in_viewport()

    draft = copy_dialogue(db, load_dialogue(db, key), "chats", user="Ana")
    page.goto(f"{app.url}/write?dialogue={draft.key}")
    expect(page.get_by_text("All done.")).to_be_in_viewport()

    add_run(db, "model", [{"case": "example#0", "pred": "No."}], "chats")
    page.goto(f"{app.url}/failures?dataset=chats&view=Case")
    expect(page.get_by_text("The model also saw 41 earlier turns.")).to_be_visible()
    expect(page.get_by_text("Wait.", exact=True)).to_be_in_viewport()

    signed_in(browser, app, db, "Ana", Role.LEAD)
    viewer = signed_in(browser, app, db, "Vi", Role.VIEWER)
    viewer.goto(page.url)
    expect(viewer.locator(".ab-turn")).to_have_count(101)
    expect(viewer.get_by_role("link", name="Open the whole dialogue")).to_have_count(0)
