"""What the keys and buttons of the Write page do."""

from typing import Any
from zlib import crc32

from apibank.annotate import findings, saving, workflow
from apibank.annotate.assisting import Place
from apibank.annotate.editing import (
    Speaker,
    add_call,
    add_text,
    delete_turn,
    drop_alternatives,
    edit_call,
    edit_text,
    move_turn,
    next_speaker,
    restore_revision,
    run_again,
    set_distractors,
    set_level,
    set_toolkit,
    why_not_run,
)
from apibank.core.calls.call import Call, is_well_formed
from apibank.core.calls.parsing import parse_calls
from apibank.core.errors import InputError
from apibank.core.records import GOLD_STATUSES, SEARCHER, Dialogue, Finding, Status
from apibank.core.tools import Tool
from apibank.core.turns import call_at, index_of, written_text
from apibank.env.apis.toolkits import SIGN_IN
from apibank.env.environment import Environment
from apibank.env.replay import environment_for
from apibank.store.database import Database
from apibank.store.datasets import dataset_world
from apibank.store.dialogues import StoredDialogue
from apibank.store.reviews import resolve_comment
from apibank.ui.annotate.arguments import ArgumentForm
from apibank.ui.annotate.desk import Desk

# The pad's fields. Those with a dot in their name exist once for each turn, argument or finding.
TEXT, QUERY, API, THEN, BEFORE, EDITING = "text", "query", "api", "then", "before", "editing"


class Editor(Desk):
    carrier = "conversation"
    work = "writing"

    def __init__(self, db: Database, stored: StoredDialogue, user: str) -> None:
        super().__init__(db, stored, user)
        self.world = dataset_world(db, stored.dataset)
        self._failed: tuple[Call, str] | None = None
        self._places: dict[tuple[int, int], Place] = {}
        self.focus(TEXT)

    @property
    def is_fix(self) -> bool:
        return self.stored.status in (Status.SUBMITTED, *GOLD_STATUSES)

    @property
    def before(self) -> str | None:
        """The turn that new ones go in front of. None for the end."""
        return next((turn.id for turn in self.dialogue.turns if turn.id == self.pad.get(BEFORE)), None)

    @property
    def edited_call(self) -> tuple[str, int] | None:
        places = ((turn.id, position) for turn in self.dialogue.turns for position in range(len(turn.calls)))
        return next((each for each in places if f"{each[0]} {each[1]}" == self.pad.get(EDITING)), None)

    @property
    def environment(self) -> Environment:
        return environment_for(self.dialogue, self.world)

    @property
    def place(self) -> Place | None:
        """Where the next call goes. None if the dialogue does not execute."""
        if self.world is None or not self.environment.live:
            return None
        key = self.stored.revision, index_of(self.dialogue, self.edited_call[0] if self.edited_call else self.before)
        place = self._places.get(key) or Place(self.world, self.dialogue, key[1])
        self._places = {key: place}
        return place

    @property
    def form(self) -> ArgumentForm | None:
        place = self.place
        api = place.box.tools.get(self.pad.get(API, "")) if place else None
        if place is None or api is None:
            return None
        start: dict[str, Any] = place.defaults(api)
        if self.edited_call:
            start |= call_at(self.dialogue, *self.edited_call).arguments
        return ArgumentForm(self, api, f"arg.{self.pad.get(EDITING, '')}.{api.name}.", start, place.offers(api))

    def on_say(self, text: str, role: Speaker | None = None) -> None:
        if role is None and self.place and is_well_formed(text) and (calls := self._typed_calls(text)):
            self._run(calls[0], TEXT)
            return
        role = role or next_speaker(self.dialogue, self.before)
        self.stored = add_text(self.db, self.stored, role, text, before=self.before, user=self.user)

    def on_say_as_other(self, text: str) -> None:
        self.on_say(text, "assistant" if next_speaker(self.dialogue, self.before) == "user" else "user")

    def on_find(self) -> None:
        """Enter in the search box: runs a typed call, or picks the best hit."""
        query, place = self.pad.get(QUERY, "").strip(), self._place()
        if "(" in query:
            calls = self._typed_calls(query)
            if len(calls) != 1:
                raise InputError("Write one call, as Name(key='value').")
            self._run(calls[0], QUERY)
            self.pad.pop(QUERY)
        elif query:
            hits = place.hits(query)
            if not hits:
                raise InputError("No API fits that. Try other words.")
            self.on_pick(hits[0].name, hits[0].toolkit)

    def on_pick(self, name: str, toolkit: str) -> None:
        """Opens the API's form. First comes the search that its level needs, and the sign-in that it needs."""
        self.stored = set_toolkit(self.db, self.stored, toolkit, user=self.user)
        place = self._place()
        api = place.box.tools[name]
        if not self.edited_call and place.needs_search(name):
            search = place.search_for(name, self.pad.get(QUERY, "").strip())
            self.stored = add_call(self.db, self.stored, search, before=self.before, user=self.user)
        self.forget(QUERY, THEN)
        self._open_next(api)

    def on_skip_sign_in(self) -> None:
        self._open(self.pad.pop(THEN, ""))

    def on_run(self) -> None:
        if form := self.form:
            self._run(form.call(), form.prefix)

    def on_keep_error(self) -> None:
        if self._failed:
            call, source = self._failed
            self._run(call, source, keep_error=True)
            self.forget(source)

    def on_close_form(self) -> None:
        if self.edited_call:
            self.forget(f"arg.{self.pad[EDITING]}.")
        self.pad |= {API: "", THEN: "", EDITING: "", QUERY: ""}
        self.focus(TEXT)

    def on_edit_call(self, turn_id: str, position: int) -> None:
        call = call_at(self.dialogue, turn_id, position)
        self.pad |= {EDITING: f"{turn_id} {position}", THEN: "", QUERY: ""}
        self._open(call.name)

    def on_save_text(self, turn_id: str, role: Speaker | None = None) -> None:
        text = self.pad.get(f"edit.{turn_id}", "")
        self.stored = edit_text(self.db, self.stored, turn_id, text, role=role, user=self.user)
        self.on_hide(f"edit.{turn_id}", f"turn.{turn_id}")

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

    def on_level(self, level: int) -> None:
        self.stored = set_level(self.db, self.stored, level, user=self.user)
        self.focus(TEXT)

    def on_toolkit(self, name: str) -> None:
        self.stored = set_toolkit(self.db, self.stored, name, user=self.user)
        self.focus(QUERY)

    def on_distractor(self, name: str) -> None:
        names = set(self.dialogue.distractors) ^ {name}
        self.stored = set_distractors(self.db, self.stored, names, user=self.user)

    def on_drop_alternatives(self, turn_id: str) -> None:
        self.stored = drop_alternatives(self.db, self.stored, turn_id, user=self.user)

    def on_run_again(self) -> None:
        self.stored = run_again(self.db, self.stored, user=self.user)

    def on_restore(self, number: int) -> None:
        self.stored = restore_revision(self.db, self.stored, number, user=self.user)

    def on_accept_change(self, turn_id: str) -> None:
        saving.accept_change(self.db, self.stored, turn_id, user=self.user)

    def on_resolve(self, comment: int) -> None:
        resolve_comment(self.db, self.stored.key, comment, user=self.user)

    def on_waive(self, name: str) -> None:
        for finding in self.checked.findings:
            if waiver_field(self.dialogue, finding) == name:
                findings.waive(self.db, self.stored, finding, self.pad.get(name, ""), user=self.user)
        self.on_hide(name, TEXT)

    def on_submit(self) -> None:
        edited = ((self.pad.get(f"edit.{turn.id}"), written_text(turn)) for turn in self.dialogue.turns)
        if self.pad.get(TEXT, "").strip() or any(text not in (None, old) for text, old in edited):
            raise InputError("Some text is typed but not yet in the dialogue. Add it or clear it, then submit.")
        if self.is_fix and (self.stored.status in GOLD_STATUSES or not saving.trail_of(self.db, self.stored.key).undo):
            self.outcome = "Nothing was changed."
            return
        workflow.submit(self.db, self.stored, user=self.user)
        self.pad, self.outcome = {}, f"{self.dialogue.id} is submitted, and waits for a verifier."

    def on_discard(self) -> None:
        workflow.discard(self.db, self.stored, user=self.user)
        self.outcome = f"{self.dialogue.id} is discarded. You can reopen it from your list."

    def on_withdraw(self) -> None:
        workflow.revert(self.db, self.stored, "Withdrawn.", user=self.user)
        self.pad, self.outcome = {}, "The correction is withdrawn, and the earlier gold is back."

    def _place(self) -> Place:
        if self.place is None:
            raise InputError(why_not_run(self.environment))
        return self.place

    def _typed_calls(self, text: str) -> list[Call]:
        """A misspelt name is a call too: running it says so, where adding it as a reply would hide it."""
        known = self._place().box.tools
        return [call for call in parse_calls(text, known=known) if call.name in known] or parse_calls(text)

    def _run(self, call: Call, source: str, keep_error: bool = False) -> None:
        self._failed = call, source
        edited = self.edited_call if source != TEXT else None
        if edited:
            self.stored = edit_call(self.db, self.stored, *edited, call, keep_error=keep_error, user=self.user)
        else:
            self.stored = add_call(
                self.db, self.stored, call, before=self.before, keep_error=keep_error, user=self.user
            )
        self._failed = None
        if source == TEXT:  # The writer is typing on, and may have a form half filled.
            return
        following = self.pad.get(THEN, "")
        if source != QUERY:
            self.forget(source)
        self.pad |= {API: "", THEN: "", EDITING: "", QUERY: ""}
        self.focus(f"turn.{edited[0]}" if edited else TEXT)
        place = self._place()
        if not edited and not keep_error and call.name == SEARCHER:
            self._open_next(place.box.tools[place.retrieved[-1]])
        elif following and not keep_error:
            self._open(following)

    def _open_next(self, api: Tool) -> None:
        sign_in_first = not self.edited_call and self._place().lacks_token(api)
        self.pad[THEN] = api.name if sign_in_first else ""
        self._open(SIGN_IN if sign_in_first else api.name)

    def _open(self, name: str) -> None:
        self.pad[API] = name
        self.focus(self.form.first_to_fill() if self.form else QUERY)


def waiver_field(dialogue: Dialogue, finding: Finding) -> str:
    turn = "" if finding.turn is None else dialogue.turns[finding.turn].id
    return f"waive.{turn}.{crc32(finding.message.encode())}"
