"""Every action hits what the person saw, once: under a double click, from a stale tab, and while others write."""

import pytest
from playwright.sync_api import expect

from apibank.store.datasets import find_dataset, list_datasets, set_up_dataset
from apibank.workspace import open_workspace

from support.browsing import choose, double_click, go_to, open_as, settle
from support.servers import App


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("actions")
    db = open_workspace(folder / "annotations.db")
    with App(folder) as app:
        yield app, db
    assert "Traceback" not in app.log.read_text()


def press(scope, name):
    scope.get_by_role("button", name=name).click()
    settle(getattr(scope, "page", scope))


def test_a_dataset_is_made_and_archived_once(browser, served):
    app, db = served
    page = open_as(browser, f"{app.url}/data", "Ann")
    page.get_by_label("Name", exact=True).fill("first")
    choose(page, "World", "(none)")
    page.get_by_role("tab", name="Overlap").click()
    go_to(page, "Home")
    go_to(page, "Data")
    page.get_by_role("tab", name="Datasets").click()
    expect(page.get_by_label("Name", exact=True)).to_have_value("first")

    page.get_by_label("Approvals needed").fill("40")
    press(page, "Create")
    assert find_dataset(db, "first") is None
    page.get_by_label("Approvals needed").fill("3")
    double_click(page, page.get_by_role("button", name="Create"))
    made = find_dataset(db, "first")
    assert (made.approvals_needed, made.world) == (3, None)
    expect(page.get_by_label("Name", exact=True)).to_have_value("")
    expect(page.get_by_text("cannot name a dataset")).to_have_count(0)
    page.get_by_label("Name", exact=True).fill("second")
    page.keyboard.press("Enter")
    expect(page.locator(".st-key-dataset-second")).to_be_visible()

    set_up_dataset(db, "third", world=None, user="Ann")
    double_click(page, page.locator(".st-key-dataset-first").get_by_role("button", name="Archive"))
    assert [each.name for each in list_datasets(db, with_archived=True) if each.archived] == ["first"]
    press(page, "Undo")
    assert not find_dataset(db, "first").archived
