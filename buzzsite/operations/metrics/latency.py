"""Counts requests by route and duration, across all the web processes of one `serve`.

Each process counts in memory and writes its totals to a small file, and a scrape adds the files
up. prometheus_client has a mode for this, but it maps its files into memory, where a full disk
kills the process.
"""

import json
import logging
import os
import shutil
import socket
import threading
import time
import uuid
from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from a2wsgi.asgi_typing import ASGIApp, Receive, Send
from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponse

logger = logging.getLogger(__name__)

BOUNDS = (0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, float("inf"))
METHODS = frozenset(["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"])
WRITE_SECONDS = 2
ABANDONED_SECONDS = 7 * 24 * 3600

# By route, method and status: a count for each of BOUNDS, then the sum of the durations.
Totals = dict[tuple[str, str, str], list[float]]


class Tally:
    def __init__(self) -> None:
        self._totals: Totals = {}
        self._name = uuid.uuid4().hex
        self._counting, self._writing = threading.Lock(), threading.Lock()
        self._timer: threading.Timer | None = None

    def observe(self, route: str, method: str | None, status: int, seconds: float) -> None:
        labels = (route, method if method in METHODS else "other", str(status))
        with self._counting:
            if (row := self._totals.get(labels)) is None:
                row = self._totals[labels] = [0] * (len(BOUNDS) + 1)
            row[bisect_left(BOUNDS, seconds)] += 1
            row[-1] += seconds
            if self._timer is None:
                self._timer = threading.Timer(WRITE_SECONDS, self._write)
                self._timer.daemon = True
                self._timer.start()

    def of_all_processes(self) -> Totals:
        """From the files alone, so that no total falls when another process answers the scrape."""
        self._write()
        totals: Totals = {}
        for path in _folder().glob("*.json"):
            with suppress(OSError, ValueError):
                for (route, method, status), row in json.loads(path.read_bytes()):
                    known = totals.get((route, method, status), [0] * len(row))
                    totals[route, method, status] = [a + b for a, b in zip(known, row, strict=True)]
        return totals

    def _write(self) -> None:
        with self._writing:
            with self._counting:
                text, self._timer = json.dumps(list(self._totals.items())), None
            draft = _folder() / f"{self._name}.draft"
            try:
                draft.parent.mkdir(parents=True, exist_ok=True)
                draft.write_text(text)
                draft.replace(draft.with_suffix(".json"))
            except OSError as error:
                logger.warning("The request counts could not be written: %s", error.strerror)


tally = Tally()


def middleware(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable:
    if not settings.METRICS_TOKEN:
        raise MiddlewareNotUsed
    _drop_abandoned()

    def timed(request: HttpRequest) -> HttpResponse:
        began = time.perf_counter()
        response = get_response(request)
        route = f"/{request.resolver_match.route}" if request.resolver_match else "other"
        tally.observe(route, request.method, response.status_code, time.perf_counter() - began)
        return response

    return timed


def timed_mount(route: str, app: ASGIApp) -> ASGIApp:
    """The middleware's twin, for what is served outside Django."""
    if not settings.METRICS_TOKEN:
        return app

    async def timed(scope: Any, receive: Receive, send: Send) -> None:
        began = time.perf_counter()

        async def send_and_count(event: Any) -> None:
            if event["type"] == "http.response.start":
                tally.observe(route, scope["method"], event["status"], time.perf_counter() - began)
            await send(event)

        await app(scope, receive, send_and_count)

    return timed


def _folder() -> Path:
    """Named for the supervisor, so the counts outlive a web process and restart with `serve`."""
    return settings.DATA_DIR / "metrics" / f"{socket.gethostname()}-{os.getppid()}"


def _drop_abandoned() -> None:
    for folder in _folder().parent.glob("*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > ABANDONED_SECONDS:
                shutil.rmtree(folder)
