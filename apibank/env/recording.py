"""The environment of a dialogue whose calls cannot run. It checks arguments, and repeats what was recorded."""

from collections.abc import Mapping
from typing import Any, Self

from apibank.core.calls.call import Call
from apibank.core.records import Dialogue, Result
from apibank.core.tools import Parameter, Tool
from apibank.env.api_cards import found_tools
from apibank.env.arguments import argument_errors, untyped
from apibank.env.environment import Environment, Execution, Fault

_UNRECORDED = Execution.failed("No result is recorded for this call.", Fault.UNRECORDED)


class Recording(Environment):
    live = False

    def __init__(self, dialogue: Dialogue, tools: Mapping[str, Tool] | None = None, problem: str | None = None) -> None:
        self.tools, self.problem = tools or _described_tools(dialogue), problem
        self._calls = [call for _, call in dialogue.calls() if call.result]

    def execute(self, call: Call, recorded: Result | None = None) -> Execution:
        tool = self.tool(call.name)
        named = call.named(tool.inputs)
        if not named.positional and (error := next(argument_errors(tool, named.arguments), None)):
            return Execution.failed(str(error), error.fault)
        # The same call may give another result at another turn, so only the one that is asked for is repeated.
        result = next(
            (each.result for each in self._calls if each.call in (call, named) and each.result == recorded), None
        )
        if result is None:
            return _UNRECORDED
        return Execution(result, named.arguments, fault=None if result.error is None else Fault.REFUSED)

    def fork(self) -> Self:
        return self

    def received(self, tool: Tool, parameter: Parameter, value: Any) -> Any:
        return untyped(parameter.default if value is None else value, parameter)


def _described_tools(dialogue: Dialogue) -> dict[str, Tool]:
    """Those that it lists, and those that its searches find."""
    tools: dict[str, Tool] = {}
    for tool in dialogue.schemas:
        tools[tool.name] = _either(tools[tool.name], tool) if tool.name in tools else tool
    return {tool.name: tool for _, call in dialogue.calls() for tool in found_tools(call)} | tools


def _either(one: Tool, other: Tool) -> Tool:
    """A list may hold two APIs of one name, as xLAM's do. A call is then in order if it could be to either."""
    if one == other or not (one.lists_inputs and other.lists_inputs):
        return one if other.lists_inputs else other
    properties = {name: each.written for name, each in (one.inputs | other.inputs).items()}
    shared = {name: (one.inputs[name], each) for name, each in other.inputs.items() if name in one.inputs}
    for name, (first, second) in shared.items():
        if first.written != second.written:
            said = {"description": second.description, "default": second.default}
            properties[name] = {"anyOf": [first.written, second.written], **said}
    required = [name for name, (first, second) in shared.items() if first.required and second.required]
    return other.replace(parameters=other.parameters | {"properties": properties, "required": required})
