from playwright.sync_api import expect

from apibank.core.records import Status
from apibank.store.dialogues import load_dialogue
from apibank.store.drafts import written_by

from support import gold_steps as steps
from support.browsing import go_to, open_as
from support.drafting import ALARM, TIME, draft
from support.gold_steps import button, composer, turn, turns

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
    for _ in range(3):
        keys.press("Shift+Tab")
    expect(button(page, "Level 2")).to_be_focused()
    keys.press("Enter")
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
    expect(turn(page, 3)).to_contain_text("Changed 1 row in alarms")

    use_tool(page, 3, "Edit turn 3")
    page.get_by_label("time", exact=True).fill("2026-03-12 08:00:00")
    button(page, "Run again").click()
    expect(turn(page, 4)).to_contain_text("The result changed")
    button(page, "Undo").click()
    expect(turn(page, 4)).not_to_contain_text("The result changed")

    turn(page, 2).click()
    page.keyboard.press("Alt+ArrowDown")
    expect(turn(page, 2)).to_contain_text("nowhere")
    button(page, "Submit").click()
    expect(page.get_by_role("alert").get_by_text("errors cannot be submitted")).to_be_visible()
    use_tool(page, 3, "Move turn 3 up")
    expect(turn(page, 2)).to_contain_text("GetUserToken")

    use_tool(page, 3, "Insert before turn 3")
    expect(composer(page)).to_be_focused()
    page.keyboard.insert_text(ALARM[3])
    page.keyboard.press("Enter")
    button(page, "Keep the error as gold").click()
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
    button(turn(page, 6), "Waive").click()
    page.get_by_label("Reason for waiving").fill("A figure of speech")
    page.keyboard.press("Enter")
    expect(turn(page, 6)).to_contain_text("Waived by Ana: A figure of speech")

    page.get_by_role("tab", name="Distractors").click()
    button(page.get_by_role("tabpanel"), "Wiki").click()
    expect(page.get_by_text("and 1 distractor.")).to_be_visible()
    page.get_by_role("tab", name="Tables").click()
    expect(page.get_by_role("tabpanel").get_by_text("Added to alarms")).to_be_visible()
    page.get_by_role("tab", name="History").click()
    expect(page.get_by_text("Moved turn 3 to 2")).to_be_visible()
    steps.submit(page)
    assert submitted_by(db, "Ana")[0].distractors == ("Wiki",)
    assert page.outside == []
