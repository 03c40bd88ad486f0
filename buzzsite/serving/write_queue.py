"""Keeps one caller's writes, which wait for one lock, from taking all of Django's threads."""

import asyncio
from collections.abc import Hashable
from weakref import WeakValueDictionary

from a2wsgi.asgi_typing import ASGIApp, HTTPScope, Receive, Scope, Send

# Enough to embed one text while another is written. The rest wait here, at no cost to others.
MOST_WRITES = 8
NAMING_HEADERS = (b"authorization", b"x-buzzsite-user")
READING_POSTS = ("/search/", "/context/")


class FewWritesEach:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._places: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not _is_api_write(scope):
            return await self.app(scope, receive, send)
        headers = dict(scope["headers"])
        caller = (scope["query_string"], *map(headers.get, NAMING_HEADERS))
        async with self._places.setdefault(caller, asyncio.Semaphore(MOST_WRITES)):
            return await self.app(scope, receive, send)


def _is_api_write(scope: HTTPScope) -> bool:
    path = scope["path"]
    reads = scope["method"] in ("GET", "HEAD") or path.endswith(READING_POSTS)
    return path.startswith("/api/") and not reads
