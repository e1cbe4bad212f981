"""A disposable server at work: a process of its own, in a fresh copy of the seed folder."""

import hashlib
import os
import re
import shutil
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from apibank.core.tools import Tool
from apibank.env.environment import ApiError, Fault
from apibank.env.services.credentials import with_texts
from apibank.env.services.service import SANDBOX, Connection

Files = dict[str, dict[str, Any]]
"""A row for each file and folder, by its path."""

_IN_TEXT = re.compile(rf"(?:(?<![\w./-])|(?<=://)){SANDBOX}(?![\w-]|\.\w)")
_LONGEST_TEXT = 100_000


class Copy:
    """All that goes in and out names its folder `SANDBOX`, so that gold holds for every copy."""

    def __init__(self, connection: Connection) -> None:
        from apibank.env.services.mcp_client import McpSession  # The SDK is slow to import.

        self._temporary = TemporaryDirectory(prefix="apibank-", ignore_cleanup_errors=True)
        self._root = Path(self._temporary.name).resolve()
        self._folder = self._root / SANDBOX.lstrip("/")
        try:
            if connection.seed:
                shutil.copytree(connection.seed, self._folder)  # Follows links, or a write could reach the original.
            self._folder.mkdir(exist_ok=True)
            here = {name: with_texts(getattr(connection, name), self._real) for name in ("command", "variables")}
            self._session = McpSession(connection.replace(**here, folder=str(self._folder)))
        except (OSError, ApiError) as error:
            self._temporary.cleanup()
            raise ApiError(
                f"The disposable server cannot start. {self._shown(str(error))}", Fault.UNAVAILABLE
            ) from None

    @property
    def closed(self) -> bool:
        return self._session.closed

    def tools(self) -> list[Tool]:
        return [Tool.model_validate(with_texts(tool.model_dump(), self._shown)) for tool in self._session.tools()]

    def call(self, name: str, arguments: dict[str, Any]) -> Any:
        try:
            return with_texts(self._session.call(name, with_texts(arguments, self._real)), self._shown)
        except ApiError as error:
            raise ApiError(self._shown(str(error)), error.fault) from None

    def files(self) -> Files:
        return {path: with_texts(row, self._shown) for path, row in files_in(self._folder).items()}

    def close(self) -> None:
        self._session.close()
        self._temporary.cleanup()

    def _real(self, text: str) -> str:
        return _IN_TEXT.sub(lambda _: self._folder.as_posix(), text)

    def _shown(self, text: str) -> str:
        for root in {str(self._root), self._root.as_posix()}:
            text = text.replace(f"{root}{os.sep}", "/").replace(f"{root}/", "/").replace(root, "/")
        return text


def files_in(folder: Path) -> Files:
    files: Files = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        try:
            seen = path.stat()
            content = _content(path, seen.st_size, seen.st_mtime_ns, seen.st_ctime_ns) if path.is_file() else None
        except OSError:  # The server has just removed it, or made it unreadable.
            continue
        files[name] = {"path": name, "content": content}
    return files


@lru_cache(maxsize=1024)
def _content(path: Path, size: int, *_changed: int) -> str:
    """Its text, or for a long or binary file a hash."""
    with path.open("rb") as stream:
        if (
            size <= _LONGEST_TEXT
            and "\0" not in (text := stream.read().decode(errors="replace"))
            and "\ufffd" not in text
        ):
            return text
        stream.seek(0)
        return f"sha256:{hashlib.file_digest(stream, 'sha256').hexdigest()}"
