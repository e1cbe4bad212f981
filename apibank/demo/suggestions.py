"""Things for a presenter to say in a chat without typing them in front of the room."""

import json
from functools import lru_cache

from apibank.demo.plain_words import label
from apibank.env.world import World

_MAX_LOGINS = 12


@lru_cache(maxsize=8)
def logins(world: World, toolkit: str) -> dict[str, str]:
    """By account, a message that gives its password. Accounts are the rows that fill all of a sign-in's parameters."""
    messages: dict[str, str] = {}
    for api in world.toolkit(toolkit):
        secret = [name for name, each in api.inputs.items() if each.role == "password"]
        public = [name for name, each in api.inputs.items() if each.role is None]
        if not (api.read_only and secret and public):
            continue
        for row in (row for table in world.table_names for row in json.loads(world.table_json(table))):
            if api.inputs.keys() <= row.keys():
                given = " and my ".join(f"{label(name).lower()} is {row[name]}" for name in (*public, *secret))
                messages.setdefault(str(row[public[0]]), f"My {given}")
    return dict(list(messages.items())[:_MAX_LOGINS])
