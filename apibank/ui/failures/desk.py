"""What a person does to a case: tags, edits, reviews. A field's name is its kind, a run's key and the case."""

from apibank.core.errors import ConflictError
from apibank.failures.case_view import CaseView, view_case
from apibank.store.alternatives import accept_answer
from apibank.store.case_reviews import review_case
from apibank.store.causes import restore_tag, set_cause, set_comment
from apibank.store.database import Database
from apibank.store.derived.listing import ListedCase, case_of_turn
from apibank.store.reviews import flag_for_review
from apibank.store.runs import Run, list_runs
from apibank.ui.kit.address import Address
from apibank.ui.kit.deck import Deck, Screen
from apibank.ui.kit.surface import Event

ANOTHER_CAUSE = "Another cause…"


def field_name(kind: str, view: CaseView, run: Run | None = None) -> str:
    return f"{kind} {run.key if run else 0} {view.listed.dialogue} {view.listed.turn_id}"


def case_version(view: CaseView) -> list[object]:
    return [view.listed.dialogue, view.listed.turn_id, view.stored.revision, view.listed.unanswerable]


class CaseDesk(Deck):
    carrier = "case"

    def __init__(self, db: Database, user: str) -> None:
        super().__init__(db, user)
        self.drawn: dict[str, Screen] = {}
        """The cases around the one on the screen, by id, until something is done that may change them."""
        self._stepped_to: str | None = None

    def follow(self, address: Address) -> None:
        """Gives the address the case that the person has stepped to."""
        if self._stepped_to:
            address.go(case=self._stepped_to)
            self._stepped_to = None

    def on_add_cause(self, name: str, seen: str) -> None:
        set_cause(self.db, *self._answer(name), self.form.get(name, ""), user=self.user, seen=seen)
        self.on_hide(name)

    def on_restore(self, name: str, key: int, seen: str) -> None:
        restore_tag(self.db, *self._answer(name), key, user=self.user, seen=seen)

    def on_accept(self, name: str, text: str) -> None:
        self.on_hide(name)
        view = self._view()
        accept_answer(self.db, view.stored, view.case, text, user=self.user)
        self._changed_dialogue("Accepted for every run.")

    def on_review(self, unanswerable: bool) -> None:
        view = self._view()
        review_case(self.db, view.listed.dialogue, view.case, unanswerable=bool(unanswerable), user=self.user)
        counted = "The case counts again." if view.listed.unanswerable else "The case stays in."
        self._tell("Set aside for every run." if unanswerable else counted)

    def on_doubt(self, form: str, name: str) -> None:
        self.on_show(form)
        self.focus(name)

    def on_flag(self, form: str, name: str) -> None:
        view = self._view()
        flag_for_review(self.db, view.stored, view.listed.turn_id or None, self.form.get(name, ""), user=self.user)
        self.on_hide(form)
        self.on_hide(name)
        self._changed_dialogue("Sent to Verify.")

    def _move(self, screen: str) -> None:
        self._stepped_to = screen
        self.forget("accept ")

    def _apply(self, event: Event) -> None:
        if event["action"] != "step" or event["fields"]:
            self.drawn.pop(event["screen"], None)
        super()._apply(event)
        for name, seen in event["before"].items():
            self._tag(name, event["fields"][name], seen)

    def _tag(self, name: str, text: str, seen: str) -> None:
        if name.startswith("comment "):
            set_comment(self.db, *self._answer(name), text, user=self.user, seen=seen)
            return
        del self.pad[name]  # The list shows what is stored.
        if text == ANOTHER_CAUSE:
            self.on_show(name.replace("cause", "another", 1))
        else:
            set_cause(self.db, *self._answer(name), text, user=self.user, seen=seen)

    def _changed_dialogue(self, news: str) -> None:
        self.drawn.clear()
        self._tell(news)

    def _listed(self, dialogue: int, turn_id: str) -> ListedCase:
        if listed := case_of_turn(self.db, dialogue, turn_id):
            return listed
        raise ConflictError("That case has left the gold meanwhile. Nothing was saved.")

    def _view(self) -> CaseView:
        view = view_case(self.db, self._listed(*self.seen[:2]), ())
        if case_version(view) != self.seen:
            raise ConflictError(f"Someone changed {view.listed.id} meanwhile. Nothing was saved: look at it again.")
        return view

    def _answer(self, name: str) -> tuple[Run, ListedCase]:
        _, key, dialogue, turn_id = name.split(" ", 3)
        for run in list_runs(self.db):
            if run.key == int(key):
                return run, self._listed(int(dialogue), turn_id)
        raise ConflictError("That run has been deleted. Nothing was saved.")
