"""An API as other programs' tool definitions."""

from typing import Any

from apibank.core.records import ApiSchema
from apibank.env.declaring import Api


def openai_tool(schema: ApiSchema) -> dict[str, Any]:
    parameters = {"properties": {}, **schema.parameters, "type": "object"}  # Servers insist on both.
    function = {"name": schema.name, "description": schema.description, "parameters": parameters}
    return {"type": "function", "function": function}


def mcp_tool(api: Api) -> dict[str, Any]:
    return {
        "name": api.name,
        "description": api.description,
        "inputSchema": api.schema().parameters,
        "annotations": {"readOnlyHint": not api.writes, "openWorldHint": False},
    }
