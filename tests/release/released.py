"""What the release wrote, and comparing with it. Nothing here, or in these tests, may use a private module."""

import gzip
import hashlib
import json
import math
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

DATA = Path(__file__).resolve().with_name("data")


def recorded(name):
    return json.loads((DATA / f"{name}.json").read_bytes())


def write_database(folder, base_url):
    """Writes folder/annotations.db, beside the files that it was made from, as if its model had been at this URL."""
    shutil.copytree(DATA, folder, dirs_exist_ok=True)
    script = gzip.decompress((DATA / "database.sql.gz").read_bytes()).decode()
    script = script.replace("@BASE_URL@", base_url).replace("@DATA@", str(folder).replace("'", "''"))
    for number, asked in enumerate(recorded("work")["sentences"]):  # Their keys are digests that include the URL.
        script = script.replace(
            f"@SENTENCE_{number}@", hashlib.sha256(json.dumps([base_url, *asked]).encode()).hexdigest()
        )
    with closing(sqlite3.connect(folder / "annotations.db")) as connection:
        connection.executescript(script)
    return folder / "annotations.db"


def rows(content):
    """Of JSON Lines, or of a JSON array."""
    return json.loads(content) if content.startswith(b"[") else [json.loads(line) for line in content.splitlines()]


def lost(then, now, where="$"):
    """Where `now` no longer holds what `then` did. An object may have gained keys."""
    if isinstance(then, dict) and isinstance(now, dict):
        gone = [f"{where}.{key} is gone" for key in then if key not in now]
        return gone + [each for key in then if key in now for each in lost(then[key], now[key], f"{where}.{key}")]
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [each for at in range(len(then)) for each in lost(then[at], now[at], f"{where}[{at}]")]
    if {type(then), type(now)} <= {int, float}:
        same = math.isclose(then, now, rel_tol=1e-6, abs_tol=1e-9)
    else:
        same = type(then) is type(now) and then == now
    return [] if same else [f"{where} was {then!r:.200}, and is {now!r:.200}"]
