from playwright.sync_api import expect

from apibank.annotate import findings, workflow
from apibank.core.briefing import Briefing
from apibank.core.records import Status
from apibank.store import work_reports
from apibank.store.datasets import create_dataset
from apibank.store.dialogues import add_dialogues, get_dialogue, iterate_dialogues, load_dialogue
from apibank.store.history import export_history
from apibank.store.reviews import flag_for_review
from apibank.store.work_reports import Scope

from support import gold_steps as steps
from support.browsing import choose, double_click, go_to, open_as, settle
from support.building import dialogue
from support.drafting import ALARM, draft
from support.failures_data import add_run
from support.gold_steps import button, turn, turns


def test_a_dialogue_is_predicted_sent_back_mended_and_approved(db, app, browser):
    written = draft(db, *ALARM[:4], "It rings 37 times.", user="Ana")
    findings.waive(db, written, findings.check(db, written).findings[0], "A figure of speech", user="Ana")
    workflow.submit(db, written, user="Ana")
    ana = open_as(browser, f"{app.url}/verify", "Ana")
    expect(button(ana, "Verify my own work")).to_be_visible()
    expect(turns(ana)).to_have_count(0)

    ben = open_as(browser, f"{app.url}/verify?predict=true", "Ben")
    expect(turns(ben)).to_have_count(1)
    ben.get_by_label("Your call").fill(ALARM[1])
    ben.keyboard.press("Enter")
    expect(turn(ben, 2)).to_contain_text("You predicted this call")
    button(ben, "AddAlarm").click()
    button(ben, "dgiju5s3kpz5fjegwf").click()
    ben.get_by_label("time", exact=True).fill("2026-03-12 19:15:00")
    button(ben, "Check").click()
    expect(button(turn(ben, 3), "This is also right")).to_be_visible()
    button(ben, "I cannot tell").click()
    expect(turn(ben, 5)).to_contain_text("Dismissed by Ana: A figure of speech")

    button(ben, "Request changes").click()
    expect(ben.get_by_role("alert").get_by_text("Say what to change")).to_be_visible()
    button(ben, "Comment on turn 5").click()
    ben.get_by_label("Your comment on turn 5").press_sequentially("Say when it rings.")
    ben.keyboard.press("Alt+B")
    expect(ben.get_by_text("There is nothing to verify")).to_be_visible()

    go_to(ana, "Write")
    button(ana, "Continue").click()
    expect(ana.get_by_text("See the comments on turn 5.")).to_be_visible()
    expect(turn(ana, 5)).to_contain_text("Ben: Say when it rings.")
    turn(ana, 5).locator(".ab-said").click()
    ana.keyboard.press("Enter")
    ana.get_by_label("Text of turn 5").fill(steps.REPLY)
    ana.keyboard.press("Enter")
    steps.submit(ana)

    go_to(ben, "Home")
    go_to(ben, "Verify")
    expect(ben.locator(".gd-diff del").first).to_be_visible()
    expect(ben.get_by_text("went back to its writer")).to_have_count(0)
    steps.approve(ben)
    assert load_dialogue(db, written.key).status is Status.APPROVED


def test_flagged_gold_is_corrected_and_the_original_can_be_restored(db, app, browser):
    original = list(iterate_dialogues(db, "starter"))[5]
    last = len(original.dialogue.turns)
    flag_for_review(db, original, original.dialogue.turns[-1].id, "The reply is stiff.", user="Cy")
    ana = open_as(browser, f"{app.url}/verify", "Ana")
    expect(turn(ana, last)).to_contain_text("Flagged by Cy: The reply is stiff.")
    button(ana, "Fix").click()
    expect(ana.get_by_text("This is gold.")).to_be_visible()
    turn(ana, last).hover()
    button(ana, f"Edit turn {last}").click()
    ana.get_by_label(f"Text of turn {last}").fill("All done.")
    button(ana, "Save").click()
    button(ana, "Finish the fix").click()
    expect(ana.get_by_role("heading", name="Verify", level=1)).to_be_visible()

    ben = open_as(browser, f"{app.url}/failures?dataset=starter&case={original.dialogue.id}%230", "Ben")
    expect(ben.get_by_text("is being corrected")).to_be_visible()
    expect(ben.locator(".ab-case")).to_have_count(0)
    ben.get_by_role("link", name="Open its dialogue in Verify").click()
    expect(ben.get_by_text("Changes since revision 1")).to_be_visible()
    button(ben, "Restore the original").click()
    expect(ben.get_by_text("Someone says that it is wrong")).to_be_visible()
    restored = load_dialogue(db, original.key)
    assert (restored.status, restored.dialogue) == (Status.IMPORTED, original.dialogue)

    ben.get_by_label("Reason to reject").select_option("Unnatural")
    button(ben, "Reject").click()
    expect(ben.get_by_text("There is nothing to verify")).to_be_visible()
    ben.get_by_role("button", name="Back to").click()
    expect(ben.get_by_text("Rejected by Ben:")).to_be_visible()
    choose(ben, "Queue", "starter")
    button(ben, "Keep as it is").click()
    expect(ben.get_by_text("stays as it is")).to_be_visible()
    assert work_reports.work_report(db, Scope("starter")).rejections == {"Unnatural": 1}


def test_any_decision_is_guessed_from_one_form_and_a_later_flag_stops_a_decision(db, app, browser, starter):
    sums = [f"Calculator(formula='{formula}')" for formula in ("1+1", "2+2")]
    lines = ("User: Do some sums.", "AI: Which?", "User: 1+1 and 2+2.", f"[{', '.join(sums)}]", "AI: I cannot do more.")
    written = dialogue(*lines, id="asks-then-calls", level=None, world=starter)
    marks = {1: {"expect": "ask", "asks_for": ("formula",)}, 3: {"parallel": True}, 4: {"expect": "decline"}}
    marked = tuple(each.replace(**marks.get(index, {})) for index, each in enumerate(written.turns))
    create_dataset(db, "ours", world="starter", briefing=Briefing(system_prompt="Only do sums."), user="Ana")
    add_dialogues(db, "ours", [written.replace(turns=marked)], user="Ana")
    stored = get_dialogue(db, "ours", written.id)

    ben = open_as(browser, f"{app.url}/verify?predict=true&dialogue={stored.key}", "Ben")
    expect(ben.get_by_text("The dataset's system prompt")).to_be_visible()
    expect(ben.get_by_text(written.id)).to_have_count(0)
    assert export_history(db, stored.key) == {}
    button(ben, "Ask").click()
    expect(ben.get_by_label("Parameters to ask for")).to_be_focused()
    button(ben, "Calculator").click()
    button(ben, "formula").click()
    expect(ben.get_by_label("Parameters to ask for")).to_have_value("formula")
    double_click(ben, button(ben, "Check"))
    expect(turn(ben, 2)).to_contain_text("You predicted this decision")
    ben.get_by_label("Your call").fill(sums[1])
    button(ben, "Add another call").click()
    expect(button(ben, "Remove call 1")).to_be_visible()
    ben.get_by_label("Your call").fill("Calculator 1+1")
    ben.keyboard.press("Enter")
    expect(ben.get_by_text("cannot be read as a call")).to_be_visible()
    ben.get_by_label("Your call").fill(sums[0])
    ben.keyboard.press("Enter")
    expect(turn(ben, 4)).to_contain_text("You predicted these calls")
    ben.keyboard.press("Alt+W")
    expect(button(ben, "Check")).to_be_focused()
    ben.keyboard.press("Enter")
    expect(turn(ben, 5)).to_contain_text("Answer without a tool. The dialogue has: Decline.")
    settle(ben)

    flag_for_review(db, stored, "t5", "It should give the sums.", user="Cy")
    button(ben, "Keep as it is").click()
    expect(ben.get_by_text("Meanwhile Cy flagged this dialogue")).to_be_visible()
    expect(turn(ben, 5)).to_contain_text("It should give the sums.")
    settle(ben)
    double_click(ben, button(ben, "Keep as it is"))
    expect(ben.get_by_text("stays as it is")).to_be_visible()
    assert [each["action"] for each in export_history(db, stored.key)["reviews"]] == ["kept"]


def test_a_broken_call_counts_as_an_error_and_a_link_says_what_its_case_became(db, app, browser):
    gold = get_dialogue(db, "shop", "cancel-tent")
    add_run(db, "quiet", [{"case": "cancel-tent#1", "pred": "No."}], "shop")
    ana = open_as(browser, f"{app.url}/write?dialogue={gold.key}", "Ana")
    turn(ana, 3).focus()
    ana.keyboard.press("Alt+I")
    expect(ana.get_by_text("New turns go here")).to_be_visible()
    steps.say(ana, gold.dialogue.turns[2].calls[0].text)
    expect(ana.get_by_text("1 error", exact=True)).to_be_visible()
    ana.keyboard.press("Alt+Z")
    expect(turns(ana)).to_have_count(4)
    turn(ana, 3).focus()
    ana.keyboard.press("Alt+Q")
    ana.get_by_label("Reply in place of turn 3").fill("Why do you want to cancel it?")
    ana.keyboard.press("Enter")
    expect(turns(ana)).to_have_count(3)
    button(ana, "Finish the fix").click()
    expect(turns(ana)).to_have_count(0)

    workflow.approve(db, load_dialogue(db, gold.key), "", user="Ben")
    ana.goto(f"{app.url}/failures?dataset=shop&case=cancel-tent%231")
    expect(ana.get_by_text("A correction made it cancel-tent#r0.")).to_be_visible()
