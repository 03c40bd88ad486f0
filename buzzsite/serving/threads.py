"""a2wsgi's bridge from the event loop to Django's threads, with fewer waits between the two.

Each crossing wakes a sleeping thread, so the body comes along at the start, and a plain response
goes back in one piece.
"""

from typing import Any

from a2wsgi.asgi_typing import Receive, Scope, Send, SendEvent
from a2wsgi.wsgi import WSGIResponder
from a2wsgi.wsgi_typing import WSGIApp

from buzzsite.serving.pool import WarmPool

PLAIN_RESPONSE_EVENTS = 3  # The headers, the body and the end.


class Responder(WSGIResponder):
    """Hands over a plain response all at once. A stream still waits its turn."""

    def __init__(self, content: bytearray, *args: Any) -> None:
        super().__init__(*args)
        self.content = content
        self.held: list[SendEvent] | None = []

    def wsgi(self, environ: Any, start_response: Any) -> None:
        body = environ["wsgi.input"]
        body.buffer, body._has_more = self.content, False
        super().wsgi(environ, start_response)

    def send(self, message: Any) -> None:
        if self.held is None:
            return super().send(message)
        self.held.append(message)
        if len(self.held) == PLAIN_RESPONSE_EVENTS or not _may_wait(message):
            self.loop.call_soon_threadsafe(self._hand_over, self.held)
            self.held = None
        return None

    def _hand_over(self, messages: list[SendEvent]) -> None:
        for message in messages:
            self.send_queue.put_nowait(message)


def _may_wait(message: Any) -> bool:
    """Whether more follows at once, which it does when the response's length is known."""
    if message["type"] == "http.response.start":
        return any(name == b"content-length" for name, _ in message["headers"])
    return bool(message.get("more_body"))


class InThreads:
    def __init__(self, app: WSGIApp, workers: int = 10, send_queue_size: int = 10) -> None:
        self.app, self.send_queue_size = app, send_queue_size
        self.pool = WarmPool(workers, name="django")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        assert scope["type"] == "http"
        content, more = bytearray(), True
        while more:  # It is all here already: see bodies.py.
            event: Any = await receive()
            content += event.get("body", b"")
            more = event.get("more_body", False)
        responder = Responder(content, self.app, self.pool, self.send_queue_size)
        await responder(scope, receive, send)
