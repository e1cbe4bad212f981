"""Testing that gold is answerable: a verifier predicts each of the assistant's decisions before seeing it."""

from collections.abc import Collection, Sequence

from apibank.core.calls.call import Call, format_call
from apibank.core.errors import InputError
from apibank.core.records import Dialogue, ReplyKind, Turn
from apibank.judge.cases import Case, case_at
from apibank.judge.judging import judge
from apibank.store.database import Database
from apibank.store.datasets import dataset_world
from apibank.store.dialogues import StoredDialogue, as_of, check_unchanged
from apibank.store.people import Role, require
from apibank.store.reviews import Guess, entries_of, record, remark_text


def case_to_guess(db: Database, stored: StoredDialogue, turn_id: str) -> Case:
    """A guess is judged as a model's answer is."""
    if case := case_at(stored.dialogue, dataset_world(db, stored.dataset), turn_id):
        return case
    raise InputError("That case is no longer in the dialogue.")


def record_guess(
    db: Database, stored: StoredDialogue, turn_id: str, text: str, reply: ReplyKind | None = None, *, user: str
) -> None:
    """The text holds calls, or the parameters that a `reply` asks for. With neither, the user could not tell.

    Only the first attempt counts: it reveals the gold.
    """
    require(db, user, Role.ANNOTATOR)
    case = case_to_guess(db, stored, turn_id)
    matched = _is_the_reply(case, reply, names_in(text)) if reply else bool(text) and judge(case, text).correct
    with db.write():
        check_unchanged(db, stored)
        if not any(each.person == user and each.turn == turn_id for each in guesses(db, stored)):
            record(db, stored, Guess, user, turn=turn_id, text=remark_text(text), reply=reply, matched=matched)


def guesses(db: Database, stored: StoredDialogue) -> list[Guess]:
    """Those whose gold has not been edited since."""
    made = entries_of(db, stored.key, Guess)
    then = {number: _decisions(as_of(db, stored.key, number)) for number in {guess.revision for guess in made}}
    now = _decisions(stored.dialogue)
    return [guess for guess in made if guess.turn in now and then[guess.revision].get(guess.turn) == now[guess.turn]]


def next_hidden(db: Database, stored: StoredDialogue, user: str) -> int | None:
    """The index of the first case that the user has not tried to predict."""
    tried = {each.turn for each in guesses(db, stored) if each.person == user}
    turns = enumerate(stored.dialogue.turns)
    return next((index for index, turn in turns if turn.is_case and turn.id not in tried), None)


def as_one_answer(calls: Sequence[Call]) -> str:
    return f"[{', '.join(format_call(call)[1:-1] for call in calls)}]" if calls else ""


def names_in(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, text.split(",")))))


def _is_the_reply(case: Case, reply: ReplyKind, asked: Collection[str]) -> bool:
    """Where the gold says only that no call is right, any reply is. A question asks for what it lists, and no more."""
    turn = case.turn
    if turn.expect is None:
        return not turn.calls
    wanted_are_asked = all(any(_overlap(name, each) for each in asked) for name in turn.asks_for)
    asked_are_wanted = all(any(_overlap(name, each) for name in turn.asks_for) for each in asked)
    return reply == turn.expect and (not turn.asks_for or (wanted_are_asked and asked_are_wanted))


def _overlap(one: str, other: str) -> bool:
    """Whether two names mean one parameter, or an object and its field: `zip`, `address.zip` and `address`."""
    first, second = (f".{'_'.join(name.casefold().replace('[]', '').split())}." for name in (one, other))
    return first in second or second in first


def _decisions(dialogue: Dialogue) -> dict[str, object]:
    def decision(turn: Turn) -> object:
        return [call.text for call in turn.calls], turn.parallel, turn.expect, turn.asks_for

    return {turn.id: decision(turn) for turn in dialogue.turns if turn.is_case}
