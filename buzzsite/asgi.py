"""The web application. Django runs as WSGI in threads, which is faster for it than ASGI."""

import os
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from typing import cast

from a2wsgi.asgi_typing import ASGIApp, Receive, Scope, Send
from a2wsgi.wsgi_typing import WSGIApp
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from buzzsite.operations.metrics.latency import timed_mount
from buzzsite.serving.bodies import call_with_whole_body
from buzzsite.serving.event_loop import head_of, in_thread
from buzzsite.serving.lazy_apps import OnFirstUse
from buzzsite.serving.thread_switching import sharing_the_gil
from buzzsite.serving.write_queue import FewWritesEach
from buzzsite.serving.wsgi import InThreads

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "buzzsite.settings")

THREADS = 48  # A streamed page holds one for as long as it streams. They start on demand.

django_application = FewWritesEach(InThreads(cast(WSGIApp, get_wsgi_application()), THREADS))


@asynccontextmanager
async def warm_up() -> AsyncIterator[None]:
    """Load the views and the embedder now, so that the first request does not wait for them."""
    from memories.embedding.embedder import current_embedder

    get_resolver().reverse_dict  # noqa: B018
    current_embedder()
    yield


@asynccontextmanager
async def keep_books() -> AsyncIterator[None]:
    from memories.actions import bookkeeping

    with bookkeeping.in_background():
        yield


# Routes that are served as ASGI, by path prefix. Every other path goes to Django.
MOUNTS: dict[str, ASGIApp] = {
    "/mcp": timed_mount("/mcp", OnFirstUse("buzzsite.mcp.endpoint.application")),
    "/v1/": timed_mount("/v1/", OnFirstUse("buzzsite.completions.endpoint.application")),
}

# Entered in order when a web process starts, and left when it stops.
LIFESPANS: list[Callable[[], AbstractAsyncContextManager[object]]] = [warm_up, keep_books]


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "lifespan":
        await run_lifespans(receive, send)
    elif scope["type"] == "http":
        # WSGI would let a client's X_Forwarded_Proto pass for the proxy's X-Forwarded-Proto.
        # They are respelled and not dropped, so that a header such as user_id can be refused.
        scope["headers"] = [(name.replace(b"_", b"."), value) for name, value in scope["headers"]]
        with sharing_the_gil():
            await call_with_whole_body(route(scope["path"]), scope, receive, send, trust=from_known)


async def from_known(scope: Scope) -> bool:
    from buzzsite.callers.signed_in import is_known

    return await in_thread(is_known, head_of(scope))


def route(path: str) -> ASGIApp:
    mounted = (app for prefix, app in MOUNTS.items() if path.startswith(prefix))
    return next(mounted, django_application)


async def run_lifespans(receive: Receive, send: Send) -> None:
    await receive()
    async with AsyncExitStack() as stack:
        for lifespan in LIFESPANS:
            await stack.enter_async_context(lifespan())
        await send({"type": "lifespan.startup.complete"})
        await receive()
    await send({"type": "lifespan.shutdown.complete"})
