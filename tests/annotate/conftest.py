import pytest

from apibank.store.datasets import create_dataset
from apibank.store.dialogues import add_dialogues, get_dialogue
from apibank.store.people import join

from support.building import dialogue
from support.drafting import ALARM


@pytest.fixture
def people(db):
    return [join(db, name) for name in ("ana", "ben", "cy")]


@pytest.fixture
def imported(db, starter, people):
    """A sound dialogue in the dataset `theirs`, which ana imported."""
    lines = (f"User: {ALARM[0]}", *ALARM[1:4], f"AI: {ALARM[4]}")
    create_dataset(db, "theirs", world="starter", user="ana")
    add_dialogues(db, "theirs", [dialogue(*lines, world=starter)], user="ana")
    return get_dialogue(db, "theirs", "example")
