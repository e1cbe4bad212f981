"""Work for other processes to do, and to be killed in. Each line that they print acknowledges a write."""

import json
import sys
from itertools import count
from pathlib import Path

from apibank.annotate.editing import add_text
from apibank.audit import rating
from apibank.audit.audits import get_audit
from apibank.store.migrations import open_database
from apibank.store.reviews import add_comment
from apibank.workspace import open_workspace

from support.auditing import USABLE
from support.drafting import draft


def chat_rows(size, prefix="chat"):
    """JSON Lines of that many different dialogues."""

    def row(number):
        call = {"id": "1", "type": "function", "function": {"name": "Lookup", "arguments": {"order": number}}}
        messages = [
            {"role": "user", "content": f"Where is {prefix} order {number}?"},
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "1", "content": "On its way"},
            {"role": "assistant", "content": "It is on its way."},
        ]
        return json.dumps({"id": f"{prefix}-{number}", "messages": messages})

    return "\n".join(map(row, range(size)))


def save(path, user):
    db = open_workspace(path)
    current, stored = get_audit(db, "check"), draft(db, user=user)
    for number in count():
        said = f"{user} {number}"
        if item := rating.claim_next(db, current, user):
            rating.rate(db, current, item, USABLE.replace(note=said), user=user)
            print("rating", said, flush=True)
        stored = add_text(db, stored, "user", said, user=user)
        print("turn", said, flush=True)
        add_comment(db, stored, None, said, user=user)
        print("comment", said, flush=True)


def migrate(path, schema):
    import sqlite_utils  # noqa: F401 (Its import would take most of the time in which to be killed.)

    print("starting", flush=True)
    open_database(Path(path), schema=Path(schema))
    print("migrated", flush=True)


if __name__ == "__main__":
    {"save": save, "migrate": migrate}[sys.argv[1]](*sys.argv[2:])
