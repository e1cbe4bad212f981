"""Signing in, in a browser."""

import httpx
from playwright.sync_api import expect

from apibank.store import accounts
from apibank.store.people import WORKBENCH

from support.browsing import settle, stranger
from support.needs import ROOT

ADDRESSES = ["" if script.stem == "home" else script.stem for script in sorted((ROOT / "pages").glob("*.py"))]


def follow(page, link):
    page.goto(link)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_text("Working as")).to_be_visible()
    settle(page)
    return page


def signed_in(browser, app, db, name, role, **context):
    return follow(stranger(browser, **context), accounts.invite(db, name, role, user=WORKBENCH).link(app.url))


def expect_sign_in(page):
    expect(page.get_by_role("heading", name="Sign in", exact=True)).to_be_visible()
    expect(page.get_by_role("heading", level=1)).to_have_text("API-Bank Workbench")
    expect(page.get_by_test_id("stSidebarNav")).to_have_count(0)


def cookies_of(page):
    return {each["name"]: each["value"] for each in page.context.cookies()}


def downloaded_from(page, label):
    """The address of the file that this button gives."""
    with page.expect_download() as download:
        page.get_by_role("button", name=label).click()
    assert download.value.failure() is None
    return download.value.url


def status_of(address, cookies=None):
    return httpx.get(address, cookies=cookies).status_code


def navigation(page):
    return page.get_by_test_id("stSidebarNav").get_by_role("link").locator("p")
