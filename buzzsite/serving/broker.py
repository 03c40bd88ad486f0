"""The embedded Celery broker: a folder for each queue, a file for each message.

Kombu's own filesystem transport lets a worker read a half-written file, moves messages through
the shared temporary folder, and grows without end while no worker runs. This one does not.

A message may be lost, to a killed worker or a full queue. That is safe: work to do is kept in
database rows, a message only says "look now", and beat's sweep finds whatever was missed.
"""

import logging
import os
import time
import uuid
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import virtual
from kombu.utils import json

logger = logging.getLogger(__name__)

MAX_WAITING = 1000  # Each publish lists the folder, which at this size takes about a millisecond.
IDLE_POLL_SECONDS = 0.1
BUSY_POLL_SECONDS = 0.01


class Channel(virtual.Channel):
    connection: Any

    def _folder(self, queue: str) -> Path:
        return Path(self.connection.client.transport_options["folder"], queue)

    def _names(self, queue: str) -> list[str]:
        """The queue's files, oldest first. Path objects would cost ten times as much."""
        try:
            return sorted(os.listdir(self._folder(queue)))  # noqa: PTH208
        except FileNotFoundError:
            return []

    def _waiting(self, queue: str) -> list[str]:
        return [name for name in self._names(queue) if name.endswith(".json")]

    def _put(self, queue: str, message: dict[str, Any], **kwargs: Any) -> None:
        folder = self._folder(queue)
        folder.mkdir(parents=True, exist_ok=True)
        draft = folder / f"{time.time_ns()}-{uuid.uuid4().hex}.draft"
        try:
            draft.write_text(json.dumps(message))
            draft.rename(draft.with_suffix(".json"))
        except OSError:
            draft.unlink(missing_ok=True)
            raise
        for name in self._names(queue)[:-MAX_WAITING]:
            (folder / name).unlink(missing_ok=True)

    def _get(self, queue: str, timeout: float | None = None) -> dict[str, Any]:
        for name in self._waiting(queue):
            path = self._folder(queue) / name
            # Several workers may read a file, but only one can unlink it, and that one runs it.
            with suppress(FileNotFoundError):
                content = path.read_bytes()
                path.unlink()
                try:
                    return json.loads(content)
                except ValueError:  # A power cut can leave a renamed file empty.
                    logger.warning("Dropped the damaged broker message %s.", name)
        raise Empty

    def _size(self, queue: str) -> int:
        return len(self._waiting(queue))

    def _purge(self, queue: str) -> int:
        names = self._waiting(queue)
        for name in names:
            (self._folder(queue) / name).unlink(missing_ok=True)
        return len(names)


class Transport(virtual.Transport):
    channels: list[Any]
    cycle: Any

    Channel = Channel
    driver_type = driver_name = "embedded"
    connection_errors = (*virtual.Transport.connection_errors, OSError)

    def drain_events(self, connection: Any, timeout: float | None = None, **kwargs: Any) -> None:
        """Deliver one message, or pause and time out, so that the worker sees a stop at once."""
        try:
            self.cycle.get(self._deliver)
        except Empty:
            has_room = all(channel.qos.can_consume() for channel in self.channels)
            time.sleep(IDLE_POLL_SECONDS if has_room else BUSY_POLL_SECONDS)
            raise TimeoutError from None
