"""The Celery worker and beat, alone or in one process."""

import logging
import os
import signal
import threading
from typing import Any

from celery import bootsteps
from celery.beat import Service
from celery.worker import state
from django.db import Error, close_old_connections

from buzzsite.celery import app
from memories.models import Heartbeat

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 3


class HeartbeatStep(bootsteps.StartStopStep):
    """Tells /healthz that a worker is consuming. Celery stops it while the broker is away."""

    requires = ("celery.worker.consumer.tasks:Tasks",)

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent, **options)
        self.stopped = threading.Event()

    def start(self, parent: Any) -> None:
        self.stopped = threading.Event()
        threading.Thread(target=beat_until, args=[self.stopped], daemon=True).start()

    def stop(self, parent: Any) -> None:
        self.stopped.set()

    shutdown = stop


def beat_until(stopped: threading.Event) -> None:
    while not stopped.is_set():
        try:
            Heartbeat.beat("worker")
        except Error as error:
            logger.warning("The worker could not record its heartbeat: %s", error)
        close_old_connections()
        stopped.wait(HEARTBEAT_SECONDS)


def run_worker(*, with_beat: bool) -> None:
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # They load every view, and Celery ignores the result.
    # WorkController is Celery's worker without the banner and the takeover of logging.
    app.steps["consumer"].add(HeartbeatStep)
    worker = app.WorkController(without_gossip=True, without_mingle=True, without_heartbeat=True)
    signal.signal(signal.SIGTERM, lambda *_: setattr(state, "should_stop", os.EX_OK))
    if with_beat:
        threading.Thread(target=run_beat_beside_worker, name="beat", daemon=True).start()
    worker.start()


def run_beat() -> None:
    Service(app).start()


def run_beat_beside_worker() -> None:
    try:
        run_beat()
    finally:
        os.kill(os.getpid(), signal.SIGTERM)  # The supervisor then restarts both.
