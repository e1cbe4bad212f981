"""Keeping passwords, tokens and reset codes off the screen. All that the demo shows passes through a `Masker`."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from apibank.core.calls.call import Call
from apibank.core.records import SEARCHER, Dialogue, Result
from apibank.core.tools import SECRET_ROLES, role_by_name
from apibank.demo.plain_words import label
from apibank.demo.secret_words import (
    is_cue,
    is_described_code,
    is_everyday_word,
    likely_secrets,
    may_ask_for_secrets,
    mentions_secrets,
    names_a_code,
    stated_identifiers,
    stated_secrets,
    where_given,
    words_of,
)
from apibank.env.replay import environment_for
from apibank.env.world import World

MASK = "••••••"

_SHORTEST = 3
"""A shorter secret is hidden in its own field only: in running text it would blot out ordinary words."""
_WORD_IN_PROGRESS = re.compile(r"(?<![!-~])[!-~]+\Z")
_LETTER = re.compile(r"[A-Za-z0-9]")
_UNMISTAKABLE = 16
"""A secret of this length is not inside a longer value by chance."""


@dataclass(frozen=True)
class _OnRecord:
    fields: frozenset[str] = frozenset()
    """The parameters that the world's APIs declare to be passwords or tokens."""
    secrets: frozenset[str] = frozenset()
    """Those that can be nothing else."""
    ambiguous: Mapping[str, set[str]] = field(default_factory=dict)
    """Those that are only a word or a number, each with the names of the accounts that have it."""
    accounts: frozenset[str] = frozenset()
    """What stands beside a secret in its row, such as a username."""
    public: frozenset[str] = frozenset()


class Masker:
    """Knows the world's secret columns, and learns the rest from the dialogues and calls that it is shown."""

    def __init__(self, world: World | None, dialogue: Dialogue) -> None:
        self._tools = environment_for(dialogue, world).tools
        self._on_record = _on_record(world) if world else _OnRecord()
        self._secrets = set(self._on_record.secrets)
        # Small models write token='username', which must not blot that word out of the whole story.
        names = (name for api in self._tools.values() for name in api.inputs)
        self._placeholders = {name for name in names if not is_cue(name)}
        self._guesses: set[str] = set()
        self._public = set(self._placeholders)
        self._proven: set[str] = set()
        """The secrets of calls that worked."""
        self._accounts: set[str] = set()
        """The names that an everyday word follows when it is given as a password."""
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
                self._guesses |= self._guess(turn.text, from_user=from_user, asked=asked and from_user)
                self._accounts |= self._on_record.accounts.intersection(words_of(turn.text))
                asked = may_ask_for_secrets(turn.text)

    def learn_words(self, text: str) -> None:
        """From a model's raw output."""
        self._guesses |= self._guess(text, from_user=False, asked=False)

    def learn_call(self, call: Call, result: Result | None = None) -> None:
        api = self._tools.get(call.name)
        names = list(api.inputs) if api else []
        call = call.named(names)
        output, outputs = result.output if result else None, list(api.outputs) if api else []
        if len(outputs) == 1 and not isinstance(output, dict):
            output = {outputs[0]: output}
        fields = [call.arguments, dict(zip(names, call.positional, strict=False)), output]
        self.learn_fields(fields)
        if api:
            self._secrets.update(
                _described_codes({name: each.schema for name, each in api.inputs.items()}, call.arguments)
            )
            self._secrets.update(_described_codes(api.outputs, output))
        if any(map(self.is_secret, call.arguments)):
            self._accounts.update(_names_in(call.arguments, self._on_record.fields))
        # A model may put a password in any field, so only a call that worked shows that a word is none.
        if result and result.error is None and call.name != SEARCHER:
            for secret, text in _scalars(fields, self._on_record.fields):
                (self._proven if secret else self._public).add(text)

    def learn_fields(self, value: Any) -> None:
        found = {text for secret, text in _scalars(value, self._on_record.fields) if secret}
        self._secrets |= found - self._placeholders

    def is_secret(self, name: str) -> bool:
        return _is_secret(name, self._on_record.fields)

    def text(self, text: str) -> str:
        return self._without(self._hidden(), text)

    def arriving(self, text: str) -> str:
        """Words that are still streaming in, less any ending that could be the start of a secret."""
        text = _WORD_IN_PROGRESS.sub("", text)
        # The word "password" may be yet to come, so whatever looks like one is hidden until the reply is whole.
        hidden = self._hidden(self._guess(text, from_user=False, asked=True))
        text = self._without(hidden, text)
        begun = (size for each in hidden for size in range(1, len(each)) if text.endswith(each[:size]))
        return text[: len(text) - max(begun, default=0)]

    def value(self, value: Any, secret: bool = False) -> Any:
        if isinstance(value, dict):
            return {
                self.value(str(key)): self.value(item, _holds_secret(key, item, secret, self._on_record.fields))
                for key, item in value.items()
            }
        if isinstance(value, list | tuple):
            return [self.value(item, secret) for item in value]
        if value is None or value == "" or isinstance(value, bool):
            return value
        if secret:
            return MASK
        if isinstance(value, str) and is_everyday_word(value):  # Such as the name of a field.
            return value
        return self.text(value) if isinstance(value, str) else MASK if self.text(str(value)) == MASK else value

    def _guess(self, text: str, *, from_user: bool, asked: bool) -> set[str]:
        record, words = self._on_record, set(words_of(text))
        stated = set(stated_secrets(text, from_user=from_user)) - record.accounts
        likely = set(likely_secrets(text, from_user=from_user, asked=asked)) - record.public
        # Someone's password 123456 may be an order number here, unless it comes with their name or as a password.
        expected = (asked or mentions_secrets(text)) and all(map(is_everyday_word, stated))
        known = {word for word in words & record.ambiguous.keys() if expected or words & record.ambiguous[word]}
        return stated | ((likely | known) - stated_identifiers(text))

    def _hidden(self, more_guesses: Iterable[str] = ()) -> frozenset[str]:
        """A guess falls once it proves to be something else, such as a username, or a secret and the words after it."""
        guesses = self._guesses.union(more_guesses) - self._public
        too_long = {each for each in guesses if " " in each and each.split()[0] in self._proven}
        return frozenset(self._secrets | (guesses - too_long))

    def _without(self, hidden: frozenset[str], text: str) -> str:
        anywhere, everyday = _patterns(hidden, frozenset(self._accounts))
        text = anywhere.sub(MASK, text)
        for pattern in everyday:
            text = pattern.sub(rf"\1{MASK}", text)
        return text


@lru_cache(maxsize=8)
def _on_record(world: World) -> _OnRecord:
    parameters = (each for toolkit in world.toolkits.values() for api in toolkit for each in api.inputs.values())
    fields = frozenset(each.name for each in parameters if each.role in SECRET_ROLES)
    owners: dict[str, set[str]] = {}
    public = set()
    for row in (row for table in world.table_names for row in world.plain_rows(table)):
        for secret, text in _scalars(row, fields):
            if secret:
                owners.setdefault(text, set()).update(_names_in(row, fields))
            else:
                public.add(text)
    ambiguous = {secret: names for secret, names in owners.items() if _is_ambiguous(secret)}
    accounts = frozenset(name for names in owners.values() for name in names)
    return _OnRecord(fields, frozenset(owners.keys() - ambiguous), ambiguous, accounts, frozenset(public))


def _described_codes(schemas: Mapping[str, Any], values: Any) -> Iterator[str]:
    for name, value in values.items() if isinstance(values, dict) else ():
        schema = schemas.get(name)
        if isinstance(schema, dict) and is_described_code(str(schema.get("description", "")), value):
            yield str(value)


def _names_in(row: Mapping[str, Any], declared: frozenset[str]) -> Iterator[str]:
    return (value for key, value in row.items() if value and isinstance(value, str) and not _is_secret(key, declared))


def _is_ambiguous(secret: str) -> bool:
    return secret.isascii() and (secret.isalpha() or secret.isdigit()) and len(secret) < _UNMISTAKABLE


@lru_cache(maxsize=4096)
def _is_secret(name: str, declared: frozenset[str]) -> bool:
    return name in declared or role_by_name(name) in SECRET_ROLES or names_a_code(label(name))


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
def _patterns(secrets: frozenset[str], accounts: frozenset[str]) -> tuple[re.Pattern[str], list[re.Pattern[str]]]:
    """One for the secrets that are hidden wherever they stand whole, and one for each that is an everyday word."""
    everyday = {secret for secret in secrets if is_everyday_word(secret)}
    spelled = sorted(set(_spellings(secrets - everyday)), key=len, reverse=True)
    anywhere = re.compile("|".join(map(_whole, spelled)) or "(?!)", re.IGNORECASE)
    return anywhere, [re.compile(where_given(word, accounts), re.IGNORECASE) for word in sorted(everyday)]


def _spellings(secrets: Iterable[str]) -> Iterator[str]:
    """As it is, and as a call in Python or JSON escapes it."""
    for secret in secrets:
        if len(secret.strip()) >= _SHORTEST:
            yield from (secret, repr(secret)[1:-1], json.dumps(secret)[1:-1])


def _whole(secret: str) -> str:
    pattern = re.escape(secret)
    if len(secret) >= _UNMISTAKABLE:
        return pattern
    if secret.isdigit():  # Not in ORD-123456, 0.123456 or 2023-03-05.
        pattern = rf"(?:(?<![a-z\d][-_])|(?<=password-)|(?<=pin-)|(?<=code-))(?<!\d\.){pattern}(?![-_.]\d)"
    if _LETTER.match(secret):  # In raw data it may follow an escape, as in "bo\nsunshine".
        pattern = rf"(?:(?<![a-z\d])|(?<=\\[nrt])){pattern}"
    return rf"{pattern}(?![a-z\d])" if _LETTER.match(secret[-1]) else pattern
