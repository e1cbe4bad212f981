"""Verify: a second person sees a dialogue replayed, and approves, returns, fixes or rejects it."""

from apibank.ui.annotate import verifying
from apibank.ui.kit import frame
from apibank.ui.kit.long_dialogues import first_turns_meanwhile

user = frame.page("Verify")
db = frame.database()

deck = verifying.resume(db, user)
dataset, predicting = verifying.queue_bar(db, user)
if desk := verifying.current_desk(deck, dataset):
    # Its turns would give the calls away to someone who predicts them.
    with first_turns_meanwhile(db, desk.stored, wanted=not (predicting or deck.is_on_screen())):
        verifying.show_dialogue(deck, desk, predicting)
else:
    verifying.empty_queue(deck)
