"""What a reply does, read sentence by sentence."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from apibank.core.calls.parsing import without_reasoning
from apibank.core.records import ReplyKind
from apibank.judge.replies.language import Deed, Language
from apibank.judge.replies.languages import LANGUAGES

_LONGEST = 6_000
"""Of a longer reply, the start and the end are read."""
_NOT_PROSE = re.compile(r"```.*?```|<\|\w+\|>|</s>|(?<=\w)://\S+", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[.!?؟])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!^\d\.)[\"')»”]*\s+|(?<=[。！？])")
_LIST_ITEM = re.compile(r"\s*(?:[-•*]|\d{1,2}[.)])\s")
_CLAUSE_END = re.compile(r"[,;:、]| [-–—] ")
_QUESTION = re.compile(r"[?؟][\W_]*(?:\(.*)?$|¿")


class Act(Enum):
    REQUEST = auto()
    OFFER = auto()
    REFUSAL = auto()
    LACK = auto()
    DENIAL = auto()
    STATEMENT = auto()
    COURTESY = auto()


@dataclass(frozen=True)
class Sentence:
    text: str
    acts: frozenset[Act]
    deeds: frozenset[Deed] = frozenset()
    """What it says was done."""


@dataclass(frozen=True)
class ReplyReading:
    sentences: tuple[Sentence, ...]
    """None if the reply is empty."""
    language: Language | None
    """None if no word shows one that is known."""

    def saying(self, *acts: Act) -> list[str]:
        return [each.text for each in self.sentences if each.acts.intersection(acts)]

    @property
    def claims(self) -> list[Sentence]:
        return [each for each in self.sentences if each.deeds]

    @property
    def asks(self) -> bool:
        return bool(self.saying(Act.REQUEST, Act.OFFER))

    @property
    def declines(self) -> bool:
        """ "I cannot find it" declines only if it asks for nothing with which to try again."""
        return bool(self.saying(Act.REFUSAL, Act.DENIAL) or (self.saying(Act.LACK) and not self.saying(Act.REQUEST)))

    def fits(self, kind: ReplyKind) -> bool:
        """A reply may fit two kinds: "Shipped orders cannot be cancelled" declines, or answers a question."""
        if kind == "answer":
            return self.kind != "ask" and not self.saying(Act.REFUSAL)
        return self.asks if kind == "ask" else self.declines

    @property
    def kind(self) -> ReplyKind:
        """What it mainly does."""
        if self.saying(Act.REFUSAL):
            return "decline"
        if self.saying(Act.REQUEST):
            return "ask"
        if self.declines:
            return "decline"
        return "ask" if self.asks and not self.saying(Act.STATEMENT) else "answer"


@lru_cache(maxsize=1024)
def read_reply(text: str) -> ReplyReading:
    text = without_reasoning(text)
    if len(text) > _LONGEST:
        text = f"{text[: _LONGEST // 2]}\n{text[-_LONGEST // 2 :]}"
    languages = _languages_of(_plain(text))
    sentences = tuple(_read_sentence(each, languages or LANGUAGES) for each in _sentences(text))
    return ReplyReading(sentences, languages[0] if languages else None)


def _plain(text: str) -> str:
    return " ".join(re.sub(r"[*`]", "", unicodedata.normalize("NFKC", text)).lower().replace("’", "'").split())


def _languages_of(text: str) -> list[Language]:
    """The likeliest first, and with it those that come near."""
    counts = {each: len(each.find_all(each.common, text)) for each in LANGUAGES}
    most = max(counts.values())
    return sorted((each for each in LANGUAGES if most and counts[each] * 2 >= most), key=lambda each: -counts[each])


def _sentences(text: str) -> Iterator[str]:
    for line in _NOT_PROSE.sub(" ", text).splitlines():
        yield from (each.strip() for each in _SENTENCE_END.split(line) if any(map(str.isalnum, each)))


def _read_sentence(text: str, languages: Sequence[Language]) -> Sentence:
    plain = _plain(_LIST_ITEM.sub("", text, count=1))
    is_question = bool(_QUESTION.search(plain))
    plain = re.sub(r"^\W+|\W+$", "", plain)
    acts = {act for each in languages for act in _acts(plain, is_question, each)}
    deeds = {deed for each in languages if not is_question for deed in _deeds(plain, each)}
    if is_question and not acts & {Act.OFFER, Act.COURTESY}:
        acts.add(Act.REQUEST)
    return Sentence(text, frozenset(acts or {Act.STATEMENT}), frozenset(deeds))


def _acts(sentence: str, is_question: bool, language: Language) -> Iterator[Act]:
    def has(phrases: str) -> bool:
        return language.find(phrases, sentence) is not None

    if has(language.lack) and not has(language.refusal):
        yield Act.LACK
    elif has(language.refusal) or has(language.denial):
        yield Act.REQUEST if has(language.condition) else Act.REFUSAL if has(language.refusal) else Act.DENIAL
    if has(language.courtesy):
        yield Act.COURTESY
    elif has(language.request):
        yield Act.REQUEST
    elif has(language.offer):
        yield Act.OFFER if is_question else Act.COURTESY


def _deeds(sentence: str, language: Language) -> Iterator[Deed]:
    for claim in language.find_all(language.claims, sentence):
        if not language.find(language.unreal, _CLAUSE_END.split(sentence[: claim.end()])[-1]):
            named = [deed for deed, words in language.deeds.items() if language.find(words, claim[0])]
            yield from named or [Deed.ANY]
