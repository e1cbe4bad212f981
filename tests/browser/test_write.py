import json

from playwright.sync_api import expect

from apibank.annotate.workflow import start_dialogue
from apibank.core.records import Status
from apibank.store.dialogues import load_dialogue
from apibank.store.drafts import written_by

from support import gold_steps as steps
from support.browsing import double_click, go_to, open_as
from support.drafting import ALARM, TIME, draft
from support.gold_steps import button, composer, turn, turns
from support.parcels import PROMPT, parcel_dataset

MARKUP = "<img src=http://example.com/a.png> ![x](http://example.com/b.png) *not bold* $x$ 你好"


def submitted_by(db, user):
    return [load_dialogue(db, each.key).dialogue for each in written_by(db, user, Status.SUBMITTED)]


def called(dialogue):
    return [call.name for _, call in dialogue.calls()]


def use_tool(page, number, label):
    turn(page, number).hover()
    button(page, label).click()


def test_a_three_call_dialogue_takes_few_clicks_by_mouse_and_none_by_keyboard(db, app, browser):
    page = open_as(browser, f"{app.url}/write", "Ana", height=800)
    page.evaluate("window.clicks = 0; addEventListener('mousedown', () => window.clicks++, true)")
    keys, search = page.keyboard, page.get_by_label("Find an API")

    steps.new_dialogue(page)
    keys.type(steps.REQUEST)
    button(page, "Add as user").click()
    for words, api in (("set an alarm", "AddAlarm"), ("check alarm", "QueryAlarm")):
        search.click()
        keys.type(words)
        page.locator(".gd-hit").filter(has_text=api).click()
        if api == "AddAlarm":
            steps.run(page, "GetUserToken")
        button(page.get_by_role("form", name=api), TIME).click()
        steps.run(page, api)
    expect(composer(page)).to_be_focused()
    keys.type(steps.REPLY)
    button(page, "Add as assistant").click()
    expect(button(page, "Submit")).to_be_in_viewport()
    steps.submit(page)
    assert page.evaluate("window.clicks") <= 15

    page.evaluate("window.clicks = 0")
    expect(page.get_by_role("button", name="New dialogue")).to_be_visible()
    keys.press("Alt+N")
    expect(composer(page)).to_be_focused()
    for _ in range(2):
        keys.press("Shift+Tab")
    expect(page.get_by_role("combobox", name="Level")).to_be_focused()
    keys.press("ArrowDown")
    expect(page.get_by_text("Search for an API on the right")).to_be_visible()
    keys.press("Alt+T")
    expect(composer(page)).to_be_focused()
    keys.type(f"{steps.REQUEST}\n")
    keys.press("Control+K")
    keys.type("set an alarm clock\n")
    expect(page.get_by_label("username", exact=True)).to_be_focused()
    keys.press("Enter")
    expect(page.get_by_label("time", exact=True)).to_be_focused()
    keys.type(f"{TIME}\n")
    expect(composer(page)).to_be_focused()
    keys.type(f"{steps.REPLY}\n")
    keys.press("Alt+S")
    expect(page.get_by_text("my-gold-2 is submitted")).to_be_visible()
    assert page.evaluate("window.clicks") == 0

    steps.new_dialogue(page)
    page.get_by_role("button", name="Discard").click()
    expect(page.get_by_text("my-gold-3 is discarded")).to_be_visible()

    by_keyboard, by_mouse = submitted_by(db, "Ana")
    assert called(by_mouse) == ["GetUserToken", "AddAlarm", "QueryAlarm"]
    assert (by_keyboard.level, called(by_keyboard)) == (2, ["ToolSearcher", "GetUserToken", "AddAlarm"])


def test_nothing_typed_is_lost_to_a_reload_a_page_change_a_restart_or_another_tab(db, app, browser):
    page = open_as(browser, f"{app.url}/write", "Ana")
    steps.begin_alarm_dialogue(page)
    time = page.get_by_label("time", exact=True)
    time.fill("2026-03-1")
    composer(page).press_sequentially("One mom")
    page.reload()  # At once, before the last letters have been sent.
    expect(composer(page)).to_have_value("One mom")
    expect(time).to_have_value("2026-03-1")

    page.keyboard.type("ent")
    page.keyboard.press("Alt+Z")
    expect(turns(page)).to_have_count(1)
    page.keyboard.press("Alt+Y")
    page.keyboard.press("Alt+S")
    expect(page.get_by_role("alert").get_by_text("typed but not yet in the dialogue")).to_be_visible()
    go_to(page, "APIs")
    go_to(page, "Write")
    expect(composer(page)).to_have_value("One moment")

    composer(page).press("Enter")
    expect(turns(page)).to_have_count(3)
    app.restart()
    composer(page).fill("Typed across the restart")
    steps.saved(page)
    expect(turns(page)).to_have_count(3)

    other = page.context.new_page()
    other.goto(page.url)
    expect(composer(other)).to_have_value("Typed across the restart")
    steps.say(other, "From the second tab")
    composer(page).fill("From the first tab")
    composer(page).press("Enter")
    expect(page.get_by_text("You changed this dialogue in another tab")).to_be_visible()
    expect(composer(page)).to_have_value("From the first tab")
    button(page, "Load the latest").click()
    expect(turn(page, 4)).to_contain_text("From the second tab")
    composer(page).press("Enter")
    expect(turn(page, 5)).to_contain_text("From the first tab")


def test_a_copy_is_edited_with_later_calls_run_again_and_checks_live(db, app, browser):
    source = draft(db, *ALARM, user="Ben")
    page = open_as(browser, f"{app.url}/write?copy={source.key}", "Ana")
    double_click(page, page.get_by_role("button", name="Start from a copy"))
    expect(turn(page, 3)).to_contain_text("Changed 1 row in alarms")
    page.go_back()
    page.get_by_role("button", name="Start from a copy").click()
    expect(turns(page)).to_have_count(5)
    assert len(written_by(db, "Ana", Status.DRAFT)) == 1

    use_tool(page, 3, "Edit turn 3")
    page.get_by_label("time", exact=True).fill("2026-03-12 08:00:00")
    button(page, "Submit").click()
    expect(page.get_by_role("alert").get_by_text("turn 3 is changed but not run")).to_be_visible()
    expect(page.get_by_role("status")).to_contain_text("Change not run")
    button(page, "Run again").click()
    expect(turn(page, 4)).to_contain_text("The result changed")
    button(page, "Undo").click()
    expect(turn(page, 4)).not_to_contain_text("The result changed")

    turn(page, 2).click()
    page.keyboard.press("Alt+ArrowDown")
    expect(turn(page, 2)).to_contain_text("token comes from no earlier turn")
    button(page, "Submit").click()
    expect(page.get_by_role("alert").get_by_text("errors cannot be submitted")).to_be_visible()
    use_tool(page, 3, "Move turn 3 up")
    expect(turn(page, 2)).to_contain_text("GetUserToken")

    use_tool(page, 3, "Insert before turn 3")
    expect(composer(page)).to_be_focused()
    page.keyboard.insert_text(ALARM[3])
    page.keyboard.press("Enter")
    button(page, "Keep the error").click()
    expect(turn(page, 3).get_by_text("Error", exact=True)).to_be_visible()
    expect(composer(page)).to_have_value("")
    steps.say(page, "A turn too many")
    page.keyboard.press("Escape")
    expect(page.get_by_text("New turns go here")).to_have_count(0)
    use_tool(page, 4, "Delete turn 4")
    expect(turns(page)).to_have_count(6)

    use_tool(page, 6, "Edit turn 6")
    page.get_by_label("Text of turn 6").fill(f"It rings 37 times. {MARKUP}")
    page.keyboard.press("Enter")
    expect(turn(page, 6)).to_contain_text(MARKUP)
    button(turn(page, 6), "Dismiss").click()
    page.get_by_label("Reason for dismissing").fill("A figure of speech")
    page.keyboard.press("Enter")
    expect(turn(page, 6)).to_contain_text("Dismissed by Ana: A figure of speech")

    page.get_by_role("tab", name="Extra tools").click()
    button(page.get_by_role("tabpanel"), "Wiki").click()
    expect(page.get_by_role("tabpanel").get_by_role("button", name="Wiki", pressed=True)).to_be_visible()
    expect(page.get_by_text("They change nothing here")).to_be_visible()
    page.get_by_role("tab", name="Tables").click()
    expect(page.get_by_role("tabpanel").get_by_text("Added to alarms")).to_be_visible()
    page.get_by_role("tab", name="History").click()
    expect(page.get_by_text("Moved turn 3 to 2")).to_be_visible()
    steps.submit(page)
    assert submitted_by(db, "Ana")[0].distractors == ("Wiki",)
    assert page.outside == []


def test_a_dialogue_gets_its_own_starting_rows(db, app, browser):
    stored = start_dialogue(db, "starter", user="Ana")
    page = open_as(browser, f"{app.url}/write?dialogue={stored.key}", "Ana")
    page.get_by_role("tab", name="Tables").click()
    button(page, "Give this dialogue its own rows").click()
    rows = page.get_by_label("Starting rows", exact=True)
    expect(rows).to_be_focused()
    rows.fill('{"accounts": [{"username": "kim"}]}')
    rows.press("Control+Enter")
    expect(page.get_by_text("table accounts, row 1: password: Field required")).to_be_visible()
    account = {"username": "kim", "password": "pw", "token": "kims-token", "email": "kim@example.com"}
    rows.fill(json.dumps({"accounts": [account]}))
    rows.press("Control+Enter")
    page.get_by_text("Its own starting rows:").click()
    steps.say(page, "I am kim, and my password is pw.")
    steps.say(page, "GetUserToken(username='kim', password='pw')")
    expect(turn(page, 2)).to_contain_text("kims-token")
    button(page, "Edit the starting rows").click()
    assert json.loads(rows.input_value()) == {"accounts": [account]}


def test_a_teams_dialogue_asks_fills_in_nested_arguments_calls_in_parallel_and_gets_twins(db, app, browser):
    stored = start_dialogue(db, parcel_dataset(db), level=None, user="Ana")
    page = open_as(browser, f"{app.url}/write?dialogue={stored.key}", "Ana")
    expect(page.locator(".gd-prompt")).to_contain_text(PROMPT)
    steps.say(page, "Send a large K1 and a small K2, insured, and find my parcel.")
    steps.say(page, "What is your parcel id?")
    expect(button(page, "Do not ask for parcel_id")).to_be_visible()
    page.keyboard.press("Alt+K")
    expect(button(page, "Declines")).to_have_attribute("aria-pressed", "true")
    button(page, "Asks").click()
    steps.say(page, "It is P-17.")

    steps.pick(page, "send items")
    double_click(page, button(page, "Add a row to items"))
    for number, size in enumerate(("large", "small"), 1):
        page.get_by_label(f"items {number} sku").fill(f"K{number}")
        page.get_by_label(f"items {number} size").select_option(size)
    button(page, "extras insured").click()
    expect(button(page, "extras insured")).to_have_attribute("aria-pressed", "true")
    page.reload()
    expect(page.get_by_label("items 2 sku")).to_have_value("K2")
    expect(page.get_by_label("items 3 sku")).to_have_count(0)
    steps.run(page, "parcels.send_items")
    steps.say(page, "track-parcel(parcel_id='P-17')")
    turn(page, 5).hover()
    double_click(page, button(page, "Make harder variants of turn 5"))
    expect(page.get_by_text("Variants to finish.")).to_be_visible()
    turn(page, 5).focus()
    page.keyboard.press("Alt+P")
    expect(turn(page, 4)).to_contain_text("In any order")
    steps.say(page, "They are sent, and P-17 is in transit.")
    steps.submit(page)
    [written] = submitted_by(db, "Ana")
    assert [turn.expect for turn in written.turns] == [None, "ask", None, None, None]
    items = [{"sku": "K1", "size": "large"}, {"sku": "K2", "size": "small"}]
    assert written.turns[3].calls[0].arguments == {"items": items, "extras": ["insured"]}

    asking, _declining = sorted(each.key for each in written_by(db, "Ana", Status.DRAFT))
    page.goto(f"{app.url}/write?dialogue={asking}")
    expect(page.get_by_text("Take out parcel_id")).to_be_visible()
    expect(page.get_by_label("Text of turn 3")).to_be_focused()
    page.get_by_label("Text of turn 3").fill("The one from Monday.")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Text of turn 4")).to_be_focused()
    page.keyboard.type("I need its id. What is it?\n")
    steps.submit(page)

    page.goto(f"{app.url}/write?dialogue={stored.key}")
    page.locator(".gd-prompt summary").click()
    button(page, "Override it for this dialogue").click()
    expect(page.get_by_label("System prompt")).to_be_focused()
    page.keyboard.type(" Be brief.")
    page.keyboard.press("Control+Enter")
    expect(turn(page, 1)).to_contain_text(f"{PROMPT} Be brief.")
    turn(page, 5).focus()
    page.keyboard.press("Alt+W")
    page.get_by_role("button", name="it declines").click()
    page.get_by_role("button", name="Discard").click()
    expect(page.get_by_text("is discarded")).to_be_visible()
    page.get_by_test_id("stButton").get_by_role("button", name="Undo").click()  # The editor may still show its own.
    expect(page.get_by_text("Ask for what the tools cannot do")).to_be_visible()

    page.goto(f"{app.url}/write?dialogue={stored.key}")
    turn(page, 5).focus()
    page.keyboard.press("Alt+Q")
    expect(page.get_by_label("Reply in place of turn 5")).to_be_focused()
    page.keyboard.type("I am sorry, I cannot send those.\n")
    expect(button(turn(page, 5), "Declines")).to_have_attribute("aria-pressed", "true")
    expect(turns(page)).to_have_count(5)

    page.goto(f"{app.url}/apis?world=parcels&api=parcels.send_items")
    button(page, "Add a row").click()
    expect(page.get_by_label("items 2 sku")).to_be_visible()


def test_adding_a_turn_restyles_little_of_the_page(db, app, browser):
    """Every page has every rule. After `:has()` or `[class*=]`, a `div` or a `*` is restyled on each change."""
    page = open_as(browser, f"{app.url}/write", "Ana")
    steps.new_dialogue(page)
    composer(page).fill(steps.REQUEST)
    expect(page.locator(".gd-saving")).to_have_count(0)
    browser.start_tracing(page=page, categories=["devtools.timeline"])
    page.keyboard.press("Enter")
    expect(turns(page)).to_have_count(1)
    events = json.loads(browser.stop_tracing())["traceEvents"]
    restyled = [each["args"].get("elementCount", 0) for each in events if each["name"] == "UpdateLayoutTree"]
    assert 0 < max(restyled) < 400  # Such a rule makes it more than 600.
