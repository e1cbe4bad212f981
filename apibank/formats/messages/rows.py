"""From rows of messages to dialogues, one row at a time."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import to_json

from apibank.core.records import LONGEST_ID, Dialogue, Tables, Turn
from apibank.core.tools import Tool
from apibank.formats import chat
from apibank.formats.corpus_schemas import parameters_schema
from apibank.formats.dialogue_files import Contents, Incoming, JsonFile, content_id
from apibank.formats.json_rows import JsonRow
from apibank.formats.messages.in_text import tools_in_prompt
from apibank.formats.messages.turns import Fields, TurnReader, made_turns, taken_apart
from apibank.formats.messages.wrappers import unwrap
from apibank.formats.spool import is_full, made_later


class _Tool(chat.ListedTool):
    model_config = ConfigDict(extra="allow")

    parameters: Annotated[dict[str, Any] | None, BeforeValidator(chat.decoded)] = Field(
        None, validation_alias=AliasChoices(*chat.SCHEMA_KEYS)
    )

    @cached_property
    def as_given(self) -> Tool:
        return self.with_schema(self.parameters or {})

    @cached_property
    def as_json_schema(self) -> Tool:
        return self.with_schema(parameters_schema(self.parameters or {}))

    @cached_property
    def other_fields(self) -> dict[str, Any]:
        return {key: each for key, each in (self.model_extra or {}).items() if each is not None}

    def renamed(self, name: str) -> "_Tool":
        return _Tool.model_validate(self.model_dump() | {"name": name})


class _Ours(BaseModel):
    model_config = ConfigDict(extra="allow")

    renamed: dict[str, str] = {}
    found: list[str] = []
    calls: chat.CallExtras | None = None
    meta: dict[str, Any] | None = None
    stated_moment: str | None = None


_NOT_OURS = _Ours()


class _Row(BaseModel):
    """Any other field is kept in the dialogue's `meta`."""

    model_config = ConfigDict(extra="allow")

    id: str | int | None = None
    tools: list[_Tool]
    starting_rows: Annotated[Tables | None, BeforeValidator(lambda rows: chat.decoded(rows) or None)] = None
    apibank: Annotated[_Ours | None, BeforeValidator(chat.decoded)] = None


def read_rows(
    files: Sequence[JsonFile],
    contents: Contents,
    respelled: Callable[[Any, Counter[str]], Any] = lambda row, _: row,
    split: Callable[[JsonRow, Counter[str]], Iterable[JsonRow]] = lambda row, _: [row],
) -> None:
    """`split` gives the rows inside one that holds many, and `respelled` makes messages of a row that has none."""
    batch, size = list[Incoming](), 0
    for file in files:
        seen: Counter[str] = Counter()
        for outer in file.rows:
            size += outer.length
            with contents.reading(outer):
                for row in split(outer, contents.not_kept):
                    with contents.reading(row):
                        lost: Counter[str] = Counter()
                        batch.append(_incoming(row.where, respelled(row.value, lost), lost, seen))
                        if lost:
                            contents.not_kept.update(lost)
                    if is_full(batch, size):
                        contents.dialogues.add_batch(batch)
                        batch, size = [], 0
    contents.dialogues.add_batch(batch)


def _incoming(where: str, value: Any, lost: Counter[str], seen: Counter[str]) -> Incoming:
    """Only for the spool."""
    found = unwrap(value)
    messages = [placed for key, section in found.sections for placed in taken_apart(key, section, lost)]
    listed = [_shared_tool(to_json(tool)) for tool in _listed(found.tools, lost)]
    is_ours = found.rest.get("apibank") is not None
    prompts = ("\n".join(parts.words) for _, parts in messages if parts.role == "system")
    in_prompt = [] if listed or is_ours else [tool for prompt in prompts for tool in tools_in_prompt(prompt)]
    row = _Row.model_validate(found.rest | {"tools": listed or in_prompt})
    ours, others = row.apibank or _NOT_OURS, row.model_extra or {}
    given = "" if row.id is None else str(row.id).strip()
    if not messages and not given:
        raise ValueError("its list of messages is empty")

    turns = TurnReader({tool.name for tool in row.tools}, lost, ours.renamed, is_ours).read(messages)
    carried = {key: each for key, each in (ours.model_extra or {}).items() if key in chat.CARRIED and each is not None}
    if ours.stated_moment:
        carried["time"] = ours.stated_moment
    tools = [tool.renamed(ours.renamed[tool.name]) if tool.name in ours.renamed else tool for tool in row.tools]
    offered = [] if "toolkit" in carried else [tool for tool in tools if tool.name not in ours.found]
    as_given = found.is_plain and not in_prompt
    own_fields = tuple(others) if found.is_plain else ()
    tool_fields = {name: each for name, each in {tool.name: tool.other_fields for tool in tools}.items() if each}
    fields = {
        "starting_rows": row.starting_rows or {},
        **carried,
        "id": given or "chat",
        "schemas": [tool.as_given if as_given else tool.as_json_schema for tool in offered],
        "turns": _as_exported(turns, ours) if ours.stated_moment or ours.calls else turns,
        "meta": others | (ours.meta or {}),
        "as_written": {"fields": own_fields, "tools": tool_fields} if own_fields or tool_fields else None,
    }
    if not given:
        fields["id"] = content_id("chat", Dialogue.model_validate(fields), seen)
    elif carried or len(given) > LONGEST_ID:  # All else has been checked above.
        Dialogue.model_validate(fields)
    return Incoming(where, made_later(Dialogue.model_validate, fields), numbered=given.isdecimal(), is_chat=True)


def _as_exported(read: list[Fields], ours: _Ours) -> list[Turn]:
    """As they were before our export changed them to fit a chat row."""
    turns = made_turns(read)
    turns = chat.unstating(ours.stated_moment, turns) if ours.stated_moment else turns
    return ours.calls.restored(turns) if ours.calls else turns


@lru_cache(maxsize=256)
def _shared_tool(written: bytes) -> Any:
    """Logs list the same tools in row after row. Each is read once, and as one object is written once for a batch."""
    tool = json.loads(written)
    try:
        return _Tool.model_validate(tool)
    except ValidationError:
        return tool  # For `_Row` to say which it is, and what is wrong with it.


def _listed(tools: Iterable[Any], lost: Counter[str]) -> Iterator[Any]:
    """Each function's own fields, without what a provider puts around them."""
    for tool in tools:
        match tool:
            case dict() if tool.keys() == {"type", "function"} and isinstance(tool["function"], dict):  # The usual.
                yield tool["function"]
            case {"functionDeclarations": list(inner)} | {"function_declarations": list(inner)}:
                yield from inner
            case {"toolSpec": {"inputSchema": {"json": schema}} as inner}:
                yield {**inner, "inputSchema": schema}
            case {"function": dict(inner)}:
                yield {key: each for key, each in tool.items() if key not in ("type", "function")} | inner
            case {"name": _}:
                yield {key: each for key, each in tool.items() if key != "type"}
            case {"type": str(kind)} if kind != "function":
                lost[f"the provider's own tool `{kind[:40]}`"] += 1
            case dict() if len(tool) == 1 and isinstance(next(iter(tool.values())), dict):  # As Gemini names them.
                lost[f"the provider's own tool `{next(iter(tool))[:40]}`"] += 1
            case _:
                yield tool
