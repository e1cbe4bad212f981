"""The gate before Streamlit's own routes, as they are and as a later version might have them."""

import asyncio
from types import SimpleNamespace

import pytest
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.responses import Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect
from streamlit.proto import BackMsg_pb2, ForwardMsg_pb2
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.web.server.starlette import starlette_server_config, starlette_websocket

from apibank.store.accounts import accept, invite
from apibank.store.people import WORKBENCH, Role
from apibank.ui.kit.sign_in import CONNECTION_HEADER, COOKIE_PREFIX, Credentials, Visit, access_of, visits
from apibank.ui.team.connection import Connection
from apibank.ui.team.gate import Gate
from apibank.ui.team.internals import _DOORS, PROTOCOLS

MEDIA, UPLOAD, STREAM = "/media/{file_id:path}", "/_stcore/upload_file/{session_id}/{file_id}", "/_stcore/stream"


@pytest.fixture
def visit(db, monkeypatch):
    monkeypatch.setenv("APIBANK_DB", str(db.path))
    credentials = Credentials(False, (accept(db, invite(db, "Ana", Role.LEAD, user=WORKBENCH).secret),), None, {})
    visits["ana"] = made = Visit(db, credentials, access_of(db, credentials))
    return made


def cookie_of(visit):
    return {"cookie": f"{COOKIE_PREFIX}x={visit.credentials.sessions[0]}"}


def gated(*more, without=None):
    async def accepting(socket):
        await socket.accept()

    routes = [
        WebSocketRoute(path, accepting) if "stream" in path else Route(path, Response("let through"))
        for path in (*more, *filter(None, _DOORS))
        if path != without
    ]
    return Starlette(routes=[*routes, Mount("", Response("page"))], middleware=[Middleware(Gate)])


def test_a_route_that_streamlit_gains_is_refused(visit):
    client = TestClient(gated("/files/{name}", "/_stcore/stream2"), headers=cookie_of(visit))
    assert [client.get(path).status_code for path in ("/write", "/files/a", "/media/a")] == [200, 404, 403]
    with pytest.raises(WebSocketDisconnect), client.websocket_connect("/_stcore/stream2"):
        pass


def test_an_upload_needs_the_cookie_of_its_session(visit):
    client, address = TestClient(gated()), "/_stcore/upload_file/ana/file"
    assert [client.put(address, headers=each).status_code for each in (cookie_of(visit), {})] == [200, 403]


@pytest.mark.parametrize(
    ("gone", "patch", "named"),
    [
        *((path, None, path) for path in (MEDIA, UPLOAD, STREAM)),
        (None, (starlette_websocket, "_parse_subprotocols", lambda headers: ("a", "c", "b")), "session protocol"),
        (None, (starlette_server_config, "USER_COOKIE_NAME", "user"), "sign-in cookie"),
        (None, (BackMsg_pb2, "BackMsg", ForwardMsg), "a tab's messages"),
        (None, (ForwardMsg_pb2, "ForwardMsg", BackMsg), "offer of a file"),
    ],
)
def test_a_change_in_streamlit_stops_the_start_and_every_request(visit, monkeypatch, gone, patch, named):
    if patch:
        monkeypatch.setattr(*patch)
    app, wire = gated(without=gone), wire_with({"type": "lifespan.startup"})
    asyncio.run(app({"type": "lifespan"}, wire.receive, wire.send))
    assert [each["type"] for each in wire.sent] == ["lifespan.startup.failed"]
    assert named in wire.sent[0]["message"]
    assert TestClient(app).get("/").status_code == 503


def wire_with(*messages):
    waiting, sent = list(messages), []

    async def receive():
        return waiting.pop(0)

    async def send(message):
        sent.append(message)

    return SimpleNamespace(receive=receive, send=send, sent=sent)


def reconnected(headers, *messages):
    wire = wire_with(*({"type": "websocket.receive", "bytes": each} for each in messages))
    pairs = [(name.encode(), value.encode()) for name, value in {PROTOCOLS: "streamlit, token, ana", **headers}.items()]
    return Connection({"type": "websocket", "headers": pairs}, wire.receive, wire.send)


def test_a_session_is_resumed_only_with_its_cookie(visit):
    passed = [dict(reconnected(each).scope["headers"]) for each in (cookie_of(visit), {CONNECTION_HEADER: "ana"})]
    assert [each[PROTOCOLS.encode()] for each in passed] == [b"streamlit, token, ana", b"streamlit, token"]
    assert passed[1][CONNECTION_HEADER.encode()] != b"ana"


def test_only_messages_that_the_app_needs_get_through(visit):
    unneeded = [BackMsg(clear_cache=True), BackMsg(backend_operation_request={"install_skills": {}})]
    unknown = [b"\xf8\x07\x01", b"\xff", *(each.SerializeToString() for each in unneeded)]
    download = BackMsg(backend_operation_request={"deferred_file": {"file_id": "a"}}).SerializeToString()
    rerun = BackMsg(rerun_script={"page_name": "write"}).SerializeToString()
    for headers, first in ((cookie_of(visit), download), ({}, rerun)):
        assert asyncio.run(reconnected(headers, *unknown, download, rerun).receive())["bytes"] == first


def test_an_address_in_a_pages_text_is_no_offer(visit):
    typed = ForwardMsg(delta={"new_element": {"markdown": {"body": "/media/theirs.json"}}})
    offer = ForwardMsg(backend_operation_response={"deferred_file": {"url": "/media/mine.json"}})
    for message in (typed, offer):
        asyncio.run(
            reconnected(cookie_of(visit)).send({"type": "websocket.send", "bytes": message.SerializeToString()})
        )
    assert visit.files == {"mine.json"}
