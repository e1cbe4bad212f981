"""One typed function declares an API. Its schema, form, validation and comparison all derive from it."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, TypeAdapter
from typing_extensions import is_typeddict

from apibank.core.records import ApiSchema
from apibank.env.kinds import FORMAT_HINTS, Kind

F = TypeVar("F", bound=Callable[..., Any])

MAX_ARGUMENT_LENGTH = 20_000

# Models write ids without quotes, so a number may stand for text.
_LENIENT = ConfigDict(
    coerce_numbers_to_str=True, allow_inf_nan=False, extra="forbid", str_max_length=MAX_ARGUMENT_LENGTH
)


@dataclass(frozen=True)
class _Outputs:
    descriptions: tuple[tuple[str, str], ...]


def returns(**descriptions: str) -> _Outputs:
    """Names and describes an API's outputs: `-> Annotated[float, returns(balance="In dollars.")]`."""
    return _Outputs(tuple(descriptions.items()))


@dataclass(frozen=True)
class Parameter:
    name: str
    annotation: Any
    required: bool
    default: Any

    @cached_property
    def kind(self) -> Kind:
        return next((note for note in reversed(_notes(self.annotation)) if isinstance(note, Kind)), Kind())

    @cached_property
    def description(self) -> str:
        text = next((note for note in reversed(_notes(self.annotation)) if isinstance(note, str)), "")
        return f"{text} Format: {FORMAT_HINTS[self.kind.format]}".strip() if self.kind.format else text

    @cached_property
    def type(self) -> str:
        """In the paper's notation: str, int, float, bool, list, list(str) or dict."""
        return _type_name(self.annotation)

    @cached_property
    def choices(self) -> tuple[Any, ...]:
        bare = _bare(self.annotation)
        return get_args(bare) if get_origin(bare) is Literal else ()

    @cached_property
    def adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.annotation, config=_LENIENT if self.type != "dict" else None)

    def json_schema(self) -> dict[str, Any]:
        schema = self.adapter.json_schema()
        return {**_tidy(schema, schema.get("$defs", {})), "description": self.description}


@dataclass(frozen=True)
class Api:
    name: str
    toolkit: str
    function: Callable[..., Any]
    writes: bool

    @cached_property
    def description(self) -> str:
        return " ".join((inspect.getdoc(self.function) or "").split())

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        _box, *declared = inspect.signature(self.function).parameters.values()
        return {
            each.name: Parameter(
                each.name,
                self._hints.get(each.name, str),
                required=each.default is each.empty,
                default=None if each.default is each.empty else each.default,
            )
            for each in declared
        }

    @property
    def needs_token(self) -> bool:
        return any(parameter.kind.role == "token" for parameter in self.parameters.values())

    @cached_property
    def _hints(self) -> dict[str, Any]:
        return get_type_hints(self.function, include_extras=True)

    def outputs(self) -> dict[str, dict[str, str]]:
        annotation = self._hints.get("return", Any)
        declared = [note for note in _notes(annotation) if isinstance(note, _Outputs)]
        descriptions = declared[-1].descriptions if declared else (("result", "The result."),)
        return {name: {"type": _output_type(annotation, name), "description": text} for name, text in descriptions}

    def card(self) -> dict[str, Any]:
        """The API as a search returns it, and as the paper's prompts list it."""
        inputs = {each.name: {"type": each.type, "description": each.description} for each in self.parameters.values()}
        return {
            "name": self.name,
            "description": self.description,
            "input_parameters": inputs,
            "output_parameters": self.outputs(),
        }

    def schema(self) -> ApiSchema:
        parameters = {
            "type": "object",
            "properties": {name: parameter.json_schema() for name, parameter in self.parameters.items()},
            "required": [name for name, parameter in self.parameters.items() if parameter.required],
        }
        return ApiSchema(name=self.name, description=self.description, parameters=parameters, outputs=self.outputs())


class Toolkit:
    """APIs that are searched together."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.apis: dict[str, Api] = {}

    def __iter__(self) -> Iterator[Api]:
        return (self.apis[name] for name in sorted(self.apis))

    def api(self, function: F) -> F:
        """Declares an API: `def add_alarm(box, ...)` becomes `AddAlarm`."""
        return self._declare(function, writes=True)

    def query(self, function: F) -> F:
        """Declares an API that changes nothing."""
        return self._declare(function, writes=False)

    def _declare(self, function: F, writes: bool) -> F:
        name = "".join(word[:1].upper() + word[1:] for word in function.__name__.split("_"))
        if name in self.apis:
            raise ValueError(f"The toolkit {self.name} already has an API {name}.")
        self.apis[name] = Api(name, self.name, function, writes)
        return function


def _unwrapped(annotation: Any) -> Iterator[Any]:
    """The annotation, then what is inside each `Annotated[...]` or `... | None` around it."""
    yield annotation
    members = [member for member in get_args(annotation) if member is not NoneType]
    origin = get_origin(annotation)
    if origin is Annotated or (origin in (Union, UnionType) and len(members) == 1):
        yield from _unwrapped(members[0])


def _bare(annotation: Any) -> Any:
    return list(_unwrapped(annotation))[-1]


def _notes(annotation: Any) -> list[Any]:
    """All that is annotated, innermost first."""
    layers = reversed(list(_unwrapped(annotation)))
    return [note for layer in layers for note in getattr(layer, "__metadata__", ())]


def _type_name(annotation: Any) -> str:
    bare = _bare(annotation)
    origin, inside = get_origin(bare) or bare, get_args(bare)
    if origin is Literal:
        return type(inside[0]).__name__
    if origin in (Union, UnionType):
        return " or ".join(_type_name(member) for member in inside if member is not NoneType)
    if origin in (list, tuple):
        return "list(str)" if inside and _type_name(inside[0]) == "str" else "list"
    return origin.__name__ if origin in (str, int, float, bool) else "dict"


def _output_type(annotation: Any, name: str) -> str:
    """The type of one named output: a field of what is returned, or else the whole of it."""
    bare = _bare(annotation)
    if is_typeddict(bare) or (inspect.isclass(bare) and issubclass(bare, BaseModel)):
        return _type_name(get_type_hints(bare).get(name, bare))
    return _type_name(get_args(bare)[1] if get_origin(bare) is dict else bare)


def _tidy(schema: Any, definitions: dict[str, Any]) -> Any:
    """A JSON Schema without references, titles or our length cap: small models' servers reject the first."""
    if isinstance(schema, list):
        return [_tidy(item, definitions) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        name = schema["$ref"].rsplit("/", 1)[-1]
        # Dropping the definition on the way in ends a recursive type.
        return _tidy(definitions.get(name, {}), {key: item for key, item in definitions.items() if key != name})
    return {
        key: _tidy(item, definitions)
        for key, item in schema.items()
        if key != "$defs" and (key, item) != ("maxLength", MAX_ARGUMENT_LENGTH)
        if not (key == "title" and isinstance(item, str))
    }
