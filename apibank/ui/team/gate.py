"""What stands between the network and Streamlit. It lets through what it knows, and refuses the rest.

It serves two pages itself, since Streamlit cannot set an HttpOnly cookie.
"""

import asyncio
import hashlib
import json
from base64 import b64encode
from pathlib import Path

import streamlit as st
from markupsafe import Markup
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from apibank.core.errors import InputError
from apibank.core.network import HOW_TO_SET_UP, is_local
from apibank.render.long_results import readable
from apibank.store import accounts
from apibank.store.accounts import JOIN_PATH
from apibank.store.database import Database
from apibank.store.people import Role, has_accounts
from apibank.ui.kit import preloading
from apibank.ui.kit.frame import database
from apibank.ui.kit.sign_in import COOKIE_PREFIX, Visit, session_secrets, visits, way_back_in
from apibank.ui.kit.whole_results import RESULT_PATH, kept
from apibank.ui.quick_start import opening_html
from apibank.ui.team.connection import Connection
from apibank.ui.team.internals import PLOTLY_SCRIPT, Door, base_path, door_for, what_changed

_TEMPLATE = Markup(Path(__file__).with_name("doorstep.html").read_text(encoding="utf-8"))
_SCRIPT = Path(__file__).with_name("join.js").read_text(encoding="utf-8")
_BACK = Path(__file__).with_name("back.js").read_text(encoding="utf-8")
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'; "
    f"frame-ancestors 'none'; script-src 'sha256-{b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()}'",
}
_NOT_YOURS = "This file was not made for you, or is no longer kept. Reload its page, and open it from there."
_LONGEST_COOKIE = 400 * 24 * 3600  # All that browsers allow. The database says when a session ends.
_LONGEST_BODY = 1000
_HEAD_START = 0.5
"""Seconds for a page's figures, before a browser gets Plotly's script. It paints nothing while it starts that."""


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._changed: list[str] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._changed is None:
            self._changed = what_changed(scope["app"].routes)
        if self._changed:
            await _refuse_all(self._changed, scope, receive, send)
        elif scope["type"] == "lifespan":
            await self.app(scope, receive, send)
        elif scope["type"] == "http":
            door, named = door_for(scope)
            answer = await _own_answer(Request(scope, receive), door, named) or self.app
            await answer(scope, receive, _unstored(send) if door is Door.DOWNLOAD else send)
        elif door_for(scope)[0] is Door.STREAM and not await _is_shut(scope):
            connection = Connection(scope, receive, send)
            await self.app(connection.scope, connection.receive, connection.send)
        else:
            await WebSocketClose()(scope, receive, send)


async def _refuse_all(changed: list[str], scope: Scope, receive: Receive, send: Send) -> None:
    """Stops the server as it starts. One that tells the app nothing of its start is refused each request."""
    reason = (
        f"Streamlit {st.__version__} has changed what sign-in relies on: {', '.join(changed)}. "
        "Install the workbench again, which brings the version that it needs."
    )
    if scope["type"] == "lifespan":
        await receive()
        await send({"type": "lifespan.startup.failed", "message": reason})
    else:
        await (Response(reason, 503) if scope["type"] == "http" else WebSocketClose())(scope, receive, send)


async def _own_answer(request: Request, door: Door, named: dict[str, str]) -> Response | None:
    """None lets the request through."""
    if door is Door.HEALTH:
        return None
    if await _is_shut(request.scope):
        return _not_set_up()
    match door:
        case Door.PAGE:
            folder, _, name = request.scope["path"].rpartition("/")
            if request.method == "GET" and folder == base_path() and preloading.expect(name or "home"):
                # A page would bring the script only after it has written its address.
                page = opening_html().replace("</head>", f"<script>{_BACK}</script></head>")
                return HTMLResponse(page, headers={"Cache-Control": "no-cache"})
            if PLOTLY_SCRIPT in request.scope["path"]:
                await asyncio.sleep(_HEAD_START)
            if request.scope["path"].endswith(JOIN_PATH):
                return await _join(request, await run_in_threadpool(database))
            _, asks, name = request.scope["path"].rpartition(f"/{RESULT_PATH}")
            return await run_in_threadpool(_whole_result, request, name) if asks else None
        case Door.UPLOAD:
            visit = visits.get(named["session_id"])
            is_lead = visit and visit.access.role is Role.LEAD and _goes_on(visit, request)
            return None if is_lead else Response("Only a lead can upload files.", 403)
        case Door.DOWNLOAD:
            return None if _was_offered(request, named["file_id"]) else Response(_NOT_YOURS, 403)
    return Response("Not found.", 404)


def _whole_result(request: Request, name: str) -> Response:
    written = kept(name) if _was_offered(request, name) else None
    if written is None:
        return Response(_NOT_YOURS, 403)
    return PlainTextResponse(readable(written), headers=_HEADERS | {"X-Content-Type-Options": "nosniff"})


def _was_offered(request: Request, name: str) -> bool:
    """A name is a hash of the content, so several people may have been offered the same."""
    return any(_goes_on(visit, request) for ref in visits.valuerefs() if (visit := ref()) and name in visit.files)


def _goes_on(visit: Visit, request: Request) -> bool:
    return not visit.is_over() and visit.is_from(request.cookies)


def _unstored(send: Send) -> Send:
    """Or a proxy could hand the file to the next who asks."""

    async def marked(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message)["Cache-Control"] = "no-store"
        await send(message)

    return marked


async def _is_shut(scope: Scope) -> bool:
    """Without accounts, only a person at this machine gets as far as a page."""
    peer = scope["client"][0] if scope.get("client") else None
    if is_local(st.get_option("server.address"), peer, Headers(scope=scope)):
        return False
    return not await run_in_threadpool(lambda: has_accounts(database()))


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
