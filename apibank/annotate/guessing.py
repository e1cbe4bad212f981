"""Testing that gold is answerable: a verifier predicts each call before seeing it."""

from apibank.core.errors import InputError
from apibank.core.records import Dialogue
from apibank.judge.cases import Case, case_at
from apibank.judge.judging import judge
from apibank.store.database import Database
from apibank.store.datasets import dataset_world
from apibank.store.dialogues import StoredDialogue, as_of
from apibank.store.people import Role, require
from apibank.store.reviews import Guess, entries_of, record, remark_text


def case_to_guess(db: Database, stored: StoredDialogue, turn_id: str) -> Case:
    """A guess is judged as a model's answer is."""
    if case := case_at(stored.dialogue, dataset_world(db, stored.dataset), turn_id):
        return case
    raise InputError("That call is no longer in the dialogue.")


def record_guess(db: Database, stored: StoredDialogue, turn_id: str, text: str, *, user: str) -> None:
    """An empty text says that the user could not tell. Only the first attempt counts: it reveals the call."""
    require(db, user, Role.ANNOTATOR)
    case = case_to_guess(db, stored, turn_id)
    matched = bool(text) and judge(case, text).correct
    with db.write():
        if not any(each.person == user and each.turn == turn_id for each in guesses(db, stored)):
            record(db, stored, Guess, user, turn=turn_id, text=remark_text(text), matched=matched)


def guesses(db: Database, stored: StoredDialogue) -> list[Guess]:
    """Those whose gold call has not been edited since."""
    made = entries_of(db, stored.key, Guess)
    then = {number: _calls(as_of(db, stored.key, number)) for number in {guess.revision for guess in made}}
    now = _calls(stored.dialogue)
    return [guess for guess in made if guess.turn in now and then[guess.revision].get(guess.turn) == now[guess.turn]]


def next_hidden(db: Database, stored: StoredDialogue, user: str) -> int | None:
    """The index of the first API turn that the user has not tried to predict."""
    tried = {each.turn for each in guesses(db, stored) if each.person == user}
    turns = enumerate(stored.dialogue.turns)
    return next((index for index, turn in turns if turn.role == "api" and turn.id not in tried), None)


def _calls(dialogue: Dialogue) -> dict[str, list[str]]:
    return {turn.id: [call.text for call in turn.calls] for turn in dialogue.turns}
