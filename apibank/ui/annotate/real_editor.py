"""What the Write page does with a team's real tools: it asks before a write, and takes a typed result."""

import json
from contextlib import suppress
from dataclasses import dataclass

from apibank.annotate.real_calls import RefusedError, Spot, record_call, send_call
from apibank.core.calls.call import Call
from apibank.core.errors import InputError
from apibank.core.records import RecordedCall
from apibank.core.turns import call_at
from apibank.env.services.live import UnconfirmedError
from apibank.formats.typed_results import checked_call, reused_call, typed_call, typed_text
from apibank.store.database import Database
from apibank.store.dialogues import StoredDialogue
from apibank.store.services import earlier_results
from apibank.ui.annotate.arguments import ArgumentForm
from apibank.ui.annotate.call_editor import GIVEN, QUERY, TEXT, CallEditor, form_prefix
from apibank.ui.kit.actions import digest

RESULT, IS_ERROR = "=result", "=error"
"""Beside a form's arguments in the pad, under its prefix."""

_AGAIN = "=again"
"""The source of a call that is run again as it stands, from no field."""


@dataclass(frozen=True)
class Request:
    """A call that a person has run."""

    call: Call
    source: str
    spot: Spot
    revision: int
    action: str
    """What they pressed. All that comes of it is shown in that place."""


class RealEditor(CallEditor):
    def __init__(self, db: Database, stored: StoredDialogue, user: str) -> None:
        super().__init__(db, stored, user)
        self.asked: Request | None = None
        """It waits for a yes, which sends it once."""
        self._refusal: tuple[Request, RecordedCall] | None = None

    @property
    def results_from(self) -> str:
        return self.world.results_from if self.world else "sandbox"

    def result_fields(self, prefix: str, old: RecordedCall | None) -> dict[str, str]:
        """What a form's result holds until something is typed there."""
        result = old.result if old else None
        is_error = "on" if result and result.error is not None else ""
        return {prefix + RESULT: typed_text(result) if result else "", prefix + IS_ERROR: is_error}

    def typed_result(self, form: ArgumentForm) -> tuple[str, bool]:
        """Its text, and whether it is an error."""
        old = call_at(self.dialogue, *self.edited_call) if self.edited_call else None
        held = self.result_fields(form.prefix, old if old and old.name == form.api.name else None) | self.pad
        return held[form.prefix + RESULT], bool(held[form.prefix + IS_ERROR])

    def reusable(self, form: ArgumentForm) -> dict[str, RecordedCall]:
        """Earlier calls of the form's tool, by a name that stays as others are added."""
        call = Call(form.api.name)
        with suppress(InputError):  # It is still being filled in.
            call = form.call()
        earlier = earlier_results(self.db, self.world.name, call) if self.world else []
        return {digest(each.result): each for each in earlier}

    def is_filled(self, form: ArgumentForm) -> bool:
        return super().is_filled(form) or any(self.pad.get(form.prefix + name, "").strip() for name in (RESULT, GIVEN))

    def on_send(self) -> None:
        request, self.asked = self.asked, None
        if request is None:
            return
        self.last_action = request.action
        if request.revision != self.stored.revision:
            raise InputError("Nothing was sent, since the dialogue has changed. Run the call again.")
        form = self.form
        if form and form.prefix == request.source and form.call() != request.call:
            self._run(form.call(), form.prefix)  # The yes was for other values.
        else:
            self._send(request, confirmed=True)

    def on_hold(self) -> None:
        self.asked = None

    def on_keep_error(self) -> None:
        if self.results_from == "sandbox":
            super().on_keep_error()
        elif self._refusal and self._refusal[0].revision == self.stored.revision:
            request, made = self._refusal
            self.stored = record_call(self.db, self.stored, made, request.spot, user=self.user)
            self._refusal = None
            self._clear_away(request)

    def on_send_again(self, turn_id: str, position: int) -> None:
        call = call_at(self.dialogue, turn_id, position).call
        self._send(Request(call, _AGAIN, Spot(replaces=(turn_id, position)), self.stored.revision, self.last_action))

    def outdated_reads(self) -> list[tuple[str, int]]:
        environment = self.environment
        return [
            (turn.id, position)
            for turn in self.dialogue.turns
            for position, call in enumerate(turn.calls)
            if call.outdated and environment.tool(call.name).read_only
        ]

    def on_send_reads_again(self) -> None:
        for place in self.outdated_reads():
            self.on_send_again(*place)

    def on_reuse(self, prefix: str, name: str) -> None:
        if (form := self.form) and form.prefix == prefix:
            if (earlier := self.reusable(form).get(name)) is None:
                raise InputError("That result is no longer on record. Choose another, or type it.")
            self._record(reused_call(self.environment.tools, form.call(), earlier), prefix)

    def _run(self, call: Call, source: str, keep_error: bool = False) -> None:
        form = self.form
        if self.results_from == "sandbox":
            super()._run(call, source, keep_error)
        elif self.results_from == "service":
            self._send(Request(call, source, self._spot(source), self.stored.revision, self.last_action))
        elif form and form.prefix == source:
            text, is_error = self.typed_result(form)
            self.focus(source + RESULT)
            self._record(typed_call(self.environment.tools, call, text, is_error=is_error), source)
        else:
            self._ask_for_result(checked_call(self.environment.tools, call), source)

    def _is_changed(self, index: int, position: int) -> bool:
        turn = self.dialogue.turns[index]
        call = turn.calls[position]
        prefix = form_prefix(f"{turn.id} {position}", call.name)
        held = self.result_fields(prefix, call) | {prefix + GIVEN: ""}
        retyped = any(self.pad.get(name, text).strip() != text.strip() for name, text in held.items())
        return retyped or super()._is_changed(index, position)

    def _spot(self, source: str) -> Spot:
        return Spot(self.before, self._edited_by(source))

    def _send(self, request: Request, confirmed: bool = False) -> None:
        self.asked = self._refusal = None
        try:
            self.stored = send_call(
                self.db, self.stored, request.call, request.spot, confirmed=confirmed, user=self.user
            )
        except UnconfirmedError:
            self.asked = request
            raise
        except RefusedError as error:
            self._refusal = request, error.made
            raise
        self._clear_away(request)

    def _clear_away(self, request: Request) -> None:
        if request.source != _AGAIN:
            self._after_run(request.call, request.source)
        # A call typed as a turn is given back to its field while it waits. Other words there are the next turn.
        if request.source == TEXT and request.call in self._typed_calls(self.pad.get(TEXT, "")):
            self.forget(TEXT)

    def _record(self, made: RecordedCall, source: str) -> None:
        self.stored = record_call(self.db, self.stored, made, self._spot(source), user=self.user)
        self._after_run(made.call, source)

    def _ask_for_result(self, call: Call, source: str) -> None:
        """For a call that was typed out: opens its form with those values."""
        if self.edited_call and source != QUERY:
            self.refuse_changes_not_run()
            self.on_close_form()
        edited = self.edited_call
        prefix = form_prefix(f"{edited[0]} {edited[1]}" if edited else "", call.name)
        self.forget(prefix)
        self.pad[prefix + GIVEN] = json.dumps(call.arguments)
        self._open(call.name)
        self.focus(prefix + RESULT)
