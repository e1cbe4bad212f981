"""The phrases by which a reply in one language asks, declines or claims to have acted."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, cached_property


class Deed(Enum):
    """What an assistant may say that it did, in classes wide enough to hold a tool's name and any word for it."""

    REMOVE = auto()
    CREATE = auto()
    CHANGE = auto()
    SEND = auto()
    PAY = auto()
    RETURN = auto()
    ANY = auto()


@dataclass(frozen=True, eq=False)
class Language:
    """Each phrase is a regular expression for whole words of one sentence, in lower case and without its final stop.

    Each line is an alternative, and `~` stands for up to three words with their spaces.
    """

    name: str
    common: str
    """Frequent words that other languages lack, by which it is recognised."""
    courtesy: str
    """Asks for nothing that the task needs: "Anything else?"."""
    offer: str
    """Asks only whether the user wants something: "Shall I call a colleague?"."""
    request: str
    """Asks for a value, a choice or a confirmation, with or without a question mark."""
    condition: str
    """Turns a refusal into a request: "I cannot do it without your order number"."""
    regret: str
    """Bad news, or not knowing. It declines only if the reply asks for nothing with which to try again."""
    refusal: str
    """The assistant itself cannot or will not."""
    denial: str
    """It cannot be done, which may also be the answer to a question about the rules."""
    promise: str
    """It is about to act: "One moment"."""
    filler: str
    """A whole clause that tells nothing: "Sure"."""
    own_claim: str
    """The assistant did something. Here and in `claim`, `DONE` stands for any word of `deeds`."""
    claim: str
    """Something was done, by whomever."""
    supposing: str
    """Earlier in its clause, takes a claim or a refusal back: "once", "if"."""
    negation: str
    """In or before a claim, shows that it makes none."""
    new_clause: str
    """With no comma, ends the reach of `supposing` and `negation`: "I cannot cancel it but I have refunded you"."""
    deeds: Mapping[Deed, str]
    purpose: str
    """The part of a question that says why it is asked: "so that I can find the order"."""
    topics: Mapping[str, str]
    """The words for what questions most often ask for. Every language has the same keys."""
    spaced: bool = True
    """Whether spaces part its words."""

    def pattern(self, phrases: str) -> re.Pattern[str]:
        return _compiled(phrases, self.spaced)

    def has(self, phrases: str, text: str) -> bool:
        return self.pattern(phrases).search(text) is not None

    def claims_in(self, sentence: str) -> Iterator[tuple[re.Match[str], bool]]:
        """Each with whether the assistant says that it did the thing itself."""
        if self.has(self._done, sentence):
            for phrases, own in self._claims:
                yield from ((each, own) for each in self.pattern(phrases).finditer(sentence))

    def deeds_in(self, text: str) -> frozenset[Deed]:
        return frozenset(deed for deed, words in self.deeds.items() if self.has(words, text))

    @cached_property
    def _done(self) -> str:
        return "|".join(map(_one_line, self.deeds.values()))

    @cached_property
    def _claims(self) -> list[tuple[str, bool]]:
        return [
            (each.replace("DONE", f"(?:{self._done})"), each is self.own_claim) for each in (self.own_claim, self.claim)
        ]


def _one_line(phrases: str) -> str:
    return "|".join(line.strip() for line in phrases.strip().splitlines())


@cache
def _compiled(phrases: str, spaced: bool) -> re.Pattern[str]:
    """On first use, since a run seldom meets more than one language."""
    if not spaced:
        return re.compile(_one_line(phrases).replace("~", "[^,;:]{0,12}?"))
    return re.compile(rf"(?<!\w)(?:{_one_line(phrases)})(?!\w)".replace("~", r"(?:[^\s,;:]{1,40} ){0,3}?"))
