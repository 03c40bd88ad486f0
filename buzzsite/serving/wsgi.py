"""Runs Django in threads, beside the event loop."""

import asyncio
from contextvars import copy_context
from io import BytesIO
from typing import Any

from a2wsgi import WSGIMiddleware
from a2wsgi.asgi_typing import Receive, Send
from a2wsgi.wsgi import build_environ

from buzzsite.serving.event_loop import read_body

REST = "/api/v1/"


class InThreads(WSGIMiddleware):
    """a2wsgi streams both ways, for which thread and loop wake each other ten times a request.

    A REST call is whole both ways, and needs that only twice. An import is too large to copy.
    """

    async def __call__(self, scope: Any, receive: Receive, send: Send) -> None:
        if not scope["path"].startswith(REST) or scope["path"].endswith("/import/"):
            return await super().__call__(scope, receive, send)
        upload: Any = BytesIO(await read_body(receive))
        head, body = await asyncio.get_running_loop().run_in_executor(
            self.executor, copy_context().run, self._answer, build_environ(scope, upload)
        )
        await send(head)
        return await send({"type": "http.response.body", "body": body})

    def _answer(self, environ: Any) -> tuple[Any, bytes]:
        head: dict[str, Any] = {"type": "http.response.start"}

        def start(status: str, headers: list[tuple[str, str]], error: Any = None) -> Any:
            encoded = [(name.lower().encode(), text.encode("latin-1")) for name, text in headers]
            head.update(status=int(status[:3]), headers=encoded)

        response: Any = self.app(environ, start)
        try:
            return head, b"".join(response)
        finally:
            response.close()
