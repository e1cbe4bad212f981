"""Runs between the MCP client and a stdio server: `python guard.py MAX_BYTES COMMAND...`.

The SDK reads a line of any length, and stops a server's children only if the server itself hangs on. This script
limits each message. It ends its whole process group when the server ends, or when the workbench does, even by a kill.
On stderr it leaves the last things that the server wrote besides MCP. It imports nothing of ours, to start at once.
"""

import os
import signal
import subprocess
import sys
from collections import deque
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import IO

TOO_LARGE = "apibank: the message is too large"
_LAST_LINES = 5
_LONGEST_LINE = 1 << 16
_GRACE = 1.0


def guard(max_bytes: int, command: list[str]) -> None:
    try:
        server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    except OSError as error:
        sys.exit(f"{command[0]} cannot be run: {error.strerror}")
    last_lines: deque[bytes] = deque(maxlen=_LAST_LINES)
    ended: SimpleQueue[str] = SimpleQueue()

    def pass_requests(stream: IO[bytes]) -> None:
        with suppress(OSError), stream:
            while data := os.read(sys.stdin.fileno(), _LONGEST_LINE):
                stream.write(data)
                stream.flush()
        with suppress(subprocess.TimeoutExpired):
            server.wait(_GRACE)
        ended.put("")

    def pass_answers(stream: IO[bytes]) -> None:
        with suppress(OSError):
            while line := stream.readline(max_bytes + 1):
                if len(line) > max_bytes:
                    ended.put(TOO_LARGE)
                    return
                if line.lstrip().startswith(b"{") and b'"jsonrpc"' in line:
                    sys.stdout.buffer.write(line)
                    sys.stdout.buffer.flush()
                else:
                    last_lines.append(line)

    def keep_complaints(stream: IO[bytes]) -> None:
        while line := stream.readline(_LONGEST_LINE):
            last_lines.append(line)

    readers = [Thread(target=pass_answers, args=[server.stdout]), Thread(target=keep_complaints, args=[server.stderr])]

    def await_exit() -> None:
        server.wait()
        for reader in readers:  # A child of the server's may hold the pipes open.
            reader.join(_GRACE / 4)
        ended.put("")

    for thread in (*readers, Thread(target=pass_requests, args=[server.stdin]), Thread(target=await_exit)):
        thread.start()
    signal.signal(signal.SIGTERM, lambda *_: ended.put(""))
    try:
        sys.stderr.buffer.write(ended.get().encode() or b"\n".join(last_lines.copy()))
        sys.stderr.buffer.flush()
    finally:
        if sys.platform != "win32":  # There the SDK's job object ends them.
            os.killpg(os.getpid(), signal.SIGKILL)  # The SDK makes this process the leader of a new group.
        os._exit(1)


if __name__ == "__main__":
    guard(int(sys.argv[1]), sys.argv[2:])
