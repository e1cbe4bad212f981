import asyncio
import sys

import pytest
from jsonschema import Draft202012Validator
from mcp import Client, StdioServerParameters
from mcp.shared.exceptions import MCPError

from support.needs import ROOT

ALARM = {"token": "dgiju5s3kpz5fjegwf", "time": "2030-01-01 07:00:00"}


def client(db, *options):
    arguments = ["-m", "apibank", "mcp", "--db", str(db.path), *options]
    return Client(StdioServerParameters(command=sys.executable, args=arguments))


def test_each_connection_gets_the_toolkit_and_a_sandbox_of_its_own(db):
    async def session():
        async with client(db) as one, client(db) as other:
            tools = {tool.name: tool for tool in (await one.list_tools()).tools}
            assert len(tools) == 53
            assert [tools[name].annotations.read_only_hint for name in ("QueryAlarm", "AddAlarm")] == [True, False]
            for tool in tools.values():
                Draft202012Validator.check_schema(tool.input_schema)
            Draft202012Validator(tools["AddAlarm"].input_schema).validate(ALARM)

            assert (await one.call_tool("AddAlarm", ALARM)).content[0].text == "success"
            assert (await one.call_tool("QueryAlarm", ALARM)).structured_content["username"] == "amara.okafor"
            for name, arguments, cause in (
                ("QueryAlarm", ALARM, "no alarm"),
                ("AddAlarm", {}, "needs token"),
            ):
                refused = await other.call_tool(name, arguments)
                assert (refused.is_error, cause in refused.content[0].text) == (True, True)
            with pytest.raises(MCPError, match="Unknown tool: Fly") as unknown:
                await other.call_tool("Fly", {})
            assert unknown.value.error.code == -32602

    asyncio.run(session())


def test_it_serves_a_teams_own_world(db, cli):
    cli("worlds", "add", "library", ROOT / "examples/library/apis.py", "--tables", ROOT / "examples/library/tables")

    async def session():
        async with client(db, "--world", "library") as connected:
            return await connected.call_tool("FindBooks", {"author": "Assis"})

    assert asyncio.run(session()).structured_content["result"][0]["title"] == "Dom Casmurro"


def test_apis_exports_both_kinds_of_tool_schema(db, cli):
    openai, mcp = (cli("apis", "--toolkit", "planning", "--format", name).json for name in ("openai", "mcp"))
    assert [tool["function"]["parameters"] for tool in openai] == [tool["inputSchema"] for tool in mcp]
    assert len({tool["name"] for tool in mcp}) == 22
