"""Pages draw their controls with ui/kit, so that each acts once and no choice changes by itself."""

import ast

import pytest

from support.needs import ROOT

INSTEAD = {"button": "button", "selectbox": "choice", "form": "Form", "form_submit_button": "Form.submit"}
# Without a key, Streamlit knows these by their label and options, and empties them when either changes.
FIELDS = """
    text_input text_area number_input checkbox toggle radio multiselect pills segmented_control slider select_slider
    date_input file_uploader data_editor menu_button chat_input pagination
""".split()  # noqa: SIM905


def faults(source):
    found = []
    for part in ast.parse(source).body:
        # A call's arguments are tried in a private sandbox, and their buttons need Streamlit's own form.
        allowed = ("form", "form_submit_button") if "argument_inputs(" in ast.unparse(part) else ()
        for node in ast.walk(part):
            match node:
                case ast.Call(ast.Attribute(attr="selectbox"), _, options) if any(o.arg == "bind" for o in options):
                    pass  # The address holds its choice.
                case ast.Call(ast.Attribute(ast.Name("st"), name)) if name in INSTEAD and name not in allowed:
                    found.append(f"line {node.lineno}: use the kit's {INSTEAD[name]}")
                case ast.Call(ast.Attribute(attr="selectbox")):
                    found.append(f"line {node.lineno}: use the kit's choice")
                case ast.Call(ast.Attribute(attr="button"), _, options) if any(o.arg == "on_click" for o in options):
                    found.append(f"line {node.lineno}: use the kit's button")
                case ast.Call(ast.Attribute(attr=name), _, options) if name in FIELDS:
                    if not any(option.arg in ("key", None) for option in options):
                        found.append(f"line {node.lineno}: give {name} a key")
    return found


def test_no_page_draws_a_control_by_itself():
    paths = [path for path in (*ROOT.glob("apibank/ui/**/*.py"), *ROOT.glob("pages/*.py")) if path.parent.name != "kit"]
    found = {str(path.relative_to(ROOT)): faults(path.read_text(encoding="utf-8")) for path in paths}
    assert {path: lines for path, lines in found.items() if lines} == {}


@pytest.mark.parametrize(
    ("source", "wrong"),
    [
        ("st.button('Delete')", True),
        ("column.button('Delete', on_click=delete)", True),
        ("column.selectbox('Run', runs, key='run')", True),
        ("st.form('new')", True),
        ("st.number_input('Size')", True),
        ("st.number_input('Size', **form.field('size'))", False),
        ("button('Delete', delete, about=key)", False),
    ],
)
def test_the_rule_sees_each_way_to_draw_one(source, wrong):
    assert bool(faults(source)) is wrong
