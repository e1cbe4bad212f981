"""Near-duplicates: dialogues that call the same APIs for a request in nearly the same words.

MinHash in bands (Broder 1997) lets a dataset find the few candidates by index; the check then compares exactly.
"""

import hashlib
import re
import struct
from collections.abc import Iterator, Sequence
from itertools import pairwise

from apibank.core.records import Dialogue, Finding, Severity
from apibank.judge.checks.subject import Subject, check

_NEAR = 0.8
# Two dialogues that are 80% alike share at least one of eight bands of four hashes 98.5% of the time.
_HASHES = struct.Struct("<32H")
_BAND = 4
WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")  # Chinese and Japanese have no spaces.


@check
def near_duplicate(subject: Subject) -> Iterator[Finding]:
    if twin := nearest_twin(subject):
        other, likeness = twin
        words = "the same" if likeness == 1 else f"{likeness:.0%} alike"
        message = f"Nearly the same as {other.id}: it calls the same APIs, and the user's words are {words}."
        yield Finding(turn=None, check="near-duplicate", severity=Severity.WARNING, message=message)


def nearest_twin(subject: Subject) -> tuple[Dialogue, float] | None:
    """The lookalike that it duplicates, with the Jaccard similarity of their words and pairs of words."""
    own, apis = _shingles(_words(subject.dialogue)), _apis(subject.dialogue)
    others = [(other, _shingles(_words(other))) for other in subject.lookalikes if own and _apis(other) == apis]
    twins = [(other, len(own & theirs) / len(own | theirs)) for other, theirs in others]
    return max((twin for twin in twins if twin[1] >= _NEAR), key=lambda twin: twin[1], default=None)


def bands(dialogue: Dialogue) -> list[int]:
    """Numbers of which near-duplicates share at least one, and other dialogues seldom any."""
    apis = _apis(dialogue)
    spelled = (repr((apis, at, list(least))).encode() for at, least in minhash(_words(dialogue)))
    return [int.from_bytes(hashlib.blake2b(band, digest_size=7).digest()) for band in spelled]


def minhash(words: Sequence[str]) -> list[tuple[int, tuple[int, ...]]]:
    """The bands of some words, each with its place."""
    hashes = (_HASHES.unpack(hashlib.blake2b(shingle.encode()).digest()) for shingle in _shingles(words))
    least = tuple(map(min, zip(*hashes, strict=True)))
    return [(at, least[at : at + _BAND]) for at in range(0, len(least), _BAND)]


def _apis(dialogue: Dialogue) -> list[str]:
    if dialogue.turns and (last := dialogue.turns[-1]).sequence:
        # Its whole answer. With no call, what counts is which APIs it turns down.
        return sorted(call.name for call in last.calls) or ["", *sorted(dialogue.offered_apis())]
    return sorted({call.name for _, call in dialogue.calls()})


def _words(dialogue: Dialogue) -> list[str]:
    return WORD.findall(" ".join(turn.text for turn in dialogue.turns if turn.role == "user").casefold())


def _shingles(words: Sequence[str]) -> set[str]:
    return {*words, *map(" ".join, pairwise(words))}
