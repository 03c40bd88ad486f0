"""Tells a streaming view that its browser has gone.

Uvicorn discards what is sent to a closed connection and a2wsgi never asks, so a view that did not
look for itself would keep the model talking to nobody.
"""

import asyncio
from collections.abc import Callable

from a2wsgi.wsgi import Body
from django.http import HttpRequest


def watch_for_hangup(request: HttpRequest) -> Callable[[], bool]:
    """Call it once the request's body is no longer needed."""
    body = request.META.get("wsgi.input")
    if not isinstance(body, Body):
        return lambda: False  # A true WSGI server closes the response instead.

    async def disconnection() -> None:
        while (await body.receive())["type"] != "http.disconnect":
            pass

    return asyncio.run_coroutine_threadsafe(disconnection(), body.loop).done
