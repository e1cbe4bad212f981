"""What stands between the network and Streamlit.

It serves two pages itself, since Streamlit cannot set an HttpOnly cookie.
"""

import hashlib
import json
import secrets
from base64 import b64encode
from pathlib import Path

import streamlit as st
from markupsafe import Markup
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState

from apibank.core.errors import InputError
from apibank.core.network import HOW_TO_SET_UP, is_local
from apibank.store import accounts
from apibank.store.accounts import JOIN_PATH
from apibank.store.database import Database
from apibank.store.people import Role, has_accounts
from apibank.ui.kit.frame import database
from apibank.ui.kit.sign_in import CONNECTION_HEADER, COOKIE_PREFIX, session_secrets, visits, way_back_in

_UPLOADS = "/_stcore/upload_file/"
_PLAIN_RERUN = BackMsg(rerun_script=ClientState()).SerializeToString()
_TEMPLATE = Markup(Path(__file__).with_name("doorstep.html").read_text(encoding="utf-8"))
_SCRIPT = Path(__file__).with_name("join.js").read_text(encoding="utf-8")
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'; "
    f"frame-ancestors 'none'; script-src 'sha256-{b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()}'",
}
_LONGEST_COOKIE = 400 * 24 * 3600  # All that browsers allow. The database says when a session ends.
_LONGEST_BODY = 1000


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
        return _not_set_up()
    if path.endswith(JOIN_PATH):
        return await _join(request, await run_in_threadpool(database))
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


def _not_set_up() -> Response:
    body = Markup(
        "<p><b>Sign-in is needed, and none is set up yet.</b></p>"
        "<p>Other machines can reach this server, or you came through a proxy, so a name alone will not do. "
        "On the server, make the first account, and open the link that it prints:</p>"
        "<pre>{} --url THIS_ADDRESS</pre>"
    )
    return _page(body.format(HOW_TO_SET_UP), 403)


async def _join(request: Request, db: Database) -> Response:
    """A GET shows the page, whose script then asks whose the link is. Only its button uses the link up."""
    if request.method != "POST":
        body = Markup(
            '<p id="said" role="status">You are invited. This page needs JavaScript to sign you in.</p>'
            '<p><button hidden>Sign in</button> <a href="./" hidden>Open the workbench</a></p><script>{}</script>'
        )
        return _page(body.format(Markup(_SCRIPT)), 200)
    try:
        secret, accepting = await _asked(request)
        return await run_in_threadpool(_accept if accepting else _look, request, db, secret)
    except InputError as error:
        return JSONResponse({"said": str(error)}, 403, _HEADERS)


async def _asked(request: Request) -> tuple[str, bool]:
    """Another site cannot send JSON here, so it cannot sign a visitor in as someone else."""
    length = request.headers.get("content-length", "")
    if request.headers.get("content-type") == "application/json" and length.isdecimal() and int(length) < _LONGEST_BODY:
        try:
            match json.loads(await request.body()):
                case {"secret": str(secret), "accept": bool(accepting)} if secret:
                    return secret, accepting
        except (ValueError, RecursionError):
            pass
    raise InputError("This is not a whole invitation link. Copy all of it, with what follows the #.")


def _look(request: Request, db: Database, secret: str) -> Response:
    account = accounts.invited(db, secret)
    said = f"This link signs you in as {account.name}, {account.role.one}. It works once, so use your usual browser."
    owners = (accounts.session_owner(db, each) for each in session_secrets(request.cookies))
    if (leaving := next(filter(None, owners), account.name)) == account.name:
        return JSONResponse({"said": said}, headers=_HEADERS)
    warning = (
        f"This link is for {account.name}, and you are signed in as {leaving}. "
        f"To invite {account.name}, send them the link: it is still unused.\n\n"
        f"If you use it here, {leaving} is signed out of this browser. {way_back_in(db, leaving)}"
    )
    choices = {"stay": f"Stay signed in as {leaving}", "go": f"Sign in as {account.name} anyway"}
    return JSONResponse({"said": warning, **choices}, headers=_HEADERS)


def _accept(request: Request, db: Database, secret: str) -> Response:
    session = accounts.accept(db, secret)
    for earlier in session_secrets(request.cookies):
        accounts.end_session(db, earlier)
    response = JSONResponse({"said": "Signed in."}, headers=_HEADERS)
    schemes = (request.url.scheme, request.headers.get("x-forwarded-proto", ""), request.headers.get("origin", ""))
    response.set_cookie(
        # Workbenches on one host share their cookies, whatever their ports, so each needs a name of its own.
        COOKIE_PREFIX + hashlib.sha256(bytes(db.path)).hexdigest()[:8],
        session,
        max_age=_LONGEST_COOKIE,
        httponly=True,
        samesite="lax",
        secure=any(each.startswith("https") for each in schemes),
    )
    return response


def _page(body: Markup, status: int) -> Response:
    return HTMLResponse(_TEMPLATE % body, status, _HEADERS)
