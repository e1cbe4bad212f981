"""What stands between the network and Streamlit."""

import secrets

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState

from apibank.core.network import is_local
from apibank.store.accounts import JOIN_PATH
from apibank.store.people import Role, has_accounts
from apibank.ui.kit.frame import database
from apibank.ui.team.doorstep import join, not_set_up
from apibank.ui.team.visits import CONNECTION_HEADER, visits

_UPLOADS = "/_stcore/upload_file/"
_PLAIN_RERUN = BackMsg(rerun_script=ClientState()).SerializeToString()


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self.app
        if scope["type"] == "websocket":
            if await _is_shut(scope):
                answer = WebSocketClose()
            else:
                scope, receive = _watched(scope, receive)
        elif scope["type"] == "http":
            answer = await _own_answer(Request(scope, receive)) or self.app
        await answer(scope, receive, send)


async def _own_answer(request: Request) -> Response | None:
    path: str = request.scope["path"]
    if not path.endswith("/_stcore/health") and await _is_shut(request.scope):
        return not_set_up()
    if path.endswith(JOIN_PATH):
        return await join(request, await run_in_threadpool(database))
    if _UPLOADS in path and request.method == "PUT":
        visit = visits.get(path.partition(_UPLOADS)[2].partition("/")[0])
        if visit is None or visit.is_over() or visit.access.role is not Role.LEAD:
            return Response("Only a lead can upload files.", 403)
    return None


async def _is_shut(scope: Scope) -> bool:
    """Without accounts, only a person at this machine gets as far as a page."""
    peer = scope["client"][0] if scope.get("client") else None
    if is_local(st.get_option("server.address"), peer, Headers(scope=scope)):
        return False
    return not await run_in_threadpool(lambda: has_accounts(database()))


def _watched(scope: Scope, receive: Receive) -> tuple[Scope, Receive]:
    """Once a tab's visit is over, whatever it sends becomes a plain rerun, which only makes it reload."""
    connection, header = secrets.token_hex(16), CONNECTION_HEADER.encode()
    headers = [*(pair for pair in scope["headers"] if pair[0] != header), (header, connection.encode())]
    # A tab that reconnects names its session among the protocols.
    resumed = [each.strip() for each in Headers(scope=scope).get("sec-websocket-protocol", "").split(",")][2:3]

    async def checked() -> Message:
        message = await receive()
        visit = next(filter(None, map(visits.get, [connection, *resumed])), None)
        if message["type"] == "websocket.receive" and visit and visit.is_over():
            return {"type": "websocket.receive", "bytes": _PLAIN_RERUN}
        return message

    return {**scope, "headers": headers}, checked
