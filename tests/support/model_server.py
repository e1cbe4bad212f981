"""An OpenAI-compatible server on loopback that answers from a script."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler

from support.servers import serving

PROMPT_TOKENS, COMPLETION_TOKENS = 100, 10


@dataclass
class Request:
    body: dict
    headers: dict

    @property
    def text(self):
        """All the messages' words."""
        return "\n".join(message.get("content") or "" for message in self.body["messages"])

    @property
    def last(self):
        return self.body["messages"][-1]["content"]


@dataclass
class Raw:
    """Any HTTP response. With no status, the connection is dropped."""

    status: int | None
    body: object = ""
    headers: dict = field(default_factory=dict)


def failure(status, message="It went wrong", **headers):
    return Raw(status, {"error": {"message": message}}, {key.replace("_", "-"): headers[key] for key in headers})


def completion(content=None, *, calls=(), finish_reason="stop", **counts):
    """`calls` are (name, arguments) for native function calling, and `counts` go into its usage."""
    tool_calls = [
        {"id": f"id{n}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        for n, (name, arguments) in enumerate(calls)
    ]
    message = {"role": "assistant", "content": content, "tool_calls": tool_calls or None}
    usage = {"prompt_tokens": PROMPT_TOKENS, "completion_tokens": COMPLETION_TOKENS, **counts}
    return Raw(200, {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}], "usage": usage})


@dataclass
class Stream:
    """Server-sent events, from deltas or pieces of text. A generator can hold the rest back."""

    deltas: object
    finish_reason: str | None = "stop"
    """With none, the stream breaks off."""

    def events(self):
        for delta in self.deltas:
            yield {"choices": [{"index": 0, "delta": {"content": delta} if isinstance(delta, str) else delta}]}
        if self.finish_reason:
            yield {"choices": [{"index": 0, "delta": {}, "finish_reason": self.finish_reason}]}


def streamed(raw):
    """A completion, three characters at a time."""
    [choice] = raw.body["choices"]

    def pieces(text):
        return [text[at : at + 3] for at in range(0, len(text), 3)]

    message = choice["message"]
    content = message["content"] or ""
    deltas = [{"reasoning_content": piece} for piece in pieces(message.get("reasoning_content", ""))]
    deltas += pieces(content) if isinstance(content, str) else [{"content": [part]} for part in content]
    for index, call in enumerate(message["tool_calls"] or ()):
        name, arguments = call["function"].values()
        parts = [
            call | {"function": {"name": name}},
            *({"function": {"arguments": each}} for each in pieces(arguments)),
        ]
        deltas += [{"tool_calls": [{"index": index, **part}]} for part in parts]
    return Stream(deltas, choice["finish_reason"])


@dataclass
class ModelServer:
    script: object
    """From a Request to the model's words, or to a Raw or a Stream. It may be replaced while the server runs."""
    url: str = ""
    requests: list = field(default_factory=list)


@contextmanager
def model_server(script):
    server, lock = ModelServer(script), threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            request = Request(body, {name.lower(): value for name, value in self.headers.items()})
            with lock:
                server.requests.append(request)
            answer = server.script(request) if self.path == "/v1/chat/completions" else failure(404, "Not Found")
            answer = answer if isinstance(answer, Raw | Stream) else completion(answer)
            if body.get("stream") and isinstance(answer, Raw) and isinstance(answer.body, dict):
                answer = streamed(answer) if "choices" in answer.body else answer
            with suppress(ConnectionError):  # The client may have been killed.
                (self.stream if isinstance(answer, Stream) else self.send)(answer)

        def stream(self, stream):
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in stream.events():
                self.wfile.write(f"data: {json.dumps(event, ensure_ascii=False)}\n\n".encode())
            if stream.finish_reason:
                self.wfile.write(b"data: [DONE]\n\n")

        def send(self, raw):
            if raw.status is None:
                return
            data = (raw.body if isinstance(raw.body, str) else json.dumps(raw.body)).encode()
            self.send_response(raw.status)
            for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **raw.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    with serving(Handler) as url:
        server.url = f"{url}/v1"
        yield server
