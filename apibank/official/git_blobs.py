"""Getting many files from a git server by their hashes: three requests in place of one a file."""

import os
import subprocess
from collections.abc import Callable, Collection
from contextlib import suppress
from tempfile import TemporaryDirectory
from time import monotonic

_MOST_SECONDS = 900
# Nobody is there to answer a prompt, and a stalled transfer is to end.
_UNATTENDED = {"GIT_TERMINAL_PROMPT": "0", "GIT_HTTP_LOW_SPEED_LIMIT": "1000", "GIT_HTTP_LOW_SPEED_TIME": "20"}


def fetch_blobs(url: str, hashes: Collection[str], waiting: Callable[[], None]) -> dict[str, bytes]:
    """Their contents by hash. Empty if git is not installed, or the server lacks one of them or refuses."""
    environment = {name: value for name, value in os.environ.items() if name != "GIT_DIR"} | _UNATTENDED
    with suppress(OSError, subprocess.CalledProcessError), TemporaryDirectory() as folder:
        git = ["git", "--git-dir", folder, "-c", "credential.helper="]

        def run(*arguments: str) -> bytes:
            return subprocess.run([*git, *arguments], capture_output=True, check=True, env=environment).stdout

        run("init", "--bare")
        command = [*git, "fetch", "--no-tags", "--", url, *set(hashes)]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL, env=environment) as fetching:
            try:
                _wait_for(fetching, waiting)
            finally:
                fetching.kill()
        return {each: run("cat-file", "blob", each) for each in hashes}
    return {}


def _wait_for(process: "subprocess.Popen[bytes]", waiting: Callable[[], None]) -> None:
    deadline = monotonic() + _MOST_SECONDS
    while process.poll() is None and monotonic() < deadline:
        waiting()
        with suppress(subprocess.TimeoutExpired):
            process.wait(1)
