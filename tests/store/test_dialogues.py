import pytest

from apibank.core.errors import ConflictError, InputError
from apibank.core.records import Dialogue, Status
from apibank.store import dialogues
from apibank.store.datasets import create_dataset, dataset_sizes

from support.building import dialogue

FIRST = dialogue("User: 你好 😀\nWhat day is it?", "GetToday()", "AI: Tuesday.")
SECOND = dialogue("User: Which day is it?", "GetToday()", "AI: Tuesday.")


@pytest.fixture
def stored(db):
    create_dataset(db, "mine", world="starter", user="ana")
    dialogues.add_dialogues(db, "mine", [FIRST], user="ana")
    return dialogues.get_dialogue(db, "mine", FIRST.id)


def test_a_revision_leaves_the_earlier_one_as_it_was(db, stored):
    revised = dialogues.revise(db, stored, SECOND, user="ben", note="reworded")
    assert (revised.number, revised.dialogue) == (2, SECOND)
    assert dialogues.load_revision(db, stored.revision) == FIRST


def test_an_edit_of_an_outdated_revision_is_refused_by_name(db, stored):
    dialogues.revise(db, stored, SECOND, user="ben", note="")
    with pytest.raises(ConflictError, match="ben changed this dialogue"):
        dialogues.revise(db, stored, FIRST.replace(level=2), user="ana", note="")


def test_importing_again_never_overwrites_a_correction(db, stored):
    dialogues.revise(db, stored, SECOND, user="ben", note="")
    added = dialogues.add_dialogues(db, "mine", [FIRST, FIRST.replace(level=3)], user="ana")
    assert (added.added, added.unchanged, added.differing) == (0, 1, [FIRST.id])
    assert dialogues.load_dialogue(db, stored.key).dialogue == SECOND


def test_an_import_that_fails_midway_adds_nothing(db, stored):
    def broken():
        yield SECOND.replace(id="other")
        raise InputError("row 2")

    with pytest.raises(InputError):
        dialogues.add_dialogues(db, "mine", broken(), user="ana")
    assert dataset_sizes(db)["mine"].dialogues == 1


def test_drafts_are_not_gold(db, stored):
    dialogues.create_dialogue(db, "mine", SECOND.replace(id="draft"), status=Status.DRAFT, user="ana")
    assert [each.dialogue.id for each in dialogues.iterate_dialogues(db, "mine")] == [FIRST.id]


def test_turn_ids_must_differ():
    with pytest.raises(ValueError, match="same id"):
        Dialogue(id="x", turns=FIRST.turns[:1] * 2)


@pytest.mark.parametrize("name", ["", "starter", "../up", "<b>", "x" * 81])
def test_a_dataset_needs_a_free_and_plain_name(db, name):
    with pytest.raises(InputError):
        create_dataset(db, name, world=None, user="ana")
