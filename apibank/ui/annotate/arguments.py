"""A call's form as fields of a surface, so that they are saved as they are typed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from markupsafe import Markup

from apibank.core.calls.call import Call
from apibank.core.tools import Compare, Tool
from apibank.env.suggestions import values_on_record
from apibank.render.elements import join, tag
from apibank.ui.annotate.desk import Desk
from apibank.ui.kit.form_fields import Choice, Field, Filling, Input, Several, Switch
from apibank.ui.kit.form_tree import Nest, Object, Variants, form_of
from apibank.ui.kit.surface import button, chip, datalist, element, field, row, select, tool, true_or_false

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
    """By the name of a parameter, or of a field at any depth."""

    @cached_property
    def fields(self) -> Object:
        return form_of(self.api, Filling(self.prefix, self.desk.pad), self.start)

    def call(self) -> Call:
        return Call(self.api.name, self.fields.read())

    def first_to_fill(self) -> str:
        inputs = list(self.fields.inputs())
        empty = [each for each in inputs if each.required and not each.text]
        return next((each.name for each in (*empty, *inputs)), "run")

    def html(self) -> Markup:
        return self._parts(self.fields)

    def _parts(self, nest: Nest) -> Markup:
        parts = [self._nest(part) if isinstance(part, Nest) else self._input(part) for part in nest.parts]
        return tag("div", *parts, css="gd-arguments") if parts else Markup()

    def _nest(self, nest: Nest) -> Markup:
        """What adds a row stands under the rows, and whatever else changes the shape stands above."""
        switches = [_switch(each) for each in nest.switches]
        above, below = (switches, []) if isinstance(nest, Object | Variants) else ([], switches)
        heading = row(_caption(nest), *above, _removal(nest)) if nest.caption else row(*above) if above else ""
        return element("div", heading, self._parts(nest), row(*below), css="gd-nest", data_key=nest.name)

    def _input(self, each: Field) -> Markup:
        assert isinstance(each, Input)
        if isinstance(each, Choice):
            options = dict.fromkeys(["", *each.options, each.initial]).keys()
            control = select(self.desk, each.name, each.label, options, each.initial)
        elif isinstance(each, Several) and each.options:
            control = row(*map(_switch, each.toggles()))
        else:
            others = [value for value in self.offers.get(each.parameter.name, ()) if value != each.text][:_MAX_CHIPS]
            control = join([self._text_field(each), row(*(chip(value, fill=each.name) for value in others))])
        if each.remove:
            control = row(tag("div", control, css="gd-grow"), _removal(each), css="gd-one-line")
        return _caption(each) + element("div", control, data_key=each.name)

    def _text_field(self, each: Input) -> Markup:
        name, parameter = each.name, each.parameter
        hint = f"{each.hint} Separate them with commas.".lstrip() if isinstance(each, Several) else each.hint
        shared: dict[str, Any] = {"default": each.initial, "placeholder": hint, "title": parameter.description}
        is_long = parameter.type.startswith(("list", "dict")) or parameter.compare is Compare.FREE_TEXT
        if is_long or "\n" in each.initial:
            return field(self.desk, name, each.label, lines=1, **shared)
        world = self.desk.checked.subject.world
        is_listed = parameter.name and not parameter.role and not parameter.format
        known = values_on_record(world, parameter.name) if world and is_listed else []
        values = list(dict.fromkeys([*self.offers.get(parameter.name, ()), *known]))[:_MAX_LISTED]
        options = datalist(name, values)
        return join([field(self.desk, name, each.label, list=f"list {name}" if values else None, **shared), options])


def _caption(each: Field) -> Markup:
    optional = "" if each.required else tag("small", " optional")
    return element("div", each.caption, optional, css="gd-caption", title=each.parameter.description or None)


def _switch(switch: Switch) -> Markup:
    pressed = None if switch.pressed is None else true_or_false(switch.pressed)
    named: dict[str, Any] = {"aria_label": switch.label, "aria_pressed": pressed, "data_key": switch.label}
    return button(switch.caption, "fill", switch.name, switch.text, css="gd-chip", **named)


def _removal(each: Field) -> Markup:
    remove = each.remove
    return tool("close", remove.label, "fill", remove.name, remove.text) if remove else Markup()
