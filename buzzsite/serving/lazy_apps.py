import asyncio
from typing import Any

from django.utils.module_loading import import_string


class OnFirstUse:
    """An ASGI application that costs no start-up time and no memory until somebody calls it."""

    def __init__(self, dotted_path: str) -> None:
        self.dotted_path = dotted_path
        self.application: Any = None

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if self.application is None:
            # In a thread, so that other requests are served meanwhile.
            self.application = await asyncio.to_thread(import_string, self.dotted_path)
        await self.application(scope, receive, send)
