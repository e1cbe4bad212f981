"""What the user asks for in a dialogue, and when two such requests are near-duplicates.

Only the user's words count: system prompts, replies and the way a call is written change with the file format.
"""

import sys
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise
from typing import Literal, NamedTuple, Self

from apibank.core.records import SEARCHER, Dialogue, RecordedCall
from apibank.core.regex import regex

Words = tuple[str, ...]
Kind = Literal["same", "near", "contained"]

_TELLING = 5  # Fewer words than this say too little by themselves: "Yes, please."
_NEAR_WORDS, _NEAR_SHARE = 10, 0.75
_CONTAINED_WORDS, _WORDS_PER_SLIP = 8, 5
_RENAMED_CHANGES, _WORDS_PER_CHANGE = 3, 15
STOCK, _WRAPPER = 5, 20
_WORD = regex(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")  # Chinese and Japanese have no spaces.
_SENTENCE_END = regex(r"[.!?:;]\s|[\n\u3002]|(?<=[\u3040-\u9fff])[!?:;]")
_ASCII_END = regex(r"[.!?:;]\s")
_ASCII_GAPS = "".join(each if each.isalnum() or each == "\n" else " " for each in map(chr, range(128)))
_UNSPACED = regex(r"[\u3040-\u9fff]")


@dataclass(frozen=True, slots=True)
class UserWords:
    id: str
    sentences: tuple[Words, ...]
    apis: frozenset[str]
    identity: str
    """Equal for requests that differ only in letter case, punctuation and spacing. Empty for an empty dialogue."""

    @classmethod
    def of(cls, dialogue: Dialogue) -> Self:
        said = "\n".join([turn.text for turn in dialogue.turns if turn.role == "user"])
        plain = unicodedata.normalize("NFKC", said).casefold().replace("_", " ").replace("'", "").replace("\u2019", "")
        sentences = tuple([tuple(map(sys.intern, words)) for words in _sentences(plain) if words])
        calls = [call for turn in dialogue.turns for call in turn.calls if call.name != SEARCHER]
        words = tuple(chain(*sentences))
        identity = "".join(words)
        if _length(words) < _TELLING:
            identity += "".join(repr((plain_name(call.name), plain_values(call))) for call in calls)
        return cls(dialogue.id, sentences, frozenset([plain_name(call.name) for call in calls]), identity)


class Likeness(NamedTuple):
    share: float
    """Of the longer request's words, those that are in the other. In a contained one: of its own words."""
    kind: Kind


class Boilerplate(NamedTuple):
    wrappers: set[Words]
    """Sentences that most of one dataset's requests have, such as an instruction. They are ignored."""
    stock: set[Words]
    """Sentences that many requests have in both datasets, such as a login. They alone make no match."""

    @classmethod
    def of(cls, *sides: Collection[UserWords]) -> Self:
        """What is merely common on one side is neither: it may be many variants of one dialogue on the other."""
        wrappers, common = set[Words](), list[set[Words]]()
        for side in sides:
            counts = Counter(chain.from_iterable(set(request.sentences) for request in side))
            wrappers.update(each for each, count in counts.items() if count >= max(_WRAPPER, len(side) / 2))
            common.append({each for each, count in counts.items() if count >= STOCK})
        return cls(wrappers, set.intersection(*common))


class Wording:
    """Some sentences, ready to be compared."""

    __slots__ = ("length", "sentences", "words")

    def __init__(self, sentences: Iterable[Words]) -> None:
        self.sentences = tuple(sentences)
        self.words = self.sentences[0] if len(self.sentences) == 1 else tuple(chain(*self.sentences))
        self.length = _length(self.words)


class Comparable:
    """A request, `whole` but for its wrappers, and its `own` words: those outside stock sentences too."""

    __slots__ = ("apis", "id", "own", "whole")

    def __init__(self, request: UserWords, boilerplate: Boilerplate) -> None:
        self.id, self.apis = request.id, request.apis
        self.whole = Wording(each for each in request.sentences if each not in boilerplate.wrappers)
        own = [each for each in self.whole.sentences if each not in boilerplate.stock]
        self.own = self.whole if len(own) == len(self.whole.sentences) else Wording(own)

    @property
    def long_enough(self) -> bool:
        return self.own.length >= _CONTAINED_WORDS

    def likeness(self, other: "Comparable") -> Likeness | None:
        """None unless they are near-duplicates, both with their stock sentences and without."""
        changes = None
        if not (self.apis <= other.apis or other.apis <= self.apis):  # "Set an alarm for…", "Cancel an alarm for…"
            # With no name in common they may be the same APIs renamed. With some, the tasks differ.
            changes = 0 if self.apis & other.apis else _RENAMED_CHANGES
        own = _compare(self.own, other.own, changes)
        plain = self.own is self.whole and other.own is other.whole
        return own if plain or not own else _compare(self.whole, other.whole, changes)


def _compare(one: Wording, other: Wording, changes: int | None) -> Likeness | None:
    """A word is shared if the other has it with the same neighbour. At most `changes` of the shorter's are not."""
    short, long = (one, other) if (one.length, one.words) < (other.length, other.words) else (other, one)
    if short.length < _CONTAINED_WORDS:
        return None
    pairs = set(pairwise(short.words)).intersection(pairwise(long.words))
    found = list(map(pairs.__contains__, pairwise(short.words)))
    ends = short.words[0] == long.words[0], short.words[-1] == long.words[-1]
    share = _covered(found, ends)
    shared, changed = round(share * short.length), round((1 - share) * short.length)
    if share < _NEAR_SHARE or (changes is not None and changed > min(changes, short.length // _WORDS_PER_CHANGE)):
        return None
    both = min(share, _covered(list(map(pairs.__contains__, pairwise(long.words))), ends))
    if both >= _NEAR_SHARE and shared >= _NEAR_WORDS:
        return Likeness(both, "near")
    if slips := (short.length - _CONTAINED_WORDS) // _WORDS_PER_SLIP:
        contained = found.count(False) * short.length / len(short.words) <= slips
    else:  # So few pairs may be scattered through a long request by chance.
        text = f" {' '.join(long.words)} "
        contained = all(f" {' '.join(sentence)} " in text for sentence in short.sentences)
    return Likeness(share, "contained") if contained else None


@lru_cache(maxsize=10_000)
def plain_name(name: str) -> str:
    """The same for `get_weather`, `GetWeather` and `get-weather`."""
    return "".join(filter(str.isalnum, name.casefold())) or name


def plain_values(call: RecordedCall) -> list[str]:
    return sorted(str(value).casefold() for value in (*call.arguments.values(), *call.positional))


def _sentences(plain: str) -> Iterable[list[str]]:
    if plain.isascii():  # The same, in half the time.
        return map(str.split, _ASCII_END.sub("\n", plain).translate(_ASCII_GAPS).split("\n"))
    return map(_WORD.findall, _SENTENCE_END.split(plain))


def _length(words: Words) -> float:
    """In words, of which a Chinese or Japanese character is two thirds."""
    joined = "".join(words)
    return len(words) - (0 if joined.isascii() else len(_UNSPACED.findall(joined))) / 3


def _covered(found: list[bool], ends: tuple[bool, bool]) -> float:
    """The share of words that are in a pair that was found, or that begin or end both requests."""
    return sum(map(bool.__or__, [ends[0], *found], [*found, ends[1]])) / (len(found) + 1)
