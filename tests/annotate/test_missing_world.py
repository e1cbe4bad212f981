import shutil

import pytest
from streamlit.testing.v1 import AppTest

from apibank.annotate import workflow
from apibank.annotate.batches import Plan, claim_brief, create_batch, list_batches, update_batch
from apibank.annotate.editing import edit_text
from apibank.core.errors import InputError
from apibank.store.datasets import create_dataset
from apibank.store.worlds import register_world

from support.drafting import add, turn_id
from support.needs import ROOT


@pytest.fixture
def stranded(db, tmp_path):
    """A draft, and the batch `loans`, on a team's own world whose file has gone."""
    folder = shutil.copytree(ROOT / "examples/library", tmp_path / "library")
    code = folder / "apis.py"
    register_world(db, "library", code=code, tables=folder / "tables", now=None, searcher=None, user="ana")
    create_dataset(db, "books", world="library", user="ana")
    create_batch(db, "loans", "books", Plan(target=5, apis={"library/BorrowBook": 2}), user="ana")
    stored = add(db, workflow.start_dialogue(db, "books", user="ana"), "Any Shelley?", "[FindBooks('Shelley')]", "Yes.")
    code.unlink()
    return stored


@pytest.mark.parametrize(
    "step",
    [
        lambda db, _: workflow.start_dialogue(db, "books", user="ana"),
        lambda db, _: claim_brief(db, "loans", user="ana"),
        lambda db, _: create_batch(db, "more", "books", Plan(target=5), user="ana"),
        lambda db, stored: workflow.copy_dialogue(db, stored, user="ana"),
        lambda db, stored: add(db, stored, "[FindBooks('Assis')]"),
        lambda db, stored: workflow.submit(db, stored, user="ana"),
    ],
)
def test_whatever_needs_a_call_to_run_names_the_missing_file(db, stranded, step):
    with pytest.raises(InputError, match=r"apis\.py cannot be read"):
        step(db, stranded)


def test_words_can_be_edited_but_a_call_cannot_be_parted_from_its_result(db, stranded):
    edited = edit_text(db, stranded, turn_id(stranded, 3), "Two novels.", user="ana")
    assert edited.dialogue.turns[1] == stranded.dialogue.turns[1]
    with pytest.raises(InputError, match="running it again"):
        edit_text(db, edited, turn_id(edited, 2), "[FindBooks(author='Assis')]", user="ana")


@pytest.mark.usefixtures("stranded")
def test_a_batch_can_still_be_closed(db):
    assert update_batch(db, "loans", list_batches(db)[0].plan, closed=True, user="ana").closed


def coverage_page(db):
    from apibank.store.work_reports import Scope
    from apibank.ui.annotate.coverage import coverage_view

    coverage_view(db, Scope("books"), None)


@pytest.mark.usefixtures("stranded")
def test_the_heat_map_says_why_it_has_no_apis(db):
    page = AppTest.from_function(coverage_page, args=(db,), default_timeout=30).run()
    assert "apis.py cannot be read" in page.get("html")[0].proto.body
