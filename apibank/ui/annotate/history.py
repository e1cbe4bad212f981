"""A dialogue's revisions and reviews, and the difference between two revisions."""

import json
import re
from difflib import SequenceMatcher
from itertools import zip_longest

from markupsafe import Markup

from apibank.core.phrases import in_utc
from apibank.core.records import Dialogue, RecordedCall, Turn
from apibank.core.turns import TurnChange, setting_changes, turn_changes
from apibank.render.dialogue import call_html, case_html, result_html, result_marks, terms_html, turn_html
from apibank.render.elements import Note, badge, join, tag
from apibank.store.database import Database
from apibank.store.dialogues import RevisionLabel, StoredDialogue, as_of, revisions_of
from apibank.store.reviews import Comment, Review, entries_of
from apibank.ui.kit import terms
from apibank.ui.kit.surface import button, element, row

_MAX_REVISIONS = 60
_TURN_OF = {"system": "a system prompt", "user": "the user's turn", "assistant": "a reply", "api": "a call"}
_SETTINGS = {"level": "Level", "toolkit": "Tool set", "distractors": "Extra tools", "starting_rows": "Starting rows"}
_WORDS = re.compile(r"\w+|\W")


def history_html(db: Database, stored: StoredDialogue, *, can_restore: bool = False) -> Markup:
    """Latest first. Each revision opens to its difference from the one before."""
    revisions = revisions_of(db, stored.key)
    comments, reviews = entries_of(db, stored.key, Comment), entries_of(db, stored.key, Review)
    steps = [(each.created_at, each.revision, 1, _comment(db, stored, each)) for each in comments]
    steps += [(each.created_at, each.revision, 1, _review(each)) for each in reviews]
    for revision in {each.number: each for each in (revisions[0], *revisions[-_MAX_REVISIONS:])}.values():
        restore = can_restore and revision.number < stored.number
        steps.append((revision.created_at, revision.number, 0, _revision(db, stored.key, revision, restore)))
    hidden = len(revisions) - _MAX_REVISIONS - 1
    rest = tag("div", f"{hidden} early revisions are kept, but not listed.", css="ab-muted") if hidden > 0 else ""
    steps.sort(key=lambda step: step[:3])
    about = tag("div", terms.REVISION, css="ab-muted")
    return tag("div", about, *(step[3] for step in reversed(steps)), rest, css="gd-history")


def diff_html(before: Dialogue, after: Dialogue) -> Markup:
    settings = [
        tag("div", f"{_SETTINGS[name]}: ", tag("del", _setting(old)), " ", tag("ins", _setting(new)))
        for name, (old, new) in setting_changes(before, after).items()
    ]
    turns = [_turn_change(change) for change in turn_changes(before, after)]
    return tag("div", *([*settings, *turns] or [tag("div", "No difference.", css="ab-muted")]), css="gd-stack gd-diff")


def _revision(db: Database, key: int, revision: RevisionLabel, can_restore: bool) -> Markup:
    after = as_of(db, key, revision.number)
    before = as_of(db, key, revision.number - 1) if revision.number > 1 else after.replace(turns=())
    summary = tag(
        "summary",
        tag("b", f"Revision {revision.number}"),
        " ",
        revision.note,
        _by(revision.author, revision.created_at),
    )
    restore = row(button(f"Go back to revision {revision.number}", "restore", revision.number)) if can_restore else ""
    return element("details", summary, diff_html(before, after), restore, data_key=revision.number)


def _review(review: Review) -> Markup:
    marks = [
        badge("own work", "warning") if review.own else "",
        badge("cancelled by an edit") if review.voided_in else "",
    ]
    return tag(
        "div", tag("b", review.action.label), " ", *marks, " ", review.said, _by(review.person, review.created_at)
    )


def _comment(db: Database, stored: StoredDialogue, comment: Comment) -> Markup:
    resolved = badge(f"closed by {comment.resolved_by}") if comment.resolved_by else ""
    label = tag("b", "Flag" if comment.flag else "Comment", _place_of(db, stored, comment), ":")
    return tag("div", label, " ", comment.text, " ", resolved, _by(comment.person, comment.created_at))


def _place_of(db: Database, stored: StoredDialogue, comment: Comment) -> str:
    then, now = (
        next((number for number, turn in enumerate(dialogue.turns, 1) if turn.id == comment.turn), None)
        for dialogue in (as_of(db, stored.key, comment.revision), stored.dialogue)
    )
    if then is None:
        return ""
    return f" on turn {then}" + ("" if now == then else f" (now turn {now})" if now else " (since deleted)")


def _by(person: str, moment: str) -> Markup:
    return tag("div", f"{person}, {in_utc(moment)}", css="ab-muted")


def _setting(value: object) -> str:
    if value and isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    return (", ".join(value) if isinstance(value, tuple) else str(value or "")) or "none"


def _turn_change(change: TurnChange) -> Markup:
    heading = tag("div", badge(f"Turn {change.index + 1} {change.kind}", "bad" if change.kind == "deleted" else "info"))
    if change.kind == "edited" and change.before and change.after:
        return tag("div", heading, _edit(change.before, change.after), css="ab-body")
    turn = change.after or change.before
    return tag("div", heading, turn_html(turn, change.index) if turn else "", css="ab-body")


def _edit(before: Turn, after: Turn) -> Markup:
    speaker = Note(f"Was {_TURN_OF[before.role]}, and is now {_TURN_OF[after.role]}.", "neutral").html()
    was, now = (case_html(turn) + terms_html(turn) for turn in (before, after))
    parts = [
        speaker if before.role != after.role else "",
        *(_call_edit(old, new) for old, new in zip_longest(before.calls, after.calls) if old != new),
        _words(before.text, after.text) if before.text or after.text else "",
        row(was and tag("del", was), now and tag("ins", now)) if was != now else "",
    ]
    return join(parts)


def _call_edit(old: RecordedCall | None, new: RecordedCall | None) -> Markup:
    parts = [_words(old.text if old else "", new.text if new else "", css="ab-raw")]
    if old and new:
        results = {"Before": old, "After": new} if old.result != new.result else {}
        parts += [
            join([tag("small", word), result_html(call.result, call.name)])
            for word, call in results.items()
            if call.result
        ]
        was, now = result_marks(old), result_marks(new)
        parts += [row(was and tag("del", was), now and tag("ins", now))] if was != now else []
        for word, these, those in (("Also accepted", new, old), ("No longer accepted", old, new)):
            parts += [
                tag("small", word) + call_html(call) for call in these.alternatives if call not in those.alternatives
            ]
    return join(parts)


def _words(before: str, after: str, css: str = "ab-said") -> Markup:
    old, new = _WORDS.findall(before), _WORDS.findall(after)
    parts: list[object] = []
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        gone, come = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        parts += [come] if kind == "equal" else [gone and tag("del", gone), come and tag("ins", come)]
    return tag("div", *parts, css=css)
