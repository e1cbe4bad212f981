"""The one model client. Any number of threads may share it."""

import random
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import partial
from math import isfinite
from typing import Any, Self

import openai

from apibank.agent.answers import (
    Completion,
    OnText,
    ServerFaultError,
    ServerUnusableError,
    gather,
    read_completion,
    storable,
)
from apibank.agent.endpoint import Endpoint
from apibank.core.progress import CancelledError
from apibank.formats.chat import Message

_FIRST_WAIT, _LONGEST_WAIT = 0.5, 30.0
_LONGEST_RATE_LIMIT = 600.0
_RATE_LIMITS_PER_REQUEST = 20
_HEADERS_SENT = ("host", "accept", "connection", "content-", "user-agent", "x-stainless-raw-response")


class _TransientError(ServerFaultError):
    """Worth another try."""

    retry_after: float | None = None


class _UnreachableError(_TransientError):
    pass


class Client:
    """Does its own retries: the SDK's cannot be cancelled, nor hold every thread back for a rate limit."""

    def __init__(self, endpoint: Endpoint, *, retries: int, timeout: float) -> None:
        self.endpoint = endpoint
        self.stopped = threading.Event()
        """Once it is set, whatever would send a request raises `CancelledError`."""
        self._retries = retries
        self._not_before = 0.0
        self._limit_name = "max_tokens"
        self._takes_schemas = True
        self._sdk = openai.OpenAI(
            base_url=endpoint.base_url,
            api_key="set by _own_headers",
            max_retries=0,
            timeout=openai.Timeout(timeout, connect=min(timeout, 5)),
            http_client=openai.DefaultHttpxClient(follow_redirects=False, event_hooks={"request": [self._own_headers]}),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stopped.set()
        self._sdk.close()

    @property
    def held_back(self) -> bool:
        """Whether the server has asked for a pause that is not over yet."""
        return time.monotonic() < self._not_before

    def complete(
        self,
        messages: Sequence[Message],
        *,
        temperature: float,
        max_tokens: int,
        tools: Sequence[Mapping[str, Any]] = (),
        schema: Mapping[str, Any] | None = None,
        on_text: OnText | None = None,
    ) -> Completion:
        """One answer. A JSON `schema` constrains it if the server can do that; so validate it either way.

        With `on_text`, the answer is streamed.
        """
        limit_name, constrained = self._limit_name, schema is not None and self._takes_schemas
        request = {"messages": messages, "temperature": temperature, limit_name: max_tokens}
        if tools:
            request["tools"] = tools
        if constrained:
            request["response_format"] = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
        again = partial(
            self.complete, messages, temperature=temperature, max_tokens=max_tokens, tools=tools, on_text=on_text
        )
        try:
            return self._with_retries(request, on_text)
        except ServerFaultError as fault:
            if fault.about_the_request and limit_name == "max_tokens" and "max_completion_tokens" in str(fault):
                self._limit_name = "max_completion_tokens"  # OpenAI's newer models take only this name.
                return again(schema=schema)
            if not (constrained and (fault.about_the_request or fault.status == 501)):
                raise
        completion = again()
        self._takes_schemas = False  # Only now is it certain that the schema was the trouble.
        return completion

    def _with_retries(self, request: dict[str, Any], on_text: OnText | None) -> Completion:
        failures = rate_limits = 0
        while True:
            while self.held_back and not self.stopped.is_set():
                self.stopped.wait(self._not_before - time.monotonic())
            if self.stopped.is_set():
                raise CancelledError
            try:
                return self._send(request, on_text)
            except _TransientError as fault:
                limited = fault.status == 429
                failures, rate_limits = failures + (not limited), rate_limits + limited
                backoff = min(_LONGEST_WAIT, _FIRST_WAIT * 2 ** (failures + rate_limits - 1)) * random.uniform(0.75, 1)
                wait = backoff if fault.retry_after is None else fault.retry_after
                if wait > _LONGEST_RATE_LIMIT:
                    raise ServerUnusableError(f"{fault} It asks for a pause of {wait / 60:,.0f} minutes.") from None
                if limited or fault.retry_after is not None:
                    self._not_before = max(self._not_before, time.monotonic() + wait)
                if failures > self._retries or rate_limits > _RATE_LIMITS_PER_REQUEST:
                    if limited or isinstance(fault, _UnreachableError):
                        raise ServerUnusableError(str(fault)) from None
                    raise
                self.stopped.wait(wait)

    def _send(self, request: dict[str, Any], on_text: OnText | None) -> Completion:
        # Nothing is chained: the SDK's errors carry the request, and so the key.
        completions, request = self._sdk.chat.completions, {"model": self.endpoint.model, **request}
        try:
            if on_text is None:
                body = completions.with_raw_response.create(**request).content
            else:
                with completions.with_streaming_response.create(stream=True, **request) as response:
                    body = gather(_arriving(response.iter_bytes()), on_text)
        except openai.APIStatusError as error:
            raise self._explained(error) from None
        except openai.APIConnectionError as error:
            if type(error.__cause__).__name__.startswith("Connect"):
                raise _UnreachableError(f"Nothing answers at {self.endpoint.base_url}. Is the server up?") from None
            slow = isinstance(error, openai.APITimeoutError)
            raise _TransientError(f"The server {'took too long' if slow else 'dropped the connection'}.") from None
        try:
            return read_completion(body)
        except (ValueError, RecursionError):
            said = self._quote(body.decode(errors="replace"))
            raise _TransientError(f"The server's reply was not an answer: {said}") from None

    def _explained(self, error: openai.APIStatusError) -> Exception:
        status, url = error.status_code, self.endpoint.base_url
        if status in (401, 403):  # Its own words are left out, since they often quote part of the key.
            problem = "refused the API key" if self.endpoint.key else "wants an API key, and was given none"
            return ServerUnusableError(f"{url} {problem} (HTTP {status}).")
        body = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        said = f"The server said HTTP {status}: {self._quote(str(body or error.response.reason_phrase))}"
        if status < 400 or status in (404, 405):
            return ServerUnusableError(f"{said} Check the model's name and the URL, {url}, which usually ends in /v1.")
        if status == 402 or error.code == "insufficient_quota":
            return ServerUnusableError(said)
        if status == 501 or (status < 500 and status not in (408, 409, 429)):
            return ServerFaultError(said, status)
        fault = _TransientError(said, status)
        fault.retry_after = _retry_after(error.response.headers)
        return fault

    def _quote(self, words: str) -> str:
        if self.endpoint.key:
            words = words.replace(self.endpoint.key, "[key]")
        return storable(" ".join(words.split())[:300]).rstrip(".") + "."

    def _own_headers(self, request: Any) -> None:
        """The SDK adds keys, account ids and headers from OPENAI_* variables, whichever server it talks to."""
        for name in [name for name in request.headers if not name.startswith(_HEADERS_SENT)]:
            del request.headers[name]
        if self.endpoint.key:
            request.headers["Authorization"] = f"Bearer {self.endpoint.key}"


def _arriving(pieces: Iterator[bytes]) -> Iterator[bytes]:
    try:
        yield from pieces
    except Exception:  # Once a stream has begun, the SDK lets its HTTP library's own errors through.
        raise _TransientError("The server stopped in the middle of its answer.") from None


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """In seconds, from a number or a date (RFC 9110, 10.2.3)."""
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value)) if isfinite(float(value)) else None
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
