"""What the overlap search finds: against comparing every pair, and of copies that are planted in real datasets.

python -m benchmarks.overlap_recall DATABASE DATASET...
"""

import re
import sys
from collections.abc import Callable
from pathlib import Path

from apibank.core.records import Dialogue, Turn
from apibank.core.text.likeness import Boilerplate, Comparable, UserWords
from apibank.core.text.twins import find_twins
from apibank.store.dialogues import iterate_dialogues
from apibank.store.indexes import earlier_twin
from apibank.workspace import open_workspace

ASIDE = "Before I forget, my sister lands on Thursday evening and somebody has to fetch her from the station."
LONG = [ASIDE, "She brings two dogs, a cello and far too many boxes, so a small car will hardly do for the trip."]


def replaced(pattern: str, new: str) -> Callable[[list[str]], list[str]]:
    return lambda said: re.sub(pattern, new, "\0".join(said), count=1).split("\0")


CHANGES: dict[str, Callable[[list[str]], list[str]]] = {
    "case and punctuation": lambda said: [re.sub(r"[^\w\s]", "", text).upper() for text in said],
    "a changed name": replaced(r"(?<=[a-z] )[A-Z][a-z]+", "Okonkwo"),
    "a changed date": replaced(r"\d{4}-\d\d-\d\d|[A-Z][a-z]+ \d\d?(st|nd|rd|th)\b", "July 31st"),
    "an added turn": lambda said: [*said, ASIDE],
    "a dropped turn": lambda said: said[:-1] or said,
    "inside a longer dialogue": lambda said: [LONG[0], *said, LONG[1]],
}


def planted(dialogues: list[Dialogue], change: Callable[[list[str]], list[str]]) -> list[Dialogue]:
    """Of every fourth dialogue, so that the added sentences are not common enough to be ignored."""
    copies = []
    for dialogue in dialogues[::4]:
        said = [turn.text for turn in dialogue.turns if turn.role == "user"]
        if said and (changed := change(said)) != said:
            turns = [Turn(id=f"new{place}", role="user", text=text) for place, text in enumerate(changed)]
            others = [turn for turn in dialogue.turns if turn.role != "user"]
            copies.append(dialogue.replace(id=f"copy {dialogue.id}", turns=(*turns, *others)))
    return copies


def by_every_pair(requests: list[UserWords]) -> set[str]:
    """Those that duplicate an earlier one, without an index."""
    boilerplate = Boilerplate.of({request.identity: request for request in reversed(requests)}.values())
    ready = [(request, Comparable(request, boilerplate)) for request in requests if request.identity]
    return {
        request.id
        for place, (request, own) in enumerate(ready)
        if any(request.identity == other.identity or own.likeness(theirs) for other, theirs in ready[:place])
    }


if __name__ == "__main__":
    db = open_workspace(Path(sys.argv[1]))
    for name in sys.argv[2:]:
        dialogues = [stored.dialogue for stored in iterate_dialogues(db, name)]
        requests = list(map(UserWords.of, dialogues))
        found, expected = {pair.a for pair in find_twins(requests, None)[0]}, by_every_pair(requests)
        print(
            f"{name}, {len(requests):,} dialogues: {len(found & expected)} of the {len(expected)} that every pair gives"
        )
        for label, change in CHANGES.items():
            copies = planted(dialogues, change)
            ours = [UserWords.of(copy) for copy in copies]
            hits = {pair.a for pair in find_twins([*ours, *requests[1::4], *requests[2::4]], requests)[0]}
            caught = sum(each.id in hits for each in ours)
            checked = sum(bool(earlier_twin(db, name, copy)) for copy in copies)
            print(f"  {label:26} {caught:4} of {len(ours):4}; by the near-duplicate check {checked:4}")
