"""Over stdio a connection is a process, so the one sandbox here is that connection's own."""

import asyncio
from importlib.metadata import version

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from apibank.core.calls.call import Call
from apibank.core.errors import did_you_mean
from apibank.core.json_values import as_text
from apibank.env.api_cards import mcp_tool
from apibank.env.sandbox import Sandbox


def serve_stdio(box: Sandbox) -> None:
    """Serves until the client hangs up."""

    async def list_tools(_context: object, _request: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[types.Tool.model_validate(mcp_tool(api)) for api in box.toolkit])

    async def call_tool(_context: object, request: types.CallToolRequestParams) -> types.CallToolResult:
        if request.name not in box.tools:  # The specification makes this an error of the protocol, not a result.
            hint = did_you_mean(request.name, box.tools)
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool: {request.name[:100]}.{hint}")
        # Nothing is awaited here, so calls that a client sends at once still run one after another.
        result = box.execute(Call(request.name, request.arguments or {})).result
        if result.error is not None:
            return types.CallToolResult(content=[types.TextContent(type="text", text=result.error)], is_error=True)
        text = as_text(result.output)
        structured = result.output if isinstance(result.output, dict) else {"result": result.output}
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], structured_content=structured)

    server: Server[object] = Server(
        f"apibank-{box.toolkit.name}",
        version=version("apibank-workbench"),
        instructions=f"These tools act on a private copy of a simulated world, in which it is now {box.now}.",
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    asyncio.run(run())
