"""Verify: a second person sees a dialogue replayed, and approves, returns, fixes or rejects it."""

from apibank.ui.annotate import verifying
from apibank.ui.kit import frame

user = frame.page("Verify")
db = frame.database()

deck = verifying.resume(db, user)
dataset, predicting = verifying.queue_bar(db, user)
if desk := verifying.current_desk(deck, dataset):
    verifying.show_dialogue(deck, desk, predicting)
else:
    verifying.empty_queue(deck)
