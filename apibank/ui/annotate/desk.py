"""One tab's work on one dialogue: the revision that it has seen, what is typed, and the events from its surfaces."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any, ClassVar, Self

import streamlit as st

from apibank.annotate.findings import CheckedDialogue
from apibank.annotate.kept_checks import checked_for_showing
from apibank.annotate.saving import Pad, load_pad, merged_pads, save_pad, trail_of
from apibank.core.briefing import Briefing
from apibank.core.errors import ConflictError, InputError
from apibank.core.records import Dialogue
from apibank.store.database import Database
from apibank.store.datasets import get_dataset
from apibank.store.dialogues import StoredDialogue, load_dialogue, revisions_of, states_of
from apibank.store.queue import note_activity
from apibank.store.reviews import Work, resolve_comment
from apibank.ui.kit.surface import Inbox


class Desk(Inbox):
    work: ClassVar[Work]

    def __init__(self, db: Database, stored: StoredDialogue, user: str) -> None:
        super().__init__(load_pad(db, stored.key, user))
        self.db, self.stored, self.user = db, stored, user
        self.problem: InputError | None = None
        self.last_action = ""
        self.outcome: str | None = None
        """Set when the work on this dialogue is over, to what the next screen should say."""
        self._saved_pad = dict(self.pad)
        self._checked: tuple[int, CheckedDialogue] | None = None
        self.opened_at = db.now()

    @classmethod
    def resume(cls) -> Self | None:
        """The desk that this page showed last, with the events since then handled. None on arriving at the page."""
        desk: Self | None = st.session_state.get(f"{cls.carrier}_desk")
        if desk:
            desk.receive()
        return desk if desk and (cls.is_on_screen() or desk.outcome is not None) else None

    @classmethod
    def open(cls, db: Database, stored: StoredDialogue, user: str) -> Self:
        desk = st.session_state[f"{cls.carrier}_desk"] = cls(db, stored, user)
        return desk

    @classmethod
    def close(cls) -> None:
        st.session_state.pop(f"{cls.carrier}_desk", None)

    @property
    def scope(self) -> str:
        return f"{self.user} {self.stored.dataset} {self.dialogue.id}"

    @property
    def dialogue(self) -> Dialogue:
        return self.stored.dialogue

    @property
    def briefing(self) -> Briefing:
        return get_dataset(self.db, self.stored.dataset).briefing

    @property
    def broken(self) -> Collection[int]:
        """The turns with a call that an edit made fail."""
        return trail_of(self.db, self.stored.key).broken(self.dialogue)

    @property
    def checked(self) -> CheckedDialogue:
        stored = self.stored
        if self._checked is None or self._checked[0] != stored.revision:
            self._checked = stored.revision, checked_for_showing(self.db, stored)
        return self._checked[1]

    @property
    def is_work(self) -> bool:
        """Whether the time at this desk counts towards the dialogue's cost."""
        return True

    @property
    def unsaved(self) -> bool:
        return self._worth_saving() != self._saved_pad

    def changed_elsewhere(self) -> str | None:
        """What happened that this tab has not seen. Until it catches up, it can overwrite nothing."""
        with self._post.lock:
            key = self.stored.key
            revision, status = states_of(self.db, [key])[key]
            if revision != self.stored.revision:
                editor = revisions_of(self.db, key)[-1].author
                if editor != self.user:
                    return f"{editor} has changed this dialogue since you opened it."
                return "You changed this dialogue in another tab or window."
            if status != self.stored.status:
                return f"This dialogue's status has become '{status}'."
            if load_pad(self.db, key, self.user) != self._saved_pad:
                return "You typed in this dialogue in another tab or window."
            return None

    def on_catch_up(self) -> None:
        theirs = load_pad(self.db, self.stored.key, self.user)
        self.pad, self._saved_pad = merged_pads(self._saved_pad, self.pad, theirs), theirs
        self.stored = load_dialogue(self.db, self.stored.key)

    def on_fill(self, name: str, text: str) -> None:
        self.pad[name] = text

    def on_resolve(self, comment: int) -> None:
        resolve_comment(self.db, self.stored.key, comment, user=self.user)

    def _handle(self, event: dict[str, Any]) -> None:
        if self.outcome is not None:
            return
        self.pad |= event["fields"]
        try:
            if event["action"]:
                self.problem, self.last_action = None, event["action"]
                getattr(self, f"on_{event['action']}")(*event["args"])
        except Exception as error:
            self._refused.append(event["sequence"])  # Whatever went wrong, the browser gives the text back.
            if not isinstance(error, InputError):
                raise
            self.problem = error
        try:
            self._save_pad()
            if self.is_work:
                note_activity(self.db, self.stored.key, self.work, opened_at=self.opened_at, user=self.user)
        except InputError as error:
            self.problem = error

    def _worth_saving(self) -> Pad:
        return {name: text for name, text in self.pad.items() if text or "." in name}

    def _save_pad(self) -> None:
        if self.unsaved:
            with suppress(ConflictError):  # `changed_elsewhere` reports it.
                save_pad(self.db, self.stored.key, self._saved_pad, self._worth_saving(), user=self.user)
                self._saved_pad = self._worth_saving()


def linked_dialogue(db: Database, parameter: str) -> StoredDialogue | None:
    """The dialogue whose key the address holds. A bad link is dropped, and raises InputError."""
    key = st.query_params.get(parameter)
    if key is None:
        return None
    try:
        return load_dialogue(db, int(key) if key.isascii() and key.isdecimal() and len(key) < 18 else 0)
    except InputError:
        del st.query_params[parameter]
        raise
