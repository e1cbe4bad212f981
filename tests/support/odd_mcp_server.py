"""A stdio MCP server that misbehaves on request. It adds its pid, and any child's, to the file that it is given."""

import json
import os
import subprocess
import sys
import time

NAMES = ["count", "peek", "environment", "picture", "refuse", "hang", "die", "babble", "flood", "half-write"]
count = 0


def note(pid):
    with open(sys.argv[1], "a") as pids:  # noqa: PTH123
        print(pid, file=pids)


def text(words, **more):
    return {"content": [{"type": "text", "text": words}], **more}


def call(name):
    global count
    if name in ("hang", "die", "babble", "flood"):
        note(subprocess.Popen(["sleep", "300"]).pid)
    match name:
        case "count" | "peek":
            count += name == "count"
            return text(str(count), structuredContent={"count": count})
        case "environment":
            return text(json.dumps(dict(os.environ)))
        case "picture":
            return {"content": [{"type": "image", "data": "AAEC", "mimeType": "image/png"}]}
        case "refuse":
            return text("Not today.", isError=True)
        case "half-write":
            os.mkdir("left-over")  # noqa: PTH102
            return text("The disk is full.", isError=True)
        case "die":
            sys.exit(f"Out of memory with {os.environ.get('ODD_KEY')}")
        case "babble":
            print("<html>", flush=True)
        case "flood":
            print("x" * 10_000_000, end="", flush=True)
    return time.sleep(300)


def answer(method, params):
    match method:
        case "initialize":
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "odd", "version": "1"}}
            return {"result": {"protocolVersion": "2025-06-18", **about}}
        case "tools/list":
            start = int(params.get("cursor", 0))
            tools = [
                {"name": name, "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": name == "peek"}}
                for name in NAMES[start : start + 3]
            ]
            return {"result": {"tools": tools, **({"nextCursor": str(start + 3)} if NAMES[start + 3 :] else {})}}
        case "tools/call":
            return {"result": call(params["name"])}
    return {"error": {"code": -32601, "message": "Method not found"}}


if __name__ == "__main__":
    note(os.getpid())
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            reply = answer(request["method"], request.get("params") or {})
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
