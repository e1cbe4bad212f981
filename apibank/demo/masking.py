"""Keeping passwords and tokens off the screen. Whatever the demo shows or exports passes through a `Masker`."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from apibank.core.calls.call import Call
from apibank.core.records import SEARCHER, Dialogue, Result
from apibank.core.tools import SECRET_ROLES, SECRET_WORDS, role_by_name
from apibank.env.replay import environment_for
from apibank.env.world import World

_CUES = rf"(?<![a-z])(?:{SECRET_WORDS}|pw|contraseña|mot de passe|passwort|senha|пароль|密码|パスワード)(?![a-z])"
_CUE = re.compile(_CUES, re.IGNORECASE)
# `password='two words'`, `"token": "abc"`, `my password is "abc"`. A call may be cut off before its closing quote.
_IN_QUOTES = r"""\\?(?<!\w)(["'“‘`])([^\s,:].{0,199}?)(?:\\?(?:\1|[”’])|$)"""
_QUOTED = re.compile(rf"""{_CUES}(?:\\?["']?\s?[:=]|'s|\sis|\sto)?\s*{_IN_QUOTES}""", re.IGNORECASE | re.MULTILINE)
_LINK = r"['’]s\b|\s(?:is|was|to|be|as|now|still|should|will|would)\b|[\s:：=是]"
_FOLLOWING = re.compile(rf"{_CUES}(?:{_LINK}){{1,8}}+([!-~][^\s，。]*)", re.IGNORECASE)
_WORD = re.compile(r"[!-~]+")
_EDGES = """.,;:!?'"`*()[]{}<>“”‘’，。"""
_MIXED = re.compile(r"(?=.*[A-Za-z])(?=.*(?:\d|\w[!#$%&*+^~]\w)).{6,}")
_HARMLESS = re.compile(r".+@.+\.[a-z]{2,}|https?://.*|[\d:.T/-]+(?:am|pm|st|nd|rd|th)?|.*[=(].*", re.IGNORECASE)
_ORDINARY = frozenset(
    """about again ahead already also and any anymore are back because been before but can can't change changed
    correct could did didn't does doesn't don't email expired first for forgot forgotten from has have here i'd i'll
    i'm incorrect instead into invalid isn't it's its just login needed never new nope not okay old one please reset
    right same should something sorry sure than thank thanks that the then there this though too username valid was
    wasn't what when where which why will with won't works wrong yes yet you your""".split()  # noqa: SIM905
)
_SHORT_ANSWER = 4
MASK = "••••••"

_SHORTEST = 3
"""A shorter secret is hidden in its own field only: in running text it would blot out ordinary words."""
_WORD_IN_PROGRESS = re.compile(r"(?<![!-~])[!-~]+\Z")


def is_cue(word: str) -> bool:
    return bool(_CUE.fullmatch(word))


def mentions_secrets(text: str) -> bool:
    return bool(_CUE.search(text))


def likely_secrets(text: str, *, from_user: bool, asked: bool) -> Iterator[str]:
    """`asked` says that the message before this one spoke of a password. In doubt, a word is hidden."""
    if not (asked or mentions_secrets(text)):
        return
    yield from (found[2] for found in _QUOTED.finditer(text))
    words = [word for word in (each.strip(_EDGES) for each in _WORD.findall(text)) if word]
    guesses = [word for word in words if _MIXED.fullmatch(word) and not _HARMLESS.fullmatch(word)]
    following = [found[1].strip(_EDGES) for found in _FOLLOWING.finditer(text)]
    guesses += [word for word in following if from_user or any(map(str.isdigit, word))]
    if from_user and asked and not guesses and len(text.split()) <= _SHORT_ANSWER:
        guesses += [word for word in words[-1:] if word.isdigit() or not _HARMLESS.fullmatch(word)]
    yield from (word for word in guesses if word.lower() not in _ORDINARY and not is_cue(word))


@dataclass(frozen=True)
class _OnRecord:
    fields: frozenset[str]
    """The parameters that the world's APIs declare to be passwords or tokens."""
    secrets: frozenset[str]
    public: frozenset[str]


class Masker:
    """Knows the world's secret columns, and learns the rest from the dialogues and calls that it is shown."""

    def __init__(self, world: World | None, dialogue: Dialogue) -> None:
        self._tools = environment_for(dialogue, world).tools
        self._on_record = _on_record(world) if world else _OnRecord(frozenset(), frozenset(), frozenset())
        self._secrets = set(self._on_record.secrets)
        # Small models write token='username', which must not blot that word out of the whole story.
        names = (name for api in self._tools.values() for name in api.inputs)
        self._placeholders = {name for name in names if not is_cue(name)}
        self._guesses: set[str] = set()
        self._public = set(self._placeholders)
        self.learn_fields(dialogue.starting_rows)

    def learn_dialogue(self, dialogue: Dialogue) -> None:
        """All of it at once, so that a password is hidden in the turn before the call that uses it."""
        asked = False
        for turn in dialogue.turns:
            for call in turn.calls:
                self.learn_call(call.call, call.result)
                self.learn_words(call.text)
            if turn.role != "api":
                from_user = turn.role == "user"
                self._guesses.update(likely_secrets(turn.text, from_user=from_user, asked=asked and from_user))
                asked = mentions_secrets(turn.text)

    def learn_words(self, text: str) -> None:
        """From a model's raw output."""
        self._guesses.update(likely_secrets(text, from_user=False, asked=False))

    def learn_call(self, call: Call, result: Result | None = None) -> None:
        api = self._tools.get(call.name)
        names = list(api.inputs) if api else []
        call = call.named(names)
        output, outputs = result.output if result else None, list(api.outputs) if api else []
        if len(outputs) == 1 and not isinstance(output, dict):
            output = {outputs[0]: output}
        fields = [call.arguments, dict(zip(names, call.positional, strict=False)), output]
        self.learn_fields(fields)
        # A model may put a password in any field, so only a call that worked shows that a word is none.
        if result and result.error is None and call.name != SEARCHER:
            self._public.update(text for secret, text in _scalars(fields, self._on_record.fields) if not secret)

    def learn_fields(self, value: Any) -> None:
        found = {text for secret, text in _scalars(value, self._on_record.fields) if secret}
        self._secrets |= found - self._placeholders

    def is_secret(self, name: str) -> bool:
        return _is_secret(name, self._on_record.fields)

    def text(self, text: str) -> str:
        return _pattern(self._hidden()).sub(MASK, text)

    def arriving(self, text: str) -> str:
        """Words that are still streaming in, less any ending that could be the start of a secret."""
        text = _WORD_IN_PROGRESS.sub("", text)
        # The word "password" may be yet to come, so whatever looks like one is hidden until the reply is whole.
        hidden = self._hidden(likely_secrets(text, from_user=False, asked=True))
        text = _pattern(hidden).sub(MASK, text)
        begun = (size for each in hidden for size in range(1, len(each)) if text.endswith(each[:size]))
        return text[: len(text) - max(begun, default=0)]

    def value(self, value: Any, secret: bool = False) -> Any:
        if isinstance(value, dict):
            return {
                self.text(str(key)): self.value(item, _holds_secret(key, item, secret, self._on_record.fields))
                for key, item in value.items()
            }
        if isinstance(value, list | tuple):
            return [self.value(item, secret) for item in value]
        if value is None or value == "" or isinstance(value, bool):
            return value
        if secret:
            return MASK
        return self.text(value) if isinstance(value, str) else MASK if self.text(str(value)) == MASK else value

    def _hidden(self, more_guesses: Iterable[str] = ()) -> frozenset[str]:
        """A guess falls once the word proves to be something else, such as a username."""
        return frozenset(self._secrets | (self._guesses.union(more_guesses) - self._public - self._on_record.public))


@lru_cache(maxsize=8)
def _on_record(world: World) -> _OnRecord:
    parameters = (each for toolkit in world.toolkits.values() for api in toolkit for each in api.inputs.values())
    fields = frozenset(each.name for each in parameters if each.role in SECRET_ROLES)
    found = {pair for table in world.table_names for pair in _scalars(json.loads(world.table_json(table)), fields)}
    secrets, public = (frozenset(text for secret, text in found if secret is wanted) for wanted in (True, False))
    return _OnRecord(fields, secrets, public)


@lru_cache(maxsize=4096)
def _is_secret(name: str, declared: frozenset[str]) -> bool:
    return name in declared or role_by_name(name) in SECRET_ROLES


def _holds_secret(key: object, item: Any, within_secret: bool, declared: frozenset[str]) -> bool:
    describes_a_parameter = isinstance(item, dict) and "description" in item and "type" in item
    return within_secret or (_is_secret(str(key), declared) and not describes_a_parameter)


def _scalars(value: Any, declared: frozenset[str], secret: bool = False) -> Iterator[tuple[bool, str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _scalars(item, declared, _holds_secret(key, item, secret, declared))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _scalars(item, declared, secret)
    elif value is not None and not isinstance(value, bool):
        yield secret, str(value)


@lru_cache(maxsize=64)
def _pattern(secrets: frozenset[str]) -> re.Pattern[str]:
    spelled = sorted(set(_spellings(secrets)), key=len, reverse=True)
    return re.compile("|".join(map(_wherever_it_stands, spelled)) or "(?!)", re.IGNORECASE)


def _spellings(secrets: Iterable[str]) -> Iterator[str]:
    """As it is, and as a call in Python or JSON escapes it."""
    for secret in secrets:
        if len(secret.strip()) >= _SHORTEST:
            yield from (secret, repr(secret)[1:-1], json.dumps(secret)[1:-1])


def _wherever_it_stands(secret: str) -> str:
    escaped = re.escape(secret)
    if is_cue(secret):  # With the password "password", hiding every use of the word would give it away.
        return rf"""(?:(?<=\bis )|(?<=\bto )|(?<=[:,/] )|(?<={escaped} )|(?<=[='"])){escaped}\b(?!["']?[:=]| is\b)"""
    could_be_in_a_word = secret.isascii() and (secret.isalpha() or len(secret) < 6)
    return rf"(?<![a-z\d]){escaped}(?![a-z\d])" if could_be_in_a_word else escaped
