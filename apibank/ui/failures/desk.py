"""What a person does to a case: tags, edits, reviews. A field's name is its kind, the case's place and a run's key."""

from collections.abc import Callable
from functools import partial
from typing import Any, Self

import streamlit as st

from apibank.core.errors import ConflictError, InputError
from apibank.failures.case_view import CaseView
from apibank.render.elements import Tone
from apibank.store.alternatives import accept_answer
from apibank.store.case_reviews import review_case
from apibank.store.causes import set_cause, set_comment
from apibank.store.database import Database
from apibank.store.reviews import flag_for_review
from apibank.store.runs import Run
from apibank.ui.kit.actions import flash
from apibank.ui.kit.surface import Inbox

ANOTHER_CAUSE = "Another cause…"
_REMEMBERED = 8


def field_name(kind: str, view: CaseView, run: Run | None = None) -> str:
    return f"{kind} {view.listed.place} {run.key if run else 0}"


class CaseDesk(Inbox):
    carrier = "case"

    def __init__(self, db: Database, user: str) -> None:
        super().__init__({})
        self.db, self.user = db, user
        self._seen: dict[int, CaseView] = {}
        self._messages: list[tuple[str, Tone]] = []

    @classmethod
    def of(cls, db: Database, user: str) -> Self:
        """This tab's, with its events handled."""
        desk: Self | None = st.session_state.get("case_desk")
        if desk is None or desk.user != user:
            desk = st.session_state["case_desk"] = cls(db, user)
        desk.receive()
        while desk._messages:
            flash(*desk._messages.pop(0))
        return desk

    @property
    def scope(self) -> str:
        return f"failures {self.user}"

    def show(self, view: CaseView) -> None:
        """An event may arrive after a step, so the last few cases are kept as the person saw them."""
        if view.listed.place != next(reversed(self._seen), None):
            self.forget("comment ", "accept ")
        others = [(place, each) for place, each in self._seen.items() if place != view.listed.place]
        self._seen = dict([*others[-_REMEMBERED:], (view.listed.place, view)])

    def on_add_cause(self, name: str) -> None:
        view, run = self._answer(name)
        set_cause(self.db, run, view.listed, self.pad.get(name, ""), user=self.user)
        self.on_hide(name)

    def on_accept(self, name: str, text: str) -> None:
        self.on_hide(name)
        view = self._view(name)
        accept_answer(self.db, view.stored, view.case, text, user=self.user)
        self._messages.append(("Accepted for every run.", "good"))

    def on_review(self, name: str, unanswerable: bool) -> None:
        view = self._view(name)
        review_case(self.db, view.listed.dialogue, view.case, unanswerable=bool(unanswerable), user=self.user)
        counted = "The case counts again." if view.listed.unanswerable else "The case stays in."
        self._messages.append(("Set aside for every run." if unanswerable else counted, "good"))

    def on_doubt(self, form: str, name: str) -> None:
        self.on_show(form)
        self.focus(name)

    def on_flag(self, form: str, name: str) -> None:
        view = self._view(name)
        flag_for_review(self.db, view.stored, view.listed.turn_id or None, self.pad.get(name, ""), user=self.user)
        self.on_hide(form)
        self.on_hide(name)
        self._messages.append(("Sent to Verify.", "good"))

    def _handle(self, event: dict[str, Any]) -> None:
        for name, text in event["fields"].items():
            self._attempt(partial(self._typed, name, text))
        if event["action"]:
            self._attempt(partial(getattr(self, f"on_{event['action']}"), *event["args"]))

    def _typed(self, name: str, text: str) -> None:
        kind = name.partition(" ")[0]
        if kind != "cause":
            self.pad[name] = text
        if kind == "cause" and text == ANOTHER_CAUSE:
            self.on_show(name.replace("cause", "another"))
        elif save := {"cause": set_cause, "comment": set_comment}.get(kind):
            view, run = self._answer(name)
            save(self.db, run, view.listed, text, user=self.user)

    def _attempt(self, work: Callable[[], None]) -> None:
        try:
            work()
        except InputError as error:
            self._messages.append((str(error), "bad"))

    def _view(self, name: str) -> CaseView:
        if (view := self._seen.get(int(name.split()[1]))) is None:
            raise ConflictError("That case is no longer on the screen. Nothing was saved.")
        return view

    def _answer(self, name: str) -> tuple[CaseView, Run]:
        view = self._view(name)
        for answer in view.answers:
            if str(answer.run.key) == name.split()[2]:
                return view, answer.run
        raise ConflictError("That run is no longer on the screen. Nothing was saved.")
