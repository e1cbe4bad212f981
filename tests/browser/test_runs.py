import json
import re

import pytest
from playwright.sync_api import expect

from apibank.store.datasets import create_dataset

from support.browsing import choose, go_to, open_as, second_tab, settle
from support.failures_data import add_run, add_sums, prediction_rows
from support.model_server import completion, failure, model_server
from support.needs import ROOT
from support.oracle import Oracle

KEY = "sk-very-secret"
NAME = "m ![x](http://example.test/x.png) <b>$1$"


def new_run(page, url, name):
    page.get_by_role("button", name="New run").click()
    page.get_by_label("Server URL").fill(url)
    page.get_by_label("Model", exact=True).fill("m")
    page.get_by_label("Name", exact=True).fill(name)


@pytest.mark.long
def test_a_run_is_started_stopped_resumed_after_a_restart_and_read(db, app, browser, tmp_path):
    oracle, answered, filtered = Oracle(db), [], []

    def script(request):
        if len(answered) > 10 and "authorization" in request.headers:
            return failure(429, Retry_After=300)
        if "temperature" in request.body:
            return failure(400, "`temperature` is deprecated for this model.")
        if not filtered:
            filtered.append(request)
            return completion(None, finish_reason="content_filter")
        answered.append(request)
        return oracle(request)

    with model_server(script) as server:
        page = open_as(browser, f"{app.url}/runs", "Ana")
        new_run(page, "not a url", NAME)
        page.get_by_role("button", name="Start the run").click()
        expect(page.get_by_text("Give the server's URL in full")).to_be_visible()
        page.get_by_label("Server URL").fill(server.url)
        page.get_by_role("dialog").get_by_label("API key", exact=True).fill(KEY)
        page.get_by_role("textbox", name="Extra body").fill("{seed: 1}")
        expect(page.get_by_text("has to be a JSON object")).to_be_visible()
        expect(page.get_by_role("button", name="Start the run")).to_be_disabled()
        page.get_by_role("textbox", name="Extra body").fill('{"seed": 1}')
        choose(page, "Level", "Level 1")
        page.get_by_role("button", name="Start the run").click()
        expect(page.get_by_test_id("stProgress")).to_contain_text("Waiting, as the server asks")
        page.get_by_role("button", name="Stop", exact=True).click()
        expect(page.get_by_text("still to get")).to_be_visible()
        assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
        expect(page.get_by_text("Partial score")).to_be_visible()
        expect(page.get_by_text("The temperature is left out")).to_be_visible()
        overview = second_tab(page)
        overview.goto(f"{app.url}/overview")
        expect(overview.locator(".st-key-scores")).to_contain_text(re.compile(r"^\s*Partial score"))
        overview.close()

        app.restart()
        page.reload()
        page.get_by_role("button", name="Resume").click()
        expect(page.get_by_text("still to get")).to_have_count(0)
        cases = sum(len(list(each.calls())) for each in oracle.dialogues if each.level == 1)
        expect(page.get_by_text(f"100.0% ({cases} of {cases};")).to_be_visible()
        assert len(answered) == cases
        assert "authorization" not in server.requests[-1].headers
        assert server.requests[-1].body["seed"] == 1
        expect(page.get_by_text("Partial score")).to_have_count(0)

        with page.expect_download() as download:
            page.get_by_role("button", name="Outputs").click()
        assert len([json.loads(line)["pred"] for line in download.value.path().read_text().splitlines()]) == cases
        page.get_by_role("tab", name="Prompt").click()
        expect(page.get_by_text("It is now Tuesday 2026-03-10")).to_be_visible()

        server.script = lambda request: "Consider it **done**."
        new_run(page, server.url, "agent")
        choose(page, "Ask for", "Whole level-3 tasks")
        page.get_by_role("button", name="Start the run").click()
        expect(page.get_by_text("Tasks done")).to_be_visible()
        page.get_by_role("tab", name="Tasks").click()
        expect(page.get_by_text("Consider it **done**.")).to_be_visible()
        expect(page.get_by_text("It never fetched")).to_be_visible()

    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete the run").click()
    expect(page.get_by_role("heading", level=3)).to_contain_text("x.png) <b>$1$")
    settle(page)
    assert page.outside == []
    assert not any(KEY.encode() in path.read_bytes() for path in tmp_path.iterdir() if path.is_file())


def test_real_tools_are_called_natively_unless_one_chooses_and_back_leaves_the_page_at_once(db, cli, app, browser):
    assert cli("worlds", "add", "orders", "--tools", ROOT / "examples/tools/tools.json").status == 0
    create_dataset(db, "ours", world="orders", user="Ana")
    assert cli("release", "shop", "1.0").status == 0
    db.execute("UPDATE runs SET created_by = 'Ana' WHERE dataset = 'shop@1.0'")  # As if she had released it.
    add_sums(db)
    add_run(db, "base", prediction_rows(0))
    page = open_as(browser, f"{app.url}/generate", "Ana")
    for title in ("Overview", "Runs"):
        go_to(page, title)
        expect(page).to_have_url(re.compile("run="))
        page.go_back()
        expect(page.get_by_role("heading", name="Generate", level=1)).to_be_visible()
        settle(page)

    go_to(page, "Runs")
    listed = page.url
    page.get_by_role("link", name="See its failures").click()
    expect(page).to_have_url(re.compile("failures.*view=Groups"))
    settle(page)
    page.go_back()
    expect(page).to_have_url(listed)
    settle(page)

    page.get_by_role("button", name="New run").click()
    expect(page.get_by_label("Server URL")).to_have_value("")
    expect(page.get_by_role("combobox", name="Calling")).to_have_value("Text prompts")
    choose(page, "Dataset", "ours")
    expect(page.get_by_role("combobox", name="Calling")).to_have_value("Native function calling")
