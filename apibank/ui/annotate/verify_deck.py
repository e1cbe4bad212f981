"""One tab's way through the Verify queue: the dialogue in hand, and what follows a decision on it."""

from collections.abc import Sequence
from typing import Any

from apibank.core.errors import ConflictError, InputError
from apibank.store.database import Database
from apibank.store.dialogues import StoredDialogue, load_dialogue
from apibank.store.queue import claim_lined_up, own_waiting
from apibank.ui.annotate.verifier import Verifier
from apibank.ui.kit.deck import Deck, Screen
from apibank.ui.kit.surface import Event


class VerifyDeck(Deck):
    """It passes each event to a `Verifier` of the dialogue that the event names."""

    carrier = "review"

    def __init__(self, db: Database, user: str) -> None:
        super().__init__(db, user)
        self.verifier: Verifier | None = None
        self.queue: str | None = None
        self.linked: int | None = None
        """The dataset and the dialogue that the page was asked for when it opened `verifier`."""
        self.skipped: set[int] = set()
        self.takes_own = False
        self.previous: StoredDialogue | None = None
        self.new_link: str | None = None
        """The dialogue's key that the address is yet to be given, or "" for none."""
        self.to_fix: int | None = None
        self.ready: Sequence[Screen] = ()
        self.ready_behind: tuple[Verifier, bool] | None = None
        """The dialogue that `ready` follows, and whether their calls are hidden."""

    def for_browser(self) -> dict[str, Any]:
        own = self.verifier.for_browser() if self.verifier else {}
        return super().for_browser() | {part: own[part] for part in ("focus", "unsaved") if own}

    def on_back(self, key: int) -> None:
        self.new_link = str(key)

    def _apply(self, event: Event) -> None:
        if event["action"] in ("back", "dismiss"):
            super()._apply(event | {"fields": {}})
            return
        in_hand = self.verifier
        if in_hand and in_hand.stored.key == self.seen[0]:
            verifier = in_hand
        else:
            verifier = Verifier(self.db, load_dialogue(self.db, self.seen[0]), self.user)
        name = verifier.dialogue.id
        if event.get("receipt") and verifier.version != self.seen:
            raise ConflictError(f"{name} changed after you saw it, so your decision was not saved.")
        verifier.take(event | {"fields": event["fields"] | self.form})
        if verifier.outcome is not None:
            self._leave(verifier)
        elif event["action"] and verifier.problem and (event.get("to") or verifier is not in_hand):
            raise InputError(f"Nothing was saved for {name}. {verifier.problem}")

    def _leave(self, verifier: Verifier) -> None:
        if verifier is self.verifier:
            self.verifier, self.new_link = None, ""
        if verifier.wants_to_fix:
            self.to_fix = verifier.stored.key
            return
        self.previous = verifier.stored
        if verifier.skipped:
            self.skipped.add(verifier.stored.key)
        elif verifier.outcome:
            self._tell(verifier.outcome)

    def _move(self, screen: str) -> None:
        db, key, user = self.db, int(screen), self.user
        is_own = self.takes_own and key in own_waiting(db, user, self.queue)
        if not self.linked and (is_own or claim_lined_up(db, key, self.queue, user=user)):
            self.verifier = Verifier(db, load_dialogue(db, key), user)
