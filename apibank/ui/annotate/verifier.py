"""What the keys and buttons of the Verify page do."""

from collections.abc import Callable
from typing import get_args

from apibank.annotate import workflow
from apibank.annotate.approvals import approvals_of
from apibank.annotate.assisting import place_at
from apibank.annotate.guessing import as_one_answer, case_to_guess, names_in, next_hidden, record_guess
from apibank.core.calls.call import Call, format_call
from apibank.core.calls.parsing import parse_calls
from apibank.core.errors import InputError
from apibank.core.phrases import listed, plural
from apibank.core.records import ReplyKind, Status
from apibank.core.tools import Tool
from apibank.core.turns import index_of
from apibank.env.replay import known_tools
from apibank.store.alternatives import accept_answer
from apibank.store.database import Database
from apibank.store.datasets import dataset_world, get_dataset
from apibank.store.dialogues import StoredDialogue, check_unchanged
from apibank.store.reviews import (
    Action,
    Remark,
    Review,
    add_comment,
    correction_of,
    entries_of,
    open_comments,
)
from apibank.store.stages import Step
from apibank.ui.annotate.arguments import ArgumentForm
from apibank.ui.annotate.desk import Desk
from apibank.ui.kit.actions import digest
from apibank.ui.kit.surface import Event

NOTE, REASON, COMMENT = "note", "reason", "comment."
GUESS, GUESSED_DECISION, GUESSED_NAMES = "guess.", "guess.decision", "guess.names"
GUESSED_API, GUESSED_TEXT, GUESSED_CALLS, _ARGUMENT = "guess.api", "guess.text", "guess.calls", "guess.argument."
_RESTORED = "is back as it was before the correction"


class Verifier(Desk):
    work = "verifying"

    def __init__(self, db: Database, stored: StoredDialogue, user: str) -> None:
        super().__init__(db, stored, user)
        self.world = dataset_world(db, stored.dataset)
        self.predicting = False
        self.skipped = False
        self.wants_to_fix = False
        self.history_open = False
        self._awaited = bool(workflow.decisions_open_to(db, stored, user) & {Step.APPROVE, Step.KEEP})
        self._shown = self._remarks()

    @property
    def is_work(self) -> bool:
        """Looking at a dialogue that does not wait for one's decision is not verifying it."""
        return self._awaited or bool(self.outcome)

    @property
    def version(self) -> list[object]:
        """All that a decision rests on, as it was last shown."""
        stored = self.stored
        return [stored.key, stored.revision, stored.status.value, digest(sorted(map(repr, self._shown)))]

    @property
    def hidden_from(self) -> int | None:
        """The index of the case to predict. It, and all after it, are hidden."""
        return next_hidden(self.db, self.stored, self.user) if self.predicting else None

    @property
    def guessed_reply(self) -> ReplyKind | None:
        """None for calls."""
        return next((kind for kind in get_args(ReplyKind) if kind == self.pad.get(GUESSED_DECISION)), None)

    def tools_on_offer(self, index: int) -> dict[str, Tool]:
        """What a model is shown at this turn."""
        environment = self.checked.subject.environment
        offering = self.briefing.offering(self.dialogue, environment.tools)
        return {tool.name: tool for tool in known_tools(environment, offering, index)}

    def guess_form(self, index: int) -> ArgumentForm | None:
        """Only earlier results are offered: the rest is for the verifier to work out, as a model must."""
        api = self.tools_on_offer(index).get(self.pad.get(GUESSED_API, ""))
        if api is None:
            return None
        place = place_at(self.world, self.dialogue, index)
        return ArgumentForm(self, api, f"{_ARGUMENT}{api.name}.", {}, place.from_results(api) if place else {})

    def note_shown(self) -> None:
        """A decision answers the flags and decisions that were on the screen, and no later ones."""
        self._shown = self._remarks()

    def take(self, event: Event) -> None:
        """From the page's deck, through which its events arrive."""
        self._handle(event)

    def on_history(self) -> None:
        self.history_open = not self.history_open

    def on_choose_decision(self, kind: str) -> None:
        self.pad[GUESSED_DECISION] = kind
        self._focus_guess()

    def on_choose_api(self, name: str) -> None:
        self.pad[GUESSED_API] = name
        self._focus_guess()

    def on_toggle_name(self, name: str) -> None:
        asked = names_in(self.pad.get(GUESSED_NAMES, ""))
        self.pad[GUESSED_NAMES] = ", ".join(
            [each for each in asked if each != name] if name in asked else [*asked, name]
        )
        self.focus(GUESSED_NAMES)

    def on_add_guessed_call(self, turn_id: str) -> None:
        calls = self._guessed_calls(turn_id)
        self.forget(_ARGUMENT, GUESSED_API, GUESSED_TEXT)
        self.pad[GUESSED_CALLS] = "\n".join(map(format_call, calls))
        self.focus(GUESSED_TEXT)

    def on_drop_guessed_call(self, text: str) -> None:
        self.pad[GUESSED_CALLS] = "\n".join(
            each for each in self.pad.get(GUESSED_CALLS, "").splitlines() if each != text
        )

    def on_guess(self, turn_id: str) -> None:
        if (reply := self.guessed_reply) is None:
            self._reveal(turn_id, as_one_answer(self._guessed_calls(turn_id)))
        else:
            self._reveal(turn_id, self.pad.get(GUESSED_NAMES, "") if reply == "ask" else "", reply)

    def on_give_up(self, turn_id: str) -> None:
        self._reveal(turn_id, "")

    def on_also_right(self, turn_id: str, text: str) -> None:
        case = case_to_guess(self.db, self.stored, turn_id)
        self.stored = accept_answer(self.db, self.stored, case, text, user=self.user)

    def on_comment(self, turn_id: str) -> None:
        add_comment(self.db, self.stored, turn_id, self.pad.get(COMMENT + turn_id, ""), user=self.user)
        self.on_hide(COMMENT + turn_id, f"turn.{turn_id}")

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

    def _focus_guess(self) -> None:
        if reply := self.guessed_reply:
            self.focus(GUESSED_NAMES if reply == "ask" else "run")
        else:
            form = self.guess_form(self.hidden_from or 0)
            self.focus(form.first_to_fill() if form else GUESSED_TEXT)

    def _guessed_calls(self, turn_id: str) -> list[Call]:
        """Those that were added, and the one in hand. A slip of the pen must not use up the only attempt."""
        index = index_of(self.dialogue, turn_id)
        known, form = self.tools_on_offer(index), self.guess_form(index)
        typed = "" if form else self.pad.get(GUESSED_TEXT, "").strip()
        in_hand = [form.call()] if form else parse_calls(typed, known=known)
        if typed and not in_hand:
            raise InputError("That cannot be read as a call. Write it as Name(key='value').")
        added = [
            call for line in self.pad.get(GUESSED_CALLS, "").splitlines() for call in parse_calls(line, known=known)
        ]
        if not (added or in_hand):
            raise InputError("Choose an API, or type the call.")
        return [*added, *in_hand]

    def _remarks(self) -> set[Remark]:
        """Another verifier's approval changes nothing for this one, so it is left out."""
        flags = [each for each in open_comments(self.db, self.stored.key) if each.flag]
        steps = [each for each in entries_of(self.db, self.stored.key, Review) if each.action is not Action.APPROVED]
        return {*flags, *steps}

    def _reveal(self, turn_id: str, text: str, reply: ReplyKind | None = None) -> None:
        record_guess(self.db, self.stored, turn_id, text, reply, user=self.user)
        self.forget(GUESS)
        self.focus(GUESSED_TEXT)

    def _decide(self, decision: Callable[..., StoredDialogue], done: str) -> None:
        """Comments that are typed but not posted go with the decision."""
        with self.db.write():
            check_unchanged(self.db, self.stored)
            if unseen := self._remarks() - self._shown:
                who = listed(sorted({each.person for each in unseen}))
                raise InputError(f"Meanwhile {who} flagged this dialogue, or decided on it. Look again, then decide.")
            for turn in self.dialogue.turns:
                if text := self.pad.get(COMMENT + turn.id, "").strip():
                    add_comment(self.db, self.stored, turn.id, text, user=self.user)
            self.stored = decision(self.db, self.stored, self.pad.get(NOTE, ""), user=self.user)
        self.forget(NOTE, REASON, COMMENT, GUESS)
        self.outcome = f"{self.dialogue.id} {done}."
