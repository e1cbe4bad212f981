"""What the keys and buttons of the Write page do."""

import json
from collections.abc import Callable
from zlib import crc32

from apibank.annotate import findings, marking, saving, workflow
from apibank.annotate.editing import (
    Speaker,
    add_text,
    delete_turn,
    drop_alternatives,
    edit_text,
    move_turn,
    next_speaker,
    restore_revision,
    run_again,
    set_distractors,
    set_level,
    set_starting_rows,
    set_system_prompt,
)
from apibank.annotate.twins import make_twins
from apibank.core.errors import ConflictError, InputError
from apibank.core.records import GOLD_STATUSES, Dialogue, Finding, ReplyKind, Status
from apibank.core.turns import index_of, written_text
from apibank.judge.replies.reading import read_reply
from apibank.store.database import Database
from apibank.store.dialogues import StoredDialogue
from apibank.ui.annotate.call_editor import BEFORE, EDITING, QUERY, TEXT
from apibank.ui.annotate.real_editor import RealEditor

SYSTEM = "system."
ROWS = "rows."
_KINDS: tuple[ReplyKind | None, ...] = ("ask", "decline", "answer", None)


class Editor(RealEditor):
    carrier = "conversation"
    work = "writing"

    def __init__(self, db: Database, stored: StoredDialogue, user: str) -> None:
        super().__init__(db, stored, user)
        self.twins: dict[str, list[StoredDialogue]] = {}
        """Those made at this desk, by the id of their call's turn."""
        self.goes_to: int | None = None
        """The key of another dialogue that the writer has asked for."""
        self.focus(next((name for name in self.pad if name.startswith("edit.")), TEXT))

    @property
    def is_fix(self) -> bool:
        return self.stored.status in (Status.SUBMITTED, Status.CANDIDATE, *GOLD_STATUSES)

    def on_say(self, text: str, role: Speaker | None = None) -> None:
        """In a fix no case is marked unasked: gold gains one only when a person says so."""
        if role is None and self._run_if_call(text):
            return
        role = role or next_speaker(self.dialogue, self.before)
        self.stored = add_text(
            self.db, self.stored, role, text, before=self.before, propose=not self.is_fix, user=self.user
        )

    def on_say_as_other(self, text: str) -> None:
        self.on_say(text, "assistant" if next_speaker(self.dialogue, self.before) == "user" else "user")

    def on_save_text(self, turn_id: str, role: Speaker | None = None) -> None:
        if (text := self.pad.get(f"edit.{turn_id}")) is not None:
            self.stored = edit_text(self.db, self.stored, turn_id, text, role=role, user=self.user)
            others = (f"edit.{turn.id}" for turn in self.dialogue.turns if turn.id != turn_id)
            self.on_hide(f"edit.{turn_id}", next((name for name in others if name in self.pad), f"turn.{turn_id}"))

    def on_save_prompt(self) -> None:
        if SYSTEM in self.pad:
            self.stored = set_system_prompt(self.db, self.stored, self.pad[SYSTEM], user=self.user)
            self.on_hide(SYSTEM, TEXT)

    def on_show_prompt(self) -> None:
        self.on_show(SYSTEM, self.briefing.system_prompt)

    def on_show_rows(self) -> None:
        self.on_show(ROWS, self._rows_text)

    def on_save_rows(self) -> None:
        if ROWS in self.pad:
            self.stored = set_starting_rows(self.db, self.stored, self.pad[ROWS], user=self.user)
            self.on_hide(ROWS, TEXT)

    @property
    def _rows_text(self) -> str:
        rows = self.dialogue.starting_rows
        return json.dumps(rows, ensure_ascii=False, indent=2) if rows else ""

    def on_kind(self, turn_id: str, kind: ReplyKind | None) -> None:
        self.stored = marking.mark_reply(self.db, self.stored, turn_id, kind, user=self.user)
        self.forget(f"asks.{turn_id}")

    def on_next_kind(self, turn_id: str | None = None) -> None:
        """Of this reply, or of the latest. Pressed straight after Enter, that may not be on the screen yet."""
        earlier = self.dialogue.turns[: index_of(self.dialogue, None if turn_id else self.before)]
        replies = [turn for turn in earlier if turn.role == "assistant" and turn_id in (None, turn.id)]
        if not replies:
            raise InputError("There is no reply to mark yet.")
        turn = replies[-1]
        first = _KINDS.index(read_reply(turn.text).kind)
        order = [*_KINDS[first:-1], *_KINDS[:first], None]
        self.on_kind(turn.id, order[(order.index(turn.expect) + 1) % len(order)])

    def on_ask_for(self, turn_id: str) -> None:
        typed = [name.strip() for name in self.pad.get(f"asks.{turn_id}", "").split(",") if name.strip()]
        names = [*self.dialogue.turns[index_of(self.dialogue, turn_id)].asks_for, *typed]
        self.on_asks_for(turn_id, names)
        self.on_hide(f"asks.{turn_id}", f"turn.{turn_id}")

    def on_asks_for(self, turn_id: str, names: list[str]) -> None:
        self.stored = marking.set_asks_for(self.db, self.stored, turn_id, names, user=self.user)

    def on_reply_instead(self, turn_id: str) -> None:
        if (text := self.pad.get(f"instead.{turn_id}")) is not None:
            if self.edited_call and self.edited_call[0] == turn_id:
                self.on_close_form()
            self.stored = marking.reply_instead(self.db, self.stored, turn_id, text, user=self.user)
            self.on_hide(f"instead.{turn_id}", f"turn.{turn_id}")

    def on_join(self, turn_id: str) -> None:
        self._regroup(marking.join_calls, turn_id)

    def on_split(self, turn_id: str) -> None:
        self._regroup(marking.split_calls, turn_id)

    def _regroup(self, edit: Callable[..., StoredDialogue], turn_id: str) -> None:
        """A form belongs to a turn and a place in it, so it would not follow its call."""
        self.refuse_changes_not_run()
        self.stored = edit(self.db, self.stored, turn_id, user=self.user)
        if self.pad.get(EDITING):
            self.on_close_form()
        self.focus(TEXT)

    def on_parallel(self, turn_id: str, parallel: bool) -> None:
        self.stored = marking.set_parallel(self.db, self.stored, turn_id, parallel, user=self.user)

    def on_either_order(self, turn_id: str, allowed: bool) -> None:
        self.stored = marking.set_either_order(self.db, self.stored, turn_id, allowed, user=self.user)

    def on_twins(self, turn_id: str) -> None:
        self.twins[turn_id] = twins_to_finish(self.db, self.stored, turn_id, self.user)

    def on_go_to(self, key: int) -> None:
        self.goes_to = key

    def on_insert(self, turn_id: str) -> None:
        self.pad[BEFORE] = turn_id
        self.focus(TEXT)

    def on_move(self, turn_id: str, places: int) -> None:
        self.stored = move_turn(self.db, self.stored, turn_id, places, user=self.user)
        self.focus(f"turn.{turn_id}")

    def on_delete(self, turn_id: str) -> None:
        at = index_of(self.dialogue, turn_id)
        self.stored = delete_turn(self.db, self.stored, turn_id, user=self.user)
        self.focus(f"turn.{self.dialogue.turns[at].id}" if at < len(self.dialogue.turns) else TEXT)

    def on_undo(self) -> None:
        self.stored = saving.undo(self.db, self.stored, user=self.user)

    def on_redo(self) -> None:
        self.stored = saving.redo(self.db, self.stored, user=self.user)

    def on_level(self, level: str) -> None:
        self.stored = set_level(self.db, self.stored, int(level) if level else None, user=self.user)

    def on_distractor(self, name: str, offered: bool) -> None:
        names = {*self.dialogue.distractors, name} if offered else {*self.dialogue.distractors} - {name}
        self.stored = set_distractors(self.db, self.stored, names, user=self.user)

    def on_drop_alternatives(self, turn_id: str) -> None:
        self.stored = drop_alternatives(self.db, self.stored, turn_id, user=self.user)

    def on_run_again(self) -> None:
        self.stored = run_again(self.db, self.stored, user=self.user)

    def on_restore(self, number: int) -> None:
        self.stored = restore_revision(self.db, self.stored, number, user=self.user)

    def on_accept_change(self, turn_id: str) -> None:
        saving.accept_change(self.db, self.stored, turn_id, user=self.user)

    def on_waive(self, name: str) -> None:
        for finding in self.checked.findings:
            if waiver_field(self.dialogue, finding) == name:
                findings.waive(self.db, self.stored, finding, self.pad.get(name, ""), user=self.user)
        self.on_hide(name, TEXT)

    def on_submit(self) -> None:
        self._refuse_loose_ends()
        if self.is_fix and (self.stored.status in GOLD_STATUSES or not saving.trail_of(self.db, self.stored.key).undo):
            self.outcome = "Nothing was changed."
            return
        workflow.submit(self.db, self.stored, user=self.user)
        self.pad, self.outcome = {}, f"{self.dialogue.id} is submitted, and waits for a verifier."

    def _refuse_loose_ends(self) -> None:
        """Submitting empties the pad, so nothing on it may be meant for the dialogue."""
        if saving.load_pad(self.db, self.stored.key, self.user) != self._saved_pad:
            raise ConflictError("You typed in this dialogue in another tab meanwhile. Nothing was submitted.")
        saved = {TEXT: "", SYSTEM: self.briefing.system_prompt, ROWS: self._rows_text} | (
            {QUERY: ""} if "(" in self.pad.get(QUERY, "") else {}
        )
        for turn in self.dialogue.turns:
            saved |= {f"edit.{turn.id}": written_text(turn), f"instead.{turn.id}": "", f"asks.{turn.id}": ""}
        saved |= {waiver_field(self.dialogue, finding): "" for finding in self.checked.findings}
        for name, text in saved.items():
            if self.pad.get(name, text).strip() != text.strip():
                self.focus(name)
                raise InputError("Some text is typed but not yet in the dialogue. Add it or clear it, then submit.")
        self.refuse_changes_not_run()
        if (form := self.form) and not self.edited_call and self.is_filled(form):
            raise InputError(f"The form of {form.api.name} is filled in but not run. Run it or close it, then submit.")

    def on_withdraw(self) -> None:
        workflow.revert(self.db, self.stored, "Withdrawn.", user=self.user)
        self.pad, self.outcome = {}, "The correction is withdrawn, and the earlier gold is back."


def twins_to_finish(db: Database, source: StoredDialogue, turn_id: str, user: str) -> list[StoredDialogue]:
    """Each will open with its request and its reply ready to be typed in."""
    twins = make_twins(db, source, turn_id, user=user)
    for twin in (each for each in twins if not saving.load_pad(db, each.key, user)):
        to_write = (twin.dialogue.turns[each.turn] for each in findings.check(db, twin).errors if each.turn is not None)
        saving.save_pad(
            db, twin.key, {}, {f"edit.{turn.id}": turn.text for turn in to_write if not turn.calls}, user=user
        )
    return twins


def waiver_field(dialogue: Dialogue, finding: Finding) -> str:
    turn = "" if finding.turn is None else dialogue.turns[finding.turn].id
    return f"waive.{turn}.{crc32(finding.message.encode())}"
