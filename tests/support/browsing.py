"""Driving the app in Chromium as a person does."""

import re
import shutil
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from benchmarks.browser import OPTIONS

from support.needs import lacking

# Generous, because CI has two cores; a passing test never waits this long.
TIMEOUT = 45_000
expect.set_options(timeout=TIMEOUT)

_LOCAL = ("http://127.0.0.1:", "blob:", "data:")


@contextmanager
def chromium():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        lacking("needs chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=OPTIONS)
        yield browser
        browser.close()


def stranger(browser, *, width=1280, height=900, **context):
    """A new browser, with no page open. Requests beyond loopback are stopped, and kept in `page.outside`."""
    context = browser.new_context(**{"viewport": {"width": width, "height": height}, **context})
    context.set_default_timeout(TIMEOUT)
    context.add_init_script(path=Path(__file__).with_name("settling.js"))
    page = context.new_page()
    page.outside = []
    context.on("request", lambda request: request.url.startswith(_LOCAL) or page.outside.append(request.url))
    return page


def open_as(browser, url, name, **context):
    """A new person's browser at this URL."""
    page = stranger(browser, **context)
    page.goto(url)
    page.get_by_label("Your name").fill(name)
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("Working as")).to_be_visible()
    settle(page)
    return page


def settle(page):
    """Waits until the server has answered all that was done on the page, and the answer is drawn."""
    page.wait_for_function("() => window.settled()")


def go_to(page, title):
    sidebar = page.get_by_test_id("stSidebarNav")
    link = sidebar.get_by_role("link").filter(has=page.get_by_text(title, exact=True))
    more = sidebar.get_by_role("button", name=re.compile(r"View \d+ more"))
    expect(link.or_(more).first).to_be_visible()
    if not link.count():
        more.click()
    link.click()
    expect(page.get_by_role("heading", name=title, exact=True, level=1)).to_be_visible()
    settle(page)


def choose(page, label, option):
    """Picks an option of a select box."""
    box = page.get_by_role("combobox", name=label)
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option).first.click()
    settle(page)


def double_click(page, target, apart_ms=180):
    """Two clicks at one place, as a hand makes them: the second falls on whatever is there by then."""
    target.hover()
    page.mouse.down()
    page.mouse.up()
    page.wait_for_timeout(apart_ms)
    page.mouse.down()
    page.mouse.up()
    settle(page)


def second_tab(page):
    """The same person at the same address, in a tab that does not follow what the first one does."""
    tab = page.context.new_page()
    tab.goto(page.url)
    expect(tab.get_by_text("Working as")).to_be_visible()
    settle(tab)
    return tab
