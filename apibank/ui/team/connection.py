"""A tab's websocket as the gate watches it: what the tab may send, and which files it is offered."""

import secrets

from google.protobuf.message import DecodeError
from starlette.requests import HTTPConnection
from starlette.types import Message, Receive, Scope, Send
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from apibank.ui.kit.sign_in import CONNECTION_HEADER, Visit, visits
from apibank.ui.team.internals import PROTOCOLS

_PLAIN_RERUN = BackMsg(rerun_script=ClientState()).SerializeToString()
_MEDIA = "/media/"
_BEFORE_A_PAGE = {"rerun_script", "app_heartbeat"}
_FROM_A_PAGE = {*_BEFORE_A_PAGE, "stop_script", "file_urls_request", "deferred_file", "dataframe_chunk"}


class Connection:
    def __init__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._receive, self._send, self._id = receive, send, secrets.token_hex(16)
        asked = HTTPConnection(scope)
        protocols = [each.strip() for each in asked.headers.get(PROTOCOLS, "").split(",")]
        resumed = visits.get(protocols[2]) if len(protocols) > 2 else None
        # Streamlit hands a session to whoever names it. Without its cookie, a tab gets a new one.
        self._resumed = resumed if resumed and resumed.is_from(asked.cookies) else None
        own = {CONNECTION_HEADER: self._id, PROTOCOLS: ", ".join(protocols[: 3 if self._resumed else 2])}
        headers = [pair for pair in scope["headers"] if pair[0].decode("latin-1") not in own]
        headers += [(name.encode(), value.encode("latin-1")) for name, value in own.items()]
        self.scope = {**scope, "headers": headers, "query_string": b""}

    async def receive(self) -> Message:
        """Drops what the app has no use for. Once the visit is over, all becomes a plain rerun, which only reloads."""
        while (message := await self._receive())["type"] == "websocket.receive":
            visit = self._visit()
            if visit and visit.is_over():
                return {"type": "websocket.receive", "bytes": _PLAIN_RERUN}
            if _kind(message.get("bytes") or b"") in (_FROM_A_PAGE if visit else _BEFORE_A_PAGE):
                break
        return message

    async def send(self, message: Message) -> None:
        """Only an offer counts: a page may also hold a file's address because someone typed it."""
        data = message.get("bytes") or b""
        if _MEDIA.encode() in data and (visit := self._visit()):
            sent = ForwardMsg.FromString(data)
            offered = sent.backend_operation_response.deferred_file.url or sent.delta.new_element.download_button.url
            if offered:
                visit.files.add(offered.rpartition(_MEDIA)[2])
        await self._send(message)

    def _visit(self) -> Visit | None:
        return visits.get(self._id) or self._resumed


def _kind(data: bytes) -> str | None:
    try:
        message = BackMsg.FromString(data)
    except DecodeError:
        return None
    kind: str | None = message.WhichOneof("type")
    return message.backend_operation_request.WhichOneof("payload") if kind == "backend_operation_request" else kind
