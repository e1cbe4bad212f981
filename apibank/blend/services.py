"""The services of SGD and MultiWOZ as APIs: what schema.json declares, and what the dialogues use besides."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import BaseModel

from apibank.blend.rows import digest
from apibank.calls.call import Call
from apibank.formats.files import InputFile, read_paths, reading
from apibank.formats.parameter_types import object_schema
from apibank.records import ApiSchema, RecordedCall

SCHEMA = "schema.json"

_ANY_CASE = "[sS][cC][hH][eE][mM][aA].*"
_FOLDERS_SEARCHED = 3


class _Slot(BaseModel):
    name: str
    description: str = ""
    is_categorical: bool = False
    possible_values: list[str] = []

    def described(self) -> str:
        values = f"One of: {', '.join(self.possible_values)}" if self.is_categorical and self.possible_values else ""
        return ". ".join(filter(None, (self.description.rstrip(". "), values)))


class _Intent(BaseModel):
    name: str
    description: str = ""
    required_slots: list[str] = []
    optional_slots: dict[str, Any] | list[str] = {}


class _Declared(BaseModel):
    service_name: str
    slots: list[_Slot] = []
    intents: list[_Intent]


@dataclass
class _Service:
    intents: dict[str, str] = field(default_factory=dict)
    """With their descriptions."""
    slots: set[str] = field(default_factory=set)
    """Any intent may get any of them, since a service has one state for all."""
    about_slots: dict[str, str] = field(default_factory=dict)


class Services:
    def __init__(self, schema: InputFile | None, used: Iterable[tuple[str, Call]]) -> None:
        self._services: dict[str, _Service] = {}
        for row in schema.json_rows() if schema else ():
            with reading(row.where):
                declared = _Declared.model_validate(row.value)
            self._services[declared.service_name] = _Service(
                {intent.name: intent.description for intent in declared.intents},
                {slot for intent in declared.intents for slot in (*intent.required_slots, *intent.optional_slots)},
                {slot.name: slot.described() for slot in declared.slots},
            )
        for name, call in used:
            service = self._services.setdefault(name, _Service())
            service.intents.setdefault(call.name, "")
            service.slots.update(call.arguments)
        self._schemas: dict[tuple[str, ...], tuple[ApiSchema, ...]] = {}

    def description(self, service: str, intent: str) -> str:
        return self._services[service].intents[intent]

    def offered(self, names: Collection[str], gold: Sequence[RecordedCall]) -> tuple[ApiSchema, ...]:
        """The intents of these services, and of one more if they alone would give the answer away."""
        own = sorted(name for name in set(names) if name in self._services)
        called = {call.name for call in gold}
        if all(intent in called for name in own for intent in self._services[name].intents):
            # Hotels_2 would be as right as Hotels_1, so it has to be of another domain.
            domains = {name.partition("_")[0] for name in own}
            others = [
                name
                for name, service in self._services.items()
                if name.partition("_")[0] not in domains and called.isdisjoint(service.intents)
            ]
            own += sorted(others, key=lambda name: digest([name, *(call.text for call in gold)]))[:1]
        if (key := tuple(own)) not in self._schemas:
            self._schemas[key] = self._apis(own)
        return self._schemas[key]

    def _apis(self, names: Sequence[str]) -> tuple[ApiSchema, ...]:
        """Intents of one name in two services become one API, with the slots of both."""
        descriptions: dict[str, str] = {}
        properties: dict[str, dict[str, Any]] = {}
        for service in (self._services[name] for name in names):
            for intent, description in service.intents.items():
                descriptions.setdefault(intent, description)
                for slot in sorted(service.slots):
                    about = {"description": text} if (text := service.about_slots.get(slot)) else {}
                    properties.setdefault(intent, {}).setdefault(slot, {"type": "string", **about})
        return tuple(
            ApiSchema(name=name, description=description, parameters=object_schema(properties.get(name, {}), []))
            for name, description in sorted(descriptions.items())
        )


def find_schema(file: InputFile, others: Sequence[InputFile]) -> InputFile | None:
    """The nearest beside or above it: among the files that came with it, or else on the disk."""
    with_it = {PurePosixPath(each.name).parent: each for each in others if base_name(each) == SCHEMA}
    if found := next((with_it[each] for each in PurePosixPath(file.name).parents if each in with_it), None):
        return found
    folders = file.source.resolve().parents[:_FOLDERS_SEARCHED] if file.source else ()
    paths = (path for folder in folders for path in sorted(folder.glob(_ANY_CASE)) if _is_schema(path))
    # The name is a common one, so a file that the person did not point to may be anything.
    return next((each for path in paths for each in read_paths([path]) if "service_name" in each.text()), None)


def base_name(file: InputFile) -> str:
    return PurePosixPath(file.name).name.lower()


def _is_schema(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz") == SCHEMA and path.is_file()
