"""What the keys and buttons of the Verify page do."""

from collections.abc import Callable

from apibank.annotate import workflow
from apibank.annotate.approvals import approvals_of
from apibank.annotate.assisting import Place, place_at
from apibank.annotate.guessing import case_to_guess, next_hidden, record_guess
from apibank.core.calls.call import format_call
from apibank.core.errors import InputError
from apibank.core.phrases import plural
from apibank.core.records import Status
from apibank.core.turns import index_of
from apibank.store.alternatives import accept_answer
from apibank.store.database import Database
from apibank.store.datasets import dataset_world, get_dataset
from apibank.store.dialogues import StoredDialogue
from apibank.store.reviews import add_comment, correction_of, resolve_comment
from apibank.store.stages import Step
from apibank.ui.annotate.arguments import ArgumentForm
from apibank.ui.annotate.desk import Desk

NOTE, REASON, COMMENT = "note", "reason", "comment."
GUESS, GUESSED_API, GUESSED_TEXT = "guess.", "guess.api", "guess.text"
_RESTORED = "is back as it was before the correction"


class Verifier(Desk):
    carrier = "review_turns"
    work = "verifying"

    def __init__(self, db: Database, stored: StoredDialogue, user: str) -> None:
        super().__init__(db, stored, user)
        self.world = dataset_world(db, stored.dataset)
        self.predicting = False
        self.skipped = False
        self.wants_to_fix = False
        self.source: tuple[object, ...] = ()
        """What the page was asked to show when it opened this dialogue."""
        self._awaited = bool(workflow.decisions_open_to(db, stored, user) & {Step.APPROVE, Step.KEEP})

    @property
    def is_work(self) -> bool:
        """Looking at a dialogue that does not wait for one's decision is not verifying it."""
        return self._awaited or bool(self.outcome)

    @property
    def hidden_from(self) -> int | None:
        """The index of the call to predict. It, and all after it, are hidden."""
        return next_hidden(self.db, self.stored, self.user) if self.predicting else None

    def place(self, index: int) -> Place | None:
        return place_at(self.world, self.dialogue, index)

    def guess_form(self, place: Place) -> ArgumentForm | None:
        """Only earlier results are offered: the rest is for the verifier to work out, as a model must."""
        name = self.pad.get(GUESSED_API, "")
        if name not in place.in_reach():
            return None
        api = place.box.tools[name]
        return ArgumentForm(self, api, f"{GUESS}{name}.", {}, place.from_results(api))

    def on_choose_api(self, name: str) -> None:
        self.pad[GUESSED_API] = name
        place = self.place(self.hidden_from or 0)
        form = place and self.guess_form(place)
        self.focus(form.first_to_fill() if form else GUESSED_TEXT)

    def on_guess(self, turn_id: str) -> None:
        place = self.place(index_of(self.dialogue, turn_id))
        form = place and self.guess_form(place)
        text = format_call(form.call()) if form else self.pad.get(GUESSED_TEXT, "").strip()
        if not text:
            raise InputError("Choose an API, or type the call.")
        self._reveal(turn_id, text)

    def on_give_up(self, turn_id: str) -> None:
        self._reveal(turn_id, "")

    def on_also_right(self, turn_id: str, text: str) -> None:
        case = case_to_guess(self.db, self.stored, turn_id)
        self.stored = accept_answer(self.db, self.stored, case, text, user=self.user)

    def on_comment(self, turn_id: str) -> None:
        add_comment(self.db, self.stored, turn_id, self.pad.get(COMMENT + turn_id, ""), user=self.user)
        self.on_hide(COMMENT + turn_id, f"turn.{turn_id}")

    def on_resolve(self, comment: int) -> None:
        resolve_comment(self.db, self.stored.key, comment, user=self.user)

    def on_approve(self) -> None:
        self._decide(workflow.approve, "is approved")
        if self.stored.status is not Status.APPROVED:
            needed = get_dataset(self.db, self.stored.dataset).approvals_needed
            given = len(approvals_of(self.db, self.stored.key))
            self.outcome = f"Your approval is recorded. {self.dialogue.id} needs {plural(needed - given, 'other')}."

    def on_request_changes(self) -> None:
        self.focus(NOTE)
        self._decide(workflow.request_changes, "went back to its writer")

    def on_reject(self) -> None:
        reason = self.pad.get(REASON, "")
        self.focus(NOTE if reason else REASON)
        done = _RESTORED if correction_of(self.db, self.stored.key) else "is rejected"
        self._decide(lambda db, seen, note, user: workflow.reject(db, seen, reason, note, user=user), done)

    def on_keep(self) -> None:
        self._decide(workflow.keep, "stays as it is")

    def on_revert(self) -> None:
        self._decide(workflow.revert, _RESTORED)

    def on_reopen(self) -> None:
        self.stored = workflow.reopen(self.db, self.stored, user=self.user)

    def on_fix(self) -> None:
        self.wants_to_fix, self.outcome = True, ""

    def on_skip(self) -> None:
        self.skipped, self.outcome = True, ""

    def _reveal(self, turn_id: str, text: str) -> None:
        record_guess(self.db, self.stored, turn_id, text, user=self.user)
        self.forget(GUESS)
        self.focus(GUESSED_TEXT)

    def _decide(self, decision: Callable[..., StoredDialogue], done: str) -> None:
        """Comments that are typed but not posted go with the decision."""
        with self.db.write():
            for turn in self.dialogue.turns:
                if text := self.pad.get(COMMENT + turn.id, "").strip():
                    add_comment(self.db, self.stored, turn.id, text, user=self.user)
            self.stored = decision(self.db, self.stored, self.pad.get(NOTE, ""), user=self.user)
        self.forget(NOTE, REASON, COMMENT, GUESS)
        self.outcome = f"{self.dialogue.id} {done}."
