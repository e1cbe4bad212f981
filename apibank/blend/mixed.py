"""MixATIS and MixSNIPS: utterances of several intents, a `token tag` pair a line, cut into one clause an intent."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, groupby, islice, pairwise
from math import log
from typing import NamedTuple

from apibank.blend.rows import Converted, RequestParts, RowMaker, call_of, numbered_lines, schemas_from_use
from apibank.core.errors import InputError
from apibank.formats.dialogue_files import LeftOut
from apibank.formats.files import InputFile

_MOST_CUTTINGS = 200
"""The corpora have a few for a row. The limit is for a row that is nothing but commas."""
_UNSEEN = 0.1
"""What counts as having been seen, for a slot or a word that never was."""
EXPECTED = "lines of a token and its tag (O, B-slot or I-slot)"

_TAGGED = re.compile(r"(\S.*)(?<=\S)[ \t]+(O|[BI]-\S+)")
_INTENTS = re.compile(r"[^\s#]+(?:#[^\s#]+)*")


class Token(NamedTuple):
    word: str
    tag: str


Clause = Sequence[Token]
Cutting = tuple[int, ...]
"""The places of the tokens that stand between the clauses."""


class Utterance:
    def __init__(self, tokens: Sequence[Token], intents: Sequence[str]) -> None:
        self.tokens, self.intents = tokens, intents
        self._plain = [token.word.lower() if token.tag == "O" else "" for token in tokens]
        by_rule = list(islice(self._by_rule(), _MOST_CUTTINGS))
        self.is_certain = len(by_rule) == 1
        anywhere = combinations(self._places(",", "and"), len(intents) - 1)
        self.cuttings: list[Cutting] = by_rule or list(islice(anywhere, _MOST_CUTTINGS))

    def clauses(self, cutting: Cutting) -> list[Clause]:
        bounds = pairwise((-1, *cutting, len(self.tokens)))
        return [self.tokens[before + 1 + self._is_emphatic(before) : end] for before, end in bounds]

    def _by_rule(self) -> Iterator[Cutting]:
        """Commas, and last `and then` or `and also` if there is one, else an `and` that is not part of a range."""
        earlier = len(self.intents) - 2
        if earlier < 0:
            yield ()
            return
        commas, ranges = self._places(","), set(self._ranges())
        if len(commas) < earlier:
            return
        ands = [at for at in self._places("and") if not earlier or at > commas[earlier - 1] + 1]
        for last in [at for at in ands if self._is_emphatic(at)] or [at for at in ands if at not in ranges]:
            yield from ((*each, last) for each in combinations((at for at in commas if at < last - 1), earlier))

    def _places(self, *words: str) -> list[int]:
        """Of those outside any value and at neither end. In `and and now`, the second opens the clause."""
        inner = range(1, len(self.tokens) - 1)
        return [at for at in inner if self._plain[at] in words and self._plain[at] != self._plain[at - 1]]

    def _is_emphatic(self, at: int) -> bool:
        return at >= 0 and self._plain[at : at + 2] in (["and", "then"], ["and", "also"])

    def _ranges(self) -> Iterator[int]:
        """The place of the `and` in each "between X and Y", where X and Y are values."""
        since = None
        for at, (token, following) in enumerate(pairwise(self.tokens)):
            if token.word.lower() == "between":
                since = at
            elif token.word.lower() in ("and", ","):
                if since is not None and following.tag != "O" and not all(self._plain[since + 1 : at]):
                    yield at
                since = None


class Habits:
    """Which slots each intent takes, and which words open its clause, in the rows that leave no doubt."""

    def __init__(self, utterances: Iterable[Utterance]) -> None:
        self._clauses: Counter[str] = Counter()
        self._slots: Counter[tuple[str, str]] = Counter()
        self._openings: Counter[tuple[str, str]] = Counter()
        self._any_openings: Counter[str] = Counter()
        for each in (each for each in utterances if each.is_certain):
            for intent, clause in zip(each.intents, each.clauses(each.cuttings[0]), strict=True):
                self._clauses[intent] += 1
                self._slots.update((intent, slot) for slot in dict(slots_in(clause)))
                self._openings[intent, _opening(clause)] += 1
                self._any_openings[_opening(clause)] += 1

    def likeliest(self, utterance: Utterance) -> list[Clause]:
        """By naive Bayes. Of equals, the earliest."""
        choices = [utterance.clauses(cutting) for cutting in utterance.cuttings]
        if len(choices) == 1:
            return choices[0]
        return max(choices, key=lambda clauses: sum(map(self._log_chance, utterance.intents, clauses)))

    def _log_chance(self, intent: str, clause: Clause) -> float:
        word = _opening(clause)
        opens_any = (self._any_openings[word] + _UNSEEN) / (self._clauses.total() + 1)
        counts = [self._slots[intent, slot] + _UNSEEN for slot, _ in slots_in(clause)]
        counts.append(self._openings[intent, word] + opens_any)
        return sum(log(count / (self._clauses[intent] + 1)) for count in counts)


def slots_in(clause: Clause) -> list[tuple[str, str]]:
    """Each slot with its value. An I- tag that continues nothing begins a value."""
    values: list[tuple[str, list[str]]] = []
    before = ""
    for word, tag in clause:
        slot = tag[2:]
        if tag.startswith("I-") and slot == before:
            values[-1][1].append(word)
        elif slot:
            values.append((slot, [word]))
        before = slot
    return [(slot, " ".join(words)) for slot, words in values]


def _opening(clause: Clause) -> str:
    return clause[0].word.lower() if clause else ""


def read(file: InputFile, source: str, converted: Converted) -> None:
    lines = [(where, line.strip()) for where, line in numbered_lines(file)]
    if not any(_TAGGED.fullmatch(line) for _, line in lines):
        converted.pass_over(file, EXPECTED)
        return
    utterances = list(_utterances(lines))
    habits = Habits(each for _, each in utterances)
    requests = []
    for where, utterance in utterances:
        if utterance.cuttings:
            requests.append(_request(where, utterance, habits))
        else:
            converted.dropped.append(LeftOut(where, "it has too few commas and 'and's to cut it into its intents"))
    schemas, maker = schemas_from_use(requests), RowMaker(file, source=source, split=file.stem)
    converted.rows += [maker.row(request, schemas, file.stem) for request in requests]


def _request(where: str, utterance: Utterance, habits: Habits) -> RequestParts:
    clauses = habits.likeliest(utterance)
    calls = [call_of(intent, slots_in(clause)) for intent, clause in zip(utterance.intents, clauses, strict=True)]
    text = " ".join(token.word for token in utterance.tokens)
    if utterance.is_certain:
        return RequestParts(where, text, calls)
    cut = " | ".join(" ".join(token.word for token in clause) for clause in clauses)
    return RequestParts(where, text, calls, f"The rules do not settle where its clauses end. Chosen: {cut}")


def _utterances(lines: list[tuple[str, str]]) -> Iterator[tuple[str, Utterance]]:
    for filled, block in groupby(lines, key=lambda line: bool(line[1])):
        if not filled:
            continue
        *tagged, (where, intents) = block
        tokens = [_token(*line) for line in tagged]
        if not _INTENTS.fullmatch(intents):
            raise InputError(f"{where}: a row has to end with its intents, joined by #, and not with {intents[:80]!r}.")
        if not tokens:
            raise InputError(f"{where}: no tokens stand before the intents {intents[:80]!r}.")
        yield tagged[0][0], Utterance(tokens, intents.split("#"))


def _token(where: str, line: str) -> Token:
    if found := _TAGGED.fullmatch(line):
        return Token(*found.groups())
    hint = " If these are a row's intents, put a blank line after them." if _INTENTS.fullmatch(line) else ""
    raise InputError(f"{where}: {line[:80]!r} is not a token and its tag (O, B-slot or I-slot).{hint}")
