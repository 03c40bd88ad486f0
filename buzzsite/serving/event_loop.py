"""Requests and replies on the event loop, and the way from there to the database."""

import asyncio
import json
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from typing import Any, ParamSpec, TypeVar

from django.core.handlers.asgi import ASGIRequest
from django.db import close_old_connections
from django.http import HttpRequest

P = ParamSpec("P")
T = TypeVar("T")

# None is held while a model answers, so a few serve many conversations.
_threads = ThreadPoolExecutor(16, thread_name_prefix="mounts")


async def in_thread(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    def run() -> T:
        try:
            return work(*args, **kwargs)
        finally:
            close_old_connections()  # Gives a pooled connection back, as a view's end does.

    return await asyncio.get_running_loop().run_in_executor(_threads, run)


def head_of(scope: Any) -> HttpRequest:
    """The request without its body, for Django's reading of hosts, headers and the query."""
    # Django would decode the query in whatever charset Content-Type names.
    headers = [header for header in scope["headers"] if header[0] != b"content-type"]
    return ASGIRequest({**scope, "headers": headers}, BytesIO())


async def read_body(receive: Any) -> bytes:
    """It has all arrived, and is within its limit: see serving/bodies.py."""
    events = [await receive()]
    while events[-1].get("more_body"):
        events.append(await receive())
    return b"".join(event.get("body", b"") for event in events)


async def start_reply(send: Any, status: int, headers: Mapping[str, str]) -> None:
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", **headers}
    encoded = [(name.lower().encode(), value.encode()) for name, value in headers.items()]
    await send({"type": "http.response.start", "status": status, "headers": encoded})


async def send_json(send: Any, status: int, value: Any, headers: Mapping[str, str]) -> None:
    body = json.dumps(value).encode()
    framing = {"Content-Type": "application/json", "Content-Length": str(len(body))}
    await start_reply(send, status, {**headers, **framing})
    await send({"type": "http.response.body", "body": body})
