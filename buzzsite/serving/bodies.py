"""Reads each request's body, within its limits, before the application sees the request.

So a slow upload holds no thread, half a form is never acted on, and a chunked body gets the
Content-Length without which Django takes it for empty.
"""

import asyncio
import json
from collections import deque
from collections.abc import Awaitable, Callable

from a2wsgi.asgi_typing import ASGIApp, HTTPScope, Receive, ReceiveEvent, Send
from django.db import DatabaseError

from memories import limits
from memories.errors import Refusal, TooLarge, Unavailable

FRAMING_HEADERS = (b"content-length", b"transfer-encoding")
# What anybody may send. It is ample for signing in, and what uvicorn buffers in any case.
ANONYMOUS_BYTES = 64 * limits.KIB
# A body may pause this long, and fall this far behind the slowest pace.
PATIENCE_SECONDS = 20
SLOWEST_BYTES_A_SECOND = 16 * limits.KIB

Trust = Callable[[HTTPScope], Awaitable[bool]]


async def call_with_whole_body(
    app: ASGIApp, scope: HTTPScope, receive: Receive, send: Send, *, trust: Trust
) -> None:
    """`trust` says whether somebody known sent the request. It is asked only of a large one."""
    try:
        chunks = await _read(scope, receive, trust)
    except ConnectionAbortedError:
        return None
    except Refusal as refusal:
        return await _refuse(send, refusal)
    headers = [header for header in scope["headers"] if header[0] not in FRAMING_HEADERS]
    scope["headers"] = [*headers, (b"content-length", b"%d" % sum(map(len, chunks)))]

    async def replay() -> ReceiveEvent:
        if chunks:
            return {"type": "http.request", "body": chunks.popleft(), "more_body": bool(chunks)}
        while (event := await receive())["type"] == "http.request":
            pass  # A stranger's upload, which is not kept.
        return event

    return await app(scope, replay, send)


async def _read(scope: HTTPScope, receive: Receive, trust: Trust) -> deque[bytes]:
    """A stranger's large body counts as empty, so that each route refuses them in its own way."""
    limit = limits.IMPORT_BYTES if scope["path"].endswith("/import/") else limits.REQUEST_BYTES
    declared = int(dict(scope["headers"]).get(b"content-length", 0))
    clock = asyncio.get_running_loop().time
    chunks: deque[bytes] = deque()
    began, size, more, trusted = clock(), 0, True, False
    while True:
        if max(declared, size) > limit:
            named = f"{limits.size_name(limit)} ({limit} bytes)"
            raise TooLarge(f"The request is larger than the limit of {named}.")
        if not more:
            return chunks
        if max(declared, size) > ANONYMOUS_BYTES and not trusted:
            if not (trusted := await _ask(trust, scope)):
                return deque([b""])
            began = clock()
        due = min(clock(), began + size / SLOWEST_BYTES_A_SECOND) + PATIENCE_SECONDS
        chunk, more = await _next_chunk(receive, due)
        chunks.append(chunk)
        size += len(chunk)


async def _ask(trust: Trust, scope: HTTPScope) -> bool:
    try:
        return await trust(scope)
    except DatabaseError as error:
        raise Unavailable.because_of(error) from error


async def _next_chunk(receive: Receive, due: float) -> tuple[bytes, bool]:
    try:
        async with asyncio.timeout_at(due):
            event = await receive()
    except TimeoutError:
        message = (
            f"The body must arrive at {limits.size_name(SLOWEST_BYTES_A_SECOND)} a second, "
            f"with no pause of {PATIENCE_SECONDS} seconds. Nothing was changed."
        )
        raise Refusal(message, code="too_slow", status=408) from None
    if event["type"] != "http.request":
        raise ConnectionAbortedError
    return event.get("body", b""), event.get("more_body", False)


async def _refuse(send: Send, refusal: Refusal) -> None:
    body = json.dumps(refusal.as_json()).encode()
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    # Otherwise the connection stays open while uvicorn discards the rest. Closing it would show a
    # client that is still sending a reset in place of this answer.
    if refusal.status == 408:
        headers.append((b"connection", b"close"))
    await send({"type": "http.response.start", "status": refusal.status, "headers": headers})
    await send({"type": "http.response.body", "body": body})
