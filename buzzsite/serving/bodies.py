"""Reads each request's body, within its limit, before the application sees the request.

So a slow upload holds no thread, half a form is never acted on, and a chunked body gets the
Content-Length without which Django takes it for empty.
"""

import json
from collections import deque

from a2wsgi.asgi_typing import ASGIApp, HTTPScope, Receive, ReceiveEvent, Send

from memories import limits

FRAMING_HEADERS = (b"content-length", b"transfer-encoding")


async def call_with_whole_body(
    app: ASGIApp, scope: HTTPScope, receive: Receive, send: Send
) -> None:
    limit = limits.IMPORT_BYTES if scope["path"].endswith("/import/") else limits.REQUEST_BYTES
    if int(dict(scope["headers"]).get(b"content-length", 0)) > limit:
        return await refuse(send, limit)

    events: deque[ReceiveEvent] = deque()
    size = 0
    while True:
        event = await receive()
        if event["type"] != "http.request":
            return None  # The client left.
        size += len(event.get("body", b""))
        if size > limit:
            return await refuse(send, limit)
        events.append(event)
        if not event.get("more_body"):
            break

    async def replay() -> ReceiveEvent:
        return events.popleft() if events else await receive()

    headers = [header for header in scope["headers"] if header[0] not in FRAMING_HEADERS]
    scope["headers"] = [*headers, (b"content-length", b"%d" % size)]
    return await app(scope, replay, send)


async def refuse(send: Send, limit: int) -> None:
    # The connection stays open while uvicorn discards the rest. Closing it would show a client
    # that is still sending a reset in place of this answer.
    message = f"The request is larger than the limit of {limits.size_name(limit)} ({limit} bytes)."
    body = json.dumps({"error": {"code": "too_large", "message": message, "field": None}}).encode()
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": 413, "headers": headers})
    await send({"type": "http.response.body", "body": body})
