"""The phrases by which a reply in one language asks, declines or claims to have acted."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, lru_cache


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
    """Each phrase is a regular expression for whole words of one sentence, in lower case. A line is an alternative."""

    name: str
    common: str
    """Frequent words, by which the language is recognised."""
    courtesy: str
    """Asks for nothing that the task needs: "Anything else?"."""
    offer: str
    """Asks only for a yes or a no to something that the assistant would do."""
    request: str
    """Asks, with or without a question mark."""
    condition: str
    """Turns a refusal into a request: "I cannot do it without your order number"."""
    lack: str
    """Does not know or find something. It is a refusal only if no request comes with it."""
    refusal: str
    """The assistant itself cannot or will not."""
    denial: str
    """It cannot be done, which may also be the answer to a question about the rules."""
    filler: str
    """A clause that says nothing: "Sure", "one moment"."""
    claim: str
    """Something was done. `DONE` stands for any word of `deeds`."""
    unreal: str
    """Earlier in its clause, takes a claim back: "once", "if", "not"."""
    deeds: Mapping[Deed, str]
    spaced: bool = True
    """Whether spaces part its words."""

    def find(self, phrases: str, sentence: str) -> re.Match[str] | None:
        return _compiled(phrases, self.spaced).search(sentence)

    def find_all(self, phrases: str, text: str) -> list[re.Match[str]]:
        return list(_compiled(phrases, self.spaced).finditer(text))

    @cached_property
    def claims(self) -> str:
        return self.claim.replace("DONE", f"(?:{'|'.join(map(_one_line, self.deeds.values()))})")


def _one_line(phrases: str) -> str:
    return "|".join(line.strip() for line in phrases.strip().splitlines())


@lru_cache(maxsize=1024)
def _compiled(phrases: str, spaced: bool) -> re.Pattern[str]:
    """In a phrase, `~` stands for up to three words, each with the space after it."""
    pattern = _one_line(phrases).replace("~", r"(?:[^\s,;:]{1,40} ){0,3}?")
    return re.compile(rf"(?<!\w)(?:{pattern})(?!\w)" if spaced else pattern)
