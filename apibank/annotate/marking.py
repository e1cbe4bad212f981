"""The edits that decide what a model is tested on: which replies are cases, and whether the order of calls counts."""

from collections.abc import Iterable
from itertools import takewhile

from apibank.annotate import findings
from apibank.annotate.editing import environment_of, turn_text
from apibank.annotate.marks import with_kind, with_marks_in_step, with_swap
from apibank.annotate.saving import save
from apibank.core.errors import InputError, unknown
from apibank.core.records import Dialogue, ReplyKind, Turn
from apibank.core.turns import index_of, new_turn_id, spliced
from apibank.env.replay import replay
from apibank.judge.checks.sources import Origin
from apibank.judge.replies.reading import read_reply
from apibank.store.database import Database
from apibank.store.dialogues import StoredDialogue
from apibank.store.people import Role, require


def mark_reply(
    db: Database, seen: StoredDialogue, turn_id: str, kind: ReplyKind | None, *, user: str
) -> StoredDialogue:
    """None makes it an ordinary reply."""
    require(db, user, Role.ANNOTATOR)
    at = index_of(seen.dialogue, turn_id)
    if seen.dialogue.turns[at].role != "assistant":
        raise InputError("Only an assistant's reply can be marked as a case.")
    marked = with_kind(seen.dialogue, at, kind, environment_of(db, seen).tools.values())
    return save(db, seen, marked, f"Marked turn {at + 1} as {kind or 'no case'}", user)


def set_asks_for(
    db: Database, seen: StoredDialogue, turn_id: str, names: Iterable[str], *, user: str
) -> StoredDialogue:
    require(db, user, Role.ANNOTATOR)
    at, tools = index_of(seen.dialogue, turn_id), environment_of(db, seen).tools.values()
    turn, chosen = seen.dialogue.turns[at], tuple(dict.fromkeys(names))
    if turn.expect != "ask":
        raise InputError("Only a question asks for parameters.")
    for name in chosen:
        if tools and name not in turn.asks_for and not any(tool.parameters_named(name) for tool in tools):
            raise unknown("parameter", name, {path for tool in tools for path in tool.paths})
    marked = spliced(seen.dialogue, at, at + 1, turn.replace(asks_for=chosen))
    return save(db, seen, marked, f"Changed what turn {at + 1} asks for", user)


def end_of_move(dialogue: Dialogue, index: int) -> int:
    """The index of the user's next turn: all before it follows from what the assistant did here."""
    return index + len(list(takewhile(lambda turn: turn.role in ("api", "assistant"), dialogue.turns[index:])))


def reply_instead(db: Database, seen: StoredDialogue, turn_id: str, text: str, *, user: str) -> StoredDialogue:
    """Replaces a call, and what the assistant went on to do, with a reply that is a case.

    The turn keeps its id and the same APIs stay on offer, so models' answers to it are judged again.
    """
    require(db, user, Role.ANNOTATOR)
    dialogue, environment = seen.dialogue, environment_of(db, seen)
    at = index_of(dialogue, turn_id)
    if dialogue.turns[at].role != "api":
        raise InputError("That turn is no longer a call.")
    reply = Turn(id=turn_id, role="assistant", text=turn_text(text))
    edited = with_marks_in_step(dialogue, spliced(dialogue, at, end_of_move(dialogue, at), reply))
    called = [environment.tool(call.name) for call in dialogue.turns[at].calls] or environment.tools.values()
    edited = with_kind(edited, at, read_reply(reply.text).kind, called)
    lost = {name for name in dialogue.offered_apis() if name in environment.tools} - {*edited.offered_apis()}
    edited = edited.replace(distractors=tuple(sorted({*edited.distractors, *lost})))
    return save(db, seen, edited, f"Replaced the call in turn {at + 1} with a reply", user)


def join_calls(db: Database, seen: StoredDialogue, turn_id: str, *, user: str) -> StoredDialogue:
    """Makes one turn of this one and the one above. A model has to make all its calls at once, in any order."""
    require(db, user, Role.ANNOTATOR)
    at, first, second = _independent_of_the_last(db, seen, turn_id)
    if len(first.calls) == len(second.calls) == 1:
        first = with_swap(first, second, False)
    joined = first.replace(calls=(*first.calls, *second.calls), parallel=True)
    edited = with_marks_in_step(seen.dialogue, spliced(seen.dialogue, at - 1, at + 1, joined))
    return save(db, seen, edited, f"Made turns {at} and {at + 1} parallel", user)


def split_calls(db: Database, seen: StoredDialogue, turn_id: str, *, user: str) -> StoredDialogue:
    require(db, user, Role.ANNOTATOR)
    at = index_of(seen.dialogue, turn_id)
    turn = seen.dialogue.turns[at]
    if len(turn.calls) < 2:
        return seen
    turns = [
        turn.replace(id=new_turn_id() if place else turn_id, calls=(call,), parallel=False)
        for place, call in enumerate(turn.calls)
    ]
    return save(db, seen, spliced(seen.dialogue, at, at + 1, *turns), f"Split turn {at + 1}", user)


def set_parallel(db: Database, seen: StoredDialogue, turn_id: str, parallel: bool, *, user: str) -> StoredDialogue:
    """For a turn that holds several calls."""
    require(db, user, Role.ANNOTATOR)
    at = index_of(seen.dialogue, turn_id)
    edited = spliced(seen.dialogue, at, at + 1, seen.dialogue.turns[at].replace(parallel=parallel))
    return save(db, seen, edited, f"Set the order in turn {at + 1} to {'any' if parallel else 'as written'}", user)


def set_either_order(db: Database, seen: StoredDialogue, turn_id: str, allowed: bool, *, user: str) -> StoredDialogue:
    """This turn's call and the one above stay two turns, and a model may make this one first."""
    require(db, user, Role.ANNOTATOR)
    at, first, second = (
        _independent_of_the_last(db, seen, turn_id) if allowed else _with_the_last(seen.dialogue, turn_id)
    )
    if len(first.calls) > 1 or len(second.calls) > 1:
        raise InputError("Only two turns of one call each can be fine in either order.")
    edited = spliced(seen.dialogue, at - 1, at, with_swap(first, second, allowed))
    return save(db, seen, edited, f"{'Freed' if allowed else 'Fixed'} the order of turns {at} and {at + 1}", user)


def _with_the_last(dialogue: Dialogue, turn_id: str) -> tuple[int, Turn, Turn]:
    at = index_of(dialogue, turn_id)
    if not (at and dialogue.turns[at - 1].calls and dialogue.turns[at].calls):
        raise InputError("This turn and the one above it must both be calls.")
    return at, dialogue.turns[at - 1], dialogue.turns[at]


def _independent_of_the_last(db: Database, seen: StoredDialogue, turn_id: str) -> tuple[int, Turn, Turn]:
    dialogue = seen.dialogue
    at, first, second = _with_the_last(dialogue, turn_id)
    checked = findings.check(db, seen)
    traces = (
        each for each in checked.traces if (each.turn, each.origin, each.source_turn) == (at, Origin.RESULT, at - 1)
    )
    found = {*dialogue.known_apis(at)} - {*dialogue.known_apis(at - 1)}
    needs = [*(each.argument for each in traces), *(call.name for call in second.calls if call.name in found)]
    if needs:
        raise InputError(f"The order counts: turn {at + 1} gets {needs[0]} from the result of turn {at}.")
    environment = checked.subject.environment
    swapped = (
        replay(environment.fork(), spliced(dialogue, at - 1, at + 1, second, first), at + 1) if environment.live else []
    )
    if differing := [call.recorded.name for call in swapped if call.turn >= at - 1 and not call.reproduced]:
        raise InputError(f"The order counts: the other way round, {differing[0]} gives another result.")
    return at, first, second
