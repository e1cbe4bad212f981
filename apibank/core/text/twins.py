"""Each request's best match among others, with a bounded amount of work for each.

Identical requests are looked up. For the rest, an index proposes a few candidates, which are compared exactly.
"""

import hashlib
import struct
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from itertools import chain, pairwise

from apibank.core.progress import Progress, silent
from apibank.core.text.likeness import Boilerplate, Comparable, Kind, UserWords, Words

_HASHES, _BAND = 32, 4
_DIGEST, _LANES = struct.Struct(f"<{_HASHES}H"), struct.Struct(f"<{_HASHES}I")
_CARRIES = int.from_bytes(_LANES.pack(*[1 << 16] * _HASHES), "little")
_RAREST = 7  # All that the shortest request has, so that longer ones cannot outvote it.
_PER_BUCKET, _FROM_FULL = 32, 8
_RARE_CANDIDATES, _COMMON_CANDIDATES = 6, 2
_REPORT_EVERY = 200


@dataclass(frozen=True, slots=True)
class Pair:
    a: str
    b: str
    kind: Kind
    similarity: float


def find_twins(
    ours: Sequence[UserWords], theirs: Sequence[UserWords] | None, progress: Progress = silent
) -> tuple[list[Pair], list[Pair]]:
    """The best match of each of ours among theirs, and the reverse. Without theirs: among our earlier ones."""
    sides = [_Side(requests) for requests in (ours, theirs) if requests is not None]
    boilerplate = Boilerplate.of(*(side.distinct for side in sides))
    counts = [side.prepare(boilerplate) for side in sides]
    # A pair of words that only one side has cannot lead to a match.
    if theirs is None:
        frequency = {pair: count for pair, count in counts[0].items() if count > 1}
    else:
        frequency = {pair: count * counts[1][pair] for pair, count in counts[0].items() if pair in counts[1]}
    del counts
    for side in sides:
        side.index(frequency, progress)
    forward = sides[0].match(sides[-1], progress)
    return forward, forward if theirs is None else sides[1].match(sides[0], progress)


def best_match(request: UserWords, candidates: Sequence[UserWords], boilerplate: Boilerplate) -> Pair | None:
    """What `find_twins` makes of one request, for candidates that another index has proposed."""
    if same := next((other for other in candidates if other.identity == request.identity), None):
        return Pair(request.id, same.id, "same", 1.0)
    return _closest(Comparable(request, boilerplate), (Comparable(other, boilerplate) for other in candidates))


def minhash(words: Words) -> list[tuple[int, tuple[int, ...]]]:
    """Bands (Broder 1997), each with its place. The more words and pairs two texts share, the more bands they do."""
    if not words:
        return []
    least = reduce(_lesser, map(_pair_hashes, words, words[1:]), _word_hashes(words[-1]))
    lanes = _LANES.unpack(least.to_bytes(_LANES.size, "little"))
    return [(at, lanes[at : at + _BAND]) for at in range(0, _HASHES, _BAND)]


def _lesser(one: int, other: int) -> int:
    """In every lane at once. Not by NumPy: the first dialogue to be checked would wait for its import."""
    excess = (one | _CARRIES) - other
    kept = excess & _CARRIES  # A lane keeps its carry unless the other is larger there.
    return one - (excess & (kept - (kept >> 16)))


@lru_cache(maxsize=20_000)
def _pair_hashes(word: str, following: str) -> int:
    """The least of the word's and the pair's."""
    return _lesser(_word_hashes(word), _hashes(f"{word} {following}"))


@lru_cache(maxsize=10_000)
def _word_hashes(word: str) -> int:
    return _hashes(word)


def _hashes(shingle: str) -> int:
    """Of 16 bits each, in the 32-bit lanes of one integer."""
    digest = hashlib.blake2b(shingle.encode()).digest()
    return int.from_bytes(_LANES.pack(*_DIGEST.unpack(digest)), "little")


class _Side:
    """One dataset's requests. Identical ones are indexed and compared once, under the first one's number."""

    def __init__(self, requests: Sequence[UserWords]) -> None:
        self.requests = [request for request in requests if request.identity]
        self.numbers: dict[str, int] = {}
        self.distinct: list[UserWords] = []
        for request in self.requests:
            if self.numbers.setdefault(request.identity, len(self.distinct)) == len(self.distinct):
                self.distinct.append(request)
        self.comparables: dict[int, Comparable] = {}
        self.marks: dict[int, list[Hashable]] = {}
        self.holding: defaultdict[Hashable, list[int]] = defaultdict(list)
        self.marked: defaultdict[Hashable, list[int]] = defaultdict(list)

    def prepare(self, boilerplate: Boilerplate) -> Counter[Words]:
        """Returns how many requests hold each pair of words."""
        comparables = (Comparable(request, boilerplate) for request in self.distinct)
        self.comparables = {
            number: comparable for number, comparable in enumerate(comparables) if comparable.long_enough
        }
        return Counter(
            chain.from_iterable(set(pairwise(comparable.own.words)) for comparable in self.comparables.values())
        )

    def index(self, frequency: dict[Words, int], progress: Progress) -> None:
        """A request's marks are its rarest pairs of words, which find it inside a longer one, and its MinHash
        bands, which find it among templated ones, where no pair is rare."""
        for done, (number, comparable) in enumerate(self.comparables.items()):
            if not done % _REPORT_EVERY:
                progress("Indexing", done, len(self.comparables))
            pairs = [pair for pair in dict.fromkeys(pairwise(comparable.own.words)) if pair in frequency]
            bands = list(map(hash, minhash(comparable.own.words)))
            self.marks[number] = [*sorted(pairs, key=frequency.__getitem__)[:_RAREST], *bands]
            for buckets, keys in ((self.holding, [*pairs, *bands]), (self.marked, self.marks[number][: -len(bands)])):
                for key in keys:
                    if len(bucket := buckets[key]) < _PER_BUCKET:
                        bucket.append(number)

    def match(self, other: "_Side", progress: Progress) -> list[Pair]:
        pairs, nearest = [], dict[int, Pair | None]()
        for done, request in enumerate(self.requests):
            if not done % _REPORT_EVERY:
                progress("Comparing", done, len(self.requests))
            same = other.numbers.get(request.identity)
            if same is not None and (other is not self or other.distinct[same] is not request):
                pairs.append(Pair(request.id, other.distinct[same].id, "same", 1.0))
                continue
            number = self.numbers[request.identity]
            if number not in nearest:
                nearest[number] = self._nearest(number, other)
            if found := nearest[number]:
                pairs.append(replace(found, a=request.id))
        return pairs

    def _nearest(self, number: int, other: "_Side") -> Pair | None:
        if not (comparable := self.comparables.get(number)):
            return None
        before = number if other is self else len(other.distinct)
        # Those that hold its marks may contain it, and those whose marks it holds may be contained in it.
        candidates = {
            *_likeliest(other.holding, self.marks[number], before),
            *_likeliest(other.marked, dict.fromkeys(pairwise(comparable.own.words)), before),
        }
        return _closest(comparable, (other.comparables[each] for each in sorted(candidates)))


def _closest(request: Comparable, candidates: Iterable[Comparable]) -> Pair | None:
    found = ((other.id, likeness) for other in candidates if (likeness := request.likeness(other)))
    best = max(found, key=lambda each: each[1], default=None)
    return Pair(request.id, best[0], best[1].kind, round(best[1].share, 3)) if best else None


def _likeliest(index: dict[Hashable, list[int]], keys: Iterable[Hashable], before: int) -> Iterator[int]:
    """Those in most of these buckets. Full ones vote apart, or a template would outvote the rare words."""
    buckets = list(filter(None, map(index.get, keys)))
    rare = [bucket for bucket in buckets if len(bucket) < _PER_BUCKET]
    full = [bucket[:_FROM_FULL] for bucket in buckets if len(bucket) == _PER_BUCKET]
    for voters, places in ((rare, _RARE_CANDIDATES), (full, _COMMON_CANDIDATES)):
        if voters:
            votes = Counter(filter(before.__gt__, chain(*voters)))
            yield from (each for each, count in votes.most_common(places) if count > 1 or voters is full)
