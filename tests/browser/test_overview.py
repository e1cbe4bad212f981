from itertools import pairwise

import pytest
from playwright.sync_api import expect

from apibank.store.accounts import invite
from apibank.store.people import WORKBENCH, Role

from support.browsing import go_to, open_as, settle
from support.failures_data import add_agents, add_many, add_run, add_sums, prediction_rows
from support.failures_steps import column, import_predictions, open_a_case_that_all_fail, switch_to
from support.needs import shared
from support.team_steps import signed_in


@pytest.mark.long
def test_real_predictions_are_scored_beside_the_paper_and_their_failures_open(official_db, app, browser):
    page = open_as(browser, f"{app.url}/overview", "Ana")
    import_predictions(page, *sorted(shared("api-bank/predictions").iterdir()))
    expect(page.get_by_role("row", name="qwen").first).to_contain_text("30 missing")
    expect(page.get_by_text("are unknown, so a difference may come from the prompts")).to_be_visible()
    expect(page.get_by_role("row", name="GPT-4")).to_have_count(0)

    switch_to(page, "By the paper's rules")
    expect(page.get_by_role("row", name="GPT-4 (paper)")).to_contain_text("63.66%")
    expect(page.get_by_role("row", name="smollm2").first).to_contain_text("/399")

    go_to(page, "Failures")
    open_a_case_that_all_fail(page)
    for run in ("qwen", "smollm2"):
        expect(column(page, run)).to_contain_text("✗")


def test_a_cell_of_the_heat_map_gives_its_interval_and_opens_that_apis_failures(db, app, browser):
    add_sums(db)
    add_run(db, "base+lora & <b>", prediction_rows(0))
    page = open_as(browser, f"{app.url}/overview?dataset=sums&view=By+API", "Ana")
    cell = page.get_by_test_id("stPlotlyChart").get_by_text("3 of 5 fail")
    cell.hover(force=True)  # Plotly's own layer lies over the text, and takes the pointer.
    expect(page.locator(".hovertext")).to_contain_text("Calculator, base+lora & <b>40.0%")
    cell.click(force=True)
    expect(page.get_by_role("combobox", name="API")).to_have_value("Calculator")
    expect(column(page, "base+lora & <b>")).to_contain_text("✗")

    settle(page)
    page.go_back()
    expect(cell).to_be_visible()


def test_the_heat_map_names_every_run_on_a_small_screen(db, app, browser):
    add_sums(db)
    names = [f"a-model-with-a-long-name-{number}-shot" for number in range(4)]
    for name in names:
        add_run(db, name, prediction_rows(0))
    runs = "".join(f"&run={name}" for name in names)
    page = open_as(browser, f"{app.url}/overview?dataset=sums&view=By+API{runs}", "Ana", width=900)
    headings = page.get_by_test_id("stPlotlyChart").locator(".xtick text:visible")
    expect(headings).to_have_count(4)
    boxes = [each.bounding_box() for each in headings.all()]
    assert all(left["x"] + left["width"] < right["x"] for left, right in pairwise(boxes))


def test_agent_runs_are_scored_by_the_task_and_their_failures_open(db, app, browser):
    add_agents(db)
    page = open_as(browser, f"{app.url}/overview", "Ana")
    expect(page.get_by_text("Whole tasks were judged for good and bad, and single calls for calls")).to_be_visible()
    expect(page.get_by_role("columnheader", name="Tasks done, as an agent")).to_be_visible()
    expect(page.get_by_role("row", name="bad").first).to_contain_text("50.0% 1/2")
    charts = page.get_by_test_id("stPlotlyChart")
    expect(charts.first.locator(".ytick")).to_have_text(["calls"])
    expect(charts.last.locator(".ytick")).to_have_text(["good", "bad"])

    go_to(page, "Failures")
    expect(page.get_by_text("2 failures in 2 groups")).to_be_visible()
    switch_to(page, "Case")
    expect(column(page, "good")).to_contain_text("This run was asked for whole tasks, not single calls.")
    page.get_by_role("button", name="Next").click()
    expect(page.locator(".ab-case-name b")).to_have_text("b#task")
    expect(column(page, "Gold").locator(".ab-call")).to_have_count(2)
    expect(column(page, "bad").locator(".ab-marked")).to_have_text("2+3")
    expect(column(page, "bad").locator(".ab-result").last).to_contain_text("5")
    expect(column(page, "good")).to_contain_text("✓ Right")
    expect(column(page, "calls")).to_contain_text("Not asked")


@pytest.mark.long
def test_a_viewer_watches_runs_being_judged_and_home_does_not_wait_for_that(db, app, browser):
    invite(db, "ana", Role.LEAD, user=WORKBENCH)
    page = signed_in(browser, app, db, "Vi", Role.VIEWER)
    go_to(page, "Overview")
    add_many(db)
    with db.write():  # The job cannot store anything, and so cannot end, until this does.
        go_to(page, "Failures")
        expect(page.get_by_test_id("stProgress")).to_have_count(1)
        go_to(page, "Home")
        expect(page.get_by_text("run 1: not scored yet")).to_be_visible()
        page.get_by_role("link", name="See the scores").click()
        expect(page.get_by_test_id("stProgress")).to_have_count(1)
        expect(page.get_by_role("button", name="Stop")).to_have_count(0)
    expect(page.get_by_role("row", name="run 1").first).to_contain_text("66.7%")
    expect(page.get_by_test_id("stProgress")).to_have_count(0)
    go_to(page, "Home")
    expect(page.get_by_text("run 1: 66.7%")).to_be_visible()
