"""The ids that a recorded call made. Each stands in its result where a new id stands when the call runs again."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

_ID = r"[A-Za-z0-9_.:/+=-]+"


class MadeId(NamedTuple):
    text: str
    alphabet: str

    def could_be(self, other: str) -> bool:
        """Logs spell ids in their own way, so this refuses only what reads as a word, such as "success"."""
        spelled_alike = len(other) == len(self.text) and set(other) <= set(self.alphabet)
        return spelled_alike or bool(re.fullmatch(_ID, other) and self._is_no_word(other))

    def _is_no_word(self, other: str) -> bool:
        return any(map(str.isdigit, other)) or not (self.alphabet.isdigit() or len(other) < 12 or other.isalpha())


def recorded_ids(made: Sequence[MadeId], output: Any, recorded: Any) -> dict[int, str]:
    """By the place in `made` of an id that `output` shows, the other one that `recorded` has in its stead."""
    places = {each.text.lower(): place for place, each in enumerate(made) if each.text}
    any_id = re.compile(f"({'|'.join(map(re.escape, sorted(places, key=len, reverse=True)))})", re.I | re.A)
    found: dict[int, str] = {}
    for new, old in _differences(output, recorded, any_id) if places else ():
        parts = any_id.split(new)
        if match := re.fullmatch("(.+?)".join(map(re.escape, parts[::2])), old):
            for text, other in zip(parts[1::2], match.groups(), strict=True):
                place = places[text.lower()]
                if other != made[place].text and made[place].could_be(other):
                    found.setdefault(place, other)
    return found


def _differences(new: Any, old: Any, any_id: re.Pattern[str]) -> Iterator[tuple[str, str]]:
    """The pairs of differing words or whole numbers that stand in one place."""
    if new == old:
        return
    pairs: list[tuple[Any, Any]] = []
    if isinstance(new, dict) and isinstance(old, dict):
        by_id = [(key, item) for key, item in new.items() if key not in old and any_id.search(key)]
        others = [(key, item) for key, item in old.items() if key not in new]
        pairs = [(item, old[key]) for key, item in new.items() if key in old]
        pairs += [pair for both in _paired(by_id, others) for pair in zip(*both, strict=True)]
    elif isinstance(new, list) and isinstance(old, list):
        pairs = _paired(*_unshared(new, old))
    elif type(new) in (str, int) and type(old) in (str, int):
        ours, theirs = _unshared(str(new).split(), str(old).split())
        if len(ours) != len(theirs):  # It echoes an argument that is worded otherwise.
            ours = list(filter(any_id.search, ours))
            theirs = [word for word in theirs if any(map(str.isdigit, word))]
        yield from _paired(ours, theirs) if len(str(new).split()) > 1 else [(str(new), str(old))]
    for pair in pairs:
        yield from _differences(*pair, any_id)


def _unshared(new: list[Any], old: list[Any]) -> tuple[list[Any], list[Any]]:
    """A list that is sorted by id has the new row in another place."""
    return [each for each in new if each not in old], [each for each in old if each not in new]


def _paired(new: list[Any], old: list[Any]) -> list[tuple[Any, Any]]:
    return list(zip(new, old, strict=True)) if len(new) == len(old) else []
