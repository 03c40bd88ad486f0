"""a2wsgi's bridge from the event loop to Django's threads, with fewer waits between the two.

The waits that it leaves out were about a third of the time of an empty request.
"""

from typing import Any

from a2wsgi.asgi_typing import Receive, Scope, Send, SendEvent
from a2wsgi.wsgi import WSGIMiddleware, WSGIResponder

PLAIN_RESPONSE_EVENTS = 3  # The headers, the body and the end.


class Responder(WSGIResponder):
    """Hands over a plain response without waiting for the loop. A stream still waits its turn."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.unawaited_left = PLAIN_RESPONSE_EVENTS

    def send(self, message: SendEvent | None) -> None:
        if self.unawaited_left:
            self.unawaited_left -= 1
            self.loop.call_soon_threadsafe(self.send_queue.put_nowait, message)
        else:
            super().send(message)


class InThreads(WSGIMiddleware):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        assert scope["type"] == "http"
        await Responder(self.app, self.executor, self.send_queue_size)(scope, receive, send)
