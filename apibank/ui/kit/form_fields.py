"""The fields of a form for a call, and those among them that hold one text. form_tree.py puts them together.

All that a person has done to a form is texts by name: what they typed, and also which rows and parts they added.
So a form can be saved as it is typed, and a button only has to set one text.
"""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import quote

from pydantic_core import from_json

from apibank.core.tools import FORMAT_HINTS, Parameter, json_type
from apibank.env.arguments import typed

ABSENT: Any = object()
"""The value of an argument that is left out. None is a value: null."""

_GROUPED_NUMBER = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")  # Not "1,5", which may mean 1.5.


@dataclass(frozen=True)
class Filling:
    """What has been entered in one form."""

    prefix: str
    """Of its names in `entered`."""
    entered: Mapping[Any, Any]
    hides: Callable[[str, Any], bool] = lambda name, value: False
    """Whether a value must not reach the browser. Its field is then empty, and keeps the value while it stays so."""


@dataclass(frozen=True)
class Switch:
    """A button that changes the form's shape, by setting `name` to `text`."""

    caption: str
    label: str
    name: str
    text: str
    pressed: bool | None = None


@dataclass(frozen=True)
class Field(ABC):
    form: Filling
    parameter: Parameter
    path: tuple[str, ...]
    """It stays the same when a row above is removed."""
    captions: tuple[str, ...]
    start: Any
    required: bool
    remove: Switch | None = None

    @cached_property
    def name(self) -> str:
        return self.form.prefix + "/".join([*self.path[:1], *(quote(each, safe="") for each in self.path[1:])])

    @property
    def caption(self) -> str:
        return self.captions[-1]

    @property
    def label(self) -> str:
        """Unique in its form, such as `items 2 sku`."""
        return " ".join(filter(None, self.captions))

    @property
    def value(self) -> Any:
        """What was left as it stood keeps its type too: the authors' files hold numbers as text."""
        if self.start is not ABSENT and not self.changed:
            return self.start
        value = self.read()
        return None if value is ABSENT and self.required and self.parameter.nullable else value

    @property
    @abstractmethod
    def changed(self) -> bool: ...

    @abstractmethod
    def read(self) -> Any: ...

    @abstractmethod
    def inputs(self) -> Iterator["Input"]: ...


class Input(Field):
    """One text."""

    @cached_property
    def hidden(self) -> bool:
        return self.form.hides(self.parameter.name, None if self.start is ABSENT else self.start)

    @property
    def initial(self) -> str:
        start = self.start
        if self.hidden or start is ABSENT or start is None:
            return ""
        is_ambiguous = isinstance(start, str) and self._takes_json and self._from_json(start) != start
        return json.dumps(start, ensure_ascii=False) if is_ambiguous else _as_text(start)

    @property
    def text(self) -> str:
        return _as_text(self.form.entered.get(self.name, self.initial))

    @property
    def hint(self) -> str:
        return FORMAT_HINTS.get(self.parameter.format or "") or self.parameter.description

    @property
    def changed(self) -> bool:
        return self.text != self.initial

    def inputs(self) -> Iterator["Input"]:
        yield self

    def read(self) -> Any:
        text, types = self.text if self.parameter.role == "password" else self.text.strip(), self.parameter.json_types
        if not text:
            return ABSENT
        if self._takes_json:
            return self._from_json(text)
        is_grouped = {"integer", "number"}.intersection(types) and _GROUPED_NUMBER.fullmatch(text)
        return typed(self.parameter, text.replace(",", "") if is_grouped else text)

    @property
    def _takes_json(self) -> bool:
        """Where text is one of several types, 5 is a number and "5" is text."""
        types = self.parameter.json_types
        return not types or ("string" in types and len(types) > 1)

    def _from_json(self, text: str) -> Any:
        with suppress(ValueError):
            value = from_json(text, allow_inf_nan=False)
            if not self.parameter.json_types or has_type(self.parameter, value):
                return value
        return text


class Choice(Input):
    @cached_property
    def options(self) -> dict[str, Any]:
        return options_of(self.parameter)

    @property
    def initial(self) -> str:
        only = self.required and self.start is ABSENT and len(self.options) == 1
        return next(iter(self.options)) if only else super().initial

    def read(self) -> Any:
        return self.options[self.text] if self.text in self.options and (self.text or self.required) else super().read()


class Several(Input):
    """A list of texts, or of choices."""

    @cached_property
    def options(self) -> dict[str, Any]:
        return options_of(self.parameter.item)

    @property
    def items(self) -> list[str]:
        return self.items_in(self.text)

    @property
    def changed(self) -> bool:
        return self.items != self.items_in(self.initial)

    def items_in(self, text: str) -> list[str]:
        listed = typed(self.parameter, text) if text.lstrip().startswith("[") else None
        if isinstance(listed, list):
            return [_as_text(item) for item in listed]
        return [item.strip() for item in text.split(",") if item.strip()]

    def toggles(self) -> list[Switch]:
        chosen = self.items
        after = {
            option: [each for each in chosen if each != option] if option in chosen else [*chosen, option]
            for option in (*self.options, *chosen)
        }
        return [
            Switch(option, f"{self.label} {option}", self.name, _as_text(items), option in chosen)
            for option, items in after.items()
        ]

    def read(self) -> Any:
        return [self.options.get(item, item) for item in self.items] or ([] if self.required else ABSENT)


def options_of(parameter: Parameter) -> dict[str, Any]:
    """The only values that it takes, if there is such a list, by the text that stands for each."""
    shapes = parameter.options or [parameter]
    lists = [each.choices or ((True, False) if each.json_types == ("boolean",) else ()) for each in shapes]
    values = parameter.choices or ([value for each in lists for value in each] if all(lists) else ())
    return {_as_text(value): value for value in values if value is not None}


def has_type(parameter: Parameter, value: Any) -> bool:
    kind, types = json_type(value), parameter.json_types or ("object",) * bool(parameter.fields)
    return kind in types or (kind == "integer" and "number" in types)


def _as_text(value: Any) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)
