"""Reading tools files and OpenAPI files, and typing results."""

import json

import pytest

from apibank import Toolkit
from apibank.connect.sources import from_openapi, from_tools_file
from apibank.core.calls.call import Call
from apibank.core.errors import InputError
from apibank.core.records import Result
from apibank.core.turns import with_call
from apibank.env.services.live import call_live
from apibank.env.services.service import Connection
from apibank.formats.files import InputFile
from apibank.formats.typed_results import reused_call, typed_call
from apibank.store.datasets import create_dataset
from apibank.store.dialogues import add_dialogues
from apibank.store.services import earlier_results

from support.building import dialogue

SCHEMA = {"type": "object", "properties": {"order-id": {"type": "string"}}, "required": ["order-id"]}
TOOL = {"name": "shop.get_order-v2", "description": "Finds an order."}
FORMS = [
    [{"type": "function", "function": {**TOOL, "parameters": SCHEMA, "strict": True}}],
    [{"type": "function", **TOOL, "parameters": SCHEMA}, {"type": "web_search"}],
    {"model": "m", "tools": [{**TOOL, "input_schema": SCHEMA}]},
    {"jsonrpc": "2.0", "id": 1, "result": {"tools": [{**TOOL, "inputSchema": SCHEMA}]}},
    {**TOOL, "parameters": json.dumps(SCHEMA)},
]
YAML = """
openapi: 3.0.3
servers: [{url: "{base}/", variables: {base: {default: BASE}}}]
paths:
  /orders/{id}:
    parameters: [{$ref: "#/components/parameters/Id"}]
    get:
      tags: [orders]
      parameters:
        - {name: id, in: query, schema: {type: string, enum: [NO, on, 12:30, 2024-01-31]}}
        - {name: tags, in: query, explode: false, schema: {type: array}}
        - {name: where, in: query, style: deepObject, schema: {type: object}}
        - {name: Authorization, in: header, schema: {type: string}}
      responses: {200: {description: Fine}}
    put:
      operationId: save
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - $ref: "#/components/schemas/Node"
                - {properties: {made: {readOnly: true}, $ref: {type: string}}, required: [made, id]}
  /notes:
    post:
      operationId: save
      requestBody: {content: {application/json: {schema: {type: array}}}}
    put:
      requestBody: {required: true, content: {image/png: {}}}
    delete:
      parameters: [{$ref: "other.yaml#/Id"}]
components:
  parameters:
    Id: {name: id, in: path, required: true, description: Which., schema: {type: string}}
  schemas:
    Node:
      type: object
      properties: {id: {type: integer}, next: {$ref: "#/components/schemas/Node"}}
"""


def file(value, name="tools.json"):
    return InputFile(name, (value if isinstance(value, str) else json.dumps(value)).encode())


@pytest.mark.parametrize("form", FORMS)
def test_each_form_keeps_its_name_and_schema(form):
    [tool] = from_tools_file(file(form)).service.tools
    assert (tool.name, tool.description, tool.parameters, tool.read_only) == (*TOOL.values(), SCHEMA, False)


@pytest.mark.parametrize(
    ("value", "said"),
    [
        ([], "lists no tools"),
        ([TOOL, 5], "row 2: a tool is an object"),
        ([{"description": "x"}], "row 1: name: Field required"),
        ([TOOL, {**TOOL, "parameters": SCHEMA}], "row 2: an earlier tool is also named"),
        ([{**TOOL, "schema": SCHEMA}], "has 'schema'; its schema belongs under"),
        ([{**TOOL, "parameters": SCHEMA["properties"]}], "must be a JSON Schema"),
        ([{**TOOL, "parameters": {"type": {"type": "string"}}}], 'must have the type "object"'),
        ({"openapi": "3.1.0"}, "--openapi"),
    ],
)
def test_a_faulty_tools_file_is_explained(value, said):
    with pytest.raises(InputError, match=said):
        from_tools_file(file(value))


def test_results_are_typed_or_reused(add, db, cli, tmp_path):
    (tmp_path / "tools.json").write_text(json.dumps(FORMS[0]))
    tools = add("--tools", "tools.json").toolkit("tools").tools
    first, second = (Call(TOOL["name"], {"order-id": each}) for each in ("A1", "A2"))
    made = typed_call(tools, first, '{"status": "open"}')
    assert (made.result, made.typed) == (Result(output={"status": "open"}), True)
    failed = typed_call(tools, second, "No such order.", is_error=True)
    for call, text, said in [(first, "{'a': 1", "starts as JSON"), (Call(first.name), "1", "needs order-id")]:
        with pytest.raises(InputError, match=said):
            typed_call(tools, call, text)

    create_dataset(db, "typed", world="ours", user="test")
    empty = dialogue("User: Hello.", "x()", toolkit="tools")
    written = [with_call(empty.replace(id=str(n)), "t2", 0, each) for n, each in enumerate([made, made, failed])]
    add_dialogues(db, "typed", written, user="test")
    assert earlier_results(db, "ours", first) == [made, failed]
    from_a_tool = made.replace(typed=False)
    assert [reused_call(tools, each, from_a_tool).typed for each in (first, second)] == [False, True]
    assert "its results are typed" in cli("call", "--world", "ours", made.text).stderr

    (tmp_path / "tools.json").write_text(json.dumps([{"name": "ping", "annotations": {"readOnlyHint": True}}]))
    assert "shop.get_order-v2: it is gone" in cli("worlds", "add", "ours", "--tools", "tools.json").stdout
    assert [(each["name"], each["read_only"]) for each in cli("apis", "--world", "ours", "--json").json] == [
        ("ping", True)
    ]


def test_openapi_in_yaml(add, orders, tmp_path):
    (tmp_path / "api.yaml").write_text(YAML.replace("BASE", orders.url))
    source = from_openapi(Connection(document=str(tmp_path / "api.yaml")))
    get, save, other = source.service.tools
    assert (get.name, save.name, other.name) == ("get_orders_id", "save", "save_2")
    assert list(get.inputs) == ["id", "query_id", "tags", "where"] and get.inputs["id"].description == "Which."
    assert get.inputs["query_id"].choices == ("NO", "on", "12:30", "2024-01-31")
    assert list(save.inputs) == ["id", "body_id", "next", "$ref"] and save.parameters["required"] == ["id", "body_id"]
    assert save.inputs["next"].field("next").field("id").type == "int" and list(other.inputs) == ["body"]
    assert ["image/png" in source.notes[0], "outside this file" in source.notes[1]] == [True, True]

    world = add("--openapi", "api.yaml", "--only", "orders", "--only", "POST /n*")
    assert list(world.toolkit("tools").tools) == ["get_orders_id", "save_2"]
    call_live(world, Call("get_orders_id", {"id": "A1", "query_id": "NO", "tags": [1, True], "where": {"a": "b"}}))
    assert orders.requests[-1][1] == "/orders/A1?id=NO&tags=1%2Ctrue&where%5Ba%5D=b"


def test_types_that_all_lead_to_each_other_stay_small():
    fields = {f"f{n}": {"$ref": f"#/components/schemas/T{n}"} for n in range(30)}
    schemas = {f"T{n}": {"type": "object", "properties": fields} for n in range(30)}
    post = {"requestBody": {"content": {"application/json": {"schema": fields["f0"]}}}}
    document = {"openapi": "3.1.0", "paths": {"/x": {"post": post}}, "components": {"schemas": schemas}}
    source = from_openapi(Connection(), file(document))
    assert len(source.service.model_dump_json()) < 200_000 and source.connection is None


LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("swagger: '2.0'", "Swagger 2.0"),
        ("", "not an OpenAPI 3.0 or 3.1 file"),
        ("openapi: 3.1.0\npaths: [\n", "line 3: this is not valid YAML"),
        ("openapi: 3.1.0\npaths: {}", "no tool to add"),
        ("a: !!python/name:os.system", "not valid YAML"),
        ("a: " + "[" * 500, "nested more than 100 deep"),
        (LAUGHS, "repeat each other too often"),
    ],
    ids=range(7),
)
def test_a_faulty_openapi_file_is_explained(text, said):
    with pytest.raises(InputError, match=said):
        from_openapi(Connection(), file(text, "api.yaml"))


def test_the_decorator_takes_an_exact_name():
    toolkit = Toolkit("shop")
    toolkit.query(name="shop.get_order")(lambda box: None)
    toolkit.api(name="cancel-order")(lambda box: None)
    assert {tool.name: tool.read_only for tool in toolkit} == {"cancel-order": False, "shop.get_order": True}
