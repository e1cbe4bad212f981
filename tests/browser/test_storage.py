import resource

import pytest
from playwright.sync_api import expect

from apibank.formats.sheets import write_sheet
from apibank.store.datasets import dataset_sizes
from apibank.store.runs import find_run

from support.audit_steps import rate_item
from support.auditing import new_audit
from support.browsing import choose, go_to, open_as, settle
from support.gold_steps import composer, new_dialogue, take_as_gold, turns
from support.storage import is_sound
from support.workload import chat_rows


@pytest.mark.long
def test_a_full_disk_is_explained_on_the_page_and_work_goes_on_once_there_is_room(db, app, browser, tmp_path):
    def leave_room(size):
        resource.prlimit(app.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    new_audit(db, 3)
    page = open_as(browser, f"{app.url}/audit", "Ana")
    page.get_by_label("Note").fill("Worth keeping")
    page.get_by_label("Note").blur()
    leave_room(4096)
    page.get_by_role("button", name="Usable").first.click()
    expect(page.get_by_text("may be full. Nothing was changed.").first).to_be_visible()
    settle(page)
    leave_room(resource.RLIM_INFINITY)
    expect(page.get_by_label("Note")).to_have_value("Worth keeping")
    rate_item(page, "y")
    assert db.column("SELECT note FROM audit_ratings") == ["Worth keeping"]

    go_to(page, "Write")
    new_dialogue(page)
    leave_room(4096)
    composer(page).fill("Worth keeping too")
    composer(page).press("Enter")
    expect(page.get_by_text("may be full").first).to_be_visible()
    settle(page)
    leave_room(resource.RLIM_INFINITY)
    expect(composer(page)).to_have_value("Worth keeping too")
    composer(page).press("Enter")
    expect(turns(page)).to_contain_text(["Worth keeping too"])

    go_to(page, "Data")
    page.get_by_role("tab", name="Export").click()
    settle(page)
    choose(page, "Dataset", "starter")
    leave_room(4096)
    page.get_by_role("button", name="Export 96 dialogues").click()
    expect(page.get_by_text("cannot be written")).to_be_visible()

    (tmp_path / "chat.json").write_text(chat_rows(5).replace("\n", "\r\n\r\n"), encoding="utf-16")
    page.get_by_role("tab", name="Import").click()
    settle(page)
    page.locator('input[type="file"]').set_input_files(tmp_path / "chat.json")
    choose(page, "Into the dataset", "made")
    take_as_gold(page)
    page.get_by_role("button", name="Import 5 dialogues").click()
    expect(page.get_by_text("may be full")).to_be_visible()
    assert dataset_sizes(db)["made"].dialogues == 3
    leave_room(resource.RLIM_INFINITY)
    page.get_by_role("button", name="Import 5 dialogues").click()
    expect(page.get_by_text("Added 5 dialogues to made.")).to_be_visible()

    rows = [("chat-1.jsonl", 0.0, "[Lookup(order=1)]"), ("absent.jsonl", 0.0, "")]
    (tmp_path / "mine.xlsx").write_bytes(write_sheet([" File", "ID", "Pred "], rows, "xlsx"))
    go_to(page, "Overview")
    page.get_by_role("button", name="Import predictions").click()
    settle(page)
    page.get_by_role("dialog").locator('input[type="file"]').set_input_files(tmp_path / "mine.xlsx")
    expect(page.get_by_role("dialog")).to_contain_text("mine.xlsx, row 3: there is no dialogue 'absent'")
    assert find_run(db, "made", "mine") is None
    page.get_by_role("button", name="Import 1 run").click()
    expect(page.get_by_text("Imported mine.")).to_be_visible()
    assert is_sound(db.path)
