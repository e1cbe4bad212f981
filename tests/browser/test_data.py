import json
import re
import zipfile

from playwright.sync_api import expect

from apibank.annotate.workflow import approve
from apibank.core.calls.call import Call
from apibank.core.records import Dialogue, RecordedCall, Result, Turn
from apibank.store.datasets import create_dataset, dataset_sizes, get_dataset
from apibank.store.dialogues import add_dialogues, dialogue_key, get_dialogue, iterate_dialogues
from apibank.store.people import Role
from apibank.store.search import Query, count_matches

from support.browsing import choose, double_click, go_to, open_as, settle
from support.gold_steps import take_as_gold
from support.logs import TOOLS, log_row
from support.team_steps import signed_in, status_of

TRAP = "![x](http://example.invalid/x.png) <b>bold</b> $x$"


def chat(id, said, password):
    login = {"name": "GetUserToken", "arguments": {"username": "kit", "password": password}}
    messages = [
        ("human", said),
        ("function_call", json.dumps(login)),
        ("observation", '{"error": "No."}'),
        ("gpt", "No."),
    ]
    return {"id": id, "conversations": [{"from": speaker, "value": value} for speaker, value in messages]}


def press(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()
    settle(page)


def upload(page, rows):
    data = "\n".join(map(json.dumps, rows)).encode("utf-16")
    page.locator("input[type=file]").set_input_files({"name": "chats.jsonl", "mimeType": "text/plain", "buffer": data})


def test_a_dataset_is_created_filled_checked_exported_and_archived(db, app, browser):
    page = open_as(browser, f"{app.url}/data", "Ana")
    page.get_by_role("textbox", name="Name").fill("mine")
    press(page, "Create")
    expect(page.locator(".ab-data-title").first).to_have_text("mine")  # Above the examples.
    page.locator(".st-key-dataset-mine").get_by_role("button", name="Open").click()
    expect(page.get_by_text("This dataset has no dialogues yet.")).to_be_visible()

    press(page, "Import files")
    bad = {"conversations": [{"from": "alien", "value": "Hi"}]}
    upload(page, [chat(TRAP, f"I am kit, pw1. {TRAP}", "pw1"), bad, chat("guessed", "Log kit in", "pw2")])
    expect(page.get_by_text("2 would be added to mine")).to_be_visible()
    assert dataset_sizes(db)["mine"].dialogues == 0
    expect(page.get_by_role("button", name="Import 2 dialogues")).to_be_disabled()
    take_as_gold(page)
    press(page, "Import 2 dialogues, without the 1 bad row")
    expect(page.get_by_text("Added 2 dialogues to mine.")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the 1 bad row").first.click()
    assert json.loads(download.value.path().read_text())["row"] == bad
    press(page, "Open the dataset")
    expect(page.locator(".ab-said").first).to_have_text(f"I am kit, pw1. {TRAP}")
    expect(page.locator(".ab-trace")).to_contain_text("password come from the user in turn 1.")

    press(page, "Run the checks")
    expect(page.get_by_text("All 2 checked: 1 with errors")).to_be_visible()
    choose(page, "Findings", "Errors")
    expect(page.get_by_text("No model could guess this password.")).to_be_visible()

    press(page, "Export", "tab")
    page.get_by_text("OpenAI chat").click()
    settle(page)
    press(page, "Export 2 dialogues")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert [json.loads(line)["id"] for line in download.value.path().read_text().splitlines()] == [TRAP, "guessed"]

    press(page, "Import", "tab")
    upload(page, [bad])
    expect(page.get_by_text("chats.jsonl, line 1: conversations.0")).to_be_visible()

    press(page, "Datasets", "tab")
    page.locator(".st-key-dataset-mine").get_by_role("button", name="Archive").click()
    page.get_by_text("Archived (1)").click()
    assert get_dataset(db, "mine").archived
    press(page, "Restore")
    expect(page.get_by_text("Archived (1)")).to_have_count(0)
    assert page.outside == []


def test_a_dialogue_has_a_link_and_is_found_by_search_and_by_paging(db, app, browser):
    listed = list(iterate_dialogues(db, "starter"))
    linked, following = listed[60:62]
    page = open_as(browser, f"{app.url}/data?dialogue={linked.key}", "Ana")
    title = page.locator(".ab-data-title > b")
    expect(title).to_have_text(linked.dialogue.id)
    expect(page.get_by_role("link", name="Write a copy")).to_have_attribute("href", re.compile(f"copy={linked.key}$"))

    page.get_by_role("table").get_by_text(following.dialogue.id, exact=True).click()
    expect(page).to_have_url(re.compile(f"dialogue={following.key}"))
    page.reload()
    expect(title).to_have_text(following.dialogue.id)
    press(page, "Next page")
    expect(title).to_have_text(listed[75].dialogue.id)

    search = page.get_by_label("Search", exact=True)
    search.fill(listed[3].dialogue.id.upper())
    search.press("Enter")
    expect(title).to_have_text(listed[3].dialogue.id)
    search.fill("nothing-says-this")
    search.press("Enter")
    expect(page.get_by_text("No dialogue matches.")).to_be_visible()

    page.goto(f"{app.url}/data?dialogue=999999")
    expect(page.get_by_text("The dialogue in that link is not in this database.")).to_be_visible()


def test_a_long_result_is_clipped_and_opens_whole_for_the_person_who_sees_it(db, app, browser):
    call = RecordedCall.of(Call("List", {}), Result(output=[{"row": f"number {at}"} for at in range(2000)]))
    turns = [Turn(id=f"t{at}", role="user", text="More.") for at in range(70)]
    create_dataset(db, "long", world=None, user="Ana")
    dialogue = Dialogue(id="long", turns=(Turn(id="call", role="api", calls=(call,)), *turns))
    add_dialogues(db, "long", [dialogue], user="Ana")
    page = signed_in(browser, app, db, "Ana", Role.LEAD)
    page.goto(f"{app.url}/data?dialogue={dialogue_key(db, 'long', 'long')}")
    expect(page.get_by_text("An API is called before the user")).to_be_visible()
    page.get_by_text("A long result").click()
    expect(page.get_by_text("number 1999")).to_have_count(0)
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Open the whole result").click()
    expect(opened.value.get_by_text("number 1999")).to_be_visible()
    assert status_of(opened.value.url) == 403


def test_training_data_is_exported_with_pairs_from_the_chosen_runs(db, app, browser):
    page = open_as(browser, f"{app.url}/data?dataset=shop", "Ana")
    press(page, "Export", "tab")
    page.get_by_text("TRL training data").click()
    settle(page)
    page.get_by_role("combobox", name="Preference pairs").press("Backspace")  # Drops the last of the two runs.
    page.keyboard.press("Escape")
    settle(page)
    press(page, "Export 67 dialogues")
    expect(page.get_by_text("67 conversations and")).to_be_visible(timeout=120_000)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    pairs = zipfile.ZipFile(download.value.path()).read("preferences.jsonl").splitlines()
    assert {json.loads(line)["run"] for line in pairs} == {"SmolLM2-1.7B policy"}


def test_logs_go_to_the_environment_that_has_the_tools_they_call(db, app, browser, cli, tmp_path):
    for name, tools in {"customers": TOOLS, "fewer": TOOLS[:1]}.items():
        (tmp_path / "tools.json").write_text(json.dumps(tools))
        assert cli("worlds", "add", name, "--tools", "tools.json").status == 0
    page = open_as(browser, f"{app.url}/data?view=Import", "Ana")
    upload(page, (log_row(number) | {"tools": []} for number in range(2)))
    choose(page, "Into the dataset", "logs")
    expect(page.get_by_role("combobox", name="Environment")).to_have_value("customers")


def test_logs_are_filtered_selected_acted_on_copied_and_verified(db, app, browser):
    page = open_as(browser, f"{app.url}/data?view=Import", "Ana", width=1440)
    upload(page, map(log_row, range(60)))
    page.get_by_text("Logs, as candidates").click()
    choose(page, "Into the dataset", "logs")
    press(page, "Import 60 dialogues as candidates")
    press(page, "Open the dataset")
    menu = page.get_by_test_id("stPopoverBody")

    def statuses(dataset="logs"):
        return dataset_sizes(db)[dataset].by_status

    page.get_by_label("Select log-1", exact=True).check()
    page.get_by_label("Select log-4", exact=True).click(modifiers=["Shift"])
    press(page, "Next page")  # At once, before the server has answered the ticks.
    page.get_by_label("Select this page").check()
    expect(page.get_by_role("button", name="29 selected")).to_be_visible()
    press(page, "Reject")
    choose(page, "Reason", "Duplicate")
    approve(db, get_dialogue(db, "logs", "log-2"), user="Bo")
    double_click(page, menu.get_by_role("button", name="Reject 29 dialogues"))
    expect(page.get_by_text("1 dialogue left alone: Someone changed it")).to_be_visible()
    assert statuses() == {"rejected": 28, "approved": 1, "candidate": 31}
    press(page, "Undo")
    assert statuses() == {"approved": 1, "candidate": 59}

    page.get_by_label("Select log-26", exact=True).check()
    page.get_by_label("Search", exact=True).fill("down")
    page.keyboard.press("Enter")
    press(page, "feedback.thumb = down")
    expect(page.get_by_text("30 found")).to_be_visible()
    expect(page.get_by_role("button", name="selected")).to_have_count(0)
    page.reload()
    press(page, "Select all 30")
    press(page, "Tag")
    choose(page, "Tag", "unhappy")
    press(page, "Tag 30 dialogues")
    assert count_matches(db, "logs", Query(tags=["unhappy"], fields=["feedback.thumb=down"])) == 30

    press(page, "Select all 30")
    page.get_by_role("button", name=re.compile("^Copy")).first.click()
    choose(page, "To the dataset", "clean")
    menu.get_by_text("Replace emails").click()
    settle(page)
    press(page, "Copy 30 dialogues")
    expect(page.get_by_text("Stand-ins replace 30 emails and 30 phone numbers.")).to_be_visible()
    press(page, "Open the copy")
    expect(page.locator(".ab-said").first).to_contain_text("@example.com")
    expect(page.locator(".ab-trace").first).to_contain_text(re.compile(r"phone \(.+\) come from the user in turn 1"))

    go_to(page, "Verify")
    press(page, "Verify the 30 candidates of clean")
    expect(page.locator("details", has_text="What its source says").get_by_text("down", exact=True)).to_be_visible()
    press(page, "Approve")
    assert statuses("clean") == {"approved": 1, "candidate": 29}

    go_to(page, "Write")
    choose(page, "Dataset", "by hand")
    choose(page, "Its environment", "example-shop")
    press(page, "New dialogue")
    assert (get_dataset(db, "by hand").world, statuses("by hand")) == ("example-shop", {"draft": 1})
