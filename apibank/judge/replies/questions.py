"""Which parameters a question asks for."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from apibank.core.records import Dialogue
from apibank.core.text.words import stem
from apibank.core.tools import Parameter, Tool
from apibank.judge.checks.reading import spaced_words
from apibank.judge.expectations import Reply
from apibank.judge.replies.language import Language
from apibank.judge.replies.languages import english
from apibank.judge.replies.reading import ReplyReading, read_reply
from apibank.judge.replies.sentences import Act, plain

Terms = frozenset[str]
"""What a text is about: a topic that every language has words for, as `#order`, or else a word's stem."""

_EMPTY_WORDS = """
    a an the of for to in on at by with from and or as is are be was it its this that these those i me my we us you your
    do does did can could would will should may please like want need have has know let tell give provide specify share
    confirm what how if any some more there here about so just sure help also new specific exact particular e.g such
    i'd i'll you'd you're i'm what's information detail details use used get looking interested prefer kindly first
    one mean referring include
"""
_EMPTY = frozenset(map(stem, _EMPTY_WORDS.split()))
_VAGUE = frozenset({"#id", "#name", *map(stem, ("type", "value", "list", "method", "option"))})
"""Parts of many names, which alone do not say which is meant."""


@dataclass(frozen=True)
class Question:
    """The part of a reply that asks, without the reasons that it gives for asking."""

    terms: Terms

    @classmethod
    def of(cls, reading: ReplyReading, *, with_context: bool = True) -> "Question":
        # "I do not have your order number. Could you give it to me?"
        sentences = [plain(each) for each in reading.saying(Act.REQUEST, Act.OFFER, Act.REGRET)]
        for language in reading.languages:
            sentences = [language.pattern(language.purpose).sub(" ", each) for each in sentences]
        terms = _terms(" ".join(sentences), reading.languages)
        if with_context and _topics(terms) == {"#id"}:  # "You have two orders. Which one?"
            terms |= _topics(terms_of(reading, Act.STATEMENT))
        return cls(terms)

    def names(self, parameter: Parameter) -> bool:
        """Whether it has each word of the name, or another word for it."""
        name = _english_terms(parameter.name)
        return bool(name) and name <= self.terms

    def touches(self, parameter: Parameter) -> bool:
        """Whether it has a telling word of its name, its description, its choices or its fields."""
        only_asks_which = self.terms == {"#id"} and "#id" in _english_terms(parameter.name)
        return only_asks_which or bool(self.terms & (_about(parameter) - _VAGUE))

    def shares(self, other: "Question") -> float:
        """How much of the shorter one the other holds."""
        these, those = self.terms - _VAGUE, other.terms - _VAGUE
        return len(these & those) / max(1, min(len(these), len(those)))

    def echoes(self, reading: ReplyReading) -> bool:
        """Whether it has a telling word from any part of that reply."""
        return bool((self.terms - _VAGUE) & terms_of(reading, *Act))

    def parameters(self, tools: Iterable[Tool]) -> list[str]:
        """The paths that it names. Not `name` beside `first_name`, nor `address` beside `address.city`."""
        named: dict[Terms, str] = {}
        paths = [pair for tool in tools for pair in tool.paths.items()]
        for path, parameter in sorted(paths, key=lambda pair: pair[0].count(".")):
            if self.names(parameter):
                named.setdefault(_english_terms(parameter.name), path)
        paths_named = [path for terms, path in named.items() if not any(terms < other for other in named)]
        return [path for path in paths_named if not any(other.startswith(f"{path}.") for other in paths_named)]


def propose_reply(dialogue: Dialogue, turn_index: int, tools: Collection[Tool]) -> Reply:
    """The kind that an assistant's turn reads as, and for a question the parameters that it names.

    If a call follows, they are sought among its tool's first.
    """
    reading = read_reply(dialogue.turns[turn_index].text)
    if reading.kind != "ask":
        return Reply(reading.kind)
    question = Question.of(reading)
    coming = next(({call.name for call in turn.calls} for turn in dialogue.turns[turn_index:] if turn.calls), set())
    named = question.parameters(tool for tool in tools if tool.name in coming) or question.parameters(tools)
    return Reply("ask", tuple(named))


def is_part_of(path: str, parameter: Parameter) -> bool:
    """Whether asking for the one may be a way to ask for the other, as `city` is for an `address` or an `origin`."""
    return _english_terms(path.rpartition(".")[2]) <= _about(parameter)


def _topics(terms: Terms) -> Terms:
    return frozenset(term for term in terms if term.startswith("#"))


def _about(parameter: Parameter) -> Terms:
    fields = (parameter.fields or parameter.item.fields).keys()
    choices = (str(each) for each in (*parameter.choices, *parameter.item.choices))
    return _english_terms(" ".join([parameter.name, parameter.description, *choices, *fields]))


def terms_of(reading: ReplyReading, *acts: Act) -> Terms:
    return _terms(plain(" ".join(reading.saying(*acts))), reading.languages)


@lru_cache(maxsize=4096)
def _english_terms(text: str) -> Terms:
    return _terms(" ".join(spaced_words(text)), [english.LANGUAGE])


def _terms(text: str, languages: Sequence[Language]) -> Terms:
    """A parameter's English name may stand in a question in any language."""
    text = text.replace("_", " ")
    topics = [
        (topic, each.pattern(words)) for each in {*languages, english.LANGUAGE} for topic, words in each.topics.items()
    ]
    found = [(topic, match) for topic, pattern in topics for match in pattern.finditer(text)]
    taken = {word for _, match in found for word in spaced_words(match[0])}
    rest = (word for word in spaced_words(text) if word not in taken)
    stems = {stem(word) for word in rest if not any(each.pattern(each.common).fullmatch(word) for each in languages)}
    return frozenset({f"#{topic}" for topic, _ in found} | stems - _EMPTY)
