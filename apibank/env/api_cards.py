"""The authors' way to describe an API, `{name: {type, description}}`, and its JSON Schema equivalent."""

from typing import Any

from apibank.core.records import SEARCHER, ApiSchema, RecordedCall

_JSON_TYPES = {
    "str": "string",
    "int": "integer",
    "float": "number",
    "bool": "boolean",
    "list": "array",
    "dict": "object",
}


def schema_from_card(card: Any) -> ApiSchema | None:
    """Reads a search's hit, or a prompt's `apiCode` line. None if it is neither."""
    name = card.get("name") or card.get("apiCode") if isinstance(card, dict) else None
    if not isinstance(name, str):
        return None
    inputs = _fields(card.get("input_parameters", card.get("parameters")))
    parameters = {
        "type": "object",
        "properties": {key: _property(field) for key, field in inputs.items()},
        "required": [key for key, field in inputs.items() if field.get("required") is True],
    }
    outputs = _fields(card.get("output_parameters", card.get("response")))
    return ApiSchema(name=name, description=str(card.get("description", "")), parameters=parameters, outputs=outputs)


def found_schemas(call: RecordedCall) -> list[ApiSchema]:
    """The APIs that a search returned. Any other call gives none."""
    output = call.result.output if call.name == SEARCHER and call.result else []
    return [schema for hit in (output if isinstance(output, list) else [output]) if (schema := schema_from_card(hit))]


def card_from_schema(schema: ApiSchema) -> dict[str, Any]:
    own_types = {json_type: own for own, json_type in _JSON_TYPES.items()}
    inputs = {
        key: {
            "type": own_types.get(str(field.get("type")), field.get("type", "any")),
            "description": field.get("description", ""),
        }
        for key, field in _fields(schema.parameters.get("properties")).items()
    }
    return {
        "name": schema.name,
        "description": schema.description,
        "input_parameters": inputs,
        "output_parameters": schema.outputs,
    }


def _fields(value: Any) -> dict[str, dict[str, Any]]:
    """Generated cards are often sloppy: a field may be a bare description."""
    items = value.items() if isinstance(value, dict) else ()
    return {key: field if isinstance(field, dict) else {"description": str(field)} for key, field in items}


def json_type(written: Any) -> str | None:
    """JSON Schema's name for a type that is written its way or Python's."""
    return next((each for own, each in _JSON_TYPES.items() if str(written).lower().startswith((own, each))), None)


def _property(field: dict[str, Any]) -> dict[str, Any]:
    kind = json_type(field.get("type"))
    return {**({"type": kind} if kind else {}), "description": str(field.get("description", ""))}
