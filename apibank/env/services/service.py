"""What is known of a team's tools, which an export carries, and how they are reached, which stays on this machine."""

import json
from collections.abc import Collection
from fnmatch import fnmatchcase
from typing import Annotated, Literal

from pydantic import Field

from apibank.core.errors import unknown
from apibank.core.records import Record
from apibank.core.tools import Compare, Tool
from apibank.env.declaring import Toolkit

TOOLKIT = "tools"
"""The one toolkit of such a world. It is not named after the world, which an import may rename."""
SANDBOX = "/sandbox"
"""Stands for a disposable server's folder, whose real path differs each time."""
FORM = "application/x-www-form-urlencoded"

Kind = Literal["tools", "mcp", "openapi"]


class Service(Record):
    kind: Kind
    tools: tuple[Tool, ...]
    """Exactly as their source describes them."""
    read_only: dict[str, bool] = Field(default_factory=dict)
    """By tool, a lead's word, which overrules the source's."""
    compare: dict[str, dict[str, Compare]] = Field(default_factory=dict)
    """By tool and parameter, a lead's rule. A field of a parameter is written `address.city`."""

    def toolkit(self) -> Toolkit:
        """Its tools with the lead's settings."""
        toolkit = Toolkit(TOOLKIT)
        toolkit.tools = {tool.name: self._as_set(tool) for tool in self.tools}
        return toolkit

    def with_settings_of(self, earlier: "Service | None") -> "Service":
        return self.replace(read_only=earlier.read_only, compare=earlier.compare) if earlier else self

    def tool(self, name: str) -> Tool:
        tools = {tool.name: tool for tool in self.tools}
        if name not in tools:
            raise unknown("tool", name, tools)
        return tools[name]

    def _as_set(self, tool: Tool) -> Tool:
        ruled = tool.replace(parameters=json.loads(json.dumps(tool.parameters))) if tool.name in self.compare else tool
        for path, rule in self.compare.get(tool.name, {}).items():
            # The rule for a parameter that the source has dropped waits, in case it comes back.
            if path in ruled.paths and isinstance(schema := ruled.paths[path].written, dict):
                schema["x-compare"] = str(rule)
        read_only = self.read_only.get(tool.name, tool.read_only)
        return ruled.replace(read_only=read_only, toolkit=TOOLKIT)


def is_chosen(labels: Collection[str], patterns: Collection[str]) -> bool:
    """With no pattern, every tool is."""
    return not patterns or any(label == each or fnmatchcase(label, each) for label in labels for each in patterns)


def is_json(media_type: str) -> bool:
    return media_type.endswith(("/json", "+json"))


class Slot(Record):
    """Where one argument goes in an HTTP request."""

    location: Literal["path", "query", "header", "cookie", "field", "body"]
    """A `field` is one key of the body, and `body` is all of it."""
    name: str
    style: str = "form"
    explode: bool = True


class Operation(Record):
    method: str
    path: str
    slots: dict[str, Slot] = Field(default_factory=dict)
    """By the name of the tool's parameter."""
    media_type: str | None = None
    needs_body: bool = False


class Credential(Record):
    """Holds the name of an environment variable, and never its value."""

    variable: str
    location: Literal["environment", "bearer", "header", "query"]
    name: str = ""
    """Of the header or the query parameter."""


class Connection(Record):
    """Has a `command` or a `url`. Only the command line may set a command, a seed or credentials."""

    command: tuple[str, ...] = ()
    folder: str | None = None
    """Where the command starts, unless it is disposable."""
    variables: dict[str, str] = Field(default_factory=dict)
    """Those of the command's environment that are no secret."""
    disposable: bool = False
    seed: str | None = None
    """The folder that each sandbox gets a copy of. Without one, it gets an empty folder."""
    url: str | None = None
    document: str | None = None
    """The OpenAPI file's path or URL, to read it again."""
    operations: dict[str, Operation] = Field(default_factory=dict)
    only: tuple[str, ...] = ()
    """The patterns that chose among the source's tools."""
    credentials: tuple[Credential, ...] = ()
    timeout: Annotated[float, Field(gt=0, le=3600)] = 30.0
    max_bytes: Annotated[int, Field(ge=1000, le=100_000_000)] = 1_000_000
