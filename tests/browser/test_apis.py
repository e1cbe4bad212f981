import re

from playwright.sync_api import expect

from support.browsing import choose, open_as, settle

HOSTILE = "**bold** <img src=http://localhost:9/a.png> ![x](http://localhost:9/b.png) $a$b$ __init__ --> :smile:"


def test_an_api_is_found_tried_and_its_write_seen_in_the_tables(db, app, browser):
    page = open_as(browser, f"{app.url}/apis?api=GetUserToken", "Ana")
    page.get_by_label("username", exact=True).fill("mquispe")
    page.get_by_label("password", exact=True).fill("llama-verde7")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator(".ab-result")).to_contain_text("txujxmjrcbc37r2zp3")

    page.get_by_label("Search", exact=True).fill("add a reminder")
    expect(page.get_by_role("heading", name="AddReminder")).to_be_visible()
    settle(page)
    page.get_by_label("content", exact=True).fill(HOSTILE)
    page.get_by_role("button", name="Run", exact=True).click()
    change = page.locator(".ab-change")
    expect(change).to_contain_text("mquispe")
    expect(change).to_contain_text(HOSTILE)

    page.get_by_label("Or type a call").fill("not a call")
    page.get_by_role("button", name="Run typed call").click()
    expect(page.get_by_text("That is not a call")).to_be_visible()

    page.get_by_role("tab", name="Tables").click()
    expect(page.get_by_role("combobox", name="Table")).to_have_value("reminders")
    expect(page.get_by_test_id("glide-cell-0-0")).to_have_text("● New")
    page.get_by_label("Rows that contain").fill("__init__")
    expect(page.get_by_text("1 row", exact=True)).to_be_visible()
    for query, api, toolkit in (
        ("will it rain", "GetWeather", "planning"),
        ("book a meeting", "AddMeeting", "everyday"),
    ):
        page.get_by_role("searchbox", name="Search").fill(query)
        expect(page.get_by_role("heading", name=api)).to_be_visible()
        expect(page.get_by_role("combobox", name="Tool set")).to_have_value(toolkit)
        settle(page)
    page.get_by_text("EmailReminder", exact=True).click()
    expect(page.get_by_role("heading", name="EmailReminder")).to_be_visible()
    settle(page)
    page.get_by_role("searchbox", name="Search").fill("tell me a joke")
    expect(page.get_by_text("No API fits that.")).to_be_visible()
    assert page.outside == []

    other = open_as(browser, f"{app.url}/apis?api=FlightSearch", "Ben")
    expect(other.get_by_role("heading", name="FlightSearch")).to_be_visible()
    choose(other, "Tool set", "everyday")
    other.get_by_text("AddAlarm", exact=True).click()
    expect(other.get_by_role("heading", name="AddAlarm")).to_be_visible()
    settle(other)
    other.go_back()
    expect(other.get_by_role("radio", name="AddAgenda")).to_be_checked()
    other.get_by_role("tab", name="Tables").click()
    choose(other, "Table", "reminders")
    other.get_by_label("Rows that contain").fill("__init__")
    expect(other.get_by_text("No row contains that.")).to_be_visible()

    # On a slow link, the lists' scripts arrive after the first click. They must not fall back to their first option.
    held = []
    other.route(re.compile(r"/(Selectbox|Radio)\.[^/]+\.js"), lambda route: held.append(route))
    other.goto(f"{app.url}/apis?world=example-shop&api=return_items")
    other.get_by_role("tab", name="Tables").click()
    expect(other.get_by_label("Rows that contain")).to_be_visible()
    assert len(held) == 2
    for route in held:
        route.continue_()
    expect(other.get_by_role("combobox", name="Environment")).to_have_value("example-shop")
    expect(other.get_by_role("radio", name="return_items")).to_be_checked()
    other.get_by_role("tab", name="Try it").click()
    expect(other.get_by_label("order_id", exact=True)).to_be_visible()

    # This result holds values for a field inside a parameter.
    other.get_by_label("Or type a call").fill("get_product(product_id='P-10')")
    other.get_by_role("button", name="Run typed call").click()
    expect(other.locator(".ab-result")).to_contain_text("sku")
    expect(other.get_by_role("combobox", name="items 1 sku")).to_be_visible()
