"""An API's arguments as fields of a surface, so that they are saved as they are typed."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from apibank.core.calls.call import Call
from apibank.core.tools import FORMAT_HINTS, Compare, Parameter, Tool
from apibank.env.suggestions import values_on_record
from apibank.render.elements import join, tag
from apibank.ui.annotate.desk import Desk
from apibank.ui.kit.api_form import call_from, closed_choices
from apibank.ui.kit.surface import chip, element, field, row, select

_MAX_CHIPS = 4
_MAX_LISTED = 100


@dataclass(frozen=True)
class ArgumentForm:
    desk: Desk
    api: Tool
    prefix: str
    """Of its fields' names in the pad."""
    start: Mapping[str, Any]
    offers: Mapping[str, Sequence[str]]

    def call(self) -> Call:
        """An argument that was left as it stood keeps its type too: the authors' files hold numbers as text."""
        entered = call_from(self.api, {name: self._entered(each) for name, each in self.api.inputs.items()})
        kept = {name: value for name, value in self.start.items() if self._text(name) == _as_text(value)}
        return Call(entered.name, entered.arguments | {name: kept[name] for name in kept if name in self.api.inputs})

    def first_to_fill(self) -> str:
        empty = [name for name, each in self.api.inputs.items() if each.required and not self._text(name)]
        return next((self.prefix + name for name in (*empty, *self.api.inputs)), "run")

    def html(self) -> Markup:
        return tag("div", *map(self._argument, self.api.inputs.values()), css="gd-arguments")

    def _text(self, name: str) -> str:
        return self.desk.pad.get(self.prefix + name, _as_text(self.start.get(name)))

    def _entered(self, parameter: Parameter) -> Any:
        text = self._text(parameter.name)
        if parameter.type == "list(str)" and not text.lstrip().startswith("["):
            return [item.strip() for item in text.split(",") if item.strip()]
        return text if parameter.role == "password" else text.strip()

    def _argument(self, parameter: Parameter) -> Markup:
        name, label = self.prefix + parameter.name, parameter.name
        default, offers = _as_text(self.start.get(label)), self.offers.get(label, ())
        if choices := closed_choices(parameter):
            control = select(self.desk, name, label, dict.fromkeys(["", *choices, default]).keys(), default)
        else:
            control = self._text_field(parameter, default)
            others = [value for value in offers if value != self._text(label)][:_MAX_CHIPS]
            control += row(*(chip(value, fill=name) for value in others)) if others else ""
        caption = element(
            "div", label, "" if parameter.required else tag("small", " optional"), title=parameter.description
        )
        return caption + element("div", control, data_key=name)

    def _text_field(self, parameter: Parameter, default: str) -> Markup:
        name = self.prefix + parameter.name
        hint = FORMAT_HINTS.get(parameter.format or "") or parameter.description
        hint += " Separate them with commas." if parameter.type == "list(str)" else ""
        shared: dict[str, Any] = {"default": default, "placeholder": hint, "title": parameter.description}
        if parameter.type.startswith(("list", "dict")) or parameter.compare is Compare.FREE_TEXT or "\n" in default:
            return field(self.desk, name, parameter.name, lines=1, **shared)
        world = self.desk.checked.subject.world
        is_listed = world and not parameter.role and not parameter.format
        known = values_on_record(world, parameter.name) if world and is_listed else []
        values = list(dict.fromkeys([*self.offers.get(parameter.name, ()), *known]))[:_MAX_LISTED]
        options = element("datalist", *(element("option", value=value) for value in values), id=f"list {name}")
        return join(
            [field(self.desk, name, parameter.name, list=f"list {name}" if values else None, **shared), options]
        )


def _as_text(value: Any) -> str:
    return (
        "" if value is None else json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else str(value)
    )
