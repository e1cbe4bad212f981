"""A slow or broken network, as a proxy on loopback. Chromium's own throttling may leave websockets alone."""

import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Self
from urllib.parse import urlsplit

_CHUNK = 1 << 16


class SlowLink:
    """Use it in a `with`. Its `url` leads to the server's, with `round_trip` seconds added, half each way."""

    def __init__(self, server_url: str, round_trip: float) -> None:
        self._port, self._delay = urlsplit(server_url).port, round_trip / 2
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets: list[socket.socket] = []
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.loses_requests = self.loses_answers = False

    def __enter__(self) -> Self:
        _start(self._accept)
        return self

    def __exit__(self, *_: object) -> None:
        self._sockets.append(self._listener)
        self.cut()

    def cut(self) -> None:
        """Drops every open connection. New ones lose nothing."""
        while self._sockets:
            with self._sockets.pop() as each, suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
        self.loses_requests = self.loses_answers = False

    def _accept(self) -> None:
        while self._listener.fileno() >= 0:
            with suppress(OSError):
                near, _ = self._listener.accept()
                self._sockets.append(near)
                self._connect(near)

    def _connect(self, near: socket.socket) -> None:
        try:
            far = socket.create_connection(("127.0.0.1", self._port))
        except OSError:  # The server is down.
            near.shutdown(socket.SHUT_RDWR)
            return
        self._sockets.append(far)
        self._carry(near, far, lambda: self.loses_requests)
        self._carry(far, near, lambda: self.loses_answers)

    def _carry(self, source: socket.socket, target: socket.socket, is_lost: Callable[[], bool]) -> None:
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        under_way: SimpleQueue[tuple[float, bytes]] = SimpleQueue()

        def read() -> None:
            with suppress(OSError):
                while data := source.recv(_CHUNK):
                    if not is_lost():
                        under_way.put((time.monotonic() + self._delay, data))
            under_way.put((0, b""))

        def write() -> None:
            with suppress(OSError):
                for due, data in iter(under_way.get, (0, b"")):
                    time.sleep(max(0, due - time.monotonic()))
                    target.sendall(data)
                target.shutdown(socket.SHUT_WR)

        _start(read)
        _start(write)


def _start(work: Callable[[], None]) -> None:
    threading.Thread(target=work, daemon=True).start()
