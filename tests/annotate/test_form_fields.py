import pytest

from apibank.core.errors import InputError
from apibank.core.tools import Tool
from apibank.env.apis.toolkits import everyday, planning
from apibank.env.arguments import argument_errors
from apibank.ui.kit.form_fields import Filling, Several
from apibank.ui.kit.form_tree import Nest, form_of

TEXT = {"type": "string"}


def shape(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


ORDER = Tool(
    name="orders.place-order",
    parameters=shape(
        ["items", "note"],
        items={"type": "array", "items": ref("Item")},
        address={"anyOf": [ref("Address"), {"type": "null"}]},
        note={"type": ["string", "null"]},
        extras={"type": "array", "items": {"enum": ["gift, wrapped", "card"]}},
        labels={"type": "object"},
        payment={"oneOf": [ref("Card"), ref("Voucher")]},
        weights={"type": "array", "items": {"type": "number"}},
        reference={"type": ["string", "integer"]},
        category=ref("Category"),
    )
    | {
        "$defs": {
            "Item": shape(["sku"], sku=TEXT, size={"enum": [38, 40]}, fragile={"type": "boolean"}),
            "Place": shape(["city"], city=TEXT),
            "Address": {"allOf": [ref("Place"), shape(zip=TEXT)]},
            "Card": shape(["kind", "pin"], kind={"const": "card"}, pin=TEXT),
            "Voucher": shape(["kind"], kind={"const": "voucher"}, amount={"type": "number"}),
            "Category": shape(["name"], name=TEXT, parent=ref("Category")),
        }
    },
)
WHOLE = {
    "items": [{"sku": "007", "size": 40, "fragile": False}, {"sku": "B"}],
    "address": {"city": "Oslo", "zip": "0150"},
    "note": None,
    "extras": ["gift, wrapped"],
    "labels": {"rush": True, "desk": "5"},
    "payment": {"kind": "voucher", "amount": 2.5},
    "weights": [1.5],
    "reference": 12,
    "category": {"name": "Shoes", "parent": {"name": "Clothes"}},
}


class Person:
    def __init__(self, start=None, tool=ORDER, **options):
        self.tool, self.start, self.filling = tool, start or {}, Filling("", {}, **options)

    @property
    def form(self):
        return form_of(self.tool, self.filling, self.start)

    def type(self, texts):
        names = {each.label: each.name for each in self.form.inputs()}
        self.filling.entered.update({names[label]: text for label, text in texts.items()})
        return self

    def press(self, *labels):
        for label in labels:
            [switch] = (each for each in switches(self.form) if each and each.label == label)
            self.filling.entered[switch.name] = switch.text
        return self


def switches(field):
    yield field.remove
    if isinstance(field, Several):
        yield from field.toggles()
    if isinstance(field, Nest):
        yield from (*field.switches, *(each for part in field.parts for each in switches(part)))


def test_every_shape_of_schema_is_filled_in_field_by_field():
    person = Person().press("Add a row to items", "Add a row to items", "Fill in address", "extras gift, wrapped")
    person.press("Add a row to labels", "Add a row to labels", "payment as voucher", "Add a row to weights")
    person.press("Fill in category", "Fill in category parent")
    person.type({"items 1 sku": "007", "items 1 size": "40", "items 1 fragile": "False", "items 2 sku": "B"})
    person.type({"address city": "Oslo", "address zip": "0150", "payment amount": "2.5", "weights 1": "1.5"})
    person.type({"labels 1 name": "rush", "labels 1 value": "true", "labels 2 name": "desk", "labels 2 value": '"5"'})
    person.type({"reference": "12", "category name": "Shoes", "category parent name": "Clothes"})
    assert person.form.read() == WHOLE
    assert not list(argument_errors(ORDER, WHOLE))


def test_an_edit_changes_only_what_was_touched():
    assert Person().form.read() == {"items": [], "note": None}
    assert Person(WHOLE).form.read() == WHOLE and not Person(WHOLE).form.changed
    person = Person(WHOLE).type({"items 1 sku": "gone"}).press("Remove items 1", "Add a row to items")
    person.press("Leave out address", "payment as none").type({"items 2 size": "38", "labels 1 value": "no"})
    kept = {name: value for name, value in WHOLE.items() if name not in ("address", "payment")}
    assert person.form.read() == kept | {"items": [{"sku": "B"}, {"size": 38}], "labels": {"rush": "no", "desk": "5"}}


@pytest.mark.parametrize("start", [{"items": "two"}, {"items": [{"sku": 5, "colour": "red"}]}, {"payment": 1, "x": []}])
def test_what_does_not_fit_the_schema_is_shown_and_kept(start):
    person = Person(start).type({"note": "Hi"})
    assert person.form.read() == {"items": []} | start | {"note": "Hi"}


def test_a_row_without_a_name_or_with_anothers_is_refused():
    for name, message in (("", "both a name and a value"), ("desk", "the same name")):
        with pytest.raises(InputError, match=message):
            Person(WHOLE).type({"labels 1 name": name}).form.read()


def test_a_hidden_value_is_in_no_field_and_outlives_an_edit_beside_it():
    person = Person({"payment": {"kind": "card", "pin": "4321"}}, hides=lambda name, value: name == "pin")
    assert "4321" not in [each.text for each in person.form.inputs()]
    assert person.type({"note": "Hi"}).form.read()["payment"] == {"kind": "card", "pin": "4321"}


def test_a_schema_that_needs_itself_has_a_form_that_ends():
    endless = Tool(name="x", parameters=shape(["a"], a=ref("A")) | {"$defs": {"A": shape(["a"], a=ref("A"), b=TEXT)}})
    assert 1 < len(list(Person(tool=endless).form.inputs())) < 10


@pytest.mark.parametrize(
    ("typed", "taken"),
    [("85,000", 85000), (" 1,250,000.5", 1250000.5), ("85000", 85000), ("1,5", "1,5"), ("0,500", "0,500")],
)
def test_a_number_field_takes_thousands_separators_and_leaves_a_decimal_comma_for_the_api_to_refuse(typed, taken):
    assert Person(tool=planning.tools["TaxCalculator"]).type({"salary": typed}).form.read() == {"salary": taken}


def test_a_text_field_keeps_its_commas():
    assert Person(tool=everyday.tools["Wiki"]).type({"keyword": "85,000"}).form.read() == {"keyword": "85,000"}
