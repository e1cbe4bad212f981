"""What the keys and buttons of the Verify page do."""

from collections.abc import Callable

from apibank.annotate import workflow
from apibank.annotate.approvals import approvals_of
from apibank.annotate.assisting import Place
from apibank.annotate.guessing import next_hidden, record_guess
from apibank.core.calls.call import Call, format_call
from apibank.core.errors import InputError
from apibank.core.phrases import plural
from apibank.core.records import Status
from apibank.core.turns import executes, index_of
from apibank.judge.cases import Case, cases_of
from apibank.judge.judging import judge
from apibank.judge.verdicts import Verdict
from apibank.store.alternatives import add_alternative
from apibank.store.database import Database
from apibank.store.datasets import dataset_world, get_dataset
from apibank.store.dialogues import StoredDialogue
from apibank.store.reviews import add_comment, resolve_comment
from apibank.ui.annotate.arguments import ArgumentForm
from apibank.ui.annotate.desk import Desk

NOTE, REASON, COMMENT = "note", "reason", "comment."
GUESS, GUESSED_API, GUESSED_TEXT = "guess.", "guess.api", "guess.text"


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

    @property
    def hidden_from(self) -> int | None:
        """The index of the call to predict. It, and all after it, are hidden."""
        return next_hidden(self.db, self.stored, self.user) if self.predicting else None

    def place(self, index: int) -> Place | None:
        return Place(self.world, self.dialogue, index) if self.world and executes(self.world, self.dialogue) else None

    def guess_form(self, place: Place) -> ArgumentForm | None:
        """Only earlier results are offered: the rest is for the verifier to work out, as a model must."""
        name = self.pad.get(GUESSED_API, "")
        if name not in place.in_reach():
            return None
        api = place.box.toolkit.apis[name]
        return ArgumentForm(self, api, f"{GUESS}{name}.", {}, place.from_results(api))

    def verdict(self, turn_id: str, text: str) -> Verdict:
        """As a model's answer would be judged."""
        index = index_of(self.dialogue, turn_id)
        case: Case = next(case for case in cases_of(self.dialogue, self.world) if case.turn_index == index)
        return judge(case, text)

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
        self._reveal(turn_id, text, self.verdict(turn_id, text).correct)

    def on_give_up(self, turn_id: str) -> None:
        self._reveal(turn_id, "", matched=False)

    def on_also_right(self, turn_id: str, text: str) -> None:
        call: Call | None = self.verdict(turn_id, text).call
        if call:
            self.stored = add_alternative(self.db, self.stored, turn_id, 0, call, user=self.user)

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
        self._decide(lambda db, seen, note, user: workflow.reject(db, seen, reason, note, user=user), "is rejected")

    def on_keep(self) -> None:
        self._decide(workflow.keep, "stays as it is")

    def on_revert(self) -> None:
        self._decide(workflow.revert, "is back as it was before the correction")

    def on_reopen(self) -> None:
        self.stored = workflow.reopen(self.db, self.stored, user=self.user)

    def on_fix(self) -> None:
        self.wants_to_fix, self.outcome = True, ""

    def on_skip(self) -> None:
        self.skipped, self.outcome = True, ""

    def _reveal(self, turn_id: str, text: str, matched: bool) -> None:
        record_guess(self.db, self.stored, turn_id, text, matched=matched, user=self.user)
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
